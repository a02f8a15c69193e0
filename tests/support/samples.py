"""Small inputs that several tests share. The captions are model-written."""

import gzip
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import pivots
from pivots.indexer.stores import locate

CAPTIONS = """\
image,caption,categories
ball1.jpg,A boy swings a bat.,person;bat
ball1.jpg,The boy holds his bat.,person;bat
ball2.jpg,A child with a bat on a field.,person;bat
tennis1.jpg,A boy swings a racket.,person;racket
tennis1.jpg,A boy swings the racket at a ball.,person;racket
tennis2.jpg,The boy swings his racket.,person;racket
tennis2.jpg,A racket.,person;racket
,A dog runs.,
"""
VECTORS = {
    "ball1.jpg": [1, 0, 0],
    "ball2.jpg": [0.9, 0.1, 0],
    "tennis1.jpg": [-3, 4, 0],
    "tennis2.jpg": [-3, 4, 0.5],
    "new-ball.jpg": [1, 0.1, 0],
    "new-tennis.jpg": [-3, 4, 0.2],
}
NBEST = """\
0 ||| A boy swings the racket. ||| lm= -1 ||| -1.0
0 ||| A boy swings the bat. ||| lm= -2 ||| -1.1
0 ||| A boy swings the thug. ||| lm= -3 ||| -9.0
1 ||| A boy swings the bat. ||| lm= -1 ||| -1.0
1 ||| A boy swings the racket. ||| lm= -2 ||| -1.1
1 ||| A boy swings the thug. ||| lm= -3 ||| -9.0
"""
RIGHT = ["A boy swings the bat.", "A boy swings the racket."]


def save_vectors(path, vectors, **extra):
    np.savez(path, names=list(vectors), vectors=np.array(list(vectors.values()), np.float32), **extra)
    return path


def park(folder):
    """Two segments with one source, for which the decoder is wrong and only the picture can tell."""
    texts = {
        "captions.csv": CAPTIONS,
        "lists.nbest": NBEST,
        "source.txt": "Ein Junge schwingt den Schläger.\n" * 2,
        "images.txt": "new-ball.jpg\nnew-tennis.jpg\n",
        "ref.txt": "\n".join(RIGHT) + "\n",
        "instances.csv": "image,caption,categories\nnew-ball.jpg,,Bat;person\nnew-tennis.jpg,,racket;person\n",
    }
    files = {}
    for name, text in texts.items():
        files[name.split(".")[0]] = folder / name
        (folder / name).write_text(text, encoding="utf-8")
    made = SimpleNamespace(**files, vectors=save_vectors(folder / "vectors.npz", VECTORS, encoder="toy"))

    def indexed(target=folder / "index"):
        """Index the collection, and return the arguments that translate the segments."""
        pivots.index(made.captions, target, vectors=made.vectors)
        return {
            "index": target,
            "nbest": made.lists,
            "source": made.source,
            "image_list": made.images,
            "vectors": made.vectors,
        }

    made.indexed = indexed
    return made


def as_options(arguments):
    """Keyword arguments as those of the command line."""
    return [part for name, value in arguments.items() for part in (f"--{name.replace('_', '-')}", value)]


def noise_picture(path, seed, size=(48, 40)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8)).save(path)
    return path


def stored_captions(target, elastic=None):
    """The sorted (image, caption) pairs of an index."""
    pieces = locate(target, elastic).open().pieces()
    return sorted(caption[:2] for piece in pieces for caption in piece.captions.values())


def records(target):
    """The captions of an index, and all that both stores keep of each picture."""
    pictures = (piece.picture for piece in locate(target).open().pieces() if piece.picture)
    facts = {p.name: (p.digest, p.vector is not None and p.vector.tolist(), p.categories) for p in pictures}
    return stored_captions(target), facts


def same_index(one, other):
    """Whether the records and the statistics are equal."""
    ours, theirs = (locate(target).open().statistics.arrays for target in (one, other))
    return records(one) == records(other) and all(np.array_equal(ours[name], theirs[name]) for name in theirs)


def rounded(value):
    """The same data, equal to any whose numbers differ only by rounding."""
    if isinstance(value, dict):
        return {key: rounded(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, rel=1e-5, abs=1e-6) if isinstance(value, float) else value


def released_on_cluster(target, client=None):
    """Put at `target` the index of `park` as the last release of format 1 left it on a server."""
    name = target.rpartition("/")[2]
    dump = json.loads(gzip.decompress((Path(__file__).parent.parent / "released/cluster-1.json.gz").read_bytes()))
    client, index = client or locate(target).connection.client, f"{name}-g1700000000000-00000000"
    mappings = dump["mappings"] | {"_meta": {"pivots": name}}
    client.indices.create(index=index, mappings=mappings, aliases={name: {"is_write_index": True}})
    lines = [line for key, source in dump["documents"].items() for line in ({"index": {"_id": key}}, source)]
    assert not client.bulk(index=index, operations=lines, refresh=True)["errors"]
    client.indices.put_settings(index=index, settings={"index.blocks.write": True})
    return target

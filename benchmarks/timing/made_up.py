"""Collections of COCO's size and beyond, made from the real captions and vectors there are.

The pictures of flickr8k's collection are real. The others have five captions each: real ones while they last, and
then the start of one joined to the end of another at a word that they share. Their vectors are what a ridge
regression from words to SigLIP's vectors predicts, plus noise with the covariance of its residuals, so that they
cluster by subject and vary in as many directions as real ones do.
"""

import csv
import gzip
import zipfile
from collections import defaultdict
from itertools import chain, islice

import numpy as np
import orjson
from scipy import sparse

from pivots.indexer.language.corpus import number_words
from pivots.indexer.language.tokenizer import tokenize

PER_PICTURE = 5
_REGRESSORS = 2_000  # the commonest words
_BLOCK = 10_000  # pictures


def collection(data, folder, pictures):
    """The arguments of `pivots.index` for a collection of this many pictures, made once and kept in `folder`."""
    captions, vectors = folder / f"captions-{pictures}.csv", folder / f"vectors-{pictures}.npz"
    if not captions.exists():
        folder.mkdir(parents=True, exist_ok=True)
        real = _coco_groups(data / "flickr8k/captions_en.json")
        rng = np.random.default_rng(0)
        real_groups = _real_groups(data)
        groups = list(islice(chain(real_groups, _spliced(real_groups, rng)), pictures - len(real)))
        names = [*real, *(f"made-up-{at:07d}.jpg" for at in range(len(groups)))]
        _write_vectors(vectors, names, real, groups, np.load(data / "flickr8k/siglip.npz"), rng)
        with captions.open("w", newline="", encoding="utf-8") as file:
            rows = (
                (name, text) for name, group in zip(names, [*real.values(), *groups], strict=True) for text in group
            )
            csv.writer(file).writerows(chain([("image", "caption")], rows))
    return {"captions": captions, "vectors": vectors}


def _coco_groups(path):
    dataset = orjson.loads(path.read_bytes())
    names, groups = {image["id"]: image["file_name"] for image in dataset["images"]}, defaultdict(list)
    for annotation in dataset["annotations"]:
        groups[names[annotation["image_id"]]].append(annotation["caption"])
    return groups


def _real_groups(data):
    flickr = defaultdict(list)
    with gzip.open(data / "text/flickr30k_captions.tsv.gz", "rt") as file:
        for line in file:
            name, _, text = line.strip().partition("\t")
            flickr[name].append(text)
    with gzip.open(data / "text/coco_captions.txt.gz", "rt") as file:
        loose = [line.strip() for line in file if line.strip()]  # without ids, but picture by picture
    groups = [*flickr.values(), *_coco_groups(data / "coco/full/captions_val2017.json").values()]
    groups += [loose[at : at + PER_PICTURE] for at in range(0, len(loose), PER_PICTURE)]
    return [group[:PER_PICTURE] for group in groups if len(group) >= PER_PICTURE]


def _spliced(groups, rng):
    """Endless further pictures, each with the subject of a real one and the settings of others."""
    endings = defaultdict(list)
    for words in map(str.split, chain.from_iterable(groups)):
        for at in range(2, len(words)):
            endings[words[at]].append((words, at))

    def splice(text, draws):
        words = text.split()
        if len(words) < 4:
            return text
        cut = len(words) // 2 + int(draws[0] * (len(words) // 2))
        other, at = endings[words[cut]][int(draws[1] * len(endings[words[cut]]))]
        return " ".join(words[:cut] + other[at:])

    while True:
        yield list(map(splice, groups[rng.integers(len(groups))], rng.random((PER_PICTURE, 2)).tolist()))


def _write_vectors(path, names, real, groups, siglip, rng):
    rows = {name: row for row, name in enumerate(siglip["names"].tolist())}
    vectors = siglip["vectors"][[rows[name] for name in real]].astype(np.float32)
    words, tokens = number_words(tokenize(" ".join(group)) for group in [*real.values(), *groups])
    bags = sparse.csr_array((np.ones(len(tokens.values), np.float32), tokens.values, tokens.offsets))
    bags.sum_duplicates()
    bags = bags[:, np.argsort(-bags[: len(real)].sum(axis=0))[: min(_REGRESSORS, len(words))]].sqrt()
    known, mean = bags[: len(real)].toarray(), vectors.mean(axis=0)
    average = known.mean(axis=0)
    known -= average
    weights = np.linalg.solve(known.T @ known + 30 * np.eye(len(average)), known.T @ (vectors - mean)).astype("f4")
    variances, axes = np.linalg.eigh(np.cov((vectors - mean - known @ weights).T))
    mixing = (axes * np.sqrt(np.maximum(variances, 0))).T.astype(np.float32)

    with zipfile.ZipFile(path, "w") as archive:
        for key, array in {"names": np.array(names), "encoder": siglip["encoder"]}.items():
            with archive.open(f"{key}.npy", "w") as file:
                np.save(file, array)
        with archive.open("vectors.npy", "w", force_zip64=True) as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(names), len(mean))}
            np.lib.format.write_array_header_1_0(file, header)
            file.write(vectors.tobytes())
            for start in range(len(real), len(names), _BLOCK):
                block = mean - average @ weights + bags[start : start + _BLOCK] @ weights
                block += rng.standard_normal(block.shape, np.float32) @ mixing
                file.write((block / np.linalg.norm(block, axis=1, keepdims=True)).astype("<f4").tobytes())

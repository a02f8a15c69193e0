"""A fixed set of segments, and the explanations that each method is held to.

The set is the English collection and the lists of examples/, with stored vectors of the photographs. After a change
that is meant to move a result, run this file to record the explanations again, and read how they differ.
"""

import csv
import json
import lzma
import tempfile
from pathlib import Path

import pivots

FOLDER = Path(__file__).parent.parent / "pinned"
EXAMPLES = FOLDER.parent.parent / "examples"
LISTS = {"nbest": EXAMPLES / "source.nbest"}
SYSTEMS = {
    **{method: LISTS | {"method": method} for method in ("decoder", "txt", "cnn", "hca", "fast", "full")},
    "proposals": {"model": "google/flan-t5-base", "source_language": "de"},
}


def prepare(work):
    """Index the collection in `work`, and return the arguments that all systems share."""
    pivots.index(EXAMPLES / "captions.csv", work / "index", vectors=FOLDER / "vectors.npz")
    with (EXAMPLES / "captions.csv").open(encoding="utf-8") as file:
        categories = {row["image"].replace(".jpg", "-detail.jpg"): row["categories"] for row in csv.DictReader(file)}
    rows = [f"{name}\t\t{labels}\n" for name, labels in categories.items()]
    (work / "categories.tsv").write_text("".join(["image\tcaption\tcategories\n", *rows]), encoding="utf-8")
    return {
        "index": work / "index",
        "source": EXAMPLES / "source.de",
        "image_list": EXAMPLES / "source.images",
        "vectors": FOLDER / "vectors.npz",
        "instances": work / "categories.tsv",
        "explain": work / "explain.jsonl",
    }


def explanations(system, arguments):
    pivots.translate(**arguments, **SYSTEMS[system])
    return [json.loads(line) for line in arguments["explain"].read_bytes().splitlines()]


def recorded(system):
    return json.loads(lzma.decompress((FOLDER / f"{system}.json.xz").read_bytes()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        arguments = prepare(Path(work))
        for system in SYSTEMS:
            text = json.dumps(explanations(system, arguments), ensure_ascii=False)
            (FOLDER / f"{system}.json.xz").write_bytes(lzma.compress(text.encode()))

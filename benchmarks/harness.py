"""What the benchmarks share: their options, the data, the stores, and Markdown tables."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

import pivots

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/support"))

import elastic_server  # noqa: E402


def options(description):
    parser = argparse.ArgumentParser(description=description)
    default = os.environ.get("PIVOTS_DATA", ROOT.parent / "shared/data")
    parser.add_argument("--data", type=Path, default=default, help="the research data; see docs/development.md")
    return parser


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="pivots-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def elasticsearch(heap="2g"):
    """An address to append index names to, on PIVOTS_TEST_ES or on a server started for the purpose."""
    with ExitStack() as stack:
        url = os.environ.get("PIVOTS_TEST_ES") or stack.enter_context(elastic_server.single_node(heap=heap))
        yield stack.enter_context(elastic_server.scratch_prefix(url))


def flickr(data, part):
    """The arguments of `translate` for dev or test, but for the index and the pictures' vectors."""
    folder = data / "flickr8k"
    return {
        "nbest": folder / f"{part}.nbest.gz",
        "source": folder / f"{part}.de",
        "image_list": folder / f"{part}.images",
    }


def shuffled(image_list, work):
    """The same pictures, each given to another segment."""
    names = image_list.read_text().split()
    order = np.random.default_rng(0).permutation(len(names))
    moved = dict(zip(order, np.roll(order, 1), strict=True))
    path = work / f"shuffled-{image_list.name}"
    path.write_text("".join(f"{names[moved[at]]}\n" for at in range(len(names))))
    return path


def print_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def english_to_german(data, part):
    """Like `flickr`, for the 20-best lists of google-t5/t5-small, which are decoded once and kept in build/."""
    folder, lists = data / "flickr8k", ROOT / f"build/lists/en-de.{part}.jsonl"
    if not lists.exists():
        lists.parent.mkdir(parents=True, exist_ok=True)
        model = {"model": "google-t5/t5-small", "source_language": "en", "target_language": "de", "beam": 20}
        pivots.translate(source=folder / f"{part}.en", **model, method="decoder", save_nbest=lists)
    return {"nbest": lists, "source": folder / f"{part}.en", "image_list": folder / f"{part}.images"}

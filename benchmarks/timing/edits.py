"""A reader that runs through 1,000 edits and two rebuilds, and what the edits cost later queries."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np

import pivots

from .bench import growth_row, limit_row, seconds, side_by_side
from .embedded import pivots_of

_EDITS = 1_000
_PAUSE = 0.5  # seconds between the running reader's queries


def edits(bench, store):
    """At COCO's size, on a copy. The edits stay uncompacted, and the untouched original is the peer."""
    original = bench.index("coco", store)
    target, stop = f"{original}-edited", threading.Event()
    pivots.copy(bench.index("coco"), target)
    translator = pivots.Translator(target, method="fast")
    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(_read, bench, translator, stop)
        try:
            for _ in range(2):
                pivots.copy(bench.index("coco"), target)
            took = seconds(lambda: _edit(bench, target))
        finally:
            stop.set()
    yield f"Queries answered without an error meanwhile, {store}", reader.result(), "", "", "all"
    yield limit_row(f"One edit from Python, {store}", 1000 * took / _EDITS, unit="ms")
    yield from slowdown(bench, original, target, store)


def slowdown(bench, original, target, store):
    queries = len(bench.lists) if store == "embedded" else 200
    for method, pictures in (("txt", [None] * queries), ("cnn", bench.pictures[:queries])):
        readers = map(bench.finder, (original, target))
        times = side_by_side(
            *(partial(pivots_of, finder, method, lists[:queries], pictures) for finder, lists in readers)
        )
        yield growth_row(f"{queries:,} `{method}` queries after {_EDITS:,} edits, {store}", *times, 1.2)


def _read(bench, translator, stop):
    for answered in count():
        if stop.wait(_PAUSE):
            return answered
        at = answered % len(bench.lists)
        if not translator.rerank(bench.lists[at], image=bench.pictures[at].vector).pivots():
            raise AssertionError("a query found no pivots")
    return None


def _edit(bench, target):
    """Two in three add a picture with five captions that are much like the queries. The others remove an old one."""
    table, names, vectors = (bench.work / file for file in ("edit.tsv", "edit.txt", "edit.npz"))
    for turn in range(_EDITS):
        if turn % 3 == 2:
            names.write_text(f"made-up-{70 * turn:07d}.jpg\n")
            summary = pivots.remove(target, image_list=names)
        else:
            table.write_text("".join(f"new-{turn}.jpg\t{hypothesis.text}\n" for hypothesis in bench.lists[turn][:5]))
            np.savez(vectors, names=[f"new-{turn}.jpg"], vectors=[bench.pictures[turn - 1].vector + np.float32(0.01)])
            summary = pivots.add(table, target, vectors=vectors)
        if summary.unmatched or not summary.manifest.uncounted:
            raise AssertionError("an edit changed nothing, or was compacted")

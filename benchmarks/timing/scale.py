"""Whole commands at COCO's size and at a multiple of it: how time grows, and how much memory they hold."""

from functools import partial
from statistics import median

import numpy as np

from pivots.indexer.stores import locate

from .bench import command, growth_row, limit_row, run, run_watched, seconds
from .commands import first_segments

_SIZES = "coco", "large"


def growth(bench, store):
    places, name = [bench.index(size, store) for size in _SIZES], f"{bench.times} times COCO, {store}"
    (small, _), (large, memory) = (bench.built[size, store] for size in _SIZES)
    yield growth_row(f"`index`, {name}", small, large, bench.times)
    yield limit_row("Its memory beyond mapped files", memory, 4, "GB")
    yield from sizes(bench, places[1], store)
    count = 1000 if store == "embedded" else 100
    translating = partial(command, "translate", method="fast", **first_segments(bench, count))
    (small, _), (large, memory) = (run_watched(translating(index=place)) for place in places)
    yield growth_row(f"{count:,} segments, `fast`, {name}", small, large, bench.times)
    yield limit_row("Its memory beyond mapped files", memory, 4, "GB")
    yield from first_query(bench, places[1], name, mapped=store != "embedded")
    yield from single_edits(bench, places, name)


def sizes(bench, place, store):
    if store == "embedded":
        stored = sum(path.stat().st_size for path in place.iterdir())
    else:
        connection = locate(place).connection
        stored = connection.client.indices.stats(index=connection.name)["_all"]["primaries"]["store"]["size_in_bytes"]
    yield limit_row("On disk", stored / 1e9, unit="GB")
    arrays = locate(place).open().statistics.arrays
    yield limit_row("Of which statistics", sum(array.nbytes for array in arrays.values()) / 1e9, unit="GB")


def first_query(bench, place, name, mapped):
    """A reader of a folder maps all its vectors, which the system keeps or drops as it does any file."""
    words = command("translate", index=place, method="fast", **first_segments(bench, 1))
    took, memory = run_watched(words, mapped, PIVOTS_CACHE=str(bench.work / f"empty cache, {name}"))
    yield limit_row(f"One segment with an empty cache, {name}", took, 10)
    yield limit_row(f"Its memory {'with' if mapped else 'beyond'} mapped files", memory, 1, "GB")
    yield limit_row("The same again, from the cache", seconds(lambda: run(words)))


def single_edits(bench, places, name):
    """The command for one picture with five captions and a stored vector. The sizes take turns."""
    table, names, vectors = (bench.work / file for file in ("one.tsv", "one.txt", "one.npz"))
    table.write_text("".join(f"one.jpg\t{hypothesis.text}\n" for hypothesis in bench.lists[0][:5]))
    names.write_text("one.jpg\n")
    np.savez(vectors, names=["one.jpg"], vectors=[bench.pictures[0].vector])
    edits = {
        "add": partial(command, "add", table, vectors=vectors),
        "remove": partial(command, "remove", image_list=names),
    }
    times = [[[seconds(partial(run, edit(index=p))) for p in places] for edit in edits.values()] for _ in range(5)]
    for verb, rounds in zip(edits, np.swapaxes(times, 0, 1), strict=True):
        small, large = map(median, rounds.T.tolist())
        yield limit_row(f"`{verb}` of one picture, {name}", large, 2)
        yield growth_row("The same against COCO's size", small, large, 1.5)

"""Whole commands at COCO's size and at ten times that: how time grows, and how much memory they hold."""

from collections import defaultdict

from .bench import command, limit_row, run_watched
from .cluster import compare_approximate


def tenfold(bench):
    yield from _growth(bench, "embedded", lambda size: bench.work / f"scale-{size}")


def tenfold_cluster(bench):
    yield from _growth(bench, "Elasticsearch", lambda size: f"{bench.cluster}-scale-{size}", methods=["fast"])


def tenfold_approximate(bench):
    def place(size):
        return f"{bench.cluster}-graph-{size}"

    yield from _growth(bench, "`--approximate`", place, "--approximate", methods=["fast"])
    yield from compare_approximate(bench, place("tenfold"), bench.index("tenfold"), "ten times COCO")


def _growth(bench, store, place, *flags, methods=("fast", "txt")):
    measured = defaultdict(list)
    for size in ("coco", "tenfold"):
        files = bench.collection(size)
        building = command("index", files["captions"], *flags, vectors=files["vectors"], index=place(size))
        measured["`index`"].append(run_watched(building))
        for method in methods:
            words = command("translate", index=place(size), method=method, **bench.inputs())
            measured[f"1,000 segments, `{method}`"].append(min(run_watched(words) for _ in range(2)))
    for name, ((small, _), (large, memory)) in measured.items():
        figures = f"{large:.1f} s", f"COCO: {small:.1f} s", f"{large / small:.1f}× as long"
        yield f"{name}, ten times COCO, {store}", *figures, "10×" + ", missed" * (large > 10 * small)
        yield limit_row("Its memory beyond mapped files", memory, 4, "GB")

"""What the parts share: the inputs, the indexes, and a clock."""

import gc
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import harness
import psutil

import pivots
from pivots.indexer.pictures.picture import Picture
from pivots.indexer.pictures.vector_file import read_vectors
from pivots.indexer.stores import locate
from pivots.indexer.stores.interface import Store
from pivots.translator.retrieval.pivots import PivotFinder
from pivots.translator.retrieval.word_lists import WordList

from . import made_up

PIVOTS = Path(sys.executable).with_name("pivots")
_COCO = 82_000  # pictures


class Bench:
    """Everything is made on first use, so that a part pays only for what it needs."""

    def __init__(self, data, work, stack: ExitStack, times=10):
        """The "large" collection is `times` the size of COCO."""
        self.times = times
        self.data, self.work, self._stack = data, work, stack
        self.flickr = data / "flickr8k"
        self.built = {}  # for each size and store, the seconds and gigabytes that `index` took

    def collection(self, size):
        """The files of "flickr8k", "coco" or "large"."""
        if size == "flickr8k":
            return {"captions": self.flickr / "captions_en.json", "vectors": self.flickr / "siglip.npz"}
        return made_up.collection(
            self.data, harness.ROOT / "build/collections", _COCO * {"coco": 1, "large": self.times}[size]
        )

    def inputs(self, part="test"):
        return harness.flickr(self.data, part) | {"vectors": self.flickr / "siglip.npz"}

    @cached_property
    def cluster(self):
        return self._stack.enter_context(harness.elasticsearch())

    def index(self, size, store="embedded"):
        """`store` is "embedded", "elasticsearch" or "approximate"."""
        target = self.work / size if store == "embedded" else f"{self.cluster}-{size}-{store}"
        if (size, store) not in self.built:
            files, flags = self.collection(size), ["--approximate"] * (store == "approximate")
            words = command("index", files["captions"], *flags, vectors=files["vectors"], index=target)
            self.built[size, store] = run_watched(words)
        return target

    @cached_property
    def lists(self):
        return list(pivots.read_nbest(self.inputs()["nbest"]).values())

    @cached_property
    def pictures(self):
        stored, names = read_vectors(self.inputs()["vectors"]), self.inputs()["image_list"].read_text().split()
        return [Picture(name, vector=stored.get(name)) for name in names]

    def finder(self, index):
        """A reader of `index`, and the test lists in its vocabulary."""
        store = Store(locate(index))
        return PivotFinder(store), WordList.of_each(self.lists, store.collection)


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def side_by_side(*jobs, rounds=5):
    """The median seconds of each job, after a round to warm up. They take turns, so a busy spell slows all."""
    gc.freeze()  # or the job that makes the most objects would pay for looking through all that the benchmark holds
    times = [[seconds(job) for job in jobs] for _ in range(rounds + 1)]
    return [statistics.median(rounds) for rounds in zip(*times[1:], strict=True)]


def ratio_row(stage, peer, unit, count, times, target):
    ours, theirs = times
    return (
        stage,
        f"{_shown(count / ours)} {unit}/s",
        f"{peer}: {_shown(count / theirs)}",
        *_verdict(theirs / ours, target),
    )


def race_row(stage, peer, times):
    ours, theirs = times
    return stage, f"{_shown(ours)} s", f"{peer}: {_shown(theirs)} s", *_verdict(theirs / ours, 1)


def limit_row(stage, value, limit=None, unit="s"):
    return (
        stage,
        f"{_shown(value)} {unit}",
        "",
        "",
        f"under {limit} {unit}" + ", missed" * (value > limit) if limit else "",
    )


def growth_row(stage, before, after, most, unit="s"):
    figures = f"{_shown(after)} {unit}", f"against {_shown(before)} {unit}", f"{after / before:.2f}×"
    return stage, *figures, f"at most {most}×" + ", missed" * (after > most * before)


def _verdict(ratio, target):
    return f"{ratio:.1f}×" if ratio > 2.5 else f"{ratio:.2f}×", f"{target}×" + ", missed" * (
        ratio < target
    ) if target else ""


def _shown(number):
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 100 else f"{number:.3g}"


def command(verb, *arguments, **options):
    """The command line that passes `options` as the Python API takes them."""
    pairs = ((f"--{name.replace('_', '-')}", value) for name, value in options.items())
    return list(map(str, [PIVOTS, "-q", verb, *arguments, *(word for pair in pairs for word in pair)]))


def run(words):
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def run_watched(words, mapped=False, **environment):
    """Seconds, and the most gigabytes that the process held, looked at every 20 ms. Files count only if `mapped`."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(words, stdout=subprocess.DEVNULL, env=os.environ | environment) as process:
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared * (not mapped))
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return time.perf_counter() - started, peak / 1e9

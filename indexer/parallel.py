"""Running work that releases the interpreter lock on all cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TURNS = 8  # for each thread: enough to even out their work, and few enough to cost nothing


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(function: Callable[[Item], Result], items: Sequence[Item], threads: int = 0) -> list[Result]:
    threads = min(threads or cores(), len(items))
    if threads < 2:
        return list(map(function, items))
    pool, size = ThreadPoolExecutor(threads), max(1, len(items) // (threads * _TURNS))
    try:
        turns = pool.map(lambda start: list(map(function, items[start : start + size])), range(0, len(items), size))
        return list(chain.from_iterable(turns))
    finally:
        pool.shutdown(cancel_futures=True)

"""Sorting more rows than memory holds, by keys that are hashes."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from ..runtime.spill import scratch_file, write_scratch

Row = tuple[Any, ...]  # of numbers, strings, bytes and sets of those
Part = list[tuple[int, list[Row]]]  # keys in order, each with its rows as they came

ROWS = 1 << 17  # that are held at once
_BUCKETS = 1 << 9


def sorted_parts(rows: Iterable[tuple[int, Row]]) -> Iterator[Part]:
    """The rows by key, a part of about `ROWS` at a time. Only many rows ever reach the disk."""
    held: list[list[tuple[int, Row]]] = [[] for _ in range(_BUCKETS)]
    spans: list[list[tuple[int, int]]] = [[] for _ in range(_BUCKETS)]
    with ExitStack() as stack:
        file = None
        for count, keyed in enumerate(rows, 1):
            held[keyed[0] * _BUCKETS >> 64].append(keyed)
            if count % ROWS == 0:
                file = file or stack.enter_context(scratch_file())
                for bucket, written in zip(held, spans, strict=True):
                    written.append((file.tell(), len(data := marshal.dumps(bucket))))
                    write_scratch(file, data)
                    bucket.clear()
        part, size = defaultdict(list), 0
        for number, (bucket, written) in enumerate(zip(held, spans, strict=True), 1):
            earlier = []
            for start, length in written:
                assert file
                file.seek(start)
                earlier += marshal.loads(file.read(length))
            for key, row in earlier + bucket:
                part[key].append(row)
            size += len(earlier) + len(bucket)
            bucket.clear()
            if part and (size >= ROWS or number == _BUCKETS):
                yield sorted(part.items())
                part, size = defaultdict(list), 0

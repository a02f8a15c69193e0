"""The nearest pictures, exactly: BLAS compares all in float32, with a known error, and the best are measured again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..runtime.compiled import compiled, vectorised
from ..runtime.threads import map_threads, spans
from .collection import Neighbours

_QUERIES, _BLOCK = 1024, 8000  # the sides of one product, of 33 MB
_TINY = 1e-17  # more than the length of a vector whose square is lost in float32


class Vectors(NamedTuple):
    stored: np.ndarray
    squares: np.ndarray  # of their lengths; infinite for those that may not be found
    images: np.ndarray  # ids


def scan_vectors(parts: Sequence[Vectors], vectors: np.ndarray, count: int) -> list[Neighbours]:
    """For each vector, the pictures that seem to be the `count` nearest."""
    batches = (vectors[start : start + _QUERIES] for start in range(0, len(vectors), _QUERIES))
    return [candidates for batch in batches for candidates in _scan(parts, batch, count)]


def _scan(parts: Sequence[Vectors], vectors: np.ndarray, count: int) -> Iterator[Neighbours]:
    """Rows are counted through all the parts."""
    squares, queries = np.concatenate([part.squares for part in parts]), vectors.astype(np.float64)
    firsts = np.cumsum([0, *(len(part.squares) for part in parts[:-1])]).tolist()
    allowed, shares = np.isfinite(squares), [slice(*span) for span in spans(len(vectors), 16)]
    if count >= np.count_nonzero(allowed):
        rows, bounds = (
            np.tile(np.flatnonzero(allowed).astype(np.int32), (len(vectors), 1)),
            np.full(len(vectors), np.inf),
        )
    else:
        keys, rows = np.full((len(vectors), count), np.inf, np.float32), np.zeros((len(vectors), count), np.int32)
        doubled = 2 * vectors

        def compare(block: np.ndarray, start: int) -> None:
            products, of_block = doubled @ block.T, squares[start : start + len(block)]
            map_threads(lambda share: _keep_least(of_block, products[share], start, keys[share], rows[share]), shares)

        for first, part in zip(firsts, parts, strict=True):
            for start in range(0, len(part.stored), _BLOCK):
                compare(part.stored[start : start + _BLOCK], first + start)
        lengths, longest = (
            np.linalg.norm(queries, axis=1),
            np.sqrt(float(squares.max(where=allowed, initial=0))) + _TINY,
        )
        # In whatever order n products are added in float32, the sum is off by about n / 2²⁴ of their sizes at most.
        error = 1.01 * (vectors.shape[1] + 2) * 2.0**-24 * longest * (longest + 2 * lengths) + _TINY**2
        bounds = np.sqrt(np.maximum(keys[:, 0] + lengths**2 * (1 - 1e-12) - error, 0))
    distances = np.empty(rows.shape)

    def measure(share: slice) -> None:
        for first, part in zip(firsts, parts, strict=True):
            _measure(part.stored, first, rows[share], queries[share], distances[share])

    map_threads(measure, shares)
    return map(Neighbours, np.concatenate([part.images for part in parts])[rows], distances, bounds.tolist())


@compiled
def _keep_least(squares: np.ndarray, products: np.ndarray, start: int, keys: np.ndarray, rows: np.ndarray) -> None:
    """Each query's `keys` are a heap of the least |x|² - 2 x·q so far, with the greatest of them first."""
    for query in range(len(keys)):
        heap, heap_rows, line = keys[query], rows[query], products[query]
        for at in range(len(squares)):
            key = squares[at] - line[at]
            if key < heap[0]:
                place, child = 0, 1
                while child < len(heap):
                    child += heap[min(child + 1, len(heap) - 1)] > heap[child]
                    if heap[child] <= key:
                        break
                    heap[place], heap_rows[place] = heap[child], heap_rows[child]
                    place, child = child, 2 * child + 1
                heap[place], heap_rows[place] = key, start + at


@vectorised
def _measure(stored: np.ndarray, first: int, rows: np.ndarray, vectors: np.ndarray, distances: np.ndarray) -> None:
    """v(i_m, i) of section 3.3 from each vector to those of its `rows` that are in `stored`, in double precision."""
    for query in range(len(rows)):
        for at in range(rows.shape[1]):
            if first <= rows[query, at] < first + len(stored):
                total, row = 0.0, np.uint64(rows[query, at] - first)
                for column in range(vectors.shape[1]):
                    total += (stored[row, column] - vectors[query, column]) ** 2
                distances[query, at] = np.sqrt(total)

"""The nearest pictures, exactly: all are compared in 16 bits, with a known error, and the best in full precision."""

from itertools import pairwise

import numpy as np

from ..compiled import compiled, inlined, vectorised
from ..parallel import cores, map_threads
from .generation import Generation
from .interface import Candidates
from .tiles import COLUMNS, ROWS, column_tiles, multiply_tile

_LENGTH = 32_000  # of every vector in 16 bits, so that no coordinate and no dot product overflows
_TINY = 1e-17  # more than the length of a vector whose square is lost in float32
_BLOCK = 32 * ROWS  # vectors that are rounded at once, and stay in the processor's cache for all queries
_KEPT = 1 << 21  # candidates held at once


def scan_vectors(generation: Generation, vectors: np.ndarray, count: int) -> list[Candidates]:
    """For each vector, the images that seem to be the `count` nearest. `count` must be less than all."""
    step = max(_KEPT // count, 1)
    return [own for at in range(0, len(vectors), step) for own in _scan(generation, vectors[at : at + step], count)]


def _scan(generation: Generation, vectors: np.ndarray, count: int) -> list[Candidates]:
    stored, squares = generation.arrays["vectors"], generation.arrays["vector_squares"]
    queries, width = vectors.astype(np.float64), vectors.shape[1]
    lengths = np.linalg.norm(queries, axis=1)
    units = (lengths + _TINY) / _LENGTH
    codes = np.rint(queries / units[:, None])
    tiles = column_tiles(np.pad(codes, ((0, 0), (0, width % 2))).astype(np.int16))
    factors = np.pad(-2 * units, (0, -len(units) % COLUMNS))
    # Rows are in the order of a hash, so each part has close to its share of the nearest.
    parts = min(cores(), len(stored) // (4 * max(count, _BLOCK)) + 1)
    share = min(count, int(count / parts + 2 * np.sqrt(count / parts)) + 4)

    def part(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        values, rows = np.full((len(vectors), share), np.inf), np.zeros((len(vectors), share), np.int32)
        _keep_nearest(stored, squares, *span, tiles, factors, values, rows)
        return values, rows

    spans = list(pairwise(np.linspace(0, len(stored), parts + 1).astype(int).tolist()))
    values, rows = map(np.hstack, zip(*map_threads(part, spans), strict=True))
    nearest = values.argpartition(count - 1, axis=1)[:, :count]
    last = np.minimum(np.take_along_axis(values, nearest[:, -1:], 1)[:, 0], values[:, ::share].min(axis=1))
    rows = np.take_along_axis(rows, nearest, 1)
    # Rounding moves each stored coordinate by half a unit at most, and the stored squares are float32 sums.
    longest = np.sqrt(float(squares.max())) + _TINY
    moved = np.linalg.norm(queries - codes * units[:, None], axis=1) + 0.51 * np.sqrt(width) * units
    error = 2.01 * moved * longest + (width + 2) * 2.0**-24 * longest**2 + _TINY**2
    bounds = np.sqrt(np.maximum(last + lengths**2 * (1 - 1e-12) - error, 0))
    measured = map_threads(lambda at: distances(stored, rows[at], queries[at]), range(len(vectors)))
    return list(map(Candidates, generation.arrays["vector_image"][rows], bounds.tolist(), measured))


@compiled
def _keep_nearest(
    stored: np.ndarray,
    squares: np.ndarray,
    first: int,
    last: int,
    tiles: np.ndarray,
    factors: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Keep in each query's heap the least values of |x|² - 2 x·q among these rows."""
    codes, units = np.zeros((_BLOCK, 2 * tiles.shape[1]), np.int16), np.empty(_BLOCK)
    products, worst = np.empty((ROWS, COLUMNS), np.int32), np.full(len(factors), -np.inf)
    for heap in range(len(values)):
        worst[heap] = np.inf
    own, better = np.empty(COLUMNS), np.empty(COLUMNS, np.uint8)
    eights = better.view(np.uint64)
    for start in range(first, last, _BLOCK):
        size = min(_BLOCK, last - start)
        for at in range(size):
            units[at] = (np.sqrt(np.float64(squares[start + at])) + _TINY) / _LENGTH
            scale = np.float32(1 / units[at])
            for column in range(stored.shape[1]):
                codes[at, column] = np.int32(np.rint(stored[np.uint64(start + at), column] * scale))
        for tile in range(len(tiles)):
            for top in range(0, size, ROWS):
                multiply_tile(codes[top:], tiles[tile], products)
                for at in range(top, min(top + ROWS, size)):
                    square, unit = squares[start + at], units[at]
                    for column in range(COLUMNS):
                        query = np.uint64(tile * COLUMNS + column)
                        own[column] = square + unit * factors[query] * products[np.uint64(at - top), column]
                        better[column] = own[column] < worst[query]
                    for eight in range(COLUMNS // 8):
                        for column in range(8 * eight, 8 * eight + 8 * (eights[eight] != 0)):
                            if better[column]:
                                _replace_worst(values, rows, tile * COLUMNS + column, own[column], start + at)
                                worst[tile * COLUMNS + column] = values[tile * COLUMNS + column, 0]


@inlined
def _replace_worst(values: np.ndarray, rows: np.ndarray, heap: int, value: float, row: int) -> None:
    place, size = 0, values.shape[1]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += values[heap, min(child + 1, size - 1)] > values[heap, child]
        if values[heap, child] <= value:
            break
        values[heap, place], rows[heap, place] = values[heap, child], rows[heap, child]
        place = child
    values[heap, place], rows[heap, place] = value, row


@vectorised
def distances(stored: np.ndarray, rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """v(i_m, i) of section 3.3, in double precision if `vector` is."""
    found = np.empty(len(rows))
    for at in range(len(rows)):
        total, row = 0.0, np.uint64(rows[at])
        for column in range(len(vector)):
            total += (stored[row, column] - vector[column]) ** 2
        found[at] = np.sqrt(total)
    return found

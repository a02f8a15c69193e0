"""Exact nearest images and best captions, from the candidates of either store.

Results order by score, then by row, which is the order of content ids. Scores are compared to
`DECIMALS` places of their logarithm, so that sums that differ only in rounding tie.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .compiled import compiled
from .stores.generation import Generation
from .stores.interface import Candidates, CaptionQuery, Store
from .stores.text_scan import mean_weights
from .stores.vector_scan import distances as vector_distances

DECIMALS = 9
_TOLERANCE = 10.0**-DECIMALS

Result = TypeVar("Result")


@dataclass(frozen=True)
class Neighbours:
    """Images, nearest first."""

    images: np.ndarray
    distances: np.ndarray

    def within(self, count: int, cutoff: float) -> "Neighbours":
        """The first `count` (0 for all) of those nearer than `cutoff`."""
        end = min(int(self.distances.searchsorted(cutoff)), count or len(self.images))
        return Neighbours(self.images[:end], self.distances[:end])


@dataclass(frozen=True)
class Matches:
    """Captions, best first."""

    rows: np.ndarray
    text_scores: np.ndarray
    distances: np.ndarray  # zero unless the query had distances

    @property
    def scores(self) -> np.ndarray:
        return self.text_scores * np.exp(-self.distances)

    def first(self, count: int) -> "Matches":
        return Matches(self.rows[:count], self.text_scores[:count], self.distances[:count])


def nearest_images(
    store: Store,
    vectors: Sequence[np.ndarray],
    barred: Sequence[np.ndarray],
    count: int,
    cutoff: float = np.inf,
) -> list[Neighbours]:
    """For each vector, the `count` nearest images (0 for all) that are within `cutoff` and not barred."""
    generation = store.generation
    everything = Candidates(generation.arrays["vector_image"], np.inf)

    def propose(pending: list[int], window: int) -> list[Candidates]:
        if window >= len(everything.rows):
            return [everything] * len(pending)
        return store.near_images(np.array([vectors[at] for at in pending], np.float32), window)

    def settle(at: int, candidates: Candidates) -> Neighbours | None:
        allowed = ~np.isin(candidates.rows, barred[at]) if len(barred[at]) else slice(None)
        images, known = candidates.rows[allowed], candidates.distances
        distances = image_distances(generation, vectors[at], images) if known is None else known[allowed]
        order = _order(distances, images)
        found = Neighbours(images[order], distances[order]).within(count, cutoff)
        reach = found.distances[-1] + _TOLERANCE if 0 < count == len(found.images) else cutoff
        return found if reach <= candidates.bound else None

    window = count + count // 8 + 16 if count else 256 if cutoff < np.inf else len(everything.rows)
    return _widen(len(vectors), window, propose, settle)


def image_distances(generation: Generation, vector: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Euclidean distances v(i_m, i) in double precision. Each of `images` must have a vector."""
    rows = generation.arrays["image_vector"][images]
    return vector_distances(generation.arrays["vectors"], rows, vector.astype(np.float64))


def best_captions(store: Store, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
    """For each query, the `count` best captions among those that score above zero."""

    def propose(pending: list[int], window: int) -> list[Candidates]:
        return store.matching_captions([queries[at] for at in pending], window)

    def settle(at: int, candidates: Candidates) -> Matches | None:
        found = rank_captions(store.generation, queries[at], candidates, count)
        if candidates.bound == -np.inf:
            return found
        if len(found.rows) < count:
            return None
        last = np.log(found.text_scores[-1]) - found.distances[-1]
        return found if candidates.bound < last - _TOLERANCE else None

    return _widen(len(queries), count, propose, settle)


def rank_captions(generation: Generation, query: CaptionQuery, candidates: Candidates, count: int) -> Matches:
    """The best `count` that match: S_TXT of section 3.2, with the factor exp(-v) of section 3.3."""
    arrays, rows, distances = generation.arrays, candidates.rows, candidates.distances
    text_scores = mean_weights(arrays["types"], arrays["types_offsets"], query.weight_table, rows)
    if query.images is None or query.distances is None:
        distances = np.zeros(len(rows))
    elif distances is None:
        by_image = query.images.argsort()
        distances = query.distances[by_image[query.images.searchsorted(arrays["caption_image"][rows], sorter=by_image)]]
    # In logarithms, because exp(-v) is zero in floating point for the distances of some vectors.
    keys = distances - np.log(text_scores, out=np.full(len(rows), -np.inf), where=text_scores > 0)
    order = _order(keys, rows)[: min(count, np.count_nonzero(text_scores))]
    return Matches(rows[order], text_scores[order], distances[order])


def _widen(
    total: int,
    window: int,
    propose: Callable[[list[int], int], list[Candidates]],
    settle: Callable[[int, Candidates], Result | None],
) -> list[Result]:
    results: dict[int, Result] = {}
    while pending := [at for at in range(total) if at not in results]:
        for at, candidates in zip(pending, propose(pending, window), strict=True):
            if (result := settle(at, candidates)) is not None:
                results[at] = result
        window *= 4
    return [results[at] for at in range(total)]


def _order(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """By key to DECIMALS places, then by row. Two plain sorts take less time than np.lexsort."""
    order = keys.argsort()
    return order[_ranks_and_rows(keys, rows, order).argsort()]


@compiled
def _ranks_and_rows(keys: np.ndarray, rows: np.ndarray, order: np.ndarray) -> np.ndarray:
    combined, rank, last = np.empty(len(order), np.int64), 0, np.nan
    for at in range(len(order)):
        key = np.rint(keys[order[at]] * 10.0**DECIMALS)
        rank, last = rank + (key != last), key
        combined[at] = rank << 32 | rows[order[at]]
    return combined

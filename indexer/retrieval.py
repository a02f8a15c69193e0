"""Exact nearest images and best captions, from the candidates of either store.

Results order by score, then by row, which is the order of content ids. Scores are compared to
`DECIMALS` places of their logarithm, so that sums that differ only in rounding tie.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numba import njit

from .stores.generation import Generation
from .stores.interface import Candidates, CaptionQuery, Store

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
        images = np.setdiff1d(candidates.rows, barred[at]) if len(barred[at]) else candidates.rows
        distances = image_distances(generation, vectors[at], images)
        order = np.lexsort((images, distances.round(DECIMALS)))
        found = Neighbours(images[order], distances[order]).within(count, cutoff)
        reach = found.distances[-1] + _TOLERANCE if 0 < count == len(found.images) else cutoff
        return found if reach <= candidates.bound else None

    window = count + 8 if count else 256 if cutoff < np.inf else len(everything.rows)
    return _widen(len(vectors), window, propose, settle)


def image_distances(generation: Generation, vector: np.ndarray, images: np.ndarray) -> np.ndarray:
    """Euclidean distances v(i_m, i) in double precision. Each of `images` must have a vector."""
    rows = generation.arrays["image_vector"][images]
    return _distances(generation.arrays["vectors"], rows, vector.astype(np.float64))


def best_captions(store: Store, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
    """For each query, the `count` best captions among those that score above zero."""

    def propose(pending: list[int], window: int) -> list[Candidates]:
        return store.matching_captions([queries[at] for at in pending], window)

    def settle(at: int, candidates: Candidates) -> Matches | None:
        found = rank_captions(store.generation, queries[at], candidates.rows).first(count)
        if candidates.bound == -np.inf:
            return found
        if len(found.rows) < count:
            return None
        last = np.log(found.text_scores[-1]) - found.distances[-1]
        return found if candidates.bound < last - _TOLERANCE else None

    return _widen(len(queries), count + count // 4 + 16, propose, settle)


def rank_captions(generation: Generation, query: CaptionQuery, rows: np.ndarray) -> Matches:
    """Score and order candidates: S_TXT of section 3.2, with the factor exp(-v) of section 3.3."""
    types = generation.ragged("types")
    by_word = np.argsort(query.words)
    text_scores = _mean_weights(types.values, types.offsets, rows, query.words[by_word], query.weights[by_word])
    rows, text_scores = rows[text_scores > 0], text_scores[text_scores > 0]
    distances = np.zeros(len(rows))
    if query.images is not None and query.distances is not None:
        by_image = np.argsort(query.images)
        places = query.images.searchsorted(generation.arrays["caption_image"][rows], sorter=by_image)
        distances = query.distances[by_image[places]]
    # In logarithms, because exp(-v) is zero in floating point for the distances of some vectors.
    order = np.lexsort((rows, (distances - np.log(text_scores)).round(DECIMALS)))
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


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _distances(vectors: np.ndarray, rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    distances = np.empty(len(rows))
    for at, row in enumerate(rows):
        total = 0.0
        for column in range(len(vector)):
            total += (vectors[row, column] - vector[column]) ** 2
        distances[at] = np.sqrt(total)
    return distances


@njit(cache=True, nogil=True)
def _mean_weights(
    types: np.ndarray, offsets: np.ndarray, rows: np.ndarray, words: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    means = np.zeros(len(rows))
    table = np.zeros(words[-1] + 2 if len(words) else 1)
    table[words] = weights
    for at, row in enumerate(rows):
        for word in types[offsets[row] : offsets[row + 1]]:
            means[at] += table[min(word, len(table) - 1)]
        means[at] /= max(offsets[row + 1] - offsets[row], 1)
    return means

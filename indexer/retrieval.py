"""Exact nearest images and best captions, from the candidates of either store.

Results order by score, then by id. Scores are compared to `DECIMALS` places of their logarithm, so that sums that
differ only in rounding tie.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from .runtime.batches import batches
from .runtime.compiled import compiled
from .stores.collection import EVERYWHERE, CaptionQuery, Collection, Matches, Neighbours, Scope
from .stores.records import id_array

DECIMALS = 9
_TOLERANCE = 10.0**-DECIMALS
_PROPOSED = 1 << 19  # candidates, or pictures that queries are limited to, that are held at once

Proposal = TypeVar("Proposal")


def nearest_images(
    collection: Collection,
    vectors: Sequence[np.ndarray],
    barred: Sequence[Sequence[int]],
    count: int,
    cutoff: float = np.inf,
    scope: Scope = EVERYWHERE,
) -> list[Neighbours]:
    """For each vector, the `count` nearest images (0 for all) that are within `cutoff` and not barred."""

    def propose(pending: list[int], window: int) -> list[Neighbours]:
        return collection.near_images(np.array([vectors[at] for at in pending], np.float32), window, scope)

    def settle(at: int, candidates: Neighbours) -> Neighbours | None:
        order = best_first(candidates.distances, candidates.images)
        if len(barred[at]):
            order = order[~np.isin(candidates.images[order], id_array(barred[at]))]
        found = Neighbours(candidates.images[order], candidates.distances[order]).within(count, cutoff)
        reach = found.distances[-1] + _TOLERANCE if 0 < count == len(found.images) else cutoff
        return found if reach <= candidates.bound else None

    window = count + count // 8 + 16 if count else 256 if cutoff < np.inf else collection.manifest.vectors + 1
    return _widen(len(vectors), window, propose, settle, lambda _, __: 0)


def best_captions(collection: Collection, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
    """For each query, the `count` best captions among those that score above zero."""

    def propose(pending: list[int], window: int) -> list[Matches]:
        return collection.matching_captions([queries[at] for at in pending], window)

    def settle(_: int, candidates: Matches) -> Matches | None:
        found = ranked(candidates, count)
        if candidates.bound == -np.inf:
            return found
        full = len(found) == count
        return (
            found
            if full and candidates.bound < np.log(found.text_scores[-1]) - found.distances[-1] - _TOLERANCE
            else None
        )

    def size(at: int, window: int) -> int:
        scope = queries[at].scope
        return max(window, len(scope.images) if scope.images is not None else _PROPOSED // 64 * bool(scope.categories))

    return _widen(len(queries), count, propose, settle, size)


def ranked(candidates: Matches, count: int) -> Matches:
    """The best `count` that match: S_TXT of section 3.2, with the factor exp(-v) of section 3.3."""
    matching = np.flatnonzero(candidates.text_scores)
    # In logarithms, as exp(-v) is zero in floating point for some vectors.
    keys = candidates.distances[matching] - np.log(candidates.text_scores[matching])
    return candidates[matching[best_first(keys, candidates.captions.ids[matching])[:count]]]


def best_first(keys: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The order by key, rounded to DECIMALS places, and then by id. Two plain sorts beat np.lexsort."""
    return _merged(keys, keys.argsort(), ids.argsort())


@compiled
def _merged(keys: np.ndarray, by_key: np.ndarray, by_id: np.ndarray) -> np.ndarray:
    """Each run of equal keys gets a stretch of the result, which is filled in the order of the ids."""
    run_of, free, order = np.empty(len(keys), np.int64), np.arange(len(keys)), np.empty(len(keys), np.int64)
    start, last = 0, np.nan
    for place, at in enumerate(by_key):
        key = np.rint(keys[at] * 10.0**DECIMALS)
        start, last = place if key != last else start, key
        run_of[at] = start
    for at in by_id:
        order[free[run_of[at]]] = at
        free[run_of[at]] += 1
    return order


def _widen(
    total: int,
    window: int,
    propose: Callable[[list[int], int], list[Proposal]],
    settle: Callable[[int, Proposal], Proposal | None],
    size: Callable[[int, int], int],
) -> list[Proposal]:
    """A result for each of `total` queries, which are proposed in batches of a bounded `size`.

    `settle` gives None where the candidates do not suffice. That query is asked again with a wider `window`.
    """
    results: dict[int, Proposal] = {}
    while pending := [at for at in range(total) if at not in results]:
        for batch in list(batches(pending, _PROPOSED, lambda at: size(at, window))):  # noqa: B023
            for at, candidates in zip(batch, propose(batch, window), strict=True):
                if (result := settle(at, candidates)) is not None:
                    results[at] = result
        window *= 4
    return [results[at] for at in range(total)]

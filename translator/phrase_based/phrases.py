"""The phrase table: the pairs that are consistent with any of the alignments, pooled and scored.

The pairs of words in the parallel sentences are laid out by `word_links.grid`.
"""

from typing import NamedTuple

import numpy as np

from ...indexer.runtime.compiled import compiled
from ..word_links.grid import Grid, block
from ..word_links.hashing import run_keys
from .alignment import Direction

LONGEST = 8  # so that the links of a pair fit 64 bits
SCORES = ("phrase_direct", "phrase_inverse", "word_direct", "word_inverse", "fertility", "rarity")
_MOST_TRANSLATIONS = 30
_LEAST_T = 1e-6


class PhraseTable(NamedTuple):
    keys: np.ndarray  # of the source phrases, ascending
    offsets: np.ndarray  # of each one's translations in the other arrays
    starts: np.ndarray  # where the target side of the training text has the translation
    lengths: np.ndarray
    links: np.ndarray  # bit LONGEST · i + j links target word i to source word j
    scores: np.ndarray  # a column for each of SCORES


class _Occurrences(NamedTuple):
    source_keys: np.ndarray
    target_keys: np.ndarray
    links: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray  # of the alignments that allow it
    scores: np.ndarray  # the two word models and the fertility model


def build_table(direct: Direction, inverse: Direction, flags: np.ndarray, kinds: list[int]) -> PhraseTable:
    """`flags` are those of `align`, and `kinds` the alignments to take phrases from."""
    found = _occurrences(direct, inverse, flags, kinds)
    # Both keys are well mixed, so any odd factor makes a key for the pair.
    _, first, pair = np.unique(found.source_keys * 3 + found.target_keys, return_index=True, return_inverse=True)
    counts = np.bincount(pair, found.counts) / len(kinds)
    keys, source = np.unique(found.source_keys[first], return_inverse=True)
    target = np.unique(found.target_keys[first], return_inverse=True)[1]
    scores = np.empty((len(first), len(SCORES)), np.float32)
    for column, side in enumerate((source, target)):
        # One is added so that a phrase that was seen once is not sure of its translation.
        scores[:, column] = np.log(counts / (np.bincount(side, counts)[side] + 1))
    scores[:, 2:5], scores[:, 5] = found.scores[first], 1 / (counts * len(kinds))

    order = np.lexsort((-(2 * scores[:, 0] + scores[:, 1] + (scores[:, 2] + scores[:, 3]) / 2), source))
    sizes = np.bincount(source)
    order = order[np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < _MOST_TRANSLATIONS]
    offsets = np.concatenate([[0], np.cumsum(np.minimum(sizes, _MOST_TRANSLATIONS))])
    kept = first[order]
    return PhraseTable(
        keys, offsets, found.starts[kept], found.lengths[kept], found.links[kept], scores[order].astype(np.float16)
    )


def _occurrences(direct: Direction, inverse: Direction, flags: np.ndarray, kinds: list[int]) -> _Occurrences:
    t = [np.maximum(side.t3, _LEAST_T).astype(np.float32)[side.grid.cells] for side in (direct, inverse)]
    arguments = direct.grid, inverse.grid, *t, np.log(inverse.model3.fertility), flags, np.array(kinds)
    size = 0
    for _ in ("count", "fill"):
        types = np.int64, np.int64, np.int64, np.int32, np.uint8, np.uint8
        found = _Occurrences._make([*(np.zeros(size, dtype) for dtype in types), np.zeros((size, 3), np.float32)])
        size = _extract(*arguments, found)
    return found


@compiled
def _extract(
    direct: Grid,
    inverse: Grid,
    direct_t: np.ndarray,
    inverse_t: np.ndarray,
    log_fertility: np.ndarray,
    flags: np.ndarray,
    kinds: np.ndarray,
    found: _Occurrences,
) -> int:
    """Fill `found`, unless it is empty, and return the size that it needs."""
    size = 0
    for pair in range(len(direct.cell_offsets) - 1):
        pair_flags, offset = block(direct, flags, pair), direct.generated_offsets[pair]
        target = direct.generated[offset : direct.generated_offsets[pair + 1]]
        source = direct.given[direct.given_offsets[pair] : direct.given_offsets[pair + 1]]
        source_keys, target_keys = run_keys(source, np.int64(LONGEST)), run_keys(target, np.int64(LONGEST))
        t = block(direct, direct_t, pair), block(inverse, inverse_t, pair)
        of_source, of_target = reaches(pair_flags, kinds)
        rows = np.full((len(target), LONGEST), -1)  # where each target span was last recorded
        for start in range(len(source)):
            for end in range(start + 1, min(start + LONGEST, len(source)) + 1):
                first_row = size
                for k in range(len(kinds)):
                    least, low, high, most = _target_spans(of_source[k], of_target[k], start, end)
                    for left in range(least, low + 1):
                        for right in range(high, min(most, left + LONGEST) + 1):
                            row = rows[left, right - left - 1]
                            if row < first_row:
                                row = rows[left, right - left - 1] = size
                                size += 1
                            if not len(found.counts):
                                continue
                            found.counts[row] += 1
                            if found.counts[row] == 1:
                                found.source_keys[row] = source_keys[start, end - start - 1]
                                found.target_keys[row] = target_keys[left, right - left - 1]
                                found.starts[row], found.lengths[row] = offset + left, right - left
                                spans = start, end, left, right
                                scores = found.scores[row]
                                found.links[row] = _score(pair_flags, kinds[k], spans, t, log_fertility, target, scores)
    return size


@compiled
def reaches(flags: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each alignment, the first and last word linked to each source word and to each target word, or -1."""
    targets, sources = flags.shape[0], flags.shape[1] - 1
    of_source, of_target = np.full((len(kinds), sources, 2), -1), np.full((len(kinds), targets, 2), -1)
    for k in range(len(kinds)):
        for i in range(targets):
            for j in range(sources):
                if flags[i, j + 1] & kinds[k]:
                    of_source[k, j, 1], of_target[k, i, 1] = i, j
                    if of_source[k, j, 0] < 0:
                        of_source[k, j, 0] = i
                    if of_target[k, i, 0] < 0:
                        of_target[k, i, 0] = j
    return of_source, of_target


@compiled
def reach_of_span(reach: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The first and last word linked to any of a span; the last is -1 if there is none."""
    low, high = 1 << 30, -1
    for at in range(start, end):
        if reach[at, 0] >= 0:
            low, high = min(low, reach[at, 0]), max(high, reach[at, 1])
    return low, high


@compiled
def _target_spans(of_source: np.ndarray, of_target: np.ndarray, start: int, end: int) -> tuple[int, int, int, int]:
    """The first and last start, and the first and last end, of the target spans that suit a source span."""
    low, high = reach_of_span(of_source, start, end)
    if high < 0 or high - low >= LONGEST:
        return 1, 0, 0, 0
    first, last = reach_of_span(of_target, low, high + 1)
    if first < start or last >= end:
        return 1, 0, 0, 0
    least, most = low, high + 1
    while least > 0 and of_target[least - 1, 0] < 0:
        least -= 1
    while most < len(of_target) and of_target[most, 0] < 0:
        most += 1
    return least, low, high + 1, most


@compiled
def _score(
    flags: np.ndarray,
    kind: int,
    spans: tuple[int, int, int, int],
    t: tuple[np.ndarray, np.ndarray],
    log_fertility: np.ndarray,
    target: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Add the lexical weights (Koehn et al.) and the fertilities of a pair to `scores`, and return its links."""
    start, end, left, right = spans
    direct, inverse = t
    links = 0
    for i in range(left, right):
        total, count = 0.0, 0
        for j in range(start, end):
            if flags[i, j + 1] & kind:
                total, count = total + direct[i, j + 1], count + 1
                links |= 1 << LONGEST * (i - left) + j - start
        scores[0] += np.log(total / count if count else direct[i, 0])
        scores[2] += log_fertility[target[i], min(count, log_fertility.shape[1] - 1)]
    for j in range(start, end):
        total, count = 0.0, 0
        for i in range(left, right):
            if flags[i, j + 1] & kind:
                total, count = total + inverse[j, i + 1], count + 1
        scores[1] += np.log(total / count if count else inverse[j, 0])
    return links

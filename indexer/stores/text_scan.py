"""The best captions for weighted words, from the postings, after Turtle and Flood's MaxScore.

Captions are taken block by block, and the scores so far set a floor. The commonest and lightest words are then left
out of the sums and counted as if every caption had them, so that only those that still pass need their true score.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..language.corpus import Ragged
from ..runtime.compiled import compiled
from ..runtime.threads import map_threads, spans

_FIRST_BLOCK, _BLOCK = 512, 8192  # captions; the sums of a block stay in the processor's nearest cache
_SPARE = 2.0  # words are skipped while their total weight is below this multiple of the floor
_STEPS, _OCTAVES = 128, 16  # the floor moves on a logarithmic scale: steps per octave, and octaves
_LEAST_SHARED = 8  # the fewest queries that are worth a thread


@dataclass(frozen=True)
class TextIndex:
    """Queries are given as a row of word ids for each, and the weights of all those words."""

    types: Ragged
    postings: Ragged
    dead: np.ndarray  # the rows that no query may find

    @cached_property
    def _sizes(self) -> np.ndarray:
        """The number of types of each caption, in a byte. Too low a number only lets more captions pass."""
        return np.minimum(self.types.lengths, 255).astype(np.uint8)

    @cached_property
    def _alive(self) -> np.ndarray:
        alive = np.ones(len(self.types), bool)
        alive[self.dead] = False
        return alive

    def best(
        self, words: Ragged, weights: np.ndarray, barred: Ragged, floors: np.ndarray, count: int, sample_of: int = 0
    ) -> tuple[Ragged, np.ndarray]:
        """For each query the rows that score above its floor, and all their scores.

        The floors are raised in place, so that about `count` rows pass. If the rows are a fair sample of `sample_of`
        captions, that many of those are expected to, and a floor can end too high.
        """
        starts, ends = self.postings.offsets[words.values], self.postings.offsets[words.values + 1]
        weights = weights * (ends > starts)
        order = np.lexsort((weights / np.maximum(ends - starts, 1), words.owners))
        terms = words.values[order], starts[order], ends[order], weights[order]
        captions = self.postings.values, self.types.values, self.types.offsets, self._sizes, self._alive
        queries = words.offsets, barred.values.astype(np.int32), barred.offsets, floors

        def scan(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            table = _empty_table(words.values)
            return _scan_each(terms, queries, captions, table, *span, min(count, 1 << 40), sample_of)

        rows, scores, lengths = map(
            np.concatenate, zip(*map_threads(scan, spans(len(words), _LEAST_SHARED)), strict=True)
        )
        return Ragged.from_lengths(rows, lengths), scores


def caption_scores(types: Ragged, words: Ragged, weights: np.ndarray, rows: Ragged) -> np.ndarray:
    """S_TXT of section 3.2 for each query's own `rows`."""
    terms = words.values, words.offsets, weights
    return _scores(types.values, types.offsets, terms, _empty_table(words.values), rows.values, rows.offsets)


def _empty_table(words: np.ndarray) -> np.ndarray:
    """A zero for each word id up to the highest of the query, and a last one that stands for all higher ids."""
    return np.zeros(words.max(initial=0) + 2)


@compiled
def _scores(
    types: np.ndarray, offsets: np.ndarray, terms: tuple, table: np.ndarray, rows: np.ndarray, row_offsets: np.ndarray
) -> np.ndarray:
    (words, word_offsets, weights), scores = terms, np.empty(len(rows))
    for query in range(len(row_offsets) - 1):
        for at in range(word_offsets[query], word_offsets[query + 1]):
            table[words[at]] = weights[at]
        means = _mean_weights(types, offsets, table, rows[row_offsets[query] : row_offsets[query + 1]])
        for at in range(len(means)):
            scores[row_offsets[query] + at] = means[at]
        for at in range(word_offsets[query], word_offsets[query + 1]):
            table[words[at]] = 0
    return scores


@compiled
def _mean_weights(types: np.ndarray, offsets: np.ndarray, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    means, spans, last = np.zeros(len(rows)), np.empty((len(rows), 2), np.uint64), len(table) - 1
    # Captions lie far apart in memory. Separate short loops let the processor fetch many of them at once.
    for at in range(len(rows)):
        spans[at, 0], spans[at, 1] = offsets[np.uint32(rows[at])], offsets[np.uint32(rows[at] + 1)]
    for at in range(len(rows)):
        if spans[at, 0] < spans[at, 1]:
            means[at] = table[np.uint32(min(types[spans[at, 1] - np.uint64(1)], last))]
    for at in range(len(rows)):
        total = means[at]
        for place in range(spans[at, 0] + np.uint64(1), spans[at, 1]):
            total += table[np.uint32(min(types[place - np.uint64(1)], last))]
        means[at] = total / max(spans[at, 1] - spans[at, 0], 1)
    return means


@compiled
def _scan_each(
    terms: tuple, queries: tuple, captions: tuple, table: np.ndarray, first: int, last: int, count: int, sample_of: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (words, starts, ends, weights), (offsets, barred, barred_offsets, floors) = terms, queries
    found = np.empty(len(captions[3]) + 1, np.int32), np.empty(len(captions[3]) + 1)
    rows, scores, lengths, total = np.empty(64, np.int32), np.empty(64), np.zeros(last - first, np.int64), 0
    for query in range(first, last):
        low, high = offsets[query], offsets[query + 1]
        for at in range(low, high):
            table[words[at]] = weights[at]
        unwanted = barred[barred_offsets[query] : barred_offsets[query + 1]]
        asked = starts[low:high], ends[low:high], weights[low:high], table, unwanted
        passed, floor = _scan(asked, captions, found, floors[query], count, sample_of)
        while total + passed > len(rows):
            rows, scores = np.concatenate((rows, rows)), np.concatenate((scores, scores))
        for at in range(passed):
            rows[total], scores[total] = found[0][at], found[1][at]
            total += found[1][at] > floor
            lengths[query - first] += found[1][at] > floor
        floors[query] = floor
        for at in range(low, high):
            table[words[at]] = 0
    return rows[:total], scores[:total], lengths


@compiled
def _scan(query: tuple, captions: tuple, out: tuple, floor: float, count: int, sample_of: int) -> tuple[int, float]:
    """Put into `out` the rows that passed the floor as it rose, and their scores. Return how many, and the floor."""
    (cursors, ends, weights, table, barred), (postings, types, offsets, sizes, alive) = query, captions
    (rows, kept_scores), sums, passes = out, np.zeros(_BLOCK, np.float32), np.zeros(_BLOCK, np.uint8)
    eights = passes.view(np.uint64)
    tally, top = np.zeros(_STEPS * _OCTAVES + 1, np.int32), 0.0
    for weight in weights:
        top = max(top, weight)
    found, start, lowest, skipped, spare = 0, 0, len(tally) - 1, 0, 0.0
    while start < len(sizes) and top > 0:
        while skipped < len(weights) and spare + weights[skipped] < _SPARE * floor:
            spare += weights[skipped]
            skipped += 1
        end = min(start + min(max(start, _FIRST_BLOCK), _BLOCK), len(sizes))
        for term in range(skipped, len(weights)):
            cursors[term] = _add(postings, cursors[term], ends[term], np.float32(weights[term]), start, end, sums)
        _mark(sums, sizes[start:end], np.float32(spare), np.float32(floor * (1 - (len(weights) + 4) * 2e-7)), passes)
        passed = found
        for eight in range((end - start + 7) // 8):
            for row in range(start + 8 * eight, min(start + 8 * eight + 8, end) * (eights[eight] != 0)):
                rows[passed] = row
                passed += passes[np.uint64(row - start)]
        first, scores = found, _mean_weights(types, offsets, table, rows[found:passed])
        for at in range(len(scores)):
            if scores[at] > floor and alive[rows[first + at]] and not _among(barred, rows[first + at]):
                rows[found], kept_scores[found] = rows[first + at], scores[at]
                tally[min(int(np.log2(top / scores[at]) * _STEPS), len(tally) - 1)] += 1
                found += 1
        expected = count * end / sample_of if sample_of else count
        wanted = min(count, expected + 4 * np.sqrt(expected) + 4)
        for step in range(lowest):
            wanted -= tally[step]
            if wanted <= 0:
                lowest, floor = step, max(floor, top * 2.0 ** (-(step + 1.001) / _STEPS))
                break
        start = end
    return found, floor


@compiled
def _among(rows: np.ndarray, row: int) -> bool:
    """Numba's own `in` would load SciPy."""
    count = 0
    for other in rows:
        count += other == row
    return count > 0


@compiled
def _add(postings: np.ndarray, at: int, stop: int, weight: float, start: int, end: int, sums: np.ndarray) -> int:
    while at < stop and postings[np.uint64(at)] < end:
        sums[np.uint64(postings[np.uint64(at)] - start)] += weight
        at += 1
    return at


@compiled
def _mark(sums: np.ndarray, sizes: np.ndarray, spare: float, floor: float, passes: np.ndarray) -> None:
    for at in range(len(sizes)):
        passes[at] = sums[at] + spare > floor * np.float32(sizes[at])
        sums[at] = 0

"""The n-grams of one list, numbered, so that any set of sentences can be asked how often it has them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from ...indexer.language.corpus import Ragged

ORDER = 4


class _Table(NamedTuple):
    """Open addressing from (n-gram, next word) to the longer n-gram. The unigram of word w is n-gram w."""

    keys: np.ndarray
    ngrams: np.ndarray
    words: int  # the list's types, then the start mark, then the end mark


@dataclass(frozen=True)
class ListNgrams:
    """A position is a token of a hypothesis or the mark that ends it. Longer n-grams may include the start mark."""

    table: _Table
    count: int
    at: np.ndarray  # at[n - 1, position] is the n-gram that ends there, or -1
    before: np.ndarray  # and before[n - 1, position] is that n-gram without its last word, from n = 2
    offsets: np.ndarray  # of each hypothesis' positions

    @classmethod
    def of(cls, tokens: Ragged, types: int) -> Self:
        positions = len(tokens.values) + len(tokens)
        slots = 1 << (2 * (ORDER - 1) * positions).bit_length()
        table = _Table(np.full(slots, -1, np.int64), np.empty(slots, np.int32), types + 2)
        at, before = np.full((2, ORDER, positions), -1, np.int32)
        count = _number(table, tokens.values, tokens.offsets, at, before)
        return cls(table, count, at, before, tokens.offsets + np.arange(len(tokens) + 1))

    def shares(self, sentences: Ragged, rows: np.ndarray, weights: np.ndarray, as_type: np.ndarray) -> np.ndarray:
        """For each n-gram, the total weight of those of `rows` that have it.

        `as_type` maps the words of `sentences` to the list's types, or to -1.
        """
        return _shares(self.table, self.count, sentences.values, sentences.offsets, rows, weights, as_type)

    def total(self, order: int, values: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum of `values` over its distinct n-grams of one order."""
        return _totals(self.at[order - 1], self.offsets, values, order == 1)[0]

    def mean(self, order: int, values: np.ndarray) -> np.ndarray:
        return _totals(self.at[order - 1], self.offsets, values, order == 1)[1]


@njit(cache=True, nogil=True)
def _slot(table: _Table, key: int) -> int:
    mask = len(table.keys) - 1
    slot = (key * 0x2545F4914F6CDD1D >> 24) & mask
    while table.keys[slot] != key and table.keys[slot] >= 0:
        slot = (slot + 1) & mask
    return slot


@njit(cache=True, nogil=True)
def _number(table: _Table, tokens: np.ndarray, offsets: np.ndarray, at: np.ndarray, before: np.ndarray) -> int:
    count = table.words
    for row in range(len(offsets) - 1):
        for token in range(offsets[row], offsets[row + 1] + 1):
            position, first = token + row, token == offsets[row]
            word = tokens[token] if token < offsets[row + 1] else table.words - 1
            at[0, position] = word
            for n in range(1, 2 if first else ORDER):
                context = table.words - 2 if first else at[n - 1, position - 1]
                if context < 0:
                    break
                key = np.int64(context) * table.words + word
                slot = _slot(table, key)
                if table.keys[slot] < 0:
                    table.keys[slot], table.ngrams[slot] = key, count
                    count += 1
                at[n, position], before[n, position] = table.ngrams[slot], context
    return count


@njit(cache=True, nogil=True)
def _shares(
    table: _Table,
    count: int,
    tokens: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    as_type: np.ndarray,
) -> np.ndarray:
    shares, last_seen = np.zeros(count), np.full(count, -1)
    ending = np.empty(ORDER, np.int64)
    for turn, row in enumerate(rows):
        ending[0], depth = table.words - 2, 1  # of the n-grams that end at the last word, so many are the list's
        shares[ending[0]] += weights[turn]
        for token in range(offsets[row], offsets[row + 1] + 1):
            word = as_type[tokens[token]] if token < offsets[row + 1] else table.words - 1
            ngram, n = word, 0
            while ngram >= 0:
                if last_seen[ngram] != turn:
                    last_seen[ngram] = turn
                    shares[ngram] += weights[turn]
                context, ending[n] = ending[n], ngram
                n += 1
                if n > depth or n == ORDER:
                    break
                slot = _slot(table, context * table.words + word)
                ngram = table.ngrams[slot] if table.keys[slot] >= 0 else -1
            depth = n
    return shares


@njit(cache=True, nogil=True)
def _totals(ngrams: np.ndarray, offsets: np.ndarray, values: np.ndarray, skip_end: bool) -> np.ndarray:
    result, last_seen = np.zeros((2, len(offsets) - 1)), np.full(len(values), -1)
    for row in range(len(offsets) - 1):
        count = 0
        for ngram in ngrams[offsets[row] : offsets[row + 1] - skip_end]:
            if ngram >= 0 and last_seen[ngram] != row:
                last_seen[ngram] = row
                result[0, row] += values[ngram]
                count += 1
        result[1, row] = result[0, row] / max(count, 1)
    return result

"""Interpolated modified Kneser-Ney estimation (Chen and Goodman), with KenLM's conventions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .corpus import END, START, Ragged
from .ngram_model import NgramModel, link_trie

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
_SORTED = 1 << 22  # positions at a time, which bounds the memory that counting takes


@dataclass(frozen=True)
class NgramCounts:
    """The distinct n-grams of one order. `parents` and `suffixes` are rows of the order below."""

    parents: np.ndarray
    suffixes: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    opens_sentence: np.ndarray


def count_ngrams(sentences: Ragged, vocabulary_size: int, order: int) -> list[NgramCounts]:
    """Counts of orders 1 to `order`, with sentence marks. One sort of the text per order."""
    text = np.full(len(sentences.values) + 2 * len(sentences), END, np.int32)
    starts = sentences.offsets + 2 * np.arange(len(sentences) + 1)
    inside = np.ones(len(text), bool)
    inside[starts[:-1]] = inside[starts[1:] - 1] = False
    text[inside], text[starts[:-1]] = sentences.values, START
    words = np.arange(vocabulary_size, dtype=np.int32)
    root, counts = np.zeros((2, vocabulary_size), np.int32)
    np.add.at(counts, text, np.int32(1))
    levels = [NgramCounts(root, root, words, counts, words == START)]
    ending_at = text  # the row of the n-gram that ends at each position, or -1
    for _ in range(1, order):
        level, ending_at = _extended(text, ending_at, levels[-1], vocabulary_size)
        levels.append(level)
    return levels


def _extended(
    text: np.ndarray, ending_at: np.ndarray, shorter: NgramCounts, size: int
) -> tuple[NgramCounts, np.ndarray]:
    """The n-grams that are one word longer, and where they end. A range of contexts is sorted at a time."""
    # Context, word and position go into one number, as sorting numbers is many times faster than finding their order.
    shift, seen = len(text).bit_length(), np.cumsum(shorter.counts)
    by_size = seen.searchsorted(np.arange(_SORTED, len(text), _SORTED)).tolist()
    cuts = sorted({*range(0, len(seen), (1 << 63 - shift) // size), *by_size, len(seen)})
    longer_at, found, total = np.full(len(text), -1, np.int32), [np.empty((4, 0), np.int32)], 0
    for low, high in pairwise(cuts):
        places = np.flatnonzero((ending_at[:-1] >= low) & (ending_at[:-1] < high) & (text[1:] != START)) + 1
        packed = np.sort((ending_at[places - 1].astype(np.int64) - low) * size + text[places] << shift | places)
        keys, places = packed >> shift, packed & (1 << shift) - 1
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        counts, keys = np.diff(firsts, append=len(places)), keys[firsts]
        longer_at[places] = np.arange(total, total + len(keys), dtype=np.int32).repeat(counts)
        found.append(np.array([keys // size + low, ending_at[places[firsts]], keys % size, counts], np.int32))
        total += len(keys)
    parents, suffixes, words, counts = np.concatenate(found, axis=1)
    return NgramCounts(parents, suffixes, words, counts, shorter.opens_sentence[parents]), longer_at


def discounts(counts: np.ndarray) -> np.ndarray:
    """D for counts of 0, 1, 2, and 3 or more; fixed ones where the text is too small to estimate them."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if n[1:4].min() == 0:
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    estimate = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
    return np.concatenate([[0.0], estimate]) if (estimate > 0).all() else _FALLBACK_DISCOUNTS


def estimate(levels: Sequence[NgramCounts]) -> NgramModel:
    """The model whose order is the number of `levels`."""
    lower = np.array([1 / (len(levels[0].words) - 1)])  # uniform over all words but <s>
    log_probabilities, backoffs = [], []
    for n, level in enumerate(levels):
        counts = level.counts.copy()
        if n + 1 < len(levels):
            continuations = np.bincount(levels[n + 1].suffixes, minlength=len(counts))
            counts = np.where(level.opens_sentence, counts, continuations)
        if n == 0:
            counts[START] = 0
        removed = discounts(counts)[np.minimum(counts, 3)]
        totals = np.bincount(level.parents, counts, len(lower))
        spare = np.bincount(level.parents, removed, len(lower))
        gamma = np.divide(spare, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (counts - removed) / np.maximum(totals, 1)[level.parents] + gamma[level.parents] * lower[level.suffixes]
        log_probabilities.append(np.log(lower, dtype=np.float32))
        backoffs.append(np.log(gamma, dtype=np.float32))
    starts = np.cumsum([0, *(len(level.words) for level in levels)]).tolist()
    parents = [levels[0].parents - 1, *(level.parents + starts[n] for n, level in enumerate(levels[1:]))]
    trie = link_trie(
        np.concatenate(parents),
        np.concatenate([level.words for level in levels]),
        np.concatenate(log_probabilities),
        np.concatenate([*backoffs[1:], np.zeros(len(lower), np.float32)]),
    )
    return NgramModel(len(levels), trie)

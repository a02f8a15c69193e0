"""Interpolated modified Kneser-Ney estimation (Chen and Goodman), with KenLM's conventions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .corpus import END, START, Ragged
from .ngram_model import NgramModel, link_trie

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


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
    text = np.insert(sentences.values, sentences.offsets[1:], END)
    text = np.insert(text, sentences.offsets[:-1] + np.arange(len(sentences)), START)
    words = np.arange(vocabulary_size, dtype=np.int32)
    root = np.zeros(vocabulary_size, np.int32)
    levels = [NgramCounts(root, root, words, np.bincount(text, minlength=vocabulary_size), words == START)]
    ending_at = text  # the row of the n-gram that ends at each position, or -1
    for _ in range(1, order):
        contexts = np.roll(ending_at, 1)
        fits = (contexts >= 0) & (text != START)
        keys = contexts[fits].astype(np.int64) * vocabulary_size + text[fits]
        keys, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
        parents, words = (part.astype(np.int32) for part in np.divmod(keys, vocabulary_size))
        suffixes = np.empty(len(keys), np.int32)
        suffixes[rows] = ending_at[fits]
        levels.append(NgramCounts(parents, suffixes, words, counts, levels[-1].opens_sentence[parents]))
        ending_at = np.full(len(text), -1, np.int32)
        ending_at[fits] = rows
    return levels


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
    starts = np.cumsum([0, *(len(level.words) for level in levels)])
    parents = [levels[0].parents - 1, *(level.parents + starts[n] for n, level in enumerate(levels[1:]))]
    trie = link_trie(
        np.concatenate(parents),
        np.concatenate([level.words for level in levels]),
        np.concatenate(log_probabilities),
        np.concatenate([*backoffs[1:], np.zeros(len(lower), np.float32)]),
    )
    return NgramModel(len(levels), trie)

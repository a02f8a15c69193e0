"""Lengths, and words that betray a failed translation."""

import numpy as np

from ...indexer.language.corpus import UNKNOWN
from ...indexer.language.tokenizer import is_word, tokenize
from ...indexer.stores.statistics import QUESTION_MARKS
from .consensus import posteriors
from .evidence import Batch, shared


@shared
def _source_tokens(batch: Batch) -> list[list[str]]:
    return [tokenize(segment.source) for segment in batch.segments]


def length(batch: Batch) -> np.ndarray:
    return batch.words.tokens.lengths


def length_ratio(batch: Batch) -> np.ndarray:
    """Target tokens per source token."""
    return length(batch) / batch.lists.spread(np.array([max(len(tokens), 1) for tokens in _source_tokens(batch)]))


def character_ratio(batch: Batch) -> np.ndarray:
    """The log of the length in characters over that which the list expects."""
    sizes = np.log1p([len(hypothesis.text) for hypothesis in batch.words.hypotheses])
    return sizes - batch.list_sums(posteriors(batch) * sizes)


def punctuation(batch: Batch) -> np.ndarray:
    return batch.words.total(np.array([not is_word(token) for token in batch.words.types]))


def repeated_words(batch: Batch) -> np.ndarray:
    """Second and later uses of a word that is not among the commonest."""
    ids = batch.words.type_ids
    telling = ((ids == UNKNOWN) | (batch.idf[ids] > 2.5)).astype(np.float64)
    return batch.words.total(telling) - batch.ngrams.total(1, telling)


def unknown_words(batch: Batch) -> np.ndarray:
    """Words that no caption has."""
    return batch.words.total(batch.words.type_ids == UNKNOWN)


def copied_words(batch: Batch) -> np.ndarray:
    sources = (set(filter(str.isalpha, tokens)) for tokens in _source_tokens(batch))
    pairs = zip(batch.segments, sources, strict=True)
    return batch.words.total(np.array([word in source for segment, source in pairs for word in segment.words.types]))


def question(batch: Batch) -> np.ndarray:
    """1 for a hypothesis that ends in a question mark and starts as questions in the collection do."""
    words = batch.words
    found = np.zeros(len(words))
    if not QUESTION_MARKS.isdisjoint(words.types):
        rows = np.flatnonzero(words.tokens.lengths)
        first, last = words.tokens.values[[words.tokens.offsets[rows], words.tokens.offsets[rows + 1] - 1]]
        asks = np.array([word in QUESTION_MARKS for word in words.types])[last]
        found[rows] = asks & np.isin(words.type_ids[first], batch.collection.statistics.question_starts)
    return found

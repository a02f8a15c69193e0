"""Lengths, and words that betray a failed translation."""

from functools import lru_cache

import numpy as np

from ...indexer.language.corpus import UNKNOWN
from ...indexer.language.tokenizer import is_word
from ...indexer.stores.generation import Generation
from .consensus import posteriors
from .evidence import Evidence, ngrams, source_tokens

_QUESTION_MARKS = ("?", "？", "؟")


def length(evidence: Evidence) -> np.ndarray:
    return evidence.words.tokens.lengths


def length_ratio(evidence: Evidence) -> np.ndarray:
    """Target tokens per source token."""
    return evidence.words.tokens.lengths / max(len(source_tokens(evidence)), 1)


def character_ratio(evidence: Evidence) -> np.ndarray:
    """The log of the length in characters over that which the list expects."""
    sizes = np.log1p(list(map(len, evidence.texts)))
    return sizes - posteriors(evidence) @ sizes


def punctuation(evidence: Evidence) -> np.ndarray:
    return evidence.words.total(np.array([not is_word(token) for token in evidence.words.types], bool))


def repeated_words(evidence: Evidence) -> np.ndarray:
    """Second and later uses of a word that is not among the commonest."""
    ids = evidence.words.type_ids
    telling = (ids == UNKNOWN) | (evidence.idf[ids] > 2.5)
    return evidence.words.total(telling) - ngrams(evidence).total(1, telling.astype(float))


def unknown_words(evidence: Evidence) -> np.ndarray:
    """Words that no caption has."""
    return evidence.words.total(evidence.words.type_ids == UNKNOWN)


def copied_words(evidence: Evidence) -> np.ndarray:
    source = {token for token in source_tokens(evidence) if token.isalpha()}
    return evidence.words.total(np.array([word in source for word in evidence.words.types], bool))


def question(evidence: Evidence) -> np.ndarray:
    """1 for a hypothesis that ends in a question mark and starts as questions in the collection do."""
    words = evidence.words
    found = np.zeros(len(words))
    if any(mark in words.types for mark in _QUESTION_MARKS):
        starts = _question_starts(evidence.collection)
        for row in np.flatnonzero(words.tokens.lengths).tolist():
            first, last = words.tokens[row][[0, -1]]
            found[row] = words.types[last] in _QUESTION_MARKS and words.type_ids[first] in starts
    return found


@lru_cache(maxsize=2)
def _question_starts(collection: Generation) -> set[int]:
    """The words that start a question, and do so at least as often as they start anything else."""
    tokens = collection.ragged("tokens")
    filled = tokens.lengths > 0
    first, last = tokens.values[tokens.offsets[:-1][filled]], tokens.values[tokens.offsets[1:][filled] - 1]
    questions = np.bincount(first, np.isin(last, collection.ids_of(_QUESTION_MARKS)))
    return set(np.flatnonzero((questions > 0) & (2 * questions >= np.bincount(first))).tolist())

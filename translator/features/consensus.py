"""What the list agrees on (Chen et al., section 2.1; posteriors after Zens and Ney)."""

import numpy as np

from .evidence import Evidence, ngrams, shared


@shared
def posteriors(evidence: Evidence) -> np.ndarray:
    """A distribution over the list, from margins, so that the scale of the decoder's scores has no effect."""
    weights = np.exp(np.maximum(evidence.words.margins / 2, -30))
    return weights / weights.sum()


def _shares(evidence: Evidence, weights: np.ndarray) -> np.ndarray:
    words = evidence.words
    rows, types = np.arange(len(words), dtype=np.int32), np.arange(len(words.types), dtype=np.int32)
    return ngrams(evidence).shares(words.tokens, rows, weights, types)


@shared
def _frequencies(evidence: Evidence) -> np.ndarray:
    return _shares(evidence, np.full(len(evidence.words), 1 / len(evidence.words)))


@shared
def _log_posteriors(evidence: Evidence) -> np.ndarray:
    # The floor keeps the tail of a long list on the same scale as that of a short one.
    return np.log(np.maximum(_shares(evidence, posteriors(evidence)), 0.005))


def ngram_frequency(order: int, evidence: Evidence) -> np.ndarray:
    """The share of the list that has an n-gram, averaged over the hypothesis' n-grams."""
    return ngrams(evidence).mean(order, _frequencies(evidence))


def ngram_posterior(order: int, evidence: Evidence) -> np.ndarray:
    """The log of the probability that the translation has an n-gram, averaged likewise."""
    return ngrams(evidence).mean(order, _log_posteriors(evidence))


def length_posterior(evidence: Evidence) -> np.ndarray:
    lengths = evidence.words.tokens.lengths
    return np.log(np.maximum(np.bincount(lengths, posteriors(evidence))[lengths], 0.005))

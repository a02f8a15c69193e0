"""How well a hypothesis agrees with the pivots, and with what is said of pictures like this one."""

import numpy as np

from ...indexer.language.corpus import UNKNOWN
from ...indexer.stores.generation import Generation
from ..word_lists import WordList
from .evidence import Evidence, ngrams, shared
from .fluency import word_scores


def relevance_to(rows: np.ndarray, words: WordList, collection: Generation, idf: np.ndarray) -> np.ndarray:
    """F(r, M) of Hitschler and Riezler, section 3.5, where M are the captions in `rows`."""
    types = collection.ragged("types").take(rows).values
    captions_with = np.bincount(types, minlength=words.type_ids.max(initial=0) + 1)
    offsets = collection.arrays["tokens_offsets"]
    tokens = (offsets[rows + 1] - offsets[rows]).sum()
    return words.total(captions_with[words.type_ids] * idf[words.type_ids]) / max(tokens, 1)


def relevance(evidence: Evidence) -> np.ndarray:
    return relevance_to(evidence.pivots.matches.rows, evidence.words, evidence.collection, evidence.idf)


@shared
def _as_type(evidence: Evidence) -> np.ndarray:
    as_type = np.full(len(evidence.idf), -1, np.int32)
    as_type[evidence.words.type_ids] = np.arange(len(evidence.words.types))
    as_type[UNKNOWN] = -1
    return as_type


def _caption_shares(evidence: Evidence, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    tokens = evidence.collection.ragged("tokens")
    return ngrams(evidence).shares(tokens, rows, weights / (weights.sum() or 1), _as_type(evidence))


def _nearness(ranks: np.ndarray) -> np.ndarray:
    """The weight of a picture, from its rank and not its distance, which differs from encoder to encoder."""
    return (ranks + 3.0) ** -1.5


def _pivot_shares(evidence: Evidence) -> np.ndarray:
    """For each n-gram, the share of the pivots that have it, weighted by text and image similarity."""
    matches = evidence.pivots.matches
    ranks = np.unique(matches.distances, return_inverse=True)[1]
    return _caption_shares(evidence, matches.rows, matches.text_scores**2 * np.sqrt(_nearness(ranks)))


def pivot_model(evidence: Evidence) -> np.ndarray:
    """The gain in log-probability from mixing a trigram model of the pivots into the collection's."""
    own, shares = ngrams(evidence), np.append(_pivot_shares(evidence), 0)  # the last serves "no n-gram", -1
    general = np.exp(word_scores[3](evidence).values)
    mixed = 0.7 * general + 0.3 * shares[own.at[0]] / own.offsets[-1] * len(evidence.words)
    for n in (1, 2):
        mixed = (shares[own.at[n]] + 0.05 * mixed) / (shares[own.before[n]] + 0.05)
    return np.add.reduceat(np.log((mixed + general) / (2 * general)), own.offsets[:-1])


@shared
def _association(evidence: Evidence) -> np.ndarray:
    """For each word and bigram, the log of how much likelier it is in captions of the neighbours than in any."""
    collection, own = evidence.collection, ngrams(evidence)
    assert evidence.neighbours is not None
    captions = collection.ragged("image_captions").take(evidence.neighbours.images)
    weights = (_nearness(np.arange(len(captions))) / captions.lengths)[captions.owners]
    near = _caption_shares(evidence, captions.values, weights)

    anywhere, ids, offsets = np.ones(own.count), evidence.words.type_ids, collection.arrays["postings_offsets"]
    anywhere[: len(ids)] = (offsets[ids + 1] - offsets[ids]) / collection.manifest.captions
    anywhere[own.at[1]] = anywhere[own.before[1]] * np.exp(word_scores[2](evidence).values)
    return np.log((near + 0.3 * anywhere + 0.002) / (1.3 * anywhere + 0.002))


def picture_fit(evidence: Evidence) -> float:
    """The mean association of the list's words with the picture, weighted by count and IDF."""
    words = evidence.words
    weights = np.bincount(words.tokens.values, minlength=len(words.types)) * evidence.idf[words.type_ids]
    weights[words.type_ids == UNKNOWN] = 0
    return float(_association(evidence)[: len(weights)] @ weights / weights.sum()) if weights.any() else 0.0


def picture_association(order: int, evidence: Evidence) -> np.ndarray:
    """Pointwise mutual information between the picture and the hypothesis' words, or its bigrams."""
    return ngrams(evidence).total(order, _association(evidence))

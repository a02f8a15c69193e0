"""How well a hypothesis agrees with the pivots, and with what is said of pictures like this one."""

import numpy as np

from ...indexer.language.corpus import Ragged
from ...indexer.runtime.compiled import compiled
from ...indexer.stores.collection import Collection
from ...indexer.stores.records import id_array
from ..retrieval.pivots import Pivots
from ..retrieval.word_lists import WordList
from .evidence import Batch, Evidence, shared
from .fluency import word_scores


def relevance_to(
    pivots: Pivots, count: int | None, words: WordList, collection: Collection, idf: np.ndarray
) -> np.ndarray:
    """F(r, M) of Hitschler and Riezler, section 3.5, where M are the first `count` pivots."""
    tokens = pivots.matches.captions[:count].tokens()
    captions_with = _count(
        tokens.values, tokens.offsets, collection.statistics.with_later_ids(words.types, words.type_ids)
    )
    return words.total(captions_with * words.type_idf(idf, pivots.uncounted)) / max(len(tokens.values), 1)


@compiled
def _count(tokens: np.ndarray, offsets: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """How many of the captions have each of `ids`."""
    top = 0
    for word in ids:
        top = max(top, word + 1)
    counts, last_seen = np.zeros(top + 1, np.int32), np.zeros(top + 1, np.int32)
    for row in range(1, len(offsets)):
        for at in range(offsets[row - 1], offsets[row]):
            word = min(tokens[at], top)
            counts[word] += last_seen[word] != row
            last_seen[word] = row
    return counts[ids]


def relevance(evidence: Evidence) -> np.ndarray:
    return relevance_to(evidence.pivots, None, evidence.words, evidence.collection, evidence.idf)


def _caption_shares(batch: Batch, tokens: Ragged, rows: Ragged, weights: np.ndarray, order: int) -> np.ndarray:
    ids = batch.collection.statistics.with_later_ids(batch.words.types, batch.words.type_ids)
    return batch.ngrams.shares(tokens, rows, weights, ids, order)


def _nearness(ranks: np.ndarray) -> np.ndarray:
    """The weight of a picture, from its rank and not its distance, which differs from encoder to encoder."""
    return (ranks + 3.0) ** -1.5


def _pivot_shares(batch: Batch) -> np.ndarray:
    """For each n-gram, the share of the pivots that have it, weighted by text and image similarity."""
    matches = [segment.pivots.matches for segment in batch.segments]
    rows = Ragged.counting(list(map(len, matches)))
    distances = np.concatenate([found.distances for found in matches])
    starts = rows.spread(rows.offsets[:-1])
    order = np.concatenate([found.distances.argsort() for found in matches]) + starts
    steps, ranks = np.cumsum(np.diff(distances[order], prepend=0) != 0), np.empty(len(order))
    ranks[order] = steps - steps[starts]  # equal distances share a rank
    weights = np.concatenate([found.text_scores for found in matches]) ** 2 * np.sqrt(_nearness(ranks))
    return _caption_shares(batch, Ragged.stacked([found.captions.tokens() for found in matches]), rows, weights, 3)


def pivot_model(batch: Batch) -> np.ndarray:
    """The gain in log-probability from mixing a trigram model of the pivots into the collection's."""
    ngrams, shares, scores = batch.ngrams, _pivot_shares(batch), word_scores[3](batch)
    positions = Ragged(scores.values, scores.offsets[batch.lists.offsets])
    general, per_position = np.exp(scores.values), batch.lists.lengths / np.maximum(positions.lengths, 1)
    mixed = 0.7 * general + shares.take(ngrams.at[0]) * positions.spread(0.3 * per_position)
    for order in (2, 3):
        mixed = (shares.take(ngrams.at[order - 1]) + 0.05 * mixed) / (shares.take(ngrams.before(order)) + 0.05)
    return scores.sums(np.log((mixed + general) / (2 * general)))


@shared
def _association(batch: Batch) -> np.ndarray:
    """For each word and bigram, the log of how much likelier it is in captions of the neighbours than in any."""
    collection, ngrams = batch.collection, batch.ngrams
    neighbours = [segment.neighbours for segment in batch.segments]
    images = Ragged.joined([nearest.images if nearest else id_array() for nearest in neighbours])
    distinct, places = np.unique(images.values, return_inverse=True)
    found, lengths = collection.captions_of(distinct)
    captions = Ragged.counting(lengths.tolist()).take(places)
    ranks = np.arange(len(captions)) - images.spread(images.offsets[:-1])
    weights = captions.spread(_nearness(ranks) / np.maximum(captions.lengths, 1))
    near = _caption_shares(batch, found.tokens(), Ragged(captions.values, captions.offsets[images.offsets]), weights, 2)

    anywhere, ids, statistics = np.ones(len(near)), batch.words.type_ids, collection.statistics
    anywhere[: len(ids)] = statistics.frequencies[ids] / statistics.captions
    anywhere.put(ngrams.at[1], anywhere.take(ngrams.before(2)) * np.exp(word_scores[2](batch).values))
    return np.log((near + 0.3 * anywhere + 0.002) / (1.3 * anywhere + 0.002))


@shared
def neighbours_text(evidence: Evidence) -> tuple[Ragged, np.ndarray]:
    """The tokens of the neighbours' captions, and how many captions each neighbour has."""
    captions, lengths = evidence.collection.captions_of(
        evidence.neighbours.images if evidence.neighbours else id_array()
    )
    return captions.tokens(), lengths


def picture_fits(batch: Batch) -> np.ndarray:
    """For each segment, the mean association of its list's words with its picture, weighted by count and IDF."""
    weights = batch.words.type_weights(batch.idf)
    return batch.types.sums(_association(batch)[: len(weights)] * weights) / np.maximum(
        batch.types.sums(weights), 1e-300
    )


def picture_association(order: int, batch: Batch) -> np.ndarray:
    """Pointwise mutual information between the picture and the hypothesis' words, or its bigrams."""
    return batch.ngrams.total(order, _association(batch))

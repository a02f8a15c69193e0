"""Language models: the collection's, and the user's own."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...indexer.language.arpa import read_arpa
from ...indexer.language.corpus import UNKNOWN, Ragged
from ...indexer.language.frequencies import zipf
from ...indexer.language.idf import has_frequencies
from ...indexer.language.tokenizer import split_cased
from ...indexer.runtime.files import PathLike
from ...indexer.stores.statistics import LM_ORDERS
from .decoder import departure
from .evidence import Batch, Evidence, shared

_OWN_SHARE = 0.3  # of the collection, in its mixture with general text
_TELLING_GAINS, _TRUSTED_GAIN = (-3, 5), 2.5  # nats a word
_RAREST, _MARK = 1.0, 7.7  # Zipf frequencies of an unlisted word, and of a mark or the end of a sentence


def _word_scores(order: int, batch: Batch) -> Ragged:
    return batch.collection.language_model(order).word_scores(batch.words.word_ids)


word_scores = {order: shared(partial(_word_scores, order)) for order in LM_ORDERS}


def above_average(scores: Ragged, lists: Ragged) -> np.ndarray:
    """Each hypothesis' log-probability, less that of as many average words of its list.

    A plain sum favours short hypotheses, by an amount that depends on the model and the domain.
    """
    sums, lengths = scores.sums(scores.values), scores.lengths
    return sums - lengths * lists.spread(lists.sums(sums) / np.maximum(lists.sums(lengths), 1))


def language_model(order: int, batch: Batch) -> np.ndarray:
    return above_average(word_scores[order](batch), batch.lists)


@shared
def _gains_over_general_text(batch: Batch) -> Ragged:
    """For each word, the log of how much likelier the collection finds it here than general text does anywhere."""
    words, scores, language = batch.words, word_scores[3](batch), batch.collection.manifest.language
    zipfs = np.array([max(zipf(word, language), _RAREST) if word.isalpha() else _MARK for word in words.types])
    general = np.where(words.type_ids == UNKNOWN, np.inf, np.log(10) * (zipfs - 9))
    with_ends = np.insert(general[words.tokens.values], words.tokens.offsets[1:], np.log(10) * (_MARK - 9))
    return Ragged(scores.values - with_ends if has_frequencies(language) else np.zeros(len(with_ends)), scores.offsets)


def familiarity(batch: Batch) -> np.ndarray:
    """The gain from mixing the collection's model into general text's.

    A word that the collection lacks costs little, so one that is small or about something else has little to say.
    """
    gains = _gains_over_general_text(batch)
    mixed = np.logaddexp(np.log1p(-_OWN_SHARE), np.log(_OWN_SHARE) + gains.values)
    return above_average(Ragged(mixed, gains.offsets), batch.lists)


def trust(batch: Batch) -> np.ndarray:
    """From 0 to 1, how well the collection covers the list of a hypothesis. A large one of the same kind has 1."""
    if not batch.collection.manifest.captions:
        return np.zeros(len(batch.words))
    gains = _gains_over_general_text(batch)
    mean = batch.list_sums(gains.sums(np.clip(gains.values, *_TELLING_GAINS))) / batch.list_sums(gains.lengths)
    return np.clip(mean / _TRUSTED_GAIN, 0, 1)


def unguided_departure(batch: Batch) -> np.ndarray:
    """The less the collection knows of a segment, the better the reason that a change needs."""
    return departure(batch) * (1 - trust(batch))


def arpa_feature(path: PathLike) -> Callable[[Evidence], np.ndarray]:
    """The model's tokens and casing are unknown, so each word is tried as written, lower-cased, then in parts."""
    ids, model = read_arpa(path)

    def look_up(word: str) -> int:
        return ids.get(word, ids.get(word.lower(), UNKNOWN))

    def word_ids(text: str) -> Sequence[int]:
        chunks = ([chunk] if look_up(chunk) != UNKNOWN else split_cased(chunk) for chunk in text.split())
        return [look_up(word) for words in chunks for word in words]

    def feature(evidence: Evidence) -> np.ndarray:
        sentences = Ragged.from_rows(list(map(word_ids, evidence.texts)))
        return above_average(model.word_scores(sentences), Ragged.counting([len(sentences)]))

    return feature

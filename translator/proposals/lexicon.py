"""Senses for the words that a dictionary lacks: words of the pivots, by the sentence encoder's vectors of words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex

from ...indexer.language.frequencies import commonest_words, zipf
from ...indexer.language.idf import has_frequencies
from ...indexer.runtime.batches import batches
from ...indexer.runtime.cache import cached_arrays
from ...indexer.runtime.networks import model_digest
from ...indexer.runtime.progress import counted
from ...indexer.stores.statistics import Statistics
from ..dictionary import Sense
from ..dictionary.links import WORD, is_content_word
from ..facts.numerals import number_words
from ..features.evidence import Evidence
from ..features.pivots import neighbours_text
from ..features.sentence_encoder import SentenceEncoder
from ..text.capitals import CAPITALISE_NOUNS
from .rewriting import Term

_TELLING = 2.5  # the IDF below which a target word is too common to propose
_LEAST_SIMILARITY = 0.65
# Cat is close to Hund, but dog is much closer. So an offer must come near the best of the language's common words.
_SLACK = 0.07
# The same the other way, for rare words: Gitarrist is fairly close to "violinist", but much closer to others.
_SLACK_BACK = 0.12
_RIVALS = 6_000
_CHOICES = 3
_WEIGHTS = {0.55: 0.0, 0.7: 0.35, 0.95: 0.7}  # of a sense, by its similarity


def open_words(evidence: Evidence) -> list[Term]:
    """The words of the source that may get another translation: neither names nor numbers nor function words."""
    language, source = _language(evidence), evidence.source
    if not has_frequencies(language) or not has_frequencies(evidence.target):
        return []
    names = evidence.checker.names.words
    return [
        Term(found.start(), found.end(), word)
        for found in WORD.finditer(source)
        if is_content_word(word := found[0], language)
        and not regex.match(r"['’][^s]", source, pos=found.end())  # the "don" of "don't"
        and word.lower() not in number_words(language)
        and word not in names
    ]


def guessed_senses(evidence: Evidence, words: Sequence[str]) -> list[list[Sense]]:
    """For each of these source words, the words of the list that are like it, and the pivots' likeliest for it."""
    collection, encoder, target = evidence.collection, evidence.encoders.sentences, evidence.target
    rivals, rival_vectors = _rivals(encoder, target)
    source_rivals = _rivals(encoder, _language(evidence))[1]
    source_vectors = encoder.word_vectors(_dictionary_forms(words, _language(evidence)))
    general, copies = rival_vectors @ source_vectors.T, set(WORD.findall(evidence.source.lower()))
    general[[word in copies for word in rivals]] = 0
    offered = _offered(evidence, collection.ids_of(rivals[row] for row in general.argmax(axis=0)))
    listed = [w for w in evidence.words.types if w.isalpha() and (w not in copies or w in collection.word_ids)]
    listed = [word for word in listed if word not in offered]
    candidates = [*offered, *listed]
    if not candidates:
        return [[] for _ in words]
    vectors, found = encoder.word_vectors(_dictionary_forms(candidates, target)), []
    floors = np.maximum(general.max(axis=0) - _SLACK, _LEAST_SIMILARITY)
    for similarities, floor in zip(source_vectors @ vectors.T, floors, strict=True):
        nearest = np.argsort(-similarities[: len(offered)], kind="stable")[:_CHOICES]
        rows = [r for r in nearest if similarities[r] >= max(floor, (source_rivals @ vectors[r]).max() - _SLACK_BACK)]
        weights = np.interp(similarities, list(_WEIGHTS), list(_WEIGHTS.values())).tolist()
        senses = (Sense(candidates[row], weights[row], None) for row in (*rows, *range(len(offered), len(candidates))))
        found.append(sorted((sense for sense in senses if sense.weight), key=lambda sense: -sense.weight))
    return found


def _language(evidence: Evidence) -> str:
    return evidence.source_language or ""


def _offered(evidence: Evidence, also: Sequence[int]) -> list[str]:
    """The telling words among those of the pivots and these."""
    # Also the neighbours' captions that share no word with the list, as the right word may be in none of it.
    used = np.union1d(evidence.pivots.matches.captions.tokens().values, neighbours_text(evidence)[0].values)
    collection = evidence.collection
    ids = np.union1d(used[used < len(collection.words)], also).tolist()
    words = (as_offered(collection.statistics, evidence.target, n) for n in ids if evidence.idf[n] > _TELLING)
    return [word.lower() for word in words if word]


def _dictionary_forms(words: Sequence[str], language: str) -> list[str]:
    """The encoder knows German nouns by their capitals, and minds less a verb with one than a noun without."""
    return [word.capitalize() if language in CAPITALISE_NOUNS else word for word in words]


@lru_cache(maxsize=1 << 16)
def as_offered(statistics: Statistics, language: str, number: int) -> str | None:
    """A word as the captions write it inside a sentence. None for numbers, names and what may be a slip of the pen."""
    word, is_rare = statistics.words[number], statistics.frequencies[number] < 2
    if not WORD.fullmatch(word) or word in number_words(language) or (is_rare and zipf(word, language) < 3):
        return None
    if (spelling := statistics.spelling(word)) is None:
        return None if language in CAPITALISE_NOUNS else word
    if spelling == word:
        return word
    return word.capitalize() if language in CAPITALISE_NOUNS else None


@lru_cache(maxsize=4)
def _rivals(encoder: SentenceEncoder, language: str) -> tuple[list[str], np.ndarray]:
    """The language's common words and their vectors, which are computed once and cached."""
    words = [word for word in commonest_words(language, _RIVALS) if WORD.fullmatch(word)]
    forms = _dictionary_forms(words, language)

    def encode() -> list[np.ndarray]:
        task = batches(counted(forms, "Encoding common words, once", len(forms), "words"), 500)
        return [np.concatenate([encoder.word_vectors(batch) for batch in task])]

    key = "\n".join([model_digest(encoder.name) or encoder.name, *forms])
    (vectors,) = cached_arrays("word-vectors", key, ["vectors"], encode)
    encoder.remember_words(forms, vectors)
    return words, vectors

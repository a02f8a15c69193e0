"""Which words of the pivots translate which words of a source, by the sentence encoder's vectors of single words."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from ...indexer.files import atomic_write, cache_folder
from ...indexer.language.idf import has_frequencies
from ...indexer.language.tokenizer import UNSPACED, split_cased
from ...indexer.neural import model_digest
from ...indexer.progress import counted
from ...indexer.stores.generation import Generation
from ..facts import number_words
from ..features.evidence import Evidence
from ..features.models import SentenceEncoder
from ..frequencies import commonest_words, zipf
from ..languages import language_of
from ..names import CAPITALISE_NOUNS, NameJudge

WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--{UNSPACED}]+")
TELLING = 2.5  # the IDF below which a target word is too common to propose or to miss

_FUNCTION_WORD = 5.8  # the Zipf frequency above which the same goes for a source word
_LEAST_SIMILARITY = 0.65
# Cat is close to Hund, but dog is much closer. So an offer must come near the best of the language's common words.
_SLACK = 0.07
# The same the other way, for rare words: Gitarrist is fairly close to "violinist", but much closer to others.
_SLACK_BACK = 0.12
_RIVALS = 6_000
_CHOICES = 3
_UNTRANSLATED = 0.6


@dataclass(frozen=True)
class Lexicon:
    rows: dict[str, np.ndarray]  # for each lower-case target word, its similarity to each word of the source
    offers: list[list[str]]  # for each word of the source, the words that translate it, as the captions write them

    def closeness(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.rows[word] for word in words])


def build_lexicon(evidence: Evidence, bases: Sequence[str], pivot_rows: np.ndarray) -> Lexicon:
    collection, encoder = evidence.collection, evidence.models.sentences
    target, language = collection.manifest.language, language_of(evidence.source, evidence.source_language)
    source = [word for word in split_cased(evidence.source) if WORD.fullmatch(word)]
    if not source or not has_frequencies(target) or not has_frequencies(language):
        return Lexicon({}, [])
    (rivals, rival_vectors), (_, source_rivals) = _rivals(encoder, target), _rivals(encoder, language)
    source_vectors = encoder.word_vectors(source)
    general = rival_vectors @ source_vectors.T
    nearest = collection.ids_of(rivals[row] for row in general.argmax(axis=0))
    ids = np.union1d(collection.ragged("types").take(pivot_rows).values, nearest).tolist()
    offered = [word for number in ids if (word := _as_offered(collection, number)) and evidence.idf[number] > TELLING]
    words = list(dict.fromkeys(word.lower() for word in (*offered, *WORD.findall(" ".join(bases)))))
    if not offered:
        return Lexicon({}, [])
    vectors = encoder.word_vectors(_dictionary_forms(words, target))
    similarities, lowered = vectors @ source_vectors.T, {word.lower() for word in source}
    similarities[[word in lowered and word not in collection.word_ids for word in words]] *= _UNTRANSLATED
    general[[word in lowered for word in rivals]] = 0
    floors = np.maximum(general.max(axis=0) - _SLACK, _LEAST_SIMILARITY)
    names = NameJudge(collection, language)

    def offers_for(at: int, word: str) -> list[str]:
        own = similarities[: len(offered), at]
        rows = [row for row in np.argsort(-own, kind="stable")[:_CHOICES] if own[row] >= floors[at]]
        if not rows or zipf(word, language) > _FUNCTION_WORD:
            return []
        if word != word.lower() and names.is_surely_name(word, evidence.source, evidence.texts[:1]):
            return []
        return [offered[row] for row in rows if own[row] >= (source_rivals @ vectors[row]).max() - _SLACK_BACK]

    return Lexicon(dict(zip(words, similarities, strict=True)), [offers_for(*own) for own in enumerate(source)])


def _dictionary_forms(words: Sequence[str], language: str) -> list[str]:
    """The encoder knows German nouns by their capitals, and minds less a verb with one than a noun without."""
    return [word.capitalize() if language in CAPITALISE_NOUNS else word for word in words]


@lru_cache(maxsize=1 << 16)
def _as_offered(collection: Generation, number: int) -> str | None:
    """A word as the captions write it inside a sentence. None for numbers, names and what may be a slip of the pen."""
    word, language = collection.words[number], collection.manifest.language
    rows = collection.ragged("postings")[number]
    if not WORD.fullmatch(word) or word in number_words(language) or (len(rows) < 2 and zipf(word, language) < 3):
        return None
    forms = [token for row in rows[:7] for token in split_cased(collection.caption(row))[1:] if token.lower() == word]
    if not forms and language in CAPITALISE_NOUNS:
        return None
    if 2 * sum(form != word for form in forms) <= len(forms):
        return word
    return word.capitalize() if language in CAPITALISE_NOUNS else None


@lru_cache(maxsize=4)
def _rivals(encoder: SentenceEncoder, language: str) -> tuple[list[str], np.ndarray]:
    """The language's common words and their vectors, which are computed once and cached."""
    words = [word for word in commonest_words(language, _RIVALS) if WORD.fullmatch(word)]
    forms = _dictionary_forms(words, language)
    key = hashlib.sha256("\n".join([model_digest(encoder.name) or encoder.name, *forms]).encode()).hexdigest()[:24]
    path = cache_folder("word-vectors") / f"{key}.npy"
    try:
        vectors = np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        batches = [forms[start : start + 500] for start in range(0, len(words), 500)]
        task = counted(batches, "Encoding common words, once", len(batches), "batches")
        vectors = np.concatenate([encoder.word_vectors(batch) for batch in task])
        with atomic_write(path) as file:
            np.save(file, vectors)
    encoder.remember_words(forms, vectors)
    return words, vectors

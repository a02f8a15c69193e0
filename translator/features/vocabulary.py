"""What a dictionary and the frequencies of general text say about the words of a hypothesis."""

from itertools import pairwise

import numpy as np

from ...indexer.language.corpus import UNKNOWN
from ...indexer.language.frequencies import zipf
from ...indexer.language.idf import has_frequencies
from ...indexer.language.tokenizer import split_cased
from ..dictionary.links import Links, is_content_word, links_of
from ..facts.agreement import disagreements
from .evidence import Evidence, shared
from .sight import left_untranslated

_LONGEST_ENDING = 3


def links_in(evidence: Evidence) -> Links:
    return links_of(evidence.source, evidence.dictionary)


@shared
def _coverage(evidence: Evidence) -> np.ndarray:
    """For each hypothesis and each content word of the source, how surely it has a translation of that."""
    strengths, tokens = links_in(evidence).to_words(evidence.words.types), evidence.words.tokens
    return np.array([strengths[tokens[row]].max(axis=0, initial=0) for row in range(len(tokens))])


def dictionary_coverage(evidence: Evidence) -> np.ndarray:
    return _coverage(evidence).sum(axis=1)


def dropped_words(evidence: Evidence) -> np.ndarray:
    """The coverage that the decoder's best has and a hypothesis lacks. Gaining other words does not make up for it."""
    return np.maximum(_coverage(evidence)[0] - _coverage(evidence), 0).sum(axis=1)


def unsupported_words(evidence: Evidence) -> np.ndarray:
    """Content words that translate no word of the source."""
    links, types = links_in(evidence), evidence.words.types
    is_content = np.array([bool(links.units) and is_content_word(word, evidence.target) for word in types])
    return evidence.words.total(is_content * (1 - links.to_words(types).max(axis=1, initial=0)))


def disagreeing_nouns(evidence: Evidence) -> np.ndarray:
    return np.array([disagreements(text, evidence.dictionary) for text in evidence.texts])


def unlisted_words(evidence: Evidence) -> np.ndarray:
    """Words that neither general text nor the collection has, and that the model may have made up."""
    words, target = evidence.words, evidence.target
    is_unlisted = [has_frequencies(target) and word.isalpha() and not zipf(word, target) for word in words.types]
    return words.total(np.array(is_unlisted, bool) & (words.type_ids == UNKNOWN))


def foreign_words(evidence: Evidence) -> np.ndarray:
    """Words that are left in the source's language. The sentence encoder takes them for perfect translations."""
    left = left_untranslated(evidence, " ".join(evidence.texts))
    return evidence.words.total(np.array([word in left for word in evidence.words.types]))


def respelled_words(evidence: Evidence) -> np.ndarray:
    """Words of the decoder's best in another case, or split in two. All other counts are blind to that."""
    first = split_cased(evidence.first_text)
    lowered = {word.lower() for word in first[1:]}

    def is_split(one: str, other: str) -> bool:
        are_nouns = one.istitle() and other.istitle() and one not in first
        starts_compound = any(word.startswith(one) and len(word) > len(one) + _LONGEST_ENDING for word in first)
        was_joined = (one + other).lower() in lowered or (other.istitle() and f"{one}-{other}" in evidence.first_text)
        return was_joined or (are_nouns and starts_compound)

    def count(text: str) -> int:
        words = [word for word in split_cased(text) if word != "-"]
        recased = sum(word not in first and word.lower() in lowered for word in words[1:])
        return recased + sum(is_split(*pair) for pair in pairwise(split_cased(text)))

    return np.array(list(map(count, evidence.texts)))

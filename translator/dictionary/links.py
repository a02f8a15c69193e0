"""Which words of a translation render which words of its source, as far as a dictionary can tell."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from ...indexer.language.frequencies import zipf
from ...indexer.language.tokenizer import UNSPACED
from .lemmas import roots
from .lookup import Dictionary, Sense

WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--{UNSPACED}]+")

_FUNCTION_WORD = 5.8  # a Zipf frequency
_SENSES = 40  # of a word, at most
_LONGEST_PHRASE = 3  # words
_SURE = 0.7  # the weight of a sense that leaves no doubt
_IN_PART = 0.85  # for a word that holds a sense, or is a part of one, as in compounds and separable verbs
_SHORTEST_PART = 4  # letters


def is_content_word(word: str, language: str) -> bool:
    return word.isalpha() and zipf(word, language) < _FUNCTION_WORD


class Entry:
    """The senses of a word or a phrase, the likeliest first."""

    def __init__(self, senses: Sequence[Sense], target: str) -> None:
        self.senses, self._target = senses[:_SENSES], target
        self._whole: dict[str, float] = {}
        self._compounded: list[tuple[str, str, float]] = []
        for sense in reversed(self.senses):
            word, weight = sense.word.lower(), min(sense.weight / _SURE, 1)
            for part in word.split():
                strength = weight if part == word else _IN_PART * weight * is_content_word(part, target)
                self._whole[part] = max(self._whole.get(part, 0), strength)
            if len(word) >= _SHORTEST_PART and " " not in word:
                self._compounded.append((word, word[: max(len(word) - 2, _SHORTEST_PART + 1)], _IN_PART * weight))

    def strength(self, word: str) -> float:
        """From 0 to 1, how surely a word in small letters is one of the senses, in any form."""
        forms = roots(word, self._target)
        endings = tuple(form for form in forms if len(form) >= _SHORTEST_PART)
        in_part = (weight for sense, stem, weight in self._compounded if stem in word or sense.endswith(endings))
        return max([*(self._whole.get(form, 0.0) for form in forms), *in_part])


@lru_cache(maxsize=1 << 14)
def entry_of(dictionary: Dictionary, phrase: str) -> Entry:
    return Entry(dictionary.translations(phrase), dictionary.target)


class Unit(NamedTuple):
    """A word or a phrase of the source that has senses."""

    start: int
    end: int
    entry: Entry
    words: Sequence[int]  # its positions among the source's content words


class Links:
    """For one source. `look_up` is given words and phrases in small letters."""

    def __init__(self, source: str, language: str, look_up: Callable[[str], Entry]) -> None:
        self.words = [found for found in WORD.finditer(source) if is_content_word(found[0], language)]
        self.units = [
            Unit(first.start(), last.end(), entry, range(at, at + count))
            for at, first in enumerate(self.words)
            for count, last in enumerate(self.words[at : at + _LONGEST_PHRASE], 1)
            if _is_phrase(text := source[first.start() : last.end()]) and (entry := look_up(text.lower())).senses
        ]
        self._strengths: dict[str, list[float]] = {}

    def to_units(self, words: Iterable[str]) -> np.ndarray:
        """A row for each of these words of the target language, with its strength for each unit."""
        rows = [self._row(word.lower()) for word in words]
        return np.array(rows, float).reshape(len(rows), len(self.units))

    def to_words(self, words: Iterable[str]) -> np.ndarray:
        """Likewise for each content word of the source. What renders a phrase renders all its words."""
        by_unit = self.to_units(words)
        by_word = np.zeros((len(by_unit), len(self.words)))
        for unit, strengths in zip(self.units, by_unit.T, strict=True):
            by_word[:, unit.words] = np.maximum(by_word[:, unit.words], strengths[:, None])
        return by_word

    def _row(self, word: str) -> list[float]:
        if word not in self._strengths:
            self._strengths[word] = [unit.entry.strength(word) if word.isalpha() else 0.0 for unit in self.units]
        return self._strengths[word]


def _is_phrase(text: str) -> bool:
    words = regex.split(r"[ -]", text)
    return len(words) <= _LONGEST_PHRASE and all(map(WORD.fullmatch, words))


@lru_cache(maxsize=256)
def links_of(source: str, dictionary: Dictionary) -> Links:
    return Links(source, dictionary.source, lambda phrase: entry_of(dictionary, phrase))

"""What no choice may lose of a source, and what to tell a reviewer of a translation."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice, repeat
from typing import NamedTuple

import regex

from ...indexer.language.frequencies import zipf
from ...indexer.language.tokenizer import UNSPACED, tokenize
from ..segment import Segment
from .coverage import Coverage
from .names import Names, name_pattern
from .negation import flipped, has_negation, opposed
from .numerals import (
    IN_UNSPACED_SCRIPT,
    NUMBER,
    WORD,
    bounded,
    fold,
    folded_words,
    number_pattern,
    numbers_in,
    spellings,
    values_of_words,
)
from .source import Source

_GOOD = 5  # the hypotheses whose agreement counts
_FOREIGN, _BORROWED = 0.7, 3.7  # Zipf frequencies: a copy is so much rarer than at home, and a loan word is so common
_ALPHANUMERIC = rf"[[\p{{L}}\d]--{UNSPACED}]"
_CHUNK = rf"(?V1){_ALPHANUMERIC}+(?:(?:[-/]|(?<=\d)[.,:'](?=\d)){_ALPHANUMERIC}+)*"
# 14, 3,5cm, 19th, 20x30, 14-jährige: quantities, whose letters are translated. Any other mix is a code.
_QUANTITY = r"(?:\d[\d.,:']*\p{Ll}*[-/]?)+(?:\p{L}\p{Ll}+-?)*|\p{L}\p{Ll}{2,}[-/]\d+"


class Fact(NamedTuple):
    label: str  # as the source writes it
    pattern: str  # of any acceptable spelling, in folded text
    times: int = 1


class FactChecker:
    """For one segment, whose list shows what the model takes for a name."""

    def __init__(self, segment: Segment, target: str) -> None:
        self._read = Source.of(segment, target)
        self._source, self._language, self._target = self._read.text, self._read.language, target
        self._hypotheses, self._coverage = segment.hypotheses or (), Coverage(self._read)

    @cached_property
    def names(self) -> Names:
        texts = (hypothesis.text for hypothesis in self._hypotheses)
        good = islice((text for text in texts if text.strip() and not self._coverage.is_copy(text)), _GOOD)
        return Names(self._read, list(good))

    def copies(self, texts: Sequence[str], tokens: Sequence[str]) -> list[int]:
        """The positions of the texts that pass the source through, if some other translates it."""
        if not self._source or not self._coverage.may_have_copy(tokens):
            return []
        filled = [row for row, text in enumerate(texts) if _says_something(text)]
        copies = [row for row in filled if self._coverage.is_copy(texts[row])]
        return copies if len(copies) < len(filled) else []

    def lost(self, texts: Sequence[str], tokens: Sequence[str] | None = None) -> dict[int, list[str]]:
        """By the position of a text, the facts that it has fewer times than both the source and the first text.

        A number that neither of those has counts too. `tokens`, those of all the texts, save time.
        """
        if not self._source or len(texts) < 2:
            return {}
        lost = defaultdict(list)
        numbers = [*self._numbers(), *self._number_words(texts[:1])]
        folded = [f" {fold(text)} " for text in texts] if numbers or self.names.words else []
        for fact in numbers:
            for row in _lacking(fact, folded):
                lost[row].append(fact.label)
        for row, word in self._lost_names(texts, folded):
            lost[row].append(word)
        may_deny = tokens is None or has_negation(tokens, self._target)
        for row in flipped(self._source, self._language, texts, self._target) if may_deny else ():
            lost[row].append("negation")
        for row in opposed(texts, tokens, self._target):
            lost[row].append("direction")
        has_numbers = tokens is None or self._has_numbers(tokens, texts[0])
        for number in sorted(self._invented(texts)) if has_numbers else ():
            pattern = re.compile(number_pattern(number, self._target))
            for row, text in enumerate(texts[1:], 1):
                if pattern.search(fold(text)):
                    lost[row].append(f"adds {number}")
        return dict(lost)

    def reverted(self, texts: Sequence[str], tokens: Sequence[str], usual: Container[str]) -> dict[int, list[str]]:
        """By the position of a text, the source's common words that it copies though the first text translates them.

        A copy would pass for the most faithful translation. `usual` has the words that the user's captions borrow.
        """
        copied = {word for word in set(WORD.findall(self._source)).intersection(tokens) if word not in usual}
        reverted = defaultdict(list)
        for word in sorted(copied.difference(tokenize(texts[0])) if copied else ()):
            if zipf(word, self._target) < min(zipf(word, self._language or "") - _FOREIGN, _BORROWED):
                for row in (row for row, text in enumerate(texts) if word in tokenize(text)):
                    reverted[row].append(f"copies {word}")
        return dict(reverted)

    def missing(self, translation: str) -> list[str]:
        """The numbers, codes and names of the source that `translation` lacks."""
        folded = fold(translation)
        facts = [*self._numbers(), *self._number_words([hypothesis.text for hypothesis in self._hypotheses[:3]])]
        numbers = [fact.label for fact in facts if len(re.findall(fact.pattern, folded)) < fact.times]
        return list(dict.fromkeys([*numbers, *self.names.missing(translation)]))

    def flags(self, translation: str) -> list[str]:
        """Why a person should look at `translation`, but for what is `missing`."""
        if not _says_something(translation):
            return ["empty"] if _says_something(self._source) else []
        if self._coverage.is_copy(translation):
            return ["not translated"]
        flags = ["part dropped"] if self._coverage.is_cut_short(translation) else []
        if left := self._coverage.untranslated(translation, self.names):
            flags.append(f"untranslated: {'; '.join(left)}")
        return flags

    def _lost_names(self, texts: Sequence[str], folded: Sequence[str]) -> Iterator[tuple[int, str]]:
        """A word that the first text copies must stay. One that it has in another form may have any form."""
        names, adapted = self.names, set()
        for word in names.words:
            if re.search(name_pattern(word), folded[0]):
                rows = _lacking(self._fact(word, name_pattern(word)), folded)
                yield from ((row, word) for row in rows if names.is_lost(word, texts[row]))
            else:
                adapted.add(word)
        if adapted and (adapted := adapted.difference(names.missing(texts[0]))):
            yield from (
                (row, word) for row, text in enumerate(texts) for word in names.missing(text) if word in adapted
            )

    def _fact(self, label: str, pattern: str) -> Fact:
        return Fact(label, pattern, max(len(re.findall(pattern, fold(self._source))), 1))

    def _numbers(self) -> Iterator[Fact]:
        """Those in digits, and codes."""
        labels: dict[str, str] = {}
        for chunk in filter(NUMBER.search, regex.findall(_CHUNK, self._source)) if NUMBER.search(self._source) else ():
            if regex.fullmatch(_QUANTITY, chunk):
                labels.update((number_pattern(fold(number), self._target), number) for number in NUMBER.findall(chunk))
            else:
                labels[bounded(r"\W{0,3}".join(regex.findall(r"\d+|\p{L}+", fold(chunk))))] = chunk
        return (self._fact(label, pattern) for pattern, label in labels.items())

    def _number_words(self, texts: Sequence[str]) -> Iterator[Fact]:
        """Those of the source's language. As that may be a wrong guess, also any whose translation `texts` have."""
        spelled, native = folded_words("\n".join(texts)), spellings(self._language)
        for label in WORD.findall(self._source):
            for value in values_of_words().get(label.lower(), ()):
                word = spellings(self._target).get(value)
                if word in spelled:
                    yield Fact(label, number_pattern(str(value), self._target))
                elif word and fold(label) == native.get(value):  # It may be part of a word: dreijährig, zu zweit.
                    yield Fact(label, f"{number_pattern(str(value), self._target)}|{re.escape(word)}")

    def _has_numbers(self, tokens: Sequence[str], first: str) -> bool:
        """False only if every number among `tokens` is a word of `first`."""
        numbers = compress(tokens, map(numbers_in, tokens, repeat(self._target)))
        return any(not token.isalpha() or token not in first.lower().split() for token in numbers)

    def _invented(self, texts: Sequence[str]) -> set[str]:
        """Numbers that some text has, but neither the source nor the first text."""
        first, language = set(texts[0].split()), self._target
        new = set[str]().union(*map(numbers_in, set(" ".join(texts).split()) - first, repeat(language)))
        if not new or IN_UNSPACED_SCRIPT.search(self._source):  # where number words cannot be told from the rest
            return set()
        new = new.difference(*map(numbers_in, first, repeat(language)))
        spelled = (
            str(value) for word in WORD.findall(self._source) for value in values_of_words().get(word.lower(), ())
        )
        known = " ; ".join([fold(self._source), fold(texts[0]), *spelled])
        return {number for number in new if not re.search(number_pattern(number, language), known)}


def _lacking(fact: Fact, folded: Sequence[str]) -> list[int]:
    """The texts that have a fact less often than the source and the first. Most spell it as the first does."""
    find = re.compile(fact.pattern).findall
    if not (kept := find(folded[0])):
        return []
    wanted, spaced = min(fact.times, len(kept)), f" {kept[0]} "
    return [row for row, text in enumerate(folded) if text.count(spaced) < wanted and len(find(text)) < wanted]


def _says_something(text: str) -> bool:
    return any(map(str.isalnum, text))

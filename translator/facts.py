"""The numbers, codes and names of a source, which no reranking may lose."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import regex
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from ..indexer.language.tokenizer import UNSPACED
from ..indexer.stores.generation import Generation
from .names import NameJudge, follows_german_article

_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_ALPHANUMERIC = rf"[[\p{{L}}\d]--{UNSPACED}]"
_CHUNK = regex.compile(rf"(?V1){_ALPHANUMERIC}+(?:(?:[-/]|(?<=\d)[.,:'](?=\d)){_ALPHANUMERIC}+)*")
_NUMBER = regex.compile(r"\d+(?:[.,']\d+)*")
# 14, 3,5cm, 19th, 20x30, 14-jährige: quantities, whose letters are translated. Any other mix is a code.
_QUANTITY = regex.compile(r"(?:\d[\d.,:']*\p{Ll}*[-/]?)+(?:\p{L}\p{Ll}+-?)*|\p{L}\p{Ll}{2,}[-/]\d+")
_WORD = regex.compile(rf"(?V1){_LETTER}+")
_SPELLED = (*range(2, 21), *range(30, 101, 10))  # not one, which is an article in many languages


def fold(text: str) -> str:
    """Without case and accents, and with every digit in ASCII."""
    if text.isascii():
        return text.lower()
    plain = regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text).casefold())
    return regex.sub(r"\d", lambda digit: str(int(digit[0])), plain)


@dataclass(frozen=True)
class Fact:
    label: str  # as the source writes it
    pattern: str  # of any acceptable spelling, in folded text
    times: int = 1

    def count(self, folded: str) -> int:
        return len(_compiled(self.pattern).findall(folded))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.V1)


class FactChecker:
    def __init__(self, collection: Generation, source_language: str | None = None) -> None:
        self._language = collection.manifest.language
        self._names = NameJudge(collection, source_language)

    def lost(self, source: str, texts: Sequence[str]) -> list[list[str]]:
        """For each text, the facts that it has fewer times than both the source and the first text.

        A number that neither of those has counts too.
        """
        lost: list[list[str]] = [[] for _ in texts]
        if not source or len(texts) < 2:
            return lost
        best, folded = fold(texts[0]), None
        for fact, suspect in self._candidates(source, texts[0], spelled_in=texts[0]):
            if wanted := min(fact.times, fact.count(best)):
                folded = folded or list(map(fold, texts))
                rows = [row for row, text in enumerate(folded) if fact.count(text) < wanted]
                verdict = self._names.judge(fact.label, source, texts[0]) if rows and suspect else "name"
                for row in rows:
                    if verdict == "name" or (verdict == "unsure" and _only_drops(best, folded[row])):
                        lost[row].append(fact.label)
        for number in sorted(self._invented(source, texts)):
            fact = Fact(number, self._number_pattern(number))
            for row, text in enumerate(texts[1:], 1):
                if fact.count(fold(text)):
                    lost[row].append(f"adds {number}")
        return lost

    def _invented(self, source: str, texts: Sequence[str]) -> set[str]:
        """Numbers that some text has, but neither the source nor the first text."""
        values = {word: str(value) for value, word in _spellings(self._language).items()}

        def numbers(text: str) -> set[str]:
            chunks = " ".join(set(fold(text).split()))
            return {*_NUMBER.findall(chunks), *(values[word] for word in _WORD.findall(chunks) if word in values)}

        new = numbers(" ".join(texts[1:])) - numbers(texts[0])
        if not new or regex.search(UNSPACED, source):  # where number words cannot be told from the rest
            return set()
        spelled = (str(value) for word in _WORD.findall(source) for value in _values_of_words().get(word.lower(), ()))
        known = " ; ".join([fold(source), fold(texts[0]), *spelled])
        return {number for number in new if not Fact(number, self._number_pattern(number)).count(known)}

    def missing(self, source: str, translation: str, others: Sequence[str] = ()) -> list[str]:
        """The facts of the source that `translation` lacks. Names are easier to tell where `others` keep them."""
        folded, found = fold(translation), []
        words = [word for word in _WORD.findall(folded) if len(word) > 3]
        for fact, suspect in self._candidates(source, "\n".join([source, *others]), spelled_in="\n".join(others[:3])):
            if fact.count(folded) >= (1 if suspect else fact.times):
                continue
            if suspect and follows_german_article(fact.label, source) and self._names.is_german(source):
                continue
            if suspect and len(fact.label) <= 3 and f"{fact.label.title()}. " in source:  # Nr., St., Inv.
                continue
            # London for Londres, and T-shirt for T-Shirt, have not gone missing.
            adapted = suspect and extractOne(fold(fact.label), words, scorer=ratio, score_cutoff=60)
            if not suspect or (not adapted and self._names.is_surely_name(fact.label, source, others)):
                found.append(fact.label)
        return list(dict.fromkeys(found))

    def _candidates(self, source: str, translation: str, spelled_in: str) -> Iterator[tuple[Fact, bool]]:
        """Facts of the source, each with whether it is only a capitalised word, and so may be no fact.

        Such a word counts if `translation` has it, and a number word if `spelled_in` has its translation.
        """
        source = unicodedata.normalize("NFC", source)
        folded, translated = fold(source), set(_WORD.findall(fold(translation)))
        patterns: dict[str, tuple[str, bool]] = {}
        for chunk in _CHUNK.findall(source):
            if not _NUMBER.search(chunk):
                continue
            if _QUANTITY.fullmatch(chunk):
                patterns.update((self._number_pattern(fold(n)), (n, False)) for n in _NUMBER.findall(chunk))
            else:
                parts = regex.findall(r"\d+|\p{L}+", fold(chunk))
                patterns[_bounded(r"\W{0,3}".join(parts))] = chunk, False
        for word in _WORD.findall(source):
            # A name may carry an ending in the source, as in "Dürers Werkstatt".
            stem = fold(word) if fold(word) in translated or len(word) < 5 else fold(word)[:-1]
            if word != word.lower() and stem in translated:
                patterns.setdefault(_bounded(f"{stem}s?" if len(stem) > 3 else stem), (word, True))
        for pattern, (label, suspect) in patterns.items():
            yield Fact(label, pattern, max(Fact(label, pattern).count(folded), 1)), suspect

        spelled = set(_WORD.findall(fold(spelled_in)))
        for value, word in _spellings(self._language).items():
            if word in spelled:
                for label in _WORD.findall(source):
                    if value in _values_of_words().get(label.lower(), ()):
                        yield Fact(label, self._number_pattern(str(value))), False

    def _number_pattern(self, number: str) -> str:
        """Either decimal mark, any separator of thousands or none, and the target language's word."""
        first, *groups = regex.split(r"\D", number)
        digits = first + "".join(rf"[.,' ]?{group}" if len(group) == 3 else rf"[.,]{group}" for group in groups)
        if not groups and len(first) > 3:
            digits = regex.sub(r"(?<=\d)(?=(?:\d{3})+$)", "[.,' ]?", first)
        pattern = rf"(?<!\d[.,]?){digits}(?![.,]?\d)"
        word = _spellings(self._language).get(int(number)) if number.isdecimal() and len(number) < 4 else None
        return f"{pattern}|{_bounded(regex.escape(word))}" if word else pattern


def _bounded(pattern: str) -> str:
    return rf"(?<!{_ALPHANUMERIC}){pattern}(?!{_ALPHANUMERIC})"


def _only_drops(best: str, other: str) -> bool:
    return set(_WORD.findall(other)) <= set(_WORD.findall(best))


def _spell(language: str) -> dict[int, str]:
    from num2words import CONVERTER_CLASSES, num2words

    return {value: num2words(value, lang=language).lower() for value in _SPELLED if language in CONVERTER_CLASSES}


@cache
def _spellings(language: str) -> dict[int, str]:
    return {value: fold(word) for value, word in _spell(language).items()}


@cache
def number_words(language: str) -> set[str]:
    return set(_spell(language).values())


@cache
def _values_of_words() -> dict[str, set[int]]:
    """Number words of all languages. The source's need not be known, as the translation must agree anyway."""
    from num2words import CONVERTER_CLASSES

    values: dict[str, set[int]] = {}
    for language in CONVERTER_CLASSES:
        for value, word in _spell(language).items():
            values.setdefault(word, set()).add(value)
    return values

"""Finding terms in a source and in its translations, in whatever form a sentence gives them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...indexer.language.frequencies import zipf
from ...indexer.language.tokenizer import is_word
from ..dictionary.lemmas import roots
from .units import TOKEN

Words = tuple[str, ...]  # in small letters

_ENDING, _SHORTEST_STEM = 2, 4  # letters
_RARE, _A_WORD = 2.5, 2.0  # Zipf frequencies


class Term(NamedTuple):
    source: str
    targets: Sequence[str]  # any will do, and the first is best
    share: float = 1.0  # of the times that people translated it so


class Found(NamedTuple):
    start: int
    end: int
    term: Term
    is_inflected: bool


def words_of(text: str) -> Words:
    """A hyphen counts as a space."""
    return tuple(token.lower() for token in TOKEN.findall(text) if token != "-")


class Terms:
    """Those of one source language. The time to find them does not grow with their number."""

    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._language = language
        self._by_opening: Mapping[str, list[tuple[Words, Term]]] = defaultdict(list)
        for term in terms:
            if words := words_of(term.source):
                self._by_opening[words[0]].append((words, term))

    def __bool__(self) -> bool:
        return bool(self._by_opening)

    def find(self, text: str) -> list[Found]:
        """In order. Of those that overlap the longest counts, and then the one that is written as in the text."""
        tokens = [token for token in TOKEN.finditer(text) if token[0] != "-"] if self else []
        words, found = [token[0].lower() for token in tokens], []
        for at, word in enumerate(words):
            for wanted, term in (entry for form in self._forms(word) for entry in self._by_opening.get(form, ())):
                there = tuple(words[at : at + len(wanted)])
                if len(there) == len(wanted) and all(a in self._forms(b) for a, b in zip(wanted, there, strict=True)):
                    span = Found(tokens[at].start(), tokens[at + len(wanted) - 1].end(), term, there != wanted)
                    # "IT" and "SAGE" are no ordinary words.
                    if not term.source.isupper() or text[span.start : span.end].startswith(term.source[:2]):
                        found.append(span)
        found.sort(key=lambda f: (f.start - f.end, f.is_inflected, not text.startswith(f.term.source, f.start)))
        return sorted(apart(found), key=lambda span: span.start)

    def _forms(self, word: str) -> Words:
        return _forms(word, self._language)


def apart(spans: Iterable[Found]) -> list[Found]:
    """Without those that overlap an earlier one."""
    kept, taken = [], set[int]()
    for span in spans:
        if taken.isdisjoint(places := range(span.start, span.end)):
            kept.append(span)
            taken.update(places)
    return kept


@lru_cache(maxsize=1 << 16)
def _forms(word: str, language: str) -> Words:
    """The word and what it may be a form of. No lemmatiser knows a trade's rare words, so those lose any ending."""
    is_rare = word.isalpha() and zipf(word, language) < _RARE
    stems = (word[:-size] for size in range(1, _ENDING + 1) if is_rare and len(word) - size >= _SHORTEST_STEM)
    return tuple(dict.fromkeys([*(roots(word, language) if word.isalpha() else [word]), *stems]))


def has_term(text: str, term: Term, language: str) -> bool:
    """Whether a translation has one of its targets, in any form, or as a part of a compound."""
    words = words_of(text)
    return any(
        all(_holds(word, part, language) for word, part in zip(words[at:], wanted, strict=False))
        for wanted in map(words_of, term.targets)
        for at in range(len(words) - len(wanted) + 1)
    )


@lru_cache(maxsize=1 << 16)
def _holds(word: str, wanted: str, language: str) -> bool:
    if word == wanted or not (is_word(word) and is_word(wanted)):
        return word == wanted
    forms = _forms(wanted, language)[: len(roots(wanted, language))]
    return any(not set(_forms(part, language)).isdisjoint(forms) for part in _parts(word, wanted, language))


def _parts(word: str, wanted: str, language: str) -> Iterator[str]:
    """The word, and what is left of it without another word at either end: "Tisch" is not in "praktisch"."""
    yield word
    for cut in range(3, len(word) - 2) if len(wanted) >= _SHORTEST_STEM and len(word) >= len(wanted) + 3 else ():
        for part, rest in (word[:cut], word[cut:]), (word[cut:], word[:cut]):
            if part[:2] == wanted[:2] or part[2:4] == wanted[2:4]:
                least = _A_WORD + 2 * (len(rest) <= _SHORTEST_STEM) * (zipf(word, language) > _A_WORD + 1)
                if max(zipf(rest, language), zipf(rest[:-1], language) if len(rest) > 5 else 0) >= least:
                    yield part

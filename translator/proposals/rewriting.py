"""Having the model write a sentence around given words, so that articles and endings agree with them.

The words take the place of their source words, and the model translates that mixed sentence. It copies such a word
much as it would a name, with a guess at its gender and without an ending. So the sentence is then varied, in the
determiner and in the word's form, and the model scores the variants as translations of the true source.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from heapq import nlargest
from itertools import takewhile
from os.path import commonprefix
from typing import NamedTuple

import regex

from ...indexer.language.frequencies import commonest_words, zipf
from ..dictionary import Dictionary
from ..dictionary.lemmas import roots
from ..facts.agreement import disagreements, in_agreement
from ..first_pass import ScoringPass
from ..segment import Hypothesis, best_first

_TRIED = 3  # translations of a mixed sentence that are scored
# In nats:
_PER_TOKEN = 0.4
_INFLECTING = 6.0  # for another form of a singular noun, as the model often knows only its plural
_REWORDING = 3.0  # for each stem that a rough translation lacks, as a fresh start may spoil other words
_DISAGREEING = 30.0
_FORMS = 3
_STEM = 3  # letters
_VARIED = 32  # texts, beyond which no further term is varied, as each multiplies them
_VOCABULARY = 150_000
_LONGEST_ENDING = 4


class Term(NamedTuple):
    """A word of the target language, for a span of the source."""

    start: int
    end: int
    word: str
    is_singular: bool = False
    forms: Sequence[str] = ()  # to try as they are written, beside those that word lists have
    doubts_case: bool = False  # whether even a determiner that agrees with it is varied


class Request(NamedTuple):
    source: str
    terms: Sequence[Term]  # whose spans do not overlap
    rough: Sequence[str] = ()  # translations that have the terms already, whatever their grammar
    anew: bool = True  # whether the model also translates afresh, or only mends those


@dataclass(frozen=True)
class Rewriter:
    first_pass: ScoringPass
    dictionary: Dictionary  # for the genders of nouns

    def write(self, requests: Sequence[Request]) -> list[Hypothesis | None]:
        """For each request, the best translation that has all its terms, scored as a translation of the source."""
        mixed = [with_terms(request.source, request.terms) for request in requests if request.anew]
        lists, texts = map(best_first, self.first_pass.decode(mixed) if mixed else []), []
        for request in requests:
            fresh = [h.text for h in (next(lists) if request.anew else ()) if self._has_terms(h.text, request)]
            texts.append([*request.rough, *fresh[:_TRIED]])
        scores: dict[tuple[str, str], Hypothesis | None] = {}
        for vary in (self._with_determiners, self._with_endings):
            varied = [_varied(listed, request, vary) for request, listed in zip(requests, texts, strict=True)]
            texts = self._best(requests, varied, scores)
        return [
            scores[request.source, best[0]] if best else None for request, best in zip(requests, texts, strict=True)
        ]

    def _best(
        self, requests: Sequence[Request], texts: Sequence[list[str]], scores: dict[tuple[str, str], Hypothesis | None]
    ) -> list[list[str]]:
        """Each request's likeliest text, if it has any. What the model says is kept in `scores`."""
        pairs = ((request.source, text) for request, listed in zip(requests, texts, strict=True) for text in listed)
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in scores]:
            scores.update(zip(new, self.first_pass.score(new), strict=True))

        def merit(request: Request, text: str) -> float:
            singulars = [term.word.lower() for term in request.terms if term.is_singular]
            inflected = sum(not regex.search(rf"\b{regex.escape(word)}\b", text.lower()) for word in singulars)
            words = {word for word in text.split() if all(word.strip(".,") not in t.forms for t in request.terms)}
            stems = {word[:_STEM] for word in words}
            reworded = min((sum(stem not in rough for stem in stems) for rough in request.rough), default=0)
            faults = (
                _INFLECTING * inflected + _REWORDING * reworded + _DISAGREEING * disagreements(text, self.dictionary)
            )
            return _merit(scores[request.source, text]) - faults

        return [nlargest(1, listed, partial(merit, request)) for request, listed in zip(requests, texts, strict=True)]

    def _has_terms(self, text: str, request: Request) -> bool:
        return all(_pattern(term.word, self.dictionary.target).search(text) for term in request.terms)

    def _with_determiners(self, text: str, term: Term) -> list[str]:
        found = _pattern(term.word, self.dictionary.target).search(text)
        return (found and in_agreement(text, found.start(), self.dictionary, term.doubts_case)) or [text]

    def _with_endings(self, text: str, term: Term) -> Iterator[str]:
        yield text
        if found := _pattern(term.word, self.dictionary.target).search(text):
            for form in forms_of(term.word, self.dictionary.target):
                inflected = with_terms(text, [Term(found.start(), found.end(), _cased_like(found[0], form))])
                yield from in_agreement(inflected, found.start(), self.dictionary) if form != found[0].lower() else ()
            for form in term.forms:
                inflected = with_terms(text, [Term(found.start(), found.end(), form)])
                yield from in_agreement(inflected, found.start(), self.dictionary)


def _merit(hypothesis: Hypothesis | None) -> float:
    """A mean would hide a wrong article in a long sentence, and a plain sum would favour leaving words out."""
    if hypothesis is None:
        return -1e9
    return hypothesis.features.get("LogProb", hypothesis.score) + _PER_TOKEN * hypothesis.features.get("Tokens", 0)


def with_terms(text: str, terms: Iterable[Term]) -> str:
    for term in sorted(terms, key=lambda term: -term.start):
        text = (
            text[: term.start]
            + (_capital(term.word) if not term.start and text[0].isupper() else term.word)
            + text[term.end :]
        )
    return text


def _varied(texts: list[str], request: Request, vary: Callable[[str, Term], Iterable[str]]) -> list[str]:
    for term in request.terms:
        if len(texts) > _VARIED:
            break
        texts = list(dict.fromkeys(variant for text in texts for variant in vary(text, term)))
    return texts


def _cased_like(word: str, form: str) -> str:
    shared = len(commonprefix([word.lower(), form]))  # noqa: RUF071
    return word[:shared] + form[shared:]


def _capital(word: str) -> str:
    return word[0].upper() + word[1:]


@lru_cache(maxsize=4096)
def _pattern(word: str, language: str) -> regex.Pattern[str]:
    return regex.compile(r"(?<![\w-])\L<forms>(?![\w-])", regex.IGNORECASE, forms=forms_of(word, language))


@lru_cache(maxsize=4096)
def forms_of(word: str, language: str) -> list[str]:
    """The word in lower case, and the commonest words that differ from it in their ending and share its lemma."""
    word, vocabulary = word.lower(), _vocabulary(language)
    stem = word[: max(len(word) - 1, 3)]
    following = (vocabulary[at] for at in range(bisect_left(vocabulary, stem), len(vocabulary)))
    alike = [other for other in takewhile(lambda other: other.startswith(stem), following) if other != word]
    lemmas, near = set(roots(word, language)), (other for other in alike if len(other) <= len(word) + _LONGEST_ENDING)
    forms = [other for other in near if not lemmas.isdisjoint(roots(other, language))]
    return [word, *sorted(forms, key=lambda form: -zipf(form, language))[:_FORMS]]


@lru_cache(maxsize=4)
def _vocabulary(language: str) -> list[str]:
    return sorted(commonest_words(language, _VOCABULARY))

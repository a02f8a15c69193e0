"""Small changes to a good hypothesis: a word that the collection prefers, or words of another hypothesis.

The collection's language model and the dictionary only pick the changes that are worth the model's time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import regex

from ...indexer.language.corpus import Ragged
from ...indexer.language.tokenizer import tokenize
from ...indexer.stores.statistics import Statistics
from ..dictionary import Dictionary
from ..dictionary.lemmas import roots
from ..dictionary.links import Links, is_content_word
from ..facts.agreement import disagreements, in_agreement
from ..features.evidence import Evidence
from .lexicon import as_offered
from .rewriting import Term, with_terms

_TOKEN = regex.compile(r"[\p{L}\p{M}\d]+(?:[-'’][\p{L}\p{M}\d]+)*|\S")
_VOCABULARY = 30_000  # the commonest words of a collection, which may be offered
_SENSES, _FORMS = 20, 6  # of a word, at most
_SOUND = 0.35  # the least weight of a sense that is offered
_LINKED, _COVERED = 0.2, 0.5  # the strengths from which a word may render a source word, and does
_NEAR = 0.35  # as a share of the sentence
_TOLERATED = 0.2  # of the coverage, that an edit may lose
_AGREED = 40  # edits that are brought into agreement
_AT_ONE_PLACE = 2
# In nats of the language model:
_PER_WORD = 3.5  # so that fewer words are no better
_PER_COVERED = 7.0
_PER_DISTANCE = 3.0
_DISPLACING = 2.5  # a word that renders nothing
_LISTED = 1.5  # for words that the model wrote itself


class Draft(NamedTuple):
    text: str
    gain: float  # in the number of source words that it renders


class _Edit(NamedTuple):
    place: int  # the position of the first token that it replaces
    text: str
    gain: float
    bonus: float


class Editor:
    """For one hypothesis of a segment."""

    def __init__(self, evidence: Evidence, links: Links, text: str, dictionary: Dictionary) -> None:
        self._evidence, self._links, self._text, self._dictionary = evidence, links, text, dictionary
        self._tokens = list(_TOKEN.finditer(text))
        strengths = [self._strength(token[0]) for token in self._tokens]
        self._strengths = np.reshape(strengths, (len(self._tokens), len(links.words)))
        self._disagreements = disagreements(text, dictionary)
        self._covered = self._strengths.max(axis=0, initial=0)

    def drafts(self, count: int, kept: Sequence[str]) -> list[Draft]:
        """The most promising texts that are one edit away, still have the `kept` words, and are not in the list yet."""
        edits = [edit for edit in (*self._swaps(), *self._borrowings()) if all(word in edit.text for word in kept)]
        best = self._ranked(edits)[:_AGREED]
        agreeing = self._ranked([variant for _, edit in best for variant in self._in_agreement(edit)])
        found, at_place, known = [], Counter[int](), set(self._evidence.texts)
        for merit, edit in agreeing:
            if merit > 0 and at_place[edit.place] < _AT_ONE_PLACE and edit.text not in known:
                known.add(edit.text)
                at_place[edit.place] += 1
                found.append(Draft(edit.text, edit.gain))
        return found[:count]

    def _swaps(self) -> Iterator[_Edit]:
        """A sense of a source word in place of another. For one that has none yet, any place near its own will do."""
        forms = _forms(self._evidence.collection.statistics, self._evidence.target)
        names = self._evidence.checker.names.words
        present = set(tokenize(self._text))
        for unit in self._links.units:
            if any(self._links.words[at][0] in names for at in unit.words):
                continue
            senses = (sense.word.lower() for sense in unit.entry.senses[:_SENSES] if sense.weight >= _SOUND)
            words = dict.fromkeys(word for sense in senses for word in forms.get(sense, ()))
            words = {w: self._strength(w) for w in words if w.lower() not in present and self._is_content(w)}
            for (at, replaced, bonus), (word, strength) in product(self._places(unit.words, unit.start), words.items()):
                token = self._tokens[at]
                # A capital marks a noun in German, and a name elsewhere, unless the word is just copied.
                if not (at and replaced) or token[0].istitle() == word.istitle() or token[0] in self._evidence.source:
                    start, gain = token.start(), self._gain(at, at + replaced, strength)
                    term = Term(start, token.end(), word) if replaced else Term(start, start, f"{word} ")
                    yield _Edit(at, with_terms(self._text, [term]), gain, bonus)

    def _places(self, words: Sequence[int], start: int) -> Iterator[tuple[int, bool, float]]:
        """Where a sense of these source words may go, whether it replaces the token there, and a bonus."""
        is_open, names = self._covered[words].min() < _COVERED, self._evidence.checker.names.words
        for at, token in enumerate(self._tokens):
            distance = abs(token.start() / len(self._text) - start / len(self._evidence.source)) * is_open
            is_near, support = is_open and distance < _NEAR, self._strengths[at].max(initial=0)
            if is_near and at and self._text[token.start() - 1] == " ":
                yield at, False, -_PER_DISTANCE * distance
            is_replaceable = self._is_content(token[0]) and token[0] not in names and not token[0].isupper()
            if is_replaceable and (self._strengths[at, words].max() > _LINKED or (is_near and support < _COVERED)):
                yield at, True, _DISPLACING * (1 - support) - _PER_DISTANCE * distance

    def _in_agreement(self, edit: _Edit) -> Iterator[_Edit]:
        for text in in_agreement(edit.text, self._tokens[edit.place].start(), self._dictionary):
            if disagreements(text, self._dictionary) <= self._disagreements:
                yield edit._replace(text=text)

    def _borrowings(self) -> Iterator[_Edit]:
        """Each of the ways in which another hypothesis differs, since a beam seldom has the best of them together."""
        words = [token[0] for token in self._tokens]
        for text in self._evidence.texts:
            others = _TOKEN.findall(text)
            for kind, start, end, first, last in SequenceMatcher(None, words, others, False).get_opcodes():
                old, new = words[start:end], others[first:last]
                if kind == "replace" and abs(len(old) - len(new)) <= 1 and all(w[0].isalpha() for w in old + new):
                    term = Term(self._tokens[start].start(), self._tokens[end - 1].end(), " ".join(new))
                    gain = self._gain(start, end, self._strength(term.word))
                    yield _Edit(start, with_terms(self._text, [term]), gain, _LISTED)

    def _ranked(self, edits: Sequence[_Edit]) -> list[tuple[float, _Edit]]:
        """With their merits, the best first."""
        edits = [edit for edit in edits if edit.gain > -_TOLERATED]
        texts, collection = [self._text, *(edit.text for edit in edits)], self._evidence.collection
        fluency = np.zeros(len(texts))
        if edits and collection.manifest.captions:
            sentences = Ragged.from_rows([collection.ids_of(tokenize(text)) for text in texts])
            scores = collection.language_model(3).word_scores(sentences)
            fluency = scores.sums(scores.values + _PER_WORD)
        merits = fluency[1:] - fluency[0] + [edit.bonus + _PER_COVERED * edit.gain for edit in edits]
        return sorted(zip(merits.tolist(), edits, strict=True), key=lambda pair: -pair[0])

    def _gain(self, start: int, end: int, strength: np.ndarray) -> float:
        rest = np.delete(self._strengths, slice(start, end), axis=0).max(axis=0, initial=0)
        return float((np.maximum(rest, strength) - self._covered).sum())

    def _strength(self, words: str) -> np.ndarray:
        return self._links.to_words(tokenize(words)).max(axis=0, initial=0)

    def _is_content(self, word: str) -> bool:
        return is_content_word(word, self._evidence.target)


@lru_cache(maxsize=2)
def _forms(statistics: Statistics, language: str) -> dict[str, list[str]]:
    """By their lemma, the commonest words of the collection, spelled as inside a sentence."""
    forms: dict[str, list[str]] = defaultdict(list)
    for number in np.argsort(-statistics.frequencies.astype(np.int64), kind="stable")[:_VOCABULARY].tolist():
        if word := as_offered(statistics, language, number):
            for lemma in roots(word.lower(), language):
                forms[lemma].append(word)
    return {lemma: words[:_FORMS] for lemma, words in forms.items()}

"""The translation memory: the pairs of an index, sentence by sentence, and the terms that they teach."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Indel

from ...indexer.captions.records import Caption
from ...indexer.language.corpus import SPECIAL_WORDS, UNKNOWN, Ragged, numbering
from ...indexer.language.tokenizer import is_word
from ..dictionary import Dictionary
from .learning import learn_terms
from .matches import Matcher
from .terms import Terms
from .units import FIELD_END, TOKEN, joined, key_of, lines_of, sentences_of
from .wordings import Wording, gather
from .words import WordModel

_NEAR, _LEAST_LIKENESS = 3, 0.6  # near matches, and the share of their words that they have in common with the source
_TAUGHT = 100_000  # pairs of sentences that the word model is trained on


class Memory:
    """For one source language. It does not change, so threads may share it."""

    def __init__(self, pairs: Sequence[Caption], dictionary: Dictionary) -> None:
        """The dictionary names the languages, and may be empty."""
        self.dictionary = dictionary
        self._wordings, self._units, self.separators = gather(pairs, dictionary)

    def __bool__(self) -> bool:
        return bool(self._wordings)

    def exact(self, source: str) -> list[Wording]:
        """Corrections first, and then the commonest."""
        return self._wordings.get(key_of(source), [])

    def near(self, source: str) -> list[tuple[Wording, float]]:
        """The sentences that differ least from `source`, each with its likeness from 0 to 1."""
        if not self._units:
            return []
        words = self._numbered(source, spoken=True)
        rows, _ = self._matcher.matches(np.array(words, np.int32))
        found = [(self._units[row], self._numbered(self._units[row].source, spoken=True)) for row in rows.tolist()]
        alike = [(wording, Indel.normalized_similarity(words, others)) for wording, others in found]
        alike.sort(key=lambda match: (match[1], match[0].rank), reverse=True)
        return [match for match in alike[:_NEAR] if match[1] >= (0.5 if len(words) < 4 else _LEAST_LIKENESS)]

    def matches_of(self, source: str) -> list[str]:
        """All that it would offer for a plain text, to tell whether that has changed."""
        lines = lines_of(source)
        sentences = [joined([one]) for line in lines for one in sentences_of(line, self.dictionary.source)]
        units = [source, *lines, *sentences, *(field for one in sentences for field in FIELD_END.split(one))]
        if whole := self.exact(source):
            return [wording.text for wording in whole]
        near = (wording for one in sentences if not self.exact(one) for wording, _ in self.near(one)[:1])
        return [wording.text for wording in (*(w for unit in dict.fromkeys(units) for w in self.exact(unit)), *near)]

    def links(self, source: str, text: str) -> np.ndarray:
        """For each token of a source and each of a translation, whether the pairs show that they belong together."""
        return self._word_model.links(*(np.array(self._numbered(side), np.int32) for side in (source, text)))

    @cached_property
    def terms(self) -> Terms:
        """The words and phrases that people translate in one way more often than not."""
        return learn_terms(self._units[:_TAUGHT], self.links, self.dictionary)

    @cached_property
    def _ids(self) -> Mapping[str, int]:
        tokens = (token for unit in self._units for token in TOKEN.findall(f"{unit.source} {unit.text}".lower()))
        return dict(numbering(dict.fromkeys([*SPECIAL_WORDS, *tokens])))

    def _numbered(self, text: str, spoken: bool = False) -> list[int]:
        """With `spoken`, without punctuation."""
        return [self._ids.get(t.lower(), UNKNOWN) for t in TOKEN.findall(text) if not spoken or is_word(t)]

    @cached_property
    def _matcher(self) -> Matcher:
        sources = Ragged.from_rows([self._numbered(unit.source, spoken=True) for unit in self._units])
        targets = Ragged.from_rows([self._numbered(unit.text) for unit in self._units])
        return Matcher.of(sources, len(self._ids), targets, absent=1)

    @cached_property
    def _word_model(self) -> WordModel:
        sides = ((unit.source, unit.text) for unit in self._units[:_TAUGHT])
        pairs = [(np.array(self._numbered(a), np.int32), np.array(self._numbered(b), np.int32)) for a, b in sides]
        return WordModel.of(pairs, len(self._ids))

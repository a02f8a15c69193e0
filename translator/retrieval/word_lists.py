"""N-best lists as tokens and word ids, made once and shared by retrieval and every feature."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from ...indexer.language.corpus import UNKNOWN, Ragged, number_texts
from ...indexer.runtime.compiled import compiled
from ...indexer.stores.collection import Collection
from ..segment import Hypothesis


def margins(scores: np.ndarray) -> np.ndarray:
    """Descending scores less the best, in standard deviations of the ten best distinct ones.

    No shift or scaling of the scores changes them, and neither does making a list longer than ten.
    """
    behind = scores - scores[:1]
    top = list(dict.fromkeys(behind.tolist()))[:10]
    if len(top) < 2:
        return behind
    return behind / (math.dist(top, [sum(top) / len(top)] * len(top)) / math.sqrt(len(top)))


@dataclass(frozen=True)
class WordList:
    hypotheses: Sequence[Hypothesis]
    scores: np.ndarray
    margins: np.ndarray  # the scores as `margins` gives them
    types: list[str]  # the distinct tokens of the list
    type_ids: np.ndarray  # their ids in the collection's vocabulary
    tokens: Ragged  # a row per hypothesis, of positions in `types`

    @classmethod
    def of(cls, hypotheses: Sequence[Hypothesis], collection: Collection) -> Self:
        return cls.of_each([hypotheses], collection)[0]

    @classmethod
    def of_each(cls, lists: Sequence[Sequence[Hypothesis]], collection: Collection) -> list[Self]:
        hypotheses = list(chain.from_iterable(lists))
        words, tokens = number_texts([hypothesis.text for hypothesis in hypotheses])
        scores = np.array([hypothesis.score for hypothesis in hypotheses], np.float64)
        rows = np.cumsum([0, *map(len, lists)])
        types, type_offsets = _renumber(tokens.values, tokens.offsets[rows], len(words))
        spellings = np.array(words, object)[types].tolist()
        ids = np.array(collection.ids_of(words), np.int32)[types]
        spans = zip(lists, pairwise(rows.tolist()), pairwise(type_offsets.tolist()), strict=True)
        return [
            cls(nbest, scores[a:b], margins(scores[a:b]), spellings[c:d], ids[c:d], tokens.between(a, b))
            for nbest, (a, b), (c, d) in spans
        ]

    @classmethod
    def joined(cls, lists: Sequence["WordList"]) -> Self:
        """The lists end to end. Types are not merged, so a word is a separate type in each list that has it."""
        shifts = np.cumsum([0, *(len(part.types) for part in lists)]).tolist()
        return cls(
            list(chain.from_iterable(part.hypotheses for part in lists)),
            np.concatenate([part.scores for part in lists]),
            np.concatenate([part.margins for part in lists]),
            list(chain.from_iterable(part.types for part in lists)),
            np.concatenate([part.type_ids for part in lists]),
            Ragged.from_lengths(
                np.concatenate([part.tokens.values + shift for part, shift in zip(lists, shifts, strict=False)]),
                np.concatenate([part.tokens.lengths for part in lists]),
            ),
        )

    def __len__(self) -> int:
        return len(self.hypotheses)

    def take(self, rows: np.ndarray) -> "WordList":
        chosen = [self.hypotheses[row] for row in rows.tolist()]
        tokens = self.tokens.take(rows)
        return WordList(chosen, self.scores[rows], self.margins[rows], self.types, self.type_ids, tokens)

    def first(self, count: int) -> "WordList":
        """The best `count` hypotheses; 0 for all."""
        return self.take(np.arange(count)) if 0 < count < len(self) else self

    @property
    def word_ids(self) -> Ragged:
        return Ragged(self.type_ids.take(self.tokens.values), self.tokens.offsets)

    @property
    def eligible(self) -> np.ndarray:
        """For each hypothesis, whether it may be chosen: saying nothing is never the best translation."""
        return self.tokens.lengths > 0 if len(self.tokens.values) else np.ones(len(self), bool)

    def total(self, per_type: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum over its tokens of a number given for each of `types`."""
        return self.tokens.sums(per_type.astype(np.float64).take(self.tokens.values))

    def type_idf(self, idf: np.ndarray, uncounted: Mapping[str, float] | None = None) -> np.ndarray:
        """For each of `types`. A word that the statistics lack has its entry in `uncounted`, or else zero."""
        weights = idf[self.type_ids] * (self.type_ids != UNKNOWN)
        if uncounted:
            for at in np.flatnonzero(self.type_ids == UNKNOWN).tolist():
                weights[at] = uncounted.get(self.types[at], 0)
        return weights

    def type_weights(self, idf: np.ndarray, uncounted: Mapping[str, float] | None = None) -> np.ndarray:
        """count(w) · idf(w) for each of `types` (section 3.2)."""
        return np.bincount(self.tokens.values, minlength=len(self.types)) * self.type_idf(idf, uncounted)


@compiled
def _renumber(tokens: np.ndarray, offsets: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Renumber each stretch's tokens by their place among its distinct words. Return those words and offsets."""
    types, ends, place = np.empty(len(tokens), np.int32), np.zeros(len(offsets), np.int64), np.full(words, -1)
    count = 0
    for stretch in range(len(offsets) - 1):
        for at in range(offsets[stretch], offsets[stretch + 1]):
            if place[tokens[at]] < ends[stretch]:
                place[tokens[at]], types[count] = count, tokens[at]
                count += 1
            tokens[at] = place[tokens[at]] - ends[stretch]
        ends[stretch + 1] = count
    return types[:count], ends

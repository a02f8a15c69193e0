"""An N-best list as tokens and word ids, made once and shared by retrieval and every feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from ..indexer.language.corpus import UNKNOWN, Ragged
from ..indexer.language.tokenizer import tokenize
from ..indexer.stores.generation import Generation
from .nbest import Hypothesis


def margins(scores: np.ndarray) -> np.ndarray:
    """Descending scores less the best, in standard deviations of the ten best distinct ones.

    No shift or scaling of the scores changes them, and neither does making a list longer than ten.
    """
    behind = scores - scores[:1]
    top = behind[np.diff(behind, prepend=1) != 0][:10]
    return behind / top.std() if len(top) > 1 else behind


@dataclass(frozen=True)
class WordList:
    hypotheses: Sequence[Hypothesis]
    scores: np.ndarray
    margins: np.ndarray  # the scores as `margins` gives them
    types: list[str]  # the distinct tokens of the list
    type_ids: np.ndarray  # their ids in the collection's vocabulary
    tokens: Ragged  # a row per hypothesis, of positions in `types`

    @classmethod
    def of(cls, hypotheses: Sequence[Hypothesis], generation: Generation) -> Self:
        sentences = [tokenize(hypothesis.text) for hypothesis in hypotheses]
        flat = list(chain.from_iterable(sentences))
        types = list(dict.fromkeys(flat))
        positions = dict(zip(types, range(len(types)), strict=True))
        values = np.fromiter(map(positions.__getitem__, flat), np.int32, len(flat))
        scores = np.array([hypothesis.score for hypothesis in hypotheses], np.float64)
        return cls(
            hypotheses,
            scores,
            margins(scores),
            types,
            np.array(generation.ids_of(types), np.int32),
            Ragged.from_lengths(values, list(map(len, sentences))),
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
        return Ragged(self.type_ids[self.tokens.values], self.tokens.offsets)

    @property
    def blank_penalty(self) -> np.ndarray:
        """To add to scores, since saying nothing is never the best translation."""
        return np.where((self.tokens.lengths == 0) & (len(self.tokens.values) > 0), -1e30, 0)

    def total(self, per_type: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum over its tokens of a number given for each of `types`."""
        return self.tokens.sums(per_type[self.tokens.values])

    def term_weights(self, idf: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The collection's words that the list holds, and count(w) · idf(w) for each (section 3.2)."""
        weights = np.bincount(self.tokens.values, minlength=len(self.types)) * idf[self.type_ids]
        usable = (weights > 0) & (self.type_ids != UNKNOWN)
        return self.type_ids[usable], weights[usable]

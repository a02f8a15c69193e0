"""What a feature is given: one segment, or a batch of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from ...indexer.language import language_code
from ...indexer.language.corpus import Ragged
from ...indexer.pictures.picture import Picture
from ...indexer.stores.collection import Collection, Neighbours
from ..dictionary import Dictionary
from ..facts.checker import FactChecker
from ..retrieval.pivots import Pivots
from ..retrieval.word_lists import WordList
from ..segment import Segment
from .encoders import Encoders
from .ngrams import ListNgrams


@dataclass(frozen=True)
class Evidence:
    """One segment: its hypotheses, in the decoder's order, and all that is known besides."""

    segment: Segment
    words: WordList
    pivots: Pivots
    neighbours: Neighbours | None  # the pictures nearest to this one; None if it has no vector
    collection: Collection
    idf: np.ndarray
    encoders: Encoders
    _memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def source(self) -> str:
        """As plain text. Empty if unknown."""
        return (self.segment.source if self.segment.plain is None else self.segment.plain).strip()

    @cached_property
    def checker(self) -> FactChecker:
        return FactChecker(self.segment, self.target)

    @property
    def source_language(self) -> str | None:
        """Without script and region."""
        return self.segment.language and language_code(self.segment.language)

    @property
    def target(self) -> str:
        return self.collection.manifest.language

    @property
    def dictionary(self) -> Dictionary:
        return self.encoders.dictionaries.between(self.source_language or "", self.target)

    @property
    def picture(self) -> Picture | None:
        return self.segment.scene.picture

    @property
    def texts(self) -> list[str]:
        return [hypothesis.text for hypothesis in self.words.hypotheses]

    @property
    def first_text(self) -> str:
        """The decoder's best, also where this is a shortlist. A blank one does not count."""
        return next((entry.text for entry in self.segment.hypotheses or () if entry.text.strip()), "")

    def take(self, rows: np.ndarray) -> "Evidence":
        return replace(self, words=self.words.take(rows))

    def forget(self) -> None:
        """Free what features have shared."""
        self._memo.clear()


class Batch:
    """Segments with their lists end to end, so that a feature takes a few array operations for them all."""

    def __init__(self, segments: Sequence[Evidence]) -> None:
        self.segments = list(segments)
        self.collection, self.idf = segments[0].collection, segments[0].idf
        self._memo: dict[Any, Any] = {}

    @cached_property
    def words(self) -> WordList:
        return WordList.joined([evidence.words for evidence in self.segments])

    @cached_property
    def lists(self) -> Ragged:
        """For each segment, its rows in `words`."""
        return Ragged.counting([len(evidence.words) for evidence in self.segments])

    @cached_property
    def types(self) -> Ragged:
        """For each segment, its positions in `words.types`."""
        return Ragged.counting([len(evidence.words.types) for evidence in self.segments])

    @cached_property
    def ngrams(self) -> ListNgrams:
        return ListNgrams.of(self.words.tokens, self.lists, self.types)

    def list_sums(self, values: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum of `values` over its list."""
        return self.lists.spread(self.lists.sums(values))


Given = TypeVar("Given", Evidence, Batch)
Result = TypeVar("Result")


def shared(compute: Callable[[Given], Result]) -> Callable[[Given], Result]:
    """Compute once per segment, or per batch, what several features need."""

    @wraps(compute)
    def remembered(given: Given) -> Result:
        if compute not in given._memo:
            given._memo[compute] = compute(given)
        return given._memo[compute]

    return remembered

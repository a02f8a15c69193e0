"""What a feature is given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from ...indexer.images.pictures import Picture
from ...indexer.language.tokenizer import tokenize
from ...indexer.retrieval import Neighbours
from ...indexer.stores.generation import Generation
from ..pivot_finder import Pivots
from ..word_lists import WordList
from .models import Models
from .ngrams import ListNgrams

Result = TypeVar("Result")


@dataclass(frozen=True)
class Evidence:
    """One segment: its hypotheses, in the decoder's order, and all that is known besides."""

    words: WordList
    source: str  # empty if unknown
    picture: Picture | None
    pivots: Pivots
    neighbours: Neighbours | None  # the pictures nearest to this one; None if it has no vector
    collection: Generation
    idf: np.ndarray
    models: Models
    source_language: str | None = None
    _memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def texts(self) -> list[str]:
        return [hypothesis.text for hypothesis in self.words.hypotheses]

    def take(self, rows: np.ndarray) -> "Evidence":
        return replace(self, words=self.words.take(rows))

    def forget(self) -> None:
        """Free what features have shared."""
        self._memo.clear()


def shared(compute: Callable[[Evidence], Result]) -> Callable[[Evidence], Result]:
    """Compute once per segment what several features need."""

    @wraps(compute)
    def remembered(evidence: Evidence) -> Result:
        if compute not in evidence._memo:
            evidence._memo[compute] = compute(evidence)
        return evidence._memo[compute]

    return remembered


@shared
def ngrams(evidence: Evidence) -> ListNgrams:
    return ListNgrams.of(evidence.words.tokens, len(evidence.words.types))


@shared
def source_tokens(evidence: Evidence) -> list[str]:
    return tokenize(evidence.source)

"""What the two stores have in common.

A store only proposes candidates, with a bound on whatever it leaves out. `indexer.retrieval` scores and
orders them, and asks for more until the bound shows that the result cannot change.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..errors import StoreError
from .generation import Generation
from .manifest import Manifest

Check = Callable[[Manifest | None], None]


def no_rows() -> np.ndarray:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class CaptionQuery:
    """A caption scores the mean weight of its types, times exp(-distance) of its image."""

    words: np.ndarray  # ids in the generation's vocabulary
    weights: np.ndarray  # positive
    images: np.ndarray | None = None  # the only images whose captions count; None for any caption
    distances: np.ndarray | None = None  # of `images`; None for all zero
    barred: np.ndarray = field(default_factory=no_rows)  # images whose captions do not count

    @property
    def weight_table(self) -> np.ndarray:
        """The weight of each word id up to the highest, and then a zero that serves for all above."""
        table = np.zeros(self.words.max(initial=0) + 2)
        table[self.words] = self.weights
        return table


@dataclass(frozen=True)
class Candidates:
    """`bound` is the least distance, or the highest log score, that anything not in `rows` can have."""

    rows: np.ndarray
    bound: float
    distances: np.ndarray | None = None  # of `rows`, or of their images, if the store has them


def captions_of(generation: Generation, query: CaptionQuery) -> Candidates:
    """All that a query limited to some images can find."""
    assert query.images is not None
    own = generation.ragged("image_captions").take(query.images)
    return Candidates(own.values, -np.inf, None if query.distances is None else own.spread(query.distances))


class Store(Protocol):
    """A reader of one generation. It is safe to share between threads."""

    @property
    def generation(self) -> Generation: ...

    @property
    def approximate(self) -> bool:
        """Whether `near_images` may miss some, so that its bounds are no promise."""

    def near_images(self, vectors: np.ndarray, count: int) -> list[Candidates]:
        """For each vector, about `count` of the nearest images, where `count` is less than all."""

    def matching_captions(self, queries: Sequence[CaptionQuery], count: int) -> list[Candidates]:
        """For each query, about `count` of the best captions, or all that match."""

    def images_showing(self, categories: frozenset[str]) -> np.ndarray:
        """The images that have all of `categories`, in order."""

    def bm25_captions(self, text: str, images: np.ndarray | None, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` best captions of `images` (None for any) under the store's own BM25, and their scores."""


class Location(Protocol):
    """The place of an index, which need not exist yet. `str()` names it without any secret."""

    def manifest(self) -> Manifest | None:
        """That of the published generation, if any. Raises ForeignTarget if the place is not ours."""

    def open(self) -> Store: ...

    def publish(self, generation: Generation, check: Check | None = None) -> None:
        """Write a generation and make it the current one in a single step.

        `check` is given the manifest that is about to be replaced, and may raise Conflict to keep it.
        """


class Conflict(StoreError):
    """The index is not the one that a writer meant to replace."""


class ForeignTarget(StoreError):
    """The folder or index was not made by this tool, and is never written to."""

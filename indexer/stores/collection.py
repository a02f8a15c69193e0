"""An index at one point in time: its statistics, and the questions that its records answer on either store.

Pictures and captions go by their ids, and words as words. A store only proposes candidates, with a bound on whatever
it leaves out. `indexer.retrieval` orders them, and asks for more until the bound shows that the result cannot change.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..captions.records import Caption, content_id
from ..language.corpus import UNKNOWN, Ragged
from ..language.idf import general_idf, inverse_document_frequency
from ..language.tokenizer import tokenize
from ..pictures.picture import Picture
from .manifest import Manifest
from .records import TRANSLATIONS, Group, Mark, id_array, identity_keys, source_key, text_key
from .statistics import MAX_WORDS, Statistics

if TYPE_CHECKING:
    from ..language.ngram_model import NgramModel

Record = tuple[Caption, Picture | None]  # the picture need not have its vector

_LOOKED_AT = 50  # captions that have all the words of a phrase


class Table(Protocol):
    """Where a store keeps the captions that it has found. Reading them asks no server."""

    def tokens_at(self, rows: np.ndarray) -> Ragged: ...

    def records_at(self, rows: np.ndarray) -> list[Record]: ...


@dataclass(frozen=True, slots=True)
class Captions:
    """Captions that a store has found. They stay readable whatever then happens to the index."""

    ids: np.ndarray
    _table: Table | None = None  # None if there are no captions
    _rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, places: np.ndarray | slice) -> "Captions":
        return Captions(self.ids[places], self._table, self._rows[places])

    def tokens(self) -> Ragged:
        """A row for each caption, of the ids that `Statistics.numbered` gives."""
        return self._table.tokens_at(self._rows) if self._table else Ragged.from_rows([])

    def records(self) -> list[Record]:
        return self._table.records_at(self._rows) if self._table else []


NO_CAPTIONS = Captions(id_array())


@dataclass(frozen=True)
class Scope:
    """The pictures that count. With neither `images` nor `categories`, so do captions that have no picture."""

    images: np.ndarray | None = None  # only these
    distances: np.ndarray | None = None  # of `images`; None for all zero
    categories: frozenset[str] = frozenset()  # or else only those that have these
    exact: bool = False  # and no others
    barred: np.ndarray = field(default_factory=id_array)  # but not these

    @property
    def is_open(self) -> bool:
        return self.images is None and not self.categories


EVERYWHERE = Scope()


@dataclass(frozen=True)
class CaptionQuery:
    """A caption scores the mean weight of its types, times exp(-distance) of its image."""

    words: Sequence[str]
    weights: np.ndarray  # positive
    scope: Scope = EVERYWHERE


@dataclass(frozen=True)
class Neighbours:
    images: np.ndarray  # ids
    distances: np.ndarray
    bound: float = np.inf  # among candidates, the least distance that any other picture can have

    def within(self, count: int, cutoff: float) -> "Neighbours":
        """The first `count` (0 for all) of those nearer than `cutoff`. They must be in order."""
        end = min(int(self.distances.searchsorted(cutoff)), count or len(self.images))
        return Neighbours(self.images[:end], self.distances[:end])


@dataclass(frozen=True)
class Matches:
    captions: Captions
    text_scores: np.ndarray
    distances: np.ndarray  # zero unless the query had distances
    bound: float = -np.inf  # among candidates, the highest log score that any other caption can have

    def __len__(self) -> int:
        return len(self.text_scores)

    def __getitem__(self, places: np.ndarray | slice) -> "Matches":
        return Matches(self.captions[places], self.text_scores[places], self.distances[places])

    @property
    def scores(self) -> np.ndarray:
        return self.text_scores * np.exp(-self.distances)


NO_MATCHES = Matches(NO_CAPTIONS, np.empty(0), np.empty(0))


class Collection(ABC):
    """It is safe to share between threads."""

    manifest: Manifest
    approximate = False  # whether `near_images` may miss pictures, in which case its bounds do not hold

    @property
    @abstractmethod
    def statistics(self) -> Statistics:
        """The same object from one compaction to the next, so it can be the key of a cache."""

    @abstractmethod
    def near_images(self, vectors: np.ndarray, count: int, scope: Scope = EVERYWHERE) -> list[Neighbours]:
        """For each vector, about `count` of the nearest pictures that have the scope's categories, in no order."""

    @abstractmethod
    def matching_captions(self, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
        """For each query, about `count` of the best captions or all that may match, in no order, scored exactly."""

    @abstractmethod
    def bm25_captions(self, text: str, scope: Scope, count: int) -> Matches:
        """At least the `count` best captions under the store's own BM25, in no order."""

    @abstractmethod
    def images_in(self, scope: Scope, count: int) -> np.ndarray:
        """The lowest `count` ids among the pictures that have the scope's categories."""

    @abstractmethod
    def captions_of(self, images: np.ndarray) -> tuple[Captions, np.ndarray]:
        """The captions of each picture in turn, by id, and how many each has."""

    @abstractmethod
    def captions_with(self, words: Sequence[str], count: int) -> list[Caption]:
        """The first `count`, by id, of the captions that have all the words."""

    @abstractmethod
    def captions_under(self, keys: np.ndarray) -> Iterator[tuple[int, Caption]]:
        """Each caption that has any of these among its `caption_keys`, with its id."""

    @abstractmethod
    def images_under(self, keys: np.ndarray) -> dict[int, list[int]]:
        """The ids of the pictures that have these among their `identity_keys`, by key."""

    @abstractmethod
    def picture_groups(self, images: np.ndarray) -> list[Group]:
        """Those of the pictures that it has, with their vectors and captions."""

    @abstractmethod
    def pieces(self) -> Iterator[Group]:
        """Every record once, in no order. A group may come in several pieces."""

    @abstractmethod
    def marks(self, mark: Mark) -> np.ndarray: ...

    def pinned(self) -> AbstractContextManager["Collection"]:
        """The same collection, which sees no write until the block ends."""
        return nullcontext(self)

    @property
    def words(self) -> list[str]:
        return self.statistics.words

    @property
    def word_ids(self) -> dict[str, int]:
        return self.statistics.word_ids

    def ids_of(self, tokens: Iterable[str]) -> list[int]:
        return self.statistics.ids_of(tokens)

    def language_model(self, order: int) -> "NgramModel":
        return self.statistics.language_model(order)

    @property
    def has_uncounted_words(self) -> bool:
        """Whether a caption may have a word that the statistics lack."""
        return bool(self.manifest.uncounted) or len(self.words) >= MAX_WORDS

    def uncounted_idf(self, words: Sequence[str]) -> np.ndarray:
        idf = general_idf(words, self.manifest.language)
        return inverse_document_frequency(np.ones(len(words)), self.statistics.captions) if idf is None else idf

    def picture(self, name: str) -> Picture | None:
        return next((group.picture for group in self.picture_groups(id_array([content_id(name)]))), None)

    def same_pictures(self, pictures: Sequence[Picture]) -> list[list[int]]:
        """For each picture, the ids of the indexed ones that it is, by name or by content."""
        keys = list(map(identity_keys, pictures))
        found = self.images_under(id_array({key for some in keys for key in some}))
        return [sorted({image for key in some for image in found.get(key, ())}) for some in keys]

    def has_phrase(self, phrase: str) -> bool:
        """Whether a caption has it letter for letter, as it would a brand."""
        words = tokenize(phrase)
        if not words or (UNKNOWN in self.ids_of(words) and not self.has_uncounted_words):
            return False
        return any(phrase in caption.text for caption in self.captions_with(words, _LOOKED_AT))

    def translations(self, sources: Iterable[str] | None = None) -> Iterator[Caption]:
        """The captions that translate one of `sources`, letter for letter; or else all that have a source."""
        keys = id_array([TRANSLATIONS] if sources is None else set(map(source_key, sources)))
        return (caption for _, caption in self.captions_under(keys))

    def groups(self, names: Iterable[str], texts: Iterable[str]) -> dict[int, Group]:
        """By key, the groups of these pictures, and those of these texts without a picture."""
        loose: dict[int, dict[int, Caption]] = {}
        for number, caption in self.captions_under(id_array(set(map(text_key, texts)))):
            if not caption.image:
                loose.setdefault(text_key(caption.text), {})[number] = caption
        pictured = {group.key: group for group in self.picture_groups(id_array(set(map(content_id, names))))}
        return pictured | {key: Group(key, None, captions) for key, captions in loose.items()}


def split_matches(found: Matches, offsets: np.ndarray, bounds: Iterable[float]) -> list[Matches]:
    """The candidates of several queries, which lie end to end, for each."""
    spans = (slice(*span) for span in pairwise(offsets.tolist()))
    return [
        Matches(found.captions[span], found.text_scores[span], found.distances[span], bound)
        for span, bound in zip(spans, bounds, strict=True)
    ]

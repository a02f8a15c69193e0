"""A collection in memory-mapped segments. The compiled scans are imported by searches alone, so edits start quickly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from ..captions.records import Caption
from ..language.corpus import Ragged
from ..language.tokenizer import is_word, tokenize
from .collection import (
    EVERYWHERE,
    CaptionQuery,
    Captions,
    Collection,
    Matches,
    Neighbours,
    Record,
    Scope,
    split_matches,
)
from .manifest import Manifest
from .records import Group, Mark, category_key, id_array, text_key
from .segment import Segment
from .statistics import Statistics

if TYPE_CHECKING:
    from .text_scan import TextIndex
    from .vector_scan import Vectors

_K1, _B = 1.2, 0.75  # BM25's constants, as in Elasticsearch
_BLOCK = 8192  # captions that are read at once


def _no_rows() -> np.ndarray:
    return np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class LiveSegment:
    """A segment without the rows that edits have deleted. A picture's captions go with it."""

    segment: Segment
    dead_captions: np.ndarray = field(default_factory=_no_rows)  # in order
    dead_images: np.ndarray = field(default_factory=_no_rows)
    _numbers: dict[Statistics, np.ndarray] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.segment.arrays["caption_id"]) - len(self.dead_captions)

    def without(self, images: np.ndarray, captions: np.ndarray) -> "LiveSegment":
        """The same, less the pictures and captions of these ids."""
        rows = _places(self.segment.arrays["caption_id"], captions), self.image_rows(images)
        dead = [
            np.union1d(old, new[new >= 0])
            for old, new in zip((self.dead_captions, self.dead_images), rows, strict=True)
        ]
        return LiveSegment(self.segment, *(some.astype(np.int32) for some in dead))

    def counts(self) -> tuple[int, int, int, int]:
        """Of captions, pictures, those with a vector and those with categories."""
        arrays, dead = self.segment.arrays, self.dead_images
        labels = arrays["image_categories_offsets"]
        return (
            len(self),
            len(arrays["image_vector"]) - len(dead),
            len(arrays["vector_image"]) - int(np.count_nonzero(arrays["image_vector"][dead] >= 0)),
            len(arrays["category_set_rows"]) - int(np.count_nonzero(labels[dead + 1] > labels[dead])),
        )

    def living_captions(self, rows: np.ndarray) -> np.ndarray:
        return rows[_places(self.dead_captions, rows) < 0]

    def living_images(self, rows: np.ndarray) -> np.ndarray:
        return rows[_places(self.dead_images, rows) < 0]

    def image_rows(self, images: np.ndarray) -> np.ndarray:
        """The row of each id, or -1."""
        rows = _places(self.segment.arrays["image_id"], images)
        return np.where(_places(self.dead_images, rows) < 0, rows, -1)

    def caption_rows(self, images: np.ndarray) -> Ragged:
        """For each id, the rows of that picture's captions; none if it is not here."""
        rows = self.image_rows(images) if len(images) else _no_rows()
        found, lengths = self.segment.ragged("image_captions").take(rows[rows >= 0]), np.zeros(len(rows), np.int64)
        lengths[rows >= 0] = found.lengths
        return Ragged.from_lengths(found.values, lengths)

    def showing(self, scope: Scope) -> np.ndarray:
        """The rows of the pictures that have the scope's categories."""
        segment = self.segment
        if scope.exact:
            return self.living_images(
                segment.filed_under("category_set", id_array([category_key(scope.categories)])).values
            )
        rows = self.living_images(segment.arrays["category_set_rows"])
        return rows[[scope.categories.issubset(text.split("\n")) for text in segment.strings("image_categories", rows)]]

    def groups(self) -> Iterator[Group]:
        """Repeats of a text without a picture come one by one."""
        segment = self.segment
        yield from segment.picture_groups(self.living_images(np.arange(len(segment.arrays["image_vector"]))))
        loose = self.living_captions(np.flatnonzero(segment.arrays["caption_image"] < 0))
        yield from (Group(text_key(caption.text), None, {key: caption}) for key, caption in self.captions(loose))

    def captions(self, rows: np.ndarray) -> Iterator[tuple[int, Caption]]:
        for block in np.array_split(rows, len(rows) // _BLOCK + 1):
            yield from zip(self.segment.arrays["caption_id"][block].tolist(), self.segment.captions(block), strict=True)

    def tokens(self, rows: np.ndarray, statistics: Statistics) -> Ragged:
        if statistics not in self._numbers:
            self._numbers[statistics] = statistics.numbered(self.segment.words)
        tokens = self.segment.ragged("tokens").take(rows)
        return Ragged(self._numbers[statistics].take(tokens.values), tokens.offsets)

    @cached_property
    def text(self) -> "TextIndex":
        from .text_scan import TextIndex

        return TextIndex(self.segment.ragged("types"), self.segment.ragged("postings"), self.dead_captions)

    @cached_property
    def vectors(self) -> "Vectors":
        return self.vectors_of(self.living_images(self.segment.arrays["vector_image"]))

    def vectors_of(self, rows: np.ndarray) -> "Vectors":
        from .vector_scan import Vectors

        arrays = self.segment.arrays
        squares = np.where(np.isin(arrays["vector_image"], rows), arrays["vector_squares"], np.float32(np.inf))
        return Vectors(arrays["vectors"], squares, arrays["image_id"][arrays["vector_image"]])


@dataclass(frozen=True, eq=False)
class EmbeddedCollection(Collection):
    """The segments of a build come first, and then those of edits. Inside, captions are counted through them all."""

    manifest: Manifest
    _statistics: Statistics
    parts: Sequence[LiveSegment]
    marked: Mapping[Mark, np.ndarray]
    origin: object = None  # for the location that opened it, to tell whether it is still current

    @classmethod
    def counted(
        cls, manifest: Manifest, statistics: Statistics, parts: Sequence[LiveSegment], marked: Mapping[Mark, np.ndarray]
    ) -> Self:
        """With the manifest's counts of records taken from the parts."""
        captions, images, vectors, categorised = map(sum, zip((0, 0, 0, 0), *(p.counts() for p in parts), strict=True))
        manifest = replace(manifest, captions=captions, images=images, vectors=vectors, categorised=categorised)
        return cls(manifest, statistics, parts, marked)

    def described_by(self, manifest: Manifest) -> Self:
        return replace(self, manifest=manifest)

    @property
    def statistics(self) -> Statistics:
        return self._statistics

    def marks(self, mark: Mark) -> np.ndarray:
        return self.marked.get(mark, id_array())

    def near_images(self, vectors: np.ndarray, count: int, scope: Scope = EVERYWHERE) -> list[Neighbours]:
        from .vector_scan import scan_vectors

        parts = [part for part in self.parts if len(part.segment.arrays["vectors"])]
        stored = [part.vectors_of(part.showing(scope)) if scope.categories else part.vectors for part in parts]
        return scan_vectors(stored, vectors, count)

    def matching_captions(self, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
        scanned = iter(self._scanned([query for query in queries if query.scope.is_open], count))
        listed = iter(self._listed([query for query in queries if not query.scope.is_open]))
        return [next(scanned if query.scope.is_open else listed) for query in queries]

    def _scanned(self, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
        """The first segment is a fair sample, as groups are dealt by a hash. Its floors spare work in the others."""
        if not queries:
            return []
        barred, floors = Ragged.joined([query.scope.barred for query in queries]), np.zeros(len(queries))
        found: list[tuple[Ragged, np.ndarray, np.ndarray]] = []
        for part, words, weights in self._terms(queries):
            unwanted, sample_of = part.caption_rows(barred.values), 0 if found else self.manifest.captions
            by_query = Ragged(unwanted.values, unwanted.offsets[barred.offsets])
            rows, scores = part.text.best(words, weights, by_query, floors, count, sample_of)
            found.append((rows, scores, np.zeros(len(scores))))
        with np.errstate(divide="ignore"):
            return self._merged(found, np.log(floors))

    def _listed(self, queries: Sequence[CaptionQuery]) -> list[Matches]:
        """Every caption of each query's pictures."""
        from .text_scan import caption_scores

        if not queries:
            return []
        images, found = Ragged.joined([self._images(query.scope) for query in queries]), []
        given = (query.scope.distances for query in queries)
        distances = np.concatenate(
            [np.zeros(n) if d is None else d for d, n in zip(given, images.lengths, strict=True)]
        )
        for part, words, weights in self._terms(queries):
            captions = part.caption_rows(images.values)
            rows = Ragged(captions.values, captions.offsets[images.offsets])
            found.append((rows, caption_scores(part.text.types, words, weights, rows), captions.spread(distances)))
        return self._merged(found, np.full(len(queries), -np.inf))

    def _terms(self, queries: Sequence[CaptionQuery]) -> Iterator[tuple[LiveSegment, Ragged, np.ndarray]]:
        """Each part, with the queries in its own vocabulary."""
        words, lengths = list(chain.from_iterable(q.words for q in queries)), [len(query.words) for query in queries]
        weights = np.concatenate([query.weights for query in queries])
        return ((part, Ragged.from_lengths(part.segment.ids_of(words), lengths), weights) for part in self.parts)

    def _merged(self, found: Sequence[tuple[Ragged, np.ndarray, np.ndarray]], bounds: np.ndarray) -> list[Matches]:
        """For each query, what all parts have for it: rows, and their scores and distances."""
        captions, offsets, order = self._interleaved([rows for rows, _, _ in found])
        scores, distances = (np.concatenate([each[column] for each in found])[order] for column in (1, 2))
        return split_matches(Matches(captions, scores, distances), offsets, bounds.tolist())

    def _interleaved(self, found: Sequence[Ragged]) -> tuple[Captions, np.ndarray, np.ndarray | slice]:
        """From rows of each part for the same owners: the captions by owner, their offsets, and their order."""
        order = (
            np.concatenate([rows.owners for rows in found]).argsort(kind="stable") if len(found) > 1 else slice(None)
        )
        each = list(zip(self.parts, self._firsts, found, strict=False))
        ids = np.concatenate([part.segment.arrays["caption_id"].take(rows.values) for part, _, rows in each])
        numbers = np.concatenate([rows.values + first for _, first, rows in each])
        return Captions(ids[order], self, numbers[order]), np.sum([rows.offsets for rows in found], axis=0), order

    @cached_property
    def _firsts(self) -> np.ndarray:
        return np.cumsum([0, *(len(part.segment.arrays["caption_id"]) for part in self.parts)])

    def _by_part(self, numbers: np.ndarray) -> tuple[list[tuple[LiveSegment, np.ndarray]], np.ndarray]:
        """Each part's rows among `numbers`, and the order that takes them back from there to their places."""
        parts = self._firsts.searchsorted(numbers, "right") - 1
        rows = [(self.parts[at], numbers[parts == at] - self._firsts[at]) for at in np.unique(parts).tolist()]
        return rows, parts.argsort(kind="stable").argsort()

    def tokens_at(self, rows: np.ndarray) -> Ragged:
        if rows.max(initial=0) < self._firsts[1]:
            return self.parts[0].tokens(rows, self.statistics)
        by_part, order = self._by_part(rows)
        return Ragged.stacked([part.tokens(some, self.statistics) for part, some in by_part]).take(order)

    def records_at(self, rows: np.ndarray) -> list[Record]:
        (by_part, order), records = self._by_part(rows), list[Record]()
        for part, some in by_part:
            images = part.segment.arrays["caption_image"][some]
            pictures = iter(part.segment.pictures(images[images >= 0]))
            records += ((caption, next(pictures) if caption.image else None) for caption in part.segment.captions(some))
        return [records[at] for at in order.tolist()]

    def _images(self, scope: Scope) -> np.ndarray:
        return self.images_in(scope, self.manifest.images) if scope.images is None else scope.images

    def images_in(self, scope: Scope, count: int) -> np.ndarray:
        images = np.concatenate([part.segment.arrays["image_id"][part.showing(scope)] for part in self.parts])
        return np.sort(images[~np.isin(images, scope.barred)])[:count]

    def captions_of(self, images: np.ndarray) -> tuple[Captions, np.ndarray]:
        captions, offsets, _ = self._interleaved([part.caption_rows(images) for part in self.parts])
        return captions, np.diff(offsets)

    def captions_with(self, words: Sequence[str], count: int) -> list[Caption]:
        found: dict[int, Caption] = {}
        for part in self.parts:
            postings = sorted(map(part.segment.ragged("postings").__getitem__, part.segment.ids_of(words)), key=len)
            rows = reduce(lambda some, more: some[_places(more, some) >= 0], postings)
            found.update(part.captions(part.living_captions(rows)[:count]))
        return [found[key] for key in sorted(found)[:count]]

    def captions_under(self, keys: np.ndarray) -> Iterator[tuple[int, Caption]]:
        for part in self.parts:
            yield from part.captions(part.living_captions(np.unique(part.segment.filed_under("caption", keys).values)))

    def images_under(self, keys: np.ndarray) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for part in self.parts:
            rows = part.segment.filed_under("identity", keys)
            rows = rows.where(_places(part.dead_images, rows.values) < 0)
            for key, row in zip(rows.spread(keys).tolist(), rows.values.tolist(), strict=True):
                found.setdefault(key, []).append(int(part.segment.arrays["image_id"][row]))
        return found

    def picture_groups(self, images: np.ndarray) -> list[Group]:
        found = ((part.segment, part.image_rows(images)) for part in self.parts)
        return [group for segment, rows in found for group in segment.picture_groups(rows[rows >= 0])]

    def pieces(self) -> Iterator[Group]:
        return chain.from_iterable(part.groups() for part in self.parts)

    def bm25_captions(self, text: str, scope: Scope, count: int) -> Matches:
        """Elasticsearch's formula. As there, punctuation counts for nothing."""
        words, rows, columns = list(filter(is_word, tokenize(text))), [], []
        for part in self.parts:
            tokens, worded = part.segment.ragged("tokens"), np.array(list(map(is_word, part.segment.words)))
            counted = [worded[tokens.values], *(tokens.values == word for word in part.segment.ids_of(words))]
            rows.append(Ragged.joined([part.living_captions(np.arange(len(tokens)))]))
            columns.append([tokens.sums(marked)[rows[-1].values] for marked in counted])
        captions, table = self._interleaved(rows)[0], np.hstack(columns)
        lengths, uses = table[0], table[1:]
        total, having = np.count_nonzero(lengths), np.count_nonzero(uses, axis=1)
        damping = _K1 * (1 - _B + _B * lengths * total / max(lengths.sum(), 1))
        scores = np.log1p((total - having + 0.5) / (having + 0.5)) @ ((_K1 + 1) * uses / (uses + damping))
        if scope.is_open:
            return Matches(captions, scores, np.zeros(len(scores)))[scores > 0]
        (listed,) = self._listed([CaptionQuery([], np.empty(0), scope)])
        by_id = captions.ids.argsort()
        scores = scores[by_id[captions.ids.searchsorted(listed.captions.ids, sorter=by_id)]]
        return Matches(listed.captions, scores, listed.distances)[scores > 0]


def _places(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each of `wanted` is in `ordered`, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)

"""A collection on a cluster. The server searches the records, and only the statistics are kept here."""

from binascii import a2b_base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from ...captions.records import Caption, content_id
from ...language.corpus import UNKNOWN, Ragged, number_texts, runs
from ...pictures.picture import Picture
from ...runtime.batches import batches
from ..collection import (
    EVERYWHERE,
    NO_MATCHES,
    CaptionQuery,
    Captions,
    Collection,
    Matches,
    Neighbours,
    Record,
    Scope,
    split_matches,
)
from ..interface import Superseded
from ..manifest import Manifest
from ..records import Group, Mark, group_key, id_array
from ..statistics import Statistics
from .arrays import Generation
from .documents import ID_SHIFT, caption_in, group_in, identity_in, text_and_image_in
from .queries import (
    MAX_HITS,
    SCORE_SLACK,
    Request,
    all_words,
    any_key,
    best_request,
    bm25_query,
    caption_query,
    listing_request,
    nearest_query,
    scope_filters,
    sketch_query,
)
from .searcher import Hit, Searcher
from .sketch import Sketching

_KEYS = 1_000  # in one search
_VECTORS = 1_000  # in one page
_SHORTLIST = 3  # times the pictures that are wanted, which as a rule reaches past the error of the sketches
_DEEP = 1_000  # hits, as tuning asks for
_ALL = 1 << 62
_NOWHERE = 1  # a place unlike that of any picture, so that the next edit of the group writes its document
_SCORE_ERROR = 2e-6  # relative, of 1 + distance² in the server's float32
_DISTANCE_ERROR = 1e-5  # the most that a distance may be off by


@dataclass(frozen=True, eq=False)
class ElasticCollection(Collection):
    manifest: Manifest
    generation: Generation
    searcher: Searcher
    sketching: Sketching | None
    approximate: bool = False  # whether the server has a graph of the sketches
    _last: list[tuple[np.ndarray, "Fetched"]] = field(default_factory=list, init=False)

    @property
    def statistics(self) -> Statistics:
        return self.generation.statistics

    @contextmanager
    def pinned(self) -> Iterator[Self]:
        with self.searcher.at_this_time() as searcher:
            yield replace(self, searcher=searcher)

    def near_images(self, vectors: np.ndarray, count: int, scope: Scope = EVERYWHERE) -> list[Neighbours]:
        if count > MAX_HITS:
            return self._measure_all(vectors, scope)
        found = self._by_sketches(vectors, count, scope)
        unsure = [at for at in range(len(vectors)) if at not in found]
        queries = [nearest_query(vectors[at], count, scope) for at in unsure]
        found |= zip(unsure, self._nearest(queries, count), strict=True)
        return self._remeasured(vectors, [found[at] for at in range(len(vectors))])

    def _by_sketches(self, vectors: np.ndarray, count: int, scope: Scope) -> dict[int, Neighbours]:
        """The nearest on a shortlist, for those vectors to which no other picture can be nearer."""
        wanted, pictures = count + count // 4 if self.approximate else _SHORTLIST * count, self.manifest.vectors
        if not self.sketching or wanted >= min(pictures, MAX_HITS):
            return {}
        sketches, errors = self.sketching.sketches(vectors)
        requests = [best_request(sketch_query(sketch, wanted, pictures, scope), records=False) for sketch in sketches]
        pages = self.searcher.first(requests, wanted)
        if self.searcher.index != self.generation.index:  # its successor has sketches of another kind
            return {}
        queries = [
            nearest_query(vector, count, scope, _ids(hits, 1)) for vector, hits in zip(vectors, pages, strict=True)
        ]
        found = {}
        for at, (hits, near) in enumerate(zip(pages, self._nearest(queries, count), strict=True)):
            others = self.sketching.least_distance(hits[-1]["sort"][0], errors[at]) if len(hits) == wanted else np.inf
            if self.approximate or near.bound <= others:
                found[at] = near
        return found

    def _nearest(self, queries: Sequence[Request], count: int) -> list[Neighbours]:
        pages = self.searcher.first([best_request(query, records=False) for query in queries], count)
        return [_neighbours(hits, count, self.manifest.width) for hits in pages]

    def _remeasured(self, vectors: np.ndarray, found: list[Neighbours]) -> list[Neighbours]:
        """With the few distances that float32 leaves in doubt worked out here, from their vectors."""
        doubts = [_doubtful(near.distances) for near in found]
        wanted = np.concatenate([near.images[doubtful] for near, doubtful in zip(found, doubts, strict=True)])
        stored = {group.key: group.picture.vector for group in self._pictures(wanted) if group.picture}
        for vector, near, doubtful in zip(vectors.astype(np.float64), found, doubts, strict=True):
            for at in doubtful.tolist():
                if (other := stored.get(int(near.images[at]))) is not None:
                    near.distances[at] = np.linalg.norm(other - vector)
        return found

    def _measure_all(self, vectors: np.ndarray, scope: Scope) -> list[Neighbours]:
        """No search gives that many distances, so the vectors pass through here, a page at a time."""
        from scipy.spatial.distance import cdist

        request = listing_request("image", {"exists": {"field": "vector"}}, *scope_filters(scope), vectors=True)
        images, distances = [id_array()], [np.empty((len(vectors), 0))]
        for hits in filter(None, self.searcher.pages(request, _VECTORS)):
            images.append(_ids(hits, 0))
            distances.append(cdist(vectors, np.array([hit["fields"]["vector"] for hit in hits], np.float32)))
        every = np.concatenate(images)
        return [Neighbours(every, row) for row in np.hstack(distances)]

    def matching_captions(self, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
        asked = {at: q for at, q in enumerate(queries) if q.words and (q.scope.images is None or len(q.scope.images))}
        few = [q.scope.images for q in asked.values() if q.scope.images is not None and 2 * len(q.scope.images) < count]
        if not asked:
            found = []
        elif count >= _DEEP and len(few) == len(asked):  # the server would return most of their captions anyway
            found = self._listed(list(asked.values()), Ragged.joined(few))
        else:
            found = self._searched(list(asked.values()), count)
        answers = dict(zip(asked, found, strict=True))
        return [answers.get(at, NO_MATCHES) for at in range(len(queries))]

    def _searched(self, queries: Sequence[CaptionQuery], count: int) -> list[Matches]:
        count += count // 8 + 16  # enough, as a rule, to get past the ties and the slack
        pages, bounds = self.searcher.first([best_request(caption_query(query)) for query in queries], count), []
        for query, hits in zip(queries, pages, strict=True):
            nearest = 0 if query.scope.distances is None else query.scope.distances.min()
            bounds.append(np.log(hits[-1]["sort"][0] * (1 + SCORE_SLACK)) - nearest if len(hits) == count else -np.inf)
        table, rows = Fetched.of(self, pages, 1)
        return table.scored(queries, rows, bounds)

    def _listed(self, queries: Sequence[CaptionQuery], images: Ragged) -> list[Matches]:
        table, rows = self._fetched_for(images.values)
        return table.scored(queries, Ragged(rows.values, rows.offsets[images.offsets]), [-np.inf] * len(queries))

    def _fetched_for(self, images: np.ndarray) -> tuple["Fetched", Ragged]:
        """A table, and each picture's rows in it. The last table is kept, as tuning asks for the same many times."""
        if not (last := self._last[:]) or not np.isin(images, last[0][0]).all():
            table, _ = Fetched.of(self, self.searcher.first(list(_requests_under("caption", images)), _ALL), 0)
            self._last[:] = last = [(images, table)]
        table = last[0][1]
        order = table.images.argsort(kind="stable")
        starts, ends = (table.images[order].searchsorted(images, side) for side in ("left", "right"))
        return table, Ragged.from_lengths(order[runs(starts, ends - starts)].astype(np.int32), ends - starts)

    def bm25_captions(self, text: str, scope: Scope, count: int) -> Matches:
        (hits,) = self.searcher.first([best_request(bm25_query(text, scope))], count)
        table, rows = Fetched.of(self, [hits], 1)
        scores = np.array([hit["sort"][0] for hit in hits], np.float64)
        return Matches(table.captions(rows.values), scores, table.distances(rows.values, scope))

    def images_in(self, scope: Scope, count: int) -> np.ndarray:
        return _ids(self.searcher.first([listing_request("image", *scope_filters(scope))], count)[0], 0)

    def captions_of(self, images: np.ndarray) -> tuple[Captions, np.ndarray]:
        table, rows = self._fetched_for(images)
        return table.captions(rows.values), rows.lengths

    def captions_with(self, words: Sequence[str], count: int) -> list[Caption]:
        (hits,) = self.searcher.first([listing_request("caption", *all_words(words))], count)
        return [caption_in(_record(hit))[0] for hit in hits]

    def captions_under(self, keys: np.ndarray) -> Iterator[tuple[int, Caption]]:
        return (
            (key, caption_in(_record(hit))[0]) for key, hit in self._all(_requests_under("caption", keys), MAX_HITS)
        )

    def images_under(self, keys: np.ndarray) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {key: [] for key in keys.tolist()}
        for image, hit in dict(self._all(_requests_under("image", keys), MAX_HITS)).items():
            for key in found.keys() & identity_in(_record(hit)):
                found[key].append(image)
        return {key: images for key, images in found.items() if images}

    def picture_groups(self, images: np.ndarray) -> list[Group]:
        """An interrupted edit can leave captions without their picture's document. Their group has a bare one."""
        groups, captions = {group.key: group for group in self._pictures(images)}, dict[int, dict[int, Caption]]()
        for key, caption in self.captions_under(images):
            captions.setdefault(image := content_id(caption.image), {})[key] = caption
            groups.setdefault(image, Group(image, Picture(caption.image), {}, _NOWHERE))
        return [group._replace(captions=captions.get(key, {})) for key, group in groups.items()]

    def _pictures(self, images: np.ndarray) -> Iterator[Group]:
        return self._groups_in(_requests_under("image", images, bool(self.manifest.width)))

    def _groups_in(self, requests: Iterable[Request]) -> Iterator[Group]:
        return (group_in(_record(hit), hit["fields"].get("vector")) for _, hit in self._all(requests, _VECTORS))

    def pieces(self) -> Iterator[Group]:
        with self.pinned() as collection:
            for key, hit in collection._all([listing_request("caption")], MAX_HITS):
                caption, _ = caption_in(_record(hit))
                yield Group(group_key(caption.image, caption.text), None, {key: caption})
            yield from collection._groups_in([listing_request("image", vectors=bool(self.manifest.width))])
            if collection.searcher.index != self.generation.index:
                raise Superseded(f"{self.searcher.connection.label}: was rebuilt while it was read; try again")

    def marks(self, mark: Mark) -> np.ndarray:
        data = b"".join(_record(hit) for _, hit in self._all([listing_request(mark.value)], _KEYS))
        return np.unique(np.frombuffer(data, "<u8"))

    def _all(self, requests: Iterable[Request], size: int) -> Iterator[tuple[int, Hit]]:
        """Every hit of listing requests, with its id."""
        pages = chain.from_iterable(self.searcher.pages(request, size) for request in requests)
        return ((hit["sort"][0] + ID_SHIFT, hit) for hit in chain.from_iterable(pages))


@dataclass(frozen=True, eq=False)
class Fetched:
    """The captions that some searches returned, each once, by id."""

    generation: Generation
    ids: np.ndarray
    records: list[bytes]

    @classmethod
    def of(cls, collection: ElasticCollection, pages: Sequence[list[Hit]], sort_value: int) -> tuple[Self, Ragged]:
        """The table, and the rows of each page's hits."""
        hits = list(chain.from_iterable(pages))
        ids, firsts, rows = np.unique(_ids(hits, sort_value), return_index=True, return_inverse=True)
        table = cls(collection.generation, ids, [_record(hits[at]) for at in firsts.tolist()])
        return table, Ragged.from_lengths(rows.astype(np.int32), list(map(len, pages)))

    def captions(self, rows: np.ndarray) -> Captions:
        return Captions(self.ids[rows], self, rows)

    @cached_property
    def text(self) -> tuple[list[str], Ragged]:
        return number_texts(text_and_image_in(record)[0] for record in self.records)

    @cached_property
    def images(self) -> np.ndarray:
        return id_array(content_id(text_and_image_in(record)[1]) for record in self.records)

    @cached_property
    def _types(self) -> tuple[dict[str, int], Ragged]:
        words, tokens = self.text
        return {word: number for number, word in enumerate(words)}, tokens.distinct()

    def scored(self, queries: Sequence[CaptionQuery], rows: Ragged, bounds: Sequence[float]) -> list[Matches]:
        """Each query's rows, with their exact scores."""
        from ..text_scan import caption_scores

        ids, types = self._types
        words = Ragged.from_rows([[ids.get(word, UNKNOWN) for word in query.words] for query in queries])
        scores = caption_scores(types, words, np.concatenate([query.weights for query in queries]), rows)
        distances = np.concatenate([self.distances(rows[at], query.scope) for at, query in enumerate(queries)])
        return split_matches(Matches(self.captions(rows.values), scores, distances), rows.offsets, bounds)

    def distances(self, rows: np.ndarray, scope: Scope) -> np.ndarray:
        if scope.images is None or scope.distances is None:
            return np.zeros(len(rows))
        order = scope.images.argsort()
        return scope.distances[order[scope.images.searchsorted(self.images[rows], sorter=order)]]

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self.generation.statistics.numbered(self.text[0])

    def tokens_at(self, rows: np.ndarray) -> Ragged:
        tokens = self.text[1].take(rows)
        return Ragged(self._numbers.take(tokens.values), tokens.offsets)

    def records_at(self, rows: np.ndarray) -> list[Record]:
        return [caption_in(self.records[row]) for row in rows.tolist()]


def _requests_under(kind: str, keys: np.ndarray, vectors: bool = False) -> Iterator[Request]:
    return (listing_request(kind, any_key(id_array(some)), vectors=vectors) for some in batches(np.unique(keys), _KEYS))


def _record(hit: Hit) -> bytes:
    return a2b_base64(hit["fields"]["record"][0] + "==")  # some versions leave out the padding


def _ids(hits: Sequence[Hit], sort_value: int) -> np.ndarray:
    return np.array([hit["sort"][sort_value] for hit in hits], np.int64).view(np.uint64) ^ np.uint64(ID_SHIFT)


def _neighbours(hits: list[Hit], count: int, width: int) -> Neighbours:
    nearness = np.maximum([hit["sort"][0] for hit in hits], 1e-37)
    # The bound allows for the worst that float32 can do.
    square = (1 - (width + 8) * 2.0**-23) / nearness[-1] - 1 if len(hits) == count else np.inf
    return Neighbours(_ids(hits, 1), np.sqrt(np.maximum(1 / nearness - 1, 0)), np.sqrt(max(square, 0)))


def _doubtful(distances: np.ndarray) -> np.ndarray:
    """The places of the server's distances that are too rough, or too near the next to be sure of their order."""
    errors = _SCORE_ERROR * (1 + distances**2)
    close = np.diff(distances**2) < errors[1:]
    doubtful = errors > 2 * distances * _DISTANCE_ERROR
    doubtful[1:] |= close
    doubtful[:-1] |= close
    return np.flatnonzero(doubtful)

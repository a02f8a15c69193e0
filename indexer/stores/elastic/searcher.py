"""Sending searches, so that each answer is complete or an error."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

from elasticsearch import ApiError, NotFoundError, TransportError

from ...runtime.batches import batches
from ...runtime.errors import StoreError
from ...runtime.threads import map_threads
from .connection import TRANSIENT_STATUSES, Connection, Incomplete, reason_of
from .queries import MAX_HITS, Request, readable

Hit = dict[str, Any]

_PER_REQUEST = 16
_KEPT_FOR = "10m"  # after its last use; a point in time outlasts the first pass of a batch
_LAST_DOCUMENT = (1 << 63) - 1
_ANSWER_FIELDS = ",".join(
    [f"responses.{field}" for field in ("status", "error", "timed_out", "_shards")]
    + [f"responses.hits.hits.{field}" for field in ("_id", "_source", "sort", "fields")]
)


class Searcher:
    """Searches an index as it is at each moment. If that is deleted, it carries on with the one behind the alias."""

    def __init__(self, connection: Connection, index: str) -> None:
        self.connection, self.index = connection, index
        self._point: str | None = None
        self._renewable = False
        self._lock = threading.Lock()

    @contextmanager
    def at_this_time(self, renewable: bool = True) -> Iterator["Searcher"]:
        """One that searches a point in time while the block lasts, and is like this one afterwards.

        A point goes with its node or its index. A `renewable` one is then opened again, which cannot be for pages in
        the order of `_shard_doc`.
        """
        pinned = Searcher(self.connection, self.index)
        pinned._renewable = renewable
        with self.connection.explained():
            pinned._point = self.connection.retry(pinned._open_point)
        try:
            yield pinned
        finally:
            point, pinned._point = pinned._point, None
            self._close_point(point)

    def _open_point(self) -> str:
        try:
            return self.connection.client.open_point_in_time(index=self.index, keep_alive=_KEPT_FOR)["id"]
        except NotFoundError:
            if self.index == self.connection.name:
                raise StoreError(f"{self.connection.label}: there is no index of this name; check it") from None
            self.index = self.connection.name
            return self._open_point()

    def _close_point(self, point: str | None) -> None:
        with suppress(ApiError, TransportError):  # it expires by itself
            self.connection.client.close_point_in_time(id=point)

    def first(self, requests: Sequence[Request], count: int) -> list[list[Hit]]:
        """For each request its first `count` hits, in as many pages as that takes."""
        sized = [request | {"size": min(count, MAX_HITS)} for request in requests]
        found = self.search(sized)
        for request, hits in zip(sized, found, strict=True):
            pages = self._after(request, hits[:])
            while len(hits) < count and (page := next(pages, None)):
                hits += page[: count - len(hits)]
        return found

    def pages(self, request: Request, size: int) -> Iterator[list[Hit]]:
        """All hits. The request's sort must put no two level."""
        request = request | {"size": min(size, MAX_HITS)}
        (page,) = self.search([request])
        yield page
        yield from self._after(request, page)

    def _after(self, request: Request, page: list[Hit]) -> Iterator[list[Hit]]:
        while len(page) == request["size"]:
            last, given = page[-1]["sort"], len(request["sort"])
            # A point in time adds a sort value of its own, which means nothing to a point that is opened again.
            (page,) = self.search([request | {"search_after": last[:given] + [_LAST_DOCUMENT] * len(last[given:])}])
            yield page

    def search(self, requests: Sequence[Request]) -> list[list[Hit]]:
        grouped = list(batches(requests, _PER_REQUEST))
        with self.connection.explained():
            answers = map_threads(lambda batch: self.connection.retry(lambda: self._ask(batch)), grouped, 3)
        return list(chain.from_iterable(answers))

    def _ask(self, requests: Sequence[Request]) -> list[list[Hit]]:
        point = self._point
        header, more = ({}, {"pit": {"id": point, "keep_alive": _KEPT_FOR}}) if point else ({"index": self.index}, {})
        searches = [line for request in requests for line in (header, request | more)]
        responses = self.connection.client.msearch(searches=searches, filter_path=_ANSWER_FIELDS)["responses"]
        try:
            return [self._hits(response) for response, _ in zip(responses, requests, strict=True)]
        except Incomplete:
            with self._lock:
                if not point and any(response.get("status") == 404 for response in responses):
                    self.index = self.connection.name
                elif self._renewable and point and point == self._point and any(map(_lost_its_point, responses)):
                    self._point = self._open_point()
                    self._close_point(point)
            raise

    def _hits(self, response: dict[str, Any]) -> list[Hit]:
        if "error" in response:
            reason = reason_of(response["error"])
            if response["status"] in (404, 500, *TRANSIENT_STATUSES):
                raise Incomplete(f"a search failed ({reason})")
            raise StoreError(f"{self.connection.label}: a search was refused ({reason})")
        shards = response["_shards"]
        if response["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
            raise Incomplete("a search timed out or missed some shards")
        return response.get("hits", {}).get("hits", [])


def _lost_its_point(response: dict[str, Any]) -> bool:
    """A server that is only busy still has it."""
    if "error" in response:
        return response["status"] != 429
    return response["_shards"]["successful"] < response["_shards"]["total"]


class WatchedSearcher(Searcher):
    """Keeps the requests, and asks in each for fields that a person can read."""

    def __init__(self, connection: Connection, index: str) -> None:
        super().__init__(connection, index)
        self.requests: list[Request] = []

    def search(self, requests: Sequence[Request]) -> list[list[Hit]]:
        sent = list(map(readable, requests))
        self.requests.extend({"index": self.index, "body": body} for body in sent)
        return super().search(sent)

"""An index that is filled outside its alias and joins it only once it is whole."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from elasticsearch import ApiError, TransportError

from ...runtime.errors import StoreError
from ...runtime.progress import log
from ..interface import Conflict, ForeignTarget
from .builds import forget
from .bulk import send_documents
from .connection import Connection, Incomplete, Result, reason_of
from .documents import Document
from .head import edit_alias


@dataclass
class StagedIndex:
    connection: Connection
    name: str
    sent: int = 0
    swapping: bool = False

    def send(self, documents: Iterable[Document], count: int) -> None:
        with self.connection.explained():
            send_documents(self.connection, self.name, documents, count)
        self.sent += count

    def merge(self) -> None:
        """Leave one segment in each shard, as each has a graph to search. Serverless has no such call, hence 410."""
        client = self.connection.client.options(request_timeout=None, ignore_status=410)
        log.info("Merging the graphs into one, which takes about as long again.")
        self.connection.retry(self._check)
        self.connection.retry(lambda: client.indices.forcemerge(index=self.name, max_num_segments=1))

    def publish(self, swap: Callable[[], Result]) -> Result:
        """Check that every document is stored, then call `swap`, which moves the alias and must be safe to repeat."""
        self.connection.retry(self._check)
        self.swapping = True
        return self.connection.retry(swap)

    def _check(self) -> None:
        client = self.connection.client
        refreshed = client.indices.refresh(index=self.name)
        stored = client.count(index=self.name)["count"]
        if stored != self.sent or refreshed["_shards"]["failed"]:
            raise Incomplete(f"{stored:,} of {self.sent:,} documents were stored")


@contextmanager
def staging(connection: Connection, name: str, layout: dict[str, Any]) -> Iterator[StagedIndex]:
    """Create an index, and delete it again if the block fails."""
    # 400 is also the answer to a second try, if the first made the index and only its answer was lost.
    client, staged = connection.client.options(ignore_status=400), StagedIndex(connection, name)
    with connection.explained():
        try:
            made = connection.retry(lambda: client.indices.create(index=name, **layout)).body
            if "error" in made and made["error"]["type"] != "resource_already_exists_exception":
                fault = f"the server refused the index ({reason_of(made['error'])})"
                raise StoreError(f"{connection.label}: {fault}; it must be Elasticsearch 8.15 or later")
            if made.get("shards_acknowledged") is False:
                raise Incomplete("no node took the new index, as happens when disks are full")
            yield staged
        except BaseException as error:
            # A swap that broke off may yet have happened, so the index stays unless the swap was refused.
            if not staged.swapping or isinstance(error, Conflict | ForeignTarget):
                _delete(connection, name)
            raise


def clear(connection: Connection, pattern: str, is_stale: Callable[[str, dict[str, Any]], bool]) -> None:
    """Delete the indexes in no shared alias that are stale by their name and `_meta`. A later call gets the rest."""
    with suppress(ApiError, TransportError):
        for name, state in connection.client.indices.get(index=pattern, features=["aliases", "mappings"]).items():
            if state["aliases"].keys() <= {edit_alias(name)} and is_stale(name, state["mappings"].get("_meta", {})):
                _delete(connection, name)


def _delete(connection: Connection, name: str) -> None:
    with suppress(ApiError, TransportError, OSError):
        connection.client.indices.delete(index=name)
        forget(name)

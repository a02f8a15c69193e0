"""The document that describes a generation. Writers agree by changing it only if nobody else has.

An edit changes it before and after its own records. A rebuild names itself in it as the `successor`, and only then
moves the alias. So an edit is either seen by the rebuild, or finds the successor and is made again there. There is no
lock for a killed writer to leave behind: whoever finds a successor moves the alias to it.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

from elasticsearch import ApiError, ConflictError, NotFoundError

from ...runtime.errors import StoreError
from ..interface import ForeignTarget, Superseded
from ..manifest import Manifest
from .connection import Connection
from .documents import HEAD
from .sketch import Sketching


def edit_alias(index: str) -> str:
    """Edits go through an alias of the generation, as writing to the name of a deleted index would create one."""
    return f"{index}-edits"


def is_generation(connection: Connection, index: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(connection.name)}-g\d{{13}}-[0-9a-f]{{8}}", index))


@dataclass(frozen=True)
class Head:
    connection: Connection
    index: str
    source: dict[str, Any]
    version: tuple[int, int]  # its sequence number and primary term

    @classmethod
    def read(cls, connection: Connection) -> Self | None:
        """The one behind the alias. Getting it takes no privilege but `read`."""
        with connection.explained():
            # 400 is the answer for an alias of several indexes, which ours never is.
            client = connection.client.options(ignore_status=(400, 404))
            answer = connection.retry(lambda: client.get(index=connection.name, id=HEAD))
        error = answer.body.get("error") if isinstance(answer.body, dict) else None
        too_old = "media_type" in str(error)  # how 7.x answers a client of 8.x
        if too_old or answer.meta.headers.get("x-elastic-product") != "Elasticsearch":
            raise StoreError(f"{connection.label}: no Elasticsearch 8.15 or later answers there; check the address")
        if answer.body.get("found") and is_generation(connection, answer["_index"]):
            return cls(connection, answer["_index"], answer["_source"], (answer["_seq_no"], answer["_primary_term"]))
        if answer.meta.status == 404 and isinstance(error, dict):
            # The alias may have left a generation that was then deleted, all while this was answered.
            return cls.read(connection) if is_generation(connection, str(error.get("index"))) else None
        if error and not isinstance(error, dict):
            raise StoreError(f"{connection.label}: the server knows no such path; write http(s)://host:port/name")
        raise ForeignTarget(f"{connection.label}: exists and is not a pivots index; give --index another name")

    @classmethod
    def settled(cls, connection: Connection) -> Self | None:
        """The one behind the alias, once that has moved to any successor."""
        while (head := cls.read(connection)) and (successor := head.source.get("successor")):
            with connection.explained():
                if connection.retry(lambda: connection.client.indices.exists(index=successor)):
                    connection.retry(lambda: move_alias(connection, head.index, successor))
                elif (again := cls.read(connection)) and again.index == head.index:  # someone deleted the successor
                    head.replace(successor=None)
        return head

    @property
    def manifest(self) -> Manifest:
        return Manifest.from_json(self.source["manifest"], self.connection.label)

    @property
    def layout(self) -> dict[str, Any]:
        return self.source.get("layout", {})

    @property
    def sketching(self) -> Sketching | None:
        """None if the generation was built without vectors."""
        return Sketching(**fields) if (fields := self.source.get("sketching")) else None

    def replace(self, **fields: object) -> bool:
        """Whether the fields were written, which they are not if the document has changed since it was read."""
        number, term = self.version
        where = {"index": edit_alias(self.index), "require_alias": True, "if_seq_no": number, "if_primary_term": term}
        try:
            self.connection.retry(lambda: self.connection.client.index(id=HEAD, document=self.source | fields, **where))  # type: ignore[arg-type]
        except (ConflictError, NotFoundError):
            return False
        return True

    def again(self) -> Self:
        """The same generation's, as it is now."""
        head = self.read(self.connection)
        if not head or head.index != self.index or head.source.get("successor"):
            raise Superseded(f"{self.connection.label}: was rebuilt meanwhile; try again")
        return head


def move_alias(connection: Connection, previous: str | None, index: str) -> bool:
    """False if the alias has left `previous` already."""
    client, alias = connection.client, connection.name
    # An alias has one write index at most, so of two writers that race here one fails.
    actions: list[dict[str, Any]] = [{"add": {"index": index, "alias": alias, "is_write_index": True}}]
    try:
        if previous:
            actions.insert(0, {"remove": {"index": previous, "alias": alias, "must_exist": True}})
            client.indices.put_mapping(index=previous, meta={"pivots": alias, "retired": True})
        client.indices.update_aliases(actions=actions)
    except ApiError:
        if ((head := Head.read(connection)) and head.index) == previous:
            raise
        return False
    return True

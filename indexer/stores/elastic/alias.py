"""An index on a cluster: one live generation behind an alias, which a rebuild moves."""

import hashlib
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from .... import mappings
from ...runtime.cache import cache_folder
from ...runtime.errors import StoreError
from ..collection import Collection
from ..embedded_search import EmbeddedCollection
from ..interface import Check, Conflict, Plan, Rebuild, Superseded
from ..manifest import FORMAT, Manifest
from ..records import Mark
from .arrays import Generation, array_documents, describe_arrays
from .builds import building, is_abandoned
from .connection import Connection, Incomplete
from .documents import HEAD, caption_documents, image_documents, mark_documents
from .editing import apply_change, refresh
from .head import Head, edit_alias, is_generation, move_alias
from .options import LAYOUT
from .search import ElasticCollection
from .searcher import Searcher
from .sketch import Sketching
from .staging import clear, staging

_EDITS, _COMPACTIONS = 20, 3  # attempts
_GRAPH = {"type": "hnsw", "m": 16, "ef_construction": 100}


@dataclass(frozen=True)
class Alias:
    connection: Connection

    def __str__(self) -> str:
        return self.connection.label

    def manifest(self) -> Manifest | None:
        head = Head.read(self.connection)
        return _manifest_in(head)

    def is_outdated(self) -> bool:
        return self._is_outdated(self._existing(Head.read(self.connection)))

    def _is_outdated(self, head: Head) -> bool:
        usual = {"shards": 1, "approximate": False}
        return head.manifest.format != FORMAT or usual | self._layout(head) != usual | head.layout

    def _existing(self, head: Head | None) -> Head:
        if not head:
            raise StoreError(f"{self}: there is no index of this name; build one with `pivots index`")
        return head

    def open(self, earlier: Collection | None = None) -> Collection:
        return self._collection(self._existing(Head.read(self.connection)), earlier)

    def _collection(self, head: Head, earlier: Collection | None = None) -> Collection:
        manifest, generation = head.manifest, Generation(self.connection, head.index, head.source["arrays"])
        if manifest.format == 1:  # its documents cannot be searched as ours are, but it has all its arrays
            from ..format_1 import collection_in

            if isinstance(earlier, EmbeddedCollection) and earlier.origin == head.index:
                return earlier
            return replace(collection_in(manifest, generation.cached()), origin=head.index)
        if isinstance(earlier, ElasticCollection) and earlier.generation.index == head.index:
            generation = earlier.generation
        searcher, approximate = Searcher(self.connection, head.index), head.layout.get("approximate", False)
        return ElasticCollection(_with_local_encoder(manifest), generation, searcher, head.sketching, approximate)

    def edit(self, plan: Plan) -> Manifest:
        for _ in range(_EDITS):
            head = self._existing(Head.settled(self.connection))
            with suppress(Superseded), self.connection.explained():
                refresh(head)  # an interrupted edit may have left some of its work unseen
                change = plan(self._collection(head))
                shared = _shareable(replace(head.manifest, **change.encoder))  # type: ignore[arg-type]
                encoder = {name: getattr(shared, name) for name in change.encoder}
                return _with_local_encoder(apply_change(head, replace(change, encoder=encoder)))
        raise Conflict(f"{self}: other writers keep replacing it; try again later")

    def compact(self, rebuild: Rebuild) -> Manifest:
        """The earlier generations go at once, with the bytes of all that was removed."""
        for _ in range(_COMPACTIONS):
            head = self._existing(Head.settled(self.connection))
            with suppress(Superseded, Conflict):
                manifest = _with_local_encoder(head.manifest)
                if manifest.uncounted or self._is_outdated(head):
                    with self.connection.explained():
                        refresh(head)
                    collection = rebuild(self._collection(head))
                    self._publish(collection, lambda current: _check_unchanged(head, current))  # noqa: B023
                    manifest = collection.manifest
                self._clear(retired=True)
                return manifest
        raise Conflict(f"{self}: other writers keep changing it; compact it when they are done")

    def publish(self, collection: EmbeddedCollection, check: Check | None = None) -> None:
        """The generation before stays, for the batches that are reading it."""
        previous = self._publish(collection, lambda head: check and check(_manifest_in(head)))
        self._clear(retired=True, keep=previous)

    def _publish(self, collection: EmbeddedCollection, check: Callable[[Head | None], object]) -> str | None:
        """The name of the generation that was replaced."""
        connection, manifest, arrays = self.connection, collection.manifest, collection.statistics.arrays
        layout, descriptions = self._layout(Head.settled(connection)), describe_arrays(arrays)
        index = f"{connection.name}-g{time.time_ns() // 10**6:013d}-{secrets.token_hex(4)}"
        segments = [part.segment for part in collection.parts]
        sketching = next((Sketching.fitted(s.arrays["vectors"]) for s in segments if len(s.arrays["vectors"])), None)
        described: dict[str, Any] = {"kind": HEAD, "manifest": _shareable(manifest).to_json(), "arrays": descriptions}
        described |= {"layout": layout, "sketching": asdict(sketching) if sketching else None}
        others = [*mark_documents(Mark.EXCLUDED, collection.marks(Mark.EXCLUDED).tolist()), (HEAD, described)]
        records = [*map(caption_documents, segments), *(image_documents(segment, sketching) for segment in segments)]
        total = manifest.captions + manifest.images + sum(array["pieces"] for array in descriptions.values())
        with building(index):
            self._clear(retired=False)  # first, as abandoned builds may be what fills the disk
            with staging(connection, index, self._definition(index, manifest.width, layout)) as staged:
                staged.send(chain(*records, array_documents(arrays), others), total + len(others))
                if layout.get("approximate") and sketching:
                    staged.merge()
                previous = staged.publish(lambda: self._succeed(index, check))
        Generation(connection, index, descriptions).cached(arrays)
        return previous

    def _layout(self, head: Head | None) -> dict[str, Any]:
        given = {name: value for name in LAYOUT if (value := getattr(self.connection.options, name)) is not None}
        return (head.layout if head else {}) | given

    def _definition(self, index: str, width: int, layout: dict[str, Any]) -> dict[str, Any]:
        """Serverless has neither shards nor replicas to set, so they are sent only if they were asked for."""
        definition = mappings.load("collection") | {"aliases": {edit_alias(index): {}}}
        definition["mappings"]["_meta"] = {"pivots": self.connection.name}
        fields = definition["mappings"]["properties"]
        if layout.get("approximate"):
            fields["sketch"]["index_options"] = _GRAPH
        for name in ("vector", "sketch"):
            fields[name]["dims"] = width
            if not width:
                del fields[name]
        definition["settings"]["index"] |= {f"number_of_{n}": layout[n] for n in ("shards", "replicas") if n in layout}
        return definition

    def _succeed(self, index: str, check: Callable[[Head | None], object]) -> str | None:
        """Point the alias at `index`, and return the generation that it left."""
        head = Head.settled(self.connection)
        if head and head.index == index:
            return None
        check(head)
        previous = head.index if head else None
        # Nothing can edit a generation of format 1, or one whose alias for edits someone has removed.
        editable = head and self.connection.client.indices.exists_alias(name=edit_alias(head.index))
        if head and editable and not head.replace(successor=index):
            raise Incomplete("other writers keep changing this index")
        if not move_alias(self.connection, previous, index) and not editable:
            raise Incomplete("another writer keeps replacing this index")
        return previous

    def _clear(self, retired: bool, keep: str | None = None) -> None:
        """Delete abandoned builds and, if `retired`, the generations that were replaced, except for `keep`."""
        alias = self.connection.name

        def is_stale(index: str, meta: dict[str, Any]) -> bool:
            if index == keep or meta.get("pivots") != alias or not is_generation(self.connection, index):
                return False
            if meta.get("retired"):
                return retired
            if not is_abandoned(index, time.time() - int(index[len(alias) + 2 : -9]) / 1000):
                return False
            head = Head.read(self.connection)  # its writer may have got as far as naming it
            return not head or index not in (head.index, head.source.get("successor"))

        clear(self.connection, f"{alias}-g*", is_stale)


def _manifest_in(head: Head | None) -> Manifest | None:
    return _with_local_encoder(head.manifest) if head else None


def _check_unchanged(base: Head, current: Head | None) -> None:
    if not current or (current.index, current.version) != (base.index, base.version):
        raise Conflict


def _shareable(manifest: Manifest) -> Manifest:
    """An encoder in a folder is shared by its last name and its digest. Its path is noted in this machine's cache."""
    if not manifest.encoder or not Path(manifest.encoder).is_absolute():
        return manifest
    shared = replace(manifest, encoder=Path(manifest.encoder).name)
    with suppress(OSError):
        _encoder_note(shared).write_bytes(os.fsencode(manifest.encoder))
    return shared


def _with_local_encoder(manifest: Manifest) -> Manifest:
    with suppress(OSError):
        if manifest.encoder and "/" not in manifest.encoder:
            return replace(manifest, encoder=os.fsdecode(_encoder_note(manifest).read_bytes()))
    return manifest


def _encoder_note(shared: Manifest) -> Path:
    return cache_folder("encoders") / hashlib.sha256(f"{shared.encoder} {shared.encoder_digest}".encode()).hexdigest()

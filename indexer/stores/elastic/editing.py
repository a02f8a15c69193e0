"""Changing the records of the live index."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from elasticsearch import NotFoundError

from .... import mappings
from ..interface import Superseded
from ..manifest import Manifest
from ..records import Change
from ..segment import Segment
from .bulk import send_documents
from .connection import Incomplete
from .documents import Document, caption_documents, document_id, image_documents, mark_documents
from .head import Head, edit_alias
from .queries import Request
from .runs import forget_in_runs
from .sketch import Sketching

_COUNTED: dict[str, list[Request]] = {
    "captions": [{"term": {"kind": "caption"}}],
    "images": [{"term": {"kind": "image"}}],
    "vectors": [{"exists": {"field": "vector"}}],
    "categorised": [{"term": {"kind": "image"}}, {"exists": {"field": "category_origin"}}],
}


def apply_change(head: Head, change: Change) -> Manifest:
    """Every step can be repeated, and leaves what the same edit needs to find the rest of its work.

    Raises Superseded if a rebuild may have missed some of it.
    """
    connection = head.connection
    try:
        if change:
            if not head.manifest.width and (width := change.noted_in(head.manifest).width):
                fields = {"vector": mappings.load("collection")["mappings"]["properties"]["vector"] | {"dims": width}}
                connection.retry(lambda: connection.client.indices.put_mapping(index=head.index, properties=fields))
            _update(head, change.noted_in)
            forget_in_runs(connection, change.dropped_captions.values(), [p.name for p in change.dropped_pictures])
            for documents in _steps(change, head.sketching):
                listed = list(documents)
                send_documents(connection, edit_alias(head.index), listed, len(listed), require_alias=True)
            refresh(head)
        return _update(head, lambda manifest: _recounted(head, manifest), always=bool(change))
    except NotFoundError:
        raise Superseded(f"{connection.label}: was rebuilt meanwhile; try again") from None


def refresh(head: Head) -> None:
    """Let searches see all that has been written."""

    def attempt() -> None:
        if head.connection.client.indices.refresh(index=head.index, ignore_unavailable=True)["_shards"]["failed"]:
            raise Incomplete("some shards could not be refreshed")

    head.connection.retry(attempt)


def _steps(change: Change, sketching: Sketching | None) -> list[Iterable[Document]]:
    """In an order in which no picture is ever without a caption."""
    before = {group.key: group for group in change.before}
    renewed = {
        group.key for group in change.after if group.key not in before or not group.same_picture(before[group.key])
    }
    # A caption's document repeats what is known of its picture.
    wanted = {document_id("image", key) for key in renewed} | {
        document_id("caption", key)
        for group in change.after
        for key in group.captions
        if group.key in renewed or key not in before[group.key].captions
    }
    segment, staying = Segment.of(change.after), {group.key for group in change.after}
    marks = [document for mark, keys in change.marks.items() for document in mark_documents(mark, keys)]
    return [
        [*marks, *(document for document in caption_documents(segment) if document[0] in wanted)],
        (document for document in image_documents(segment, sketching) if document[0] in wanted),
        ((document_id("image", g.key), None) for g in change.before if g.picture and g.key not in staying),
        ((document_id("caption", key), None) for key in change.dropped_captions),
    ]


def _update(head: Head, updated: Callable[[Manifest], Manifest], always: bool = True) -> Manifest:
    while True:
        head = head.again()
        manifest = updated(head.manifest)
        if (manifest == head.manifest and not always) or head.replace(manifest=manifest.to_json()):
            return manifest


def _recounted(head: Head, manifest: Manifest) -> Manifest:
    def count(filters: list[Request]) -> int:
        answer = head.connection.client.count(index=head.index, query={"bool": {"filter": filters}})
        if answer["_shards"]["successful"] < answer["_shards"]["total"]:
            raise Incomplete("a count missed some shards")
        return answer["count"]

    counts = {name: head.connection.retry(lambda: count(filters)) for name, filters in _COUNTED.items()}  # noqa: B023
    return replace(manifest, **counts)  # type: ignore[arg-type]

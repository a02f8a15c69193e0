"""The runs that are stored beside an index, as far as removing from the index concerns them."""

from collections.abc import Collection, Iterable
from typing import Any

from ...captions.records import Caption
from ...runtime.batches import batches
from .bulk import send_documents
from .connection import Connection
from .documents import Document, picture_fields
from .queries import MAX_HITS, Request
from .searcher import Searcher


def runs_alias(name: str) -> str:
    return f"{name}-runs"


def stored_runs(connection: Connection) -> dict[str, dict[str, Any]]:
    """The `_meta` of each index that answers to the name of the runs."""
    alias = runs_alias(connection.name)
    found = connection.retry(lambda: connection.client.indices.get(index=f"{alias}*", features=["aliases", "mappings"]))
    return {
        index: state["mappings"].get("_meta", {})
        for index, state in found.items()
        if alias in state["aliases"] or index == alias
    }


def forget_in_runs(connection: Connection, captions: Iterable[Caption], pictures: Collection[str]) -> None:
    """Delete the matches that show these captions, and take these pictures off the segments that had them."""
    gone, hidden = {(caption.image, caption.text) for caption in captions}, set(pictures)
    names = {image for image, _ in gone} | hidden
    if not names:
        return
    wanted: list[Request] = [{"terms": {"image": some}} for some in batches(sorted(names - {""}), MAX_HITS)]
    if "" in names:
        wanted.append({"bool": {"filter": {"term": {"kind": "match"}}, "must_not": {"exists": {"field": "image"}}}})
    request = {"query": {"bool": {"should": wanted}}, "sort": ["_shard_doc"], "track_total_hits": False}
    for index in (
        index for index, meta in stored_runs(connection).items() if meta.get("pivots_runs") == connection.name
    ):
        changes: list[Document] = []
        with Searcher(connection, index).at_this_time(renewable=False) as searcher:
            for hit in (hit for page in searcher.pages(request, MAX_HITS) for hit in page):
                source = hit["_source"]
                if source["kind"] == "match" and (source["image"] or "", source["caption"]) in gone:
                    changes.append((hit["_id"], None))
                elif source["kind"] == "segment" and source["image"] in hidden:
                    changes.append((hit["_id"], source | picture_fields(None, (), None)))
        send_documents(connection, index, changes, len(changes))
        connection.retry(lambda: connection.client.indices.refresh(index=index))  # noqa: B023

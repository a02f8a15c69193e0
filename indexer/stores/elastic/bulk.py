"""Sending documents, so that each one is either acknowledged or an error."""

from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import orjson

from ...runtime.batches import batches
from ...runtime.errors import StoreError
from ...runtime.progress import progress_bar
from ..interface import Superseded
from .connection import TRANSIENT_STATUSES, Connection, Incomplete, reason_of
from .documents import Document

_REQUEST_BYTES = 2 << 20
_IN_FLIGHT = 3


def send_documents(
    connection: Connection, index: str, documents: Iterable[Document], total: int, require_alias: bool = False
) -> None:
    with ThreadPoolExecutor(_IN_FLIGHT) as pool, progress_bar("Uploading", total, "documents") as bar:
        running: set[Future[int]] = set()
        for batch in batches(map(_bulk_lines, documents), _REQUEST_BYTES, len):
            if len(running) == _IN_FLIGHT:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                bar.update(sum(future.result() for future in finished))
            running.add(pool.submit(_send, connection, index, batch, require_alias))
        bar.update(sum(future.result() for future in running))


def _bulk_lines(document: Document) -> bytes:
    if document[1] is None:
        return orjson.dumps({"delete": {"_id": document[0]}}, option=orjson.OPT_APPEND_NEWLINE)
    action = orjson.dumps({"index": {"_id": document[0]}})
    return b"%b\n%b\n" % (action, orjson.dumps(document[1], option=orjson.OPT_SERIALIZE_NUMPY))


def _send(connection: Connection, index: str, batch: list[bytes], require_alias: bool) -> int:
    pending = list(batch)

    def attempt() -> None:
        answer = connection.client.bulk(
            index=index,
            operations=b"".join(pending),  # type: ignore[arg-type]
            require_alias=require_alias,
            filter_path="errors,items.*.status,items.*.error",
        )
        if not answer["errors"]:
            return
        outcomes = zip(pending, (item.get("index") or item["delete"] for item in answer["items"]), strict=True)
        failed = [(document, item) for document, item in outcomes if "error" in item]
        for _, item in failed:
            if item["status"] == 404:
                raise Superseded(f"{connection.label}: was deleted while it was written; try again")
            if item["status"] not in TRANSIENT_STATUSES:
                raise StoreError(f"{connection.label}: a document was refused ({reason_of(item['error'])})")
        pending[:] = [document for document, _ in failed]
        raise Incomplete(f"{len(failed):,} documents were not stored ({reason_of(failed[0][1]['error'])})")

    connection.retry(attempt)
    return len(batch)

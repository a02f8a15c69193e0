"""Writing a run to the cluster of its index.

Each run is an index of its own, which joins the alias `NAME-runs` once it is whole and in the same step
replaces any earlier run of its name.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from .... import mappings
from ....indexer.captions.records import Caption
from ....indexer.runtime.errors import InputError
from ....indexer.runtime.progress import log
from ....indexer.stores.elastic.alias import Alias
from ....indexer.stores.elastic.connection import Connection
from ....indexer.stores.elastic.documents import Document, picture_fields
from ....indexer.stores.elastic.runs import forget_in_runs, runs_alias, stored_runs
from ....indexer.stores.elastic.staging import clear, staging
from ....indexer.stores.interface import ForeignTarget, Store
from ....indexer.stores.records import id_array, text_key
from ..account import Account

_MAX_NAME = 200
_BATCH = 5_000  # documents
_ABANDONED_AFTER = 7 * 24 * 3600  # seconds, for a run whose process was killed


@contextmanager
def writing_run(run: str, store: Store, method: str) -> Iterator[Callable[[Account], None]]:
    if not isinstance(location := store.location, Alias):
        raise InputError("--run writes to the cluster of the index; give --index as http(s)://host:port/name")
    if not (run.strip() and run.isprintable() and len(run) <= _MAX_NAME):
        raise InputError(f"--run needs a name of 1 to {_MAX_NAME} printable characters")
    connection, alias = location.connection, runs_alias(location.connection.name)
    index = f"{alias}-{secrets.token_hex(6)}"
    common = {"run": run, "method": method, "started": datetime.now(UTC).isoformat()}
    pending: list[Document] = []
    edits, shown = store.collection.manifest.edits, set[Caption]()

    def take(account: Account) -> None:
        shown.update(Caption(hit.image or "", hit.caption) for hit in account.pivots)
        for number, source in enumerate(_documents(account)):
            pending.append((f"{account.segment}-{number}", common | {"segment": account.segment} | source))
        if len(pending) >= _BATCH:
            staged.send(pending, len(pending))
            pending.clear()

    def swap() -> None:
        removals = [{"remove_index": {"index": old}} for old in _namesakes(connection, run) if old != index]
        connection.client.indices.update_aliases(actions=[{"add": {"index": index, "alias": alias}}, *removals])

    def is_stale(_: str, meta: dict[str, Any]) -> bool:
        return meta.get("pivots_runs") == connection.name and time.time() - meta["started"] > _ABANDONED_AFTER

    layout = mappings.load("run")
    layout["mappings"]["_meta"] = {"pivots_runs": connection.name, "run": run, "started": time.time()}
    with connection.explained():
        _namesakes(connection, run)  # refuses a foreign alias before any work is done
    with staging(connection, index, layout) as staged:
        yield take
        staged.send(pending, len(pending))
        staged.publish(swap)
    if (latest := location.manifest()) and latest.edits != edits:  # no `remove` could reach the run until now
        held = location.open().captions_under(id_array({text_key(caption.text) for caption in shown}))
        with connection.explained():
            forget_in_runs(connection, shown - {Caption(*caption[:2]) for _, caption in held}, ())
    clear(connection, f"{alias}-*", is_stale)
    log.info(f"Wrote the run {run!r} to {runs_alias(connection.label)}, as {staged.sent:,} documents.")


def _namesakes(connection: Connection, run: str) -> list[str]:
    """The indexes of the published runs of this name."""
    runs = stored_runs(connection)
    if any(meta.get("pivots_runs") != connection.name for meta in runs.values()):
        raise ForeignTarget(f"{runs_alias(connection.label)}: exists and holds no runs; rename it or the index")
    return [index for index, meta in runs.items() if meta["run"] == run]


def _documents(account: Account) -> Iterator[dict[str, Any]]:
    """Flat documents and not nested ones, which Kibana cannot chart."""
    translation = account.translation
    segment = {
        "kind": "segment",
        "source": translation.source,
        "decoder": account.decoder,
        "translation": translation.text,
        "rival": account.rival_text,
        "references": account.references,
        "choice": translation.choice,
        "changed": translation.changed,
        "confidence": translation.confidence,
        "missing": translation.missing,
        "flags": translation.flags,
        "fallback": translation.fallback is not None,
        "fallback_reason": translation.fallback,
        "pivots": len(translation.evidence.pivots.matches),
    }
    if picture := translation.evidence.picture:
        origin = picture.category_origin if picture.categories else None
        segment |= picture_fields(picture.name, picture.categories, origin)
    yield segment
    for rank, hit in enumerate(account.pivots, 1):
        yield (
            {"kind": "match", "rank": rank}
            | asdict(hit)
            | picture_fields(hit.image, hit.categories, hit.category_origin)
        )
    for rank, move in enumerate(account.moves, 1):
        yield {"kind": "feature", "rank": rank} | move._asdict()

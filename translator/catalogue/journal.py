"""Finished translations, kept in the cache so that no run has to repeat them."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import orjson

from ...indexer.runtime.cache import cache_folder
from ...indexer.runtime.errors import StoreError

_KEPT_FOR = 90 * 24 * 3600  # seconds


@dataclass(frozen=True)
class Journal:
    """A translation's key is a hash of all that it depends on, so runs that share a journal never mix their work."""

    _database: sqlite3.Connection

    def get(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return row and orjson.loads(row[0])

    def put(self, entries: Iterable[tuple[str, Iterable[Any]]]) -> None:
        rows = [(key, orjson.dumps(list(value)), time.time()) for key, value in entries]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)


@contextmanager
def open_journal(lasting: bool) -> Iterator[Journal]:
    """One that is not `lasting` goes when it is closed."""
    path = cache_folder("catalogues") / "journal.sqlite" if lasting else ""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            with database:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, value, written)")
                database.execute("DELETE FROM entries WHERE written < ?", (time.time() - _KEPT_FOR,))
            yield Journal(database)
    except sqlite3.Error as error:
        place = path or "the temporary folder"
        raise StoreError(f"{place}: {error}; free some space, delete the file or set PIVOTS_CACHE") from None

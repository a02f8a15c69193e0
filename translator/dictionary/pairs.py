"""A dictionary's word pairs in an SQLite file, to be looked up from either side."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ...indexer.runtime.cache import cache_folder
from ...indexer.runtime.files import atomic_write

CACHE = "dictionaries"
_FORMAT = 2  # rises whenever the same dictionary would be converted differently


class Part(IntEnum):
    """Parts of speech. Adjectives and adverbs are one, as languages draw the line between them differently."""

    UNKNOWN = 0
    NOUN = 1
    VERB = 2
    MODIFIER = 3
    OTHER = 4


class Pair(NamedTuple):
    headword: str
    word: str
    part: Part
    evidence: float  # 1 for the first translation in an entry
    genders: tuple[str, str] = "", ""  # of the headword and of the word, where they are singular nouns


class Link(NamedTuple):
    """The far side of a pair, with the evidence of all its entries added up."""

    word: str
    part: int
    evidence: float


class PairFile:
    """An open file of pairs. Threads may share it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        weakref.finalize(self, connection.close)
        (self._origin,) = connection.execute("SELECT origin FROM about").fetchone()

    @classmethod
    def cached(cls, name: str, origin: str = "") -> "PairFile | None":
        """The cache's file of this name, if it is sound and was made from `origin`."""
        with suppress(OSError, sqlite3.DatabaseError):
            address = f"{_path(name).absolute().as_uri()}?immutable=1&mode=ro"
            found = cls(sqlite3.connect(address, uri=True, check_same_thread=False))
            if found._origin == origin:
                return found
        return None

    @classmethod
    def convert(cls, pairs: Iterable[Pair], name: str, origin: str = "") -> "PairFile":
        """Put pairs into the cache, or keep them in memory if it cannot be written."""
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        connection.execute(
            "CREATE TABLE links (inverse, key, word, part, hundredths, gender, "
            "PRIMARY KEY (inverse, key, word, part)) "
            "WITHOUT ROWID"
        )
        connection.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (inverse, key, word, part) DO UPDATE SET hundredths = hundredths + excluded.hundredths, "
            "gender = max(gender, excluded.gender)",
            _rows(pairs),
        )
        connection.commit()
        connection.execute("CREATE TABLE about AS SELECT ? AS origin", (origin,))
        with suppress(OSError), atomic_write(_path(name)) as file:
            file.write(connection.serialize())
        return cls.cached(name, origin) or cls(connection)

    def links(self, word: str, inverse: bool) -> list[Link]:
        """The translations of a headword or, if `inverse`, the headwords that have this translation."""
        query = "SELECT word, part, hundredths / 100.0 FROM links WHERE inverse = ? AND key = ?"
        with self._lock, closing(self._connection.execute(query, (inverse, word.lower()))) as rows:
            return list(map(Link._make, rows))

    def genders(self, word: str, inverse: bool) -> set[str]:
        """Those that entries give to a headword or, if `inverse`, to a translation."""
        query = "SELECT gender FROM links WHERE inverse = ? AND key = ? AND gender != ''"
        with self._lock, closing(self._connection.execute(query, (inverse, word.lower()))) as rows:
            return {gender for (gender,) in rows}


def _path(name: str) -> Path:
    return cache_folder(CACHE) / f"{name}.{_FORMAT}.sqlite"


def _rows(pairs: Iterable[Pair]) -> Iterator[tuple[int, str, str, int, int, str]]:
    for headword, word, part, evidence, genders in pairs:
        hundredths = max(1, round(100 * evidence))
        yield 0, headword.lower(), word, int(part), hundredths, genders[0]
        yield 1, word.lower(), headword, int(part), hundredths, genders[1]

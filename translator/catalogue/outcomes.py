"""The five cells that a caption gains in a catalogue, and what they say when they are read again.

The last is a stamp with hashes of the source and the translation as they were written. So the file alone tells
which cells a person has changed, however it was sorted, renamed or sent around.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from ...indexer.captions.cells import cell_at, cell_text
from ...indexer.captions.columns import column_key, positions
from .delimited import unguarded
from .sheet import Verbatim

ENDINGS = "", "_confidence", "_flag", "_origin", "_check"

# The origins of a person's cells. Any other is the translator's own word for where it found a translation.
CORRECTED = "corrected"
APPROVED = "approved"
GIVEN = "given"  # it was there without a stamp, so nobody knows who wrote it
_ONCE_APPROVED = "once approved"  # before its source changed; so that it can be approved again
_APPROVALS = APPROVED, "approve", "ok", "yes", "x"

_BY_PERSON = "p"  # starts the basis of a person's cell, and is no hexadecimal digit
_STAMP = re.compile(r"\S+ \S+ \S+ \S+ [0-9a-f]{8} [0-9a-f]{8} p?[0-9a-f]{8,16}")


def text_digest(text: str) -> str:
    """It survives what spreadsheets do to line breaks, spaces and a leading apostrophe."""
    words = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", unicodedata.normalize("NFC", unguarded(text))).split()
    return hashlib.blake2b(" ".join(words).encode(errors="replace"), digest_size=4).hexdigest()


class Stamp(NamedTuple):
    source_language: str
    language: str
    column: str  # the keys of the columns that were read; a hyphen for none
    image_column: str
    source: str  # digests
    translation: str
    basis: str  # of all that the translator's result depends on, or of the source that a person's is for

    @classmethod
    def parse(cls, cell: Any) -> Self | None:
        return cls(*cell.split()) if isinstance(cell, str) and _STAMP.fullmatch(cell.strip()) else None


class Outcome(NamedTuple):
    translation: str = ""
    confidence: float | str = ""  # empty unless the translator wrote it
    flag: str = ""
    origin: str = ""


class Result(NamedTuple):
    outcome: Outcome
    basis: str = ""  # empty for a blank caption

    @property
    def by_person(self) -> bool:
        return self.basis.startswith(_BY_PERSON)

    def is_for(self, source: str) -> bool:
        """Whether it is a person's translation of this very text."""
        return self.basis == _BY_PERSON + text_digest(source)

    def beside(self, source: str) -> "Result":
        """A person's cell as it is written next to the source of today."""
        if self.is_for(source):
            return self
        origin = _ONCE_APPROVED if self.outcome.origin == APPROVED else self.outcome.origin
        return self._replace(outcome=self.outcome._replace(flag="source changed", origin=origin))


def translation_columns(header: Sequence[Any]) -> list[str]:
    """The names of those that have a column of stamps."""
    keys = set(map(column_key, header))
    return [str(name) for name in header if column_key(name) and column_key(f"{name}{ENDINGS[-1]}") in keys]


class AddedColumns(NamedTuple):
    """Where a table has the five cells. A person may have moved or deleted some."""

    translation: int | None
    confidence: int | None
    flag: int | None
    origin: int | None
    check: int | None

    @classmethod
    def find(cls, header: Sequence[Any], name: str) -> Self:
        return cls(*(next(iter(positions(header, [name + ending])), None) for ending in ENDINGS))

    def stamp(self, cells: Sequence[Any]) -> Stamp | None:
        return Stamp.parse(cell_at(cells, self.check))

    def read(self, cells: Sequence[Any], source: str, place: str) -> Result | None:
        """What a row holds for its `source`; None if its translation is empty."""
        text, confidence, flag, origin = (cell_text(cell_at(cells, at), place) for at in self[:4])
        if not text.strip():
            return None
        stamp, said = self.stamp(cells), origin.strip().lower()
        shown = stamp.source if stamp else text_digest(source)
        # A spreadsheet turns 007 into 7 in both columns, which is nobody's correction.
        is_copied_number = text == source and not any(map(str.isalpha, text))
        if stamp and stamp.translation != text_digest(text) and not is_copied_number:
            origin, basis = CORRECTED, _BY_PERSON + shown
        elif said in _APPROVALS:
            origin, basis = APPROVED, _BY_PERSON + shown
        elif not stamp:
            origin, basis = GIVEN, _BY_PERSON + shown
        elif stamp.basis.startswith(_BY_PERSON):
            origin, basis = {CORRECTED: CORRECTED, _ONCE_APPROVED: APPROVED}.get(said, GIVEN), stamp.basis
        else:
            with suppress(ValueError):
                if stamp.translation == text_digest(text):
                    return Result(
                        Outcome(unguarded(text), float(confidence.replace(",", ".")), flag, origin), stamp.basis
                    )
            return None
        return Result(Outcome(Verbatim(text), origin=origin), basis)

"""What the formats of a catalogue have in common."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Protocol

from ...indexer.captions.cells import Row

Changes = Iterator[tuple[int, Mapping[str, Any]]]  # the number of each row in turn, and its new cells by column


class Verbatim(str):
    """Text that the user put into a table, and that goes back as it is even if it looks like a formula."""


class Sheet(Protocol):
    """A catalogue file, which is read as often as needed and never held in memory."""

    @property
    def path(self) -> Path: ...

    @property
    def header(self) -> Sequence[Any]: ...

    @property
    def tab(self) -> str | None:
        """Its name within a workbook."""

    def rows(self) -> Iterator[Row]:
        """Those that hold data."""

    def write(self, file: IO[bytes], names: Sequence[str], changes: Changes) -> None:
        """Copy the file with `changes` to the columns `names`, of which those that it lacks are added."""

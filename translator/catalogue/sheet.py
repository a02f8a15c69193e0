"""What the formats of a catalogue have in common."""

from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple, Protocol

Added = Iterator[tuple[int, Sequence[str | float]]]  # the number of each item in turn, and the cells that it gains


class Item(NamedTuple):
    number: int  # of the line or row
    caption: str
    image: str


class Sheet(Protocol):
    """A catalogue file, which is read as often as needed and never held in memory."""

    @property
    def has_images(self) -> bool: ...

    def has_column(self, name: str) -> bool: ...

    def items(self) -> Iterator[Item]: ...

    def write(self, file: IO[bytes], names: Sequence[str], added: Added) -> None:
        """Copy the file, with the `added` cells under `names`. A column of such a name is replaced."""

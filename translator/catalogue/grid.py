"""Catalogues with a header row: where the added columns go."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ...indexer.captions.cells import Row
from ...indexer.captions.columns import positions
from ...indexer.captions.tables import Table
from .sheet import Changes

Placed = Iterator[tuple[int, Mapping[int, Any]]]  # changes, by the position of their column


@dataclass(frozen=True)
class Grid:
    table: Table

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def header(self) -> Sequence[Any]:
        return self.table.header

    @property
    def tab(self) -> str | None:
        return self.table.sheet.name if self.table.sheet else None

    def rows(self) -> Iterator[Row]:
        return self.table.data_rows()

    def places(self, names: Sequence[str], width: int) -> dict[str, int]:
        """A column that the header lacks goes after the `width` that are in use."""
        fresh = count(width)
        return {name: (positions(self.header, [name]) or [next(fresh)])[0] for name in names}

    def placed(self, headings: Mapping[int, str], places: Mapping[str, int], changes: Changes) -> Placed:
        if self.table.header_number:
            yield self.table.header_number, headings
        for number, cells in changes:
            yield number, {places[name]: cell for name, cell in cells.items()}

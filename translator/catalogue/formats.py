"""Opening a catalogue, or a table that came from one, in any of their formats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.captions.cells import cell_at, cell_text
from ...indexer.captions.columns import Columns, Layout
from ...indexer.captions.entries import JSON_LINES_ENDINGS
from ...indexer.captions.tables import Table, headless_columns, open_table, readings
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import suffix
from .delimited import Delimited
from .outcomes import ENDINGS, Stamp, translation_columns
from .records import Records
from .sheet import Sheet


class Line(NamedTuple):
    """A row of data."""

    number: int  # of the line or row
    cells: Sequence[Any]
    image: str


@dataclass(frozen=True)
class Catalogue:
    sheet: Sheet
    layout: Layout

    @classmethod
    def of(cls, sheet: Sheet, columns: Columns) -> "Catalogue":
        return cls(sheet, columns.locate(sheet.header, str(sheet.path)))

    def lines(self) -> Iterator[Line]:
        return (Line(*row, image) for row, image in self.layout.with_pictures(self.sheet.rows, self.sheet.path))

    def text(self, line: Line, column: int | None) -> str:
        return cell_text(cell_at(line.cells, column), f"{self.sheet.path}, line {line.number}")


def open_sheet(path: Path, columns: Columns) -> Sheet:
    if suffix(path) in JSON_LINES_ENDINGS:
        return Records(path)
    if suffix(path) in (".json", ".parquet"):
        raise InputError(f"{path}: {suffix(path)} can be indexed, but not translated; save it as JSON Lines or CSV")
    return _sheet_of(open_table(path, columns))


def translated_sheets(path: Path, tab: str | None = None) -> list[Sheet]:
    """The sheets of a file that have columns of translations, whatever their other columns are called."""
    if suffix(path) in JSON_LINES_ENDINGS:
        return [sheet for sheet in [Records(path)] if translation_columns(sheet.header)]
    return [_sheet_of(found) for table in readings(path, tab) if (found := _translated(table))]


def _translated(table: Table) -> Table | None:
    for number, cells in table.top_rows:
        if translation_columns(cells):
            return table.headed(number, cells)
        # Where there is no header, the stamps show where the columns are.
        stamps = {at: stamp for at, cell in enumerate(cells) if (stamp := Stamp.parse(cell))}
        if stamps and (header := headless_columns(cells[: min(stamps) + 1 - len(ENDINGS)])):
            return table.headed(0, header + [f"caption_{s.language}{end}" for s in stamps.values() for end in ENDINGS])
    return None


def _sheet_of(table: Table) -> Sheet:
    if not table.sheet:
        return Delimited(table)
    from .workbook import Workbook

    return Workbook(table)

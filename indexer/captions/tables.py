"""Rows of CSV, TSV and XLSX files, and the header among them."""

import csv
import mimetypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..runtime.errors import InputError
from ..runtime.files import MAX_LINE, numbered_lines, suffix
from ..runtime.progress import log, some_of
from .cells import Row, filled
from .columns import USUAL_NAMES, Columns
from .picture_names import looks_like_picture

if TYPE_CHECKING:
    from .worksheets import Worksheet

WORKBOOK_ENDINGS = ".xlsx", ".xlsm"
_HEADER_WITHIN = 30  # rows


@dataclass(eq=False)
class Table:
    """One way to split a file into rows: by a separator, or as a sheet of a workbook."""

    path: Path
    delimiter: str = ""
    sheet: "Worksheet | None" = None
    header_number: int = 0  # 0 if the file has no header
    header: Sequence[Any] = ()
    _has_warned: bool = field(default=False, init=False)

    def headed(self, number: int, header: Sequence[Any]) -> Self:
        return replace(self, header_number=number, header=header)

    @cached_property
    def top_rows(self) -> list[Row]:
        """The first that are not blank."""
        rows = self._rows(csv.QUOTE_MINIMAL, strict=False)
        return list(islice((row for row in rows if filled(row[1])), _HEADER_WITHIN))

    @cached_property
    def quoting(self) -> Any:
        """Whether quotes are markup. In TSV they may be plain text, as spreadsheets quote cells and scripts do not."""
        if self.delimiter != "\t":
            return csv.QUOTE_MINIMAL
        try:
            swallows_rows = any("\t" in c and "\n" in c for _, cells in self._rows(csv.QUOTE_MINIMAL) for c in cells)
        except InputError:
            return csv.QUOTE_NONE
        return csv.QUOTE_NONE if swallows_rows else csv.QUOTE_MINIMAL

    @property
    def is_one_column(self) -> bool:
        """Then no separator is needed, so people write commas without quotes."""
        return len(self.header) == 1 and not self.sheet

    def all_rows(self) -> Iterator[Row]:
        """Every row, the title and the header included."""
        return self._rows(self.quoting)

    def data_rows(self) -> Iterator[Row]:
        """Those that are below the header, not blank, and not the header again."""
        short, named = [], max(filled(self.header), default=-1) + 1
        for number, cells in self.all_rows():
            if number <= self.header_number or not filled(cells) or list(cells) == list(self.header):
                continue
            if self.is_one_column:
                cells = [self.delimiter.join(cells)]
            elif not self.sheet and len(cells) < named:
                short.append(number)
            elif not self.sheet and len(cells) > len(self.header) and filled(cells[named or len(self.header) :]):
                raise InputError(
                    f"{self.path}, line {number}: {len(cells)} cells under {len(self.header)} columns; "
                    f"put quotes around text that holds {self.delimiter!r}"
                )
            yield number, cells
        if short and not self._has_warned:
            log.warning(f"{self.path}, line {some_of(short)}: fewer cells than the header, so the last count as empty.")
            self._has_warned = True

    def _rows(self, quoting: Any, strict: bool = True) -> Iterator[Row]:
        if self.sheet:
            yield from self.sheet.rows()
            return
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        lines = (line for _, line in numbered_lines(self.path, keep_ends=True))
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting, strict=strict)
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise InputError(f"{self.path}, line {number}: {error}; check the quotes in this row") from None


def readings(path: Path, sheet: str | None = None) -> list[Table]:
    """A table without a header for each separator that the file may have, or for each of its visible sheets."""
    if suffix(path) in WORKBOOK_ENDINGS:
        from .worksheets import worksheets

        return [Table(path, sheet=worksheet) for worksheet in worksheets(path, sheet)]
    return [Table(path, delimiter) for delimiter in ("\t,;|" if suffix(path) == ".tsv" else ",\t;|")]


def open_table(path: Path, columns: Columns) -> Table:
    """Find the separator or the first sheet that has captions, and the header."""
    tables = readings(path, columns.sheet)
    groups = [[table] for table in tables] if suffix(path) in WORKBOOK_ENDINGS else [tables]
    for group in groups:
        if found := (None if columns.names_any else _without_header(group)) or _with_header(group, columns):
            columns.locate(found.header, f"{path}, line {found.header_number}")
            if others := [t.sheet.name for t in tables if t.sheet and t not in group and t.sheet.has_data()]:
                log.warning(f"{path}: {some_of(others)} is left out, as one sheet is read; --sheet names another.")
            return found
    first_rows = [table.top_rows[0][1] for table in tables if table.top_rows]
    if not first_rows:
        raise InputError(f"{path}: empty; it needs a header and a row per caption")
    kind = mimetypes.guess_type(f"name{suffix(path)}")[0]
    if kind and suffix(path) not in (".csv", ".tsv", ".txt", *WORKBOOK_ENDINGS):
        raise InputError(f"{path}: is {kind}, which cannot be read as a table; save it as CSV")
    raise columns.missing("caption", max(first_rows, key=len), str(path))


def headless_columns(cells: Sequence[Any]) -> list[str] | None:
    """The header that a row lacks, if it is a picture and its caption, in either order."""
    names = ["image" if looks_like_picture(cell) else "caption" for cell in cells[:2]]
    return names + [""] * len(cells[2:]) if len(set(names)) == 2 and not filled(cells[2:]) else None


def _without_header(tables: Sequence[Table]) -> Table | None:
    for table in sorted(tables, key=lambda table: table.delimiter != "\t"):
        headers = [headless_columns(cells) for _, cells in table.top_rows]
        if headers and headers[0] and 2 * headers.count(headers[0]) >= len(headers):
            return table.headed(0, headers[0])
    return None


def _with_header(tables: Sequence[Table], columns: Columns) -> Table | None:
    """The first row that names the caption column, unless it is a title above a fuller one."""
    best: tuple[Table, int] | None = None
    candidates = [(row, table) for table in tables for row in table.top_rows if columns.matches("caption", row[1])]
    for (number, cells), table in sorted(candidates, key=lambda pair: (pair[0][0], -len(pair[0][1]))):
        width, roles = len(filled(cells)), sum(bool(columns.matches(role, cells)) for role in USUAL_NAMES)
        above = [len(filled(row)) for at, row in table.top_rows if at < number]
        if roles == 1 and not columns.names_any and max(above, default=0) >= max(width, 3):
            continue  # data that happens to say "text", under a header that names no captions
        if len(cells) == 1 and not table.sheet and any(_has_columns_below(other, number) for other in tables):
            continue
        if best is None or (width > len(filled(best[0].header)) and roles > best[1]):
            best = table.headed(number, cells), roles
    return best[0] if best else None


def _has_columns_below(table: Table, number: int) -> bool:
    """Whether the rows under a lone cell are split alike, and not as commas split prose."""
    rows = [cells for at, cells in table.top_rows if at > number]
    is_prose = any(cell.startswith(" ") for cell in rows[0][1:]) if rows else True
    return len(rows) > 1 and not is_prose and {len(cells) for cells in rows} == {len(rows[0])} != {1}

"""The sheets of an XLSX file, as the rows that a person sees."""

import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.parsers import expat

from openpyxl import load_workbook
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from ..runtime.errors import InputError, first_line
from ..runtime.files import MAX_LINE
from .cells import UNCALCULATED, Row, cell_at, filled

_ALWAYS_UNPACKED = 50_000_000  # bytes
_MOST_PACKED = 100  # times; real sheets shrink to a tenth or a twentieth


@dataclass(frozen=True)
class Worksheet:
    path: Path
    name: str
    part: str  # the name of its XML in the archive

    def rows(self) -> Iterator[Row]:
        """A cell that is merged downwards counts for each of its rows."""
        outline = self._outline
        running: list[tuple[CellRange, Any]] = []
        for number, values in self._values():
            cells = list(map(_unescaped, values))
            for column in outline.uncalculated.get(number, ()):
                _put(cells, column, UNCALCULATED)
            running = [(merge, value) for merge, value in running if merge.max_row >= number]
            for merge, value in running if running and filled(cells) else ():
                _put(cells, merge.min_col, value)
            running += [(merge, cell_at(cells, merge.min_col - 1)) for merge in outline.merges.get(number, ())]
            yield number, cells

    def width(self, first_row: int) -> int:
        """Up to the last column that a value, a formula or a merged cell takes up, from that row on."""
        return max(column for column, last_row in self._outline.last_rows.items() if last_row >= first_row)

    def has_data(self) -> bool:
        return any(filled(values) for _, values in self._values())

    def _values(self) -> Iterator[Row]:
        with _opened(self.path) as book:
            sheet = book[self.name]
            sheet.reset_dimensions()  # some programs write wrong ones, which would hide rows
            yield from enumerate(sheet.iter_rows(values_only=True), 1)

    @cached_property
    def _outline(self) -> "_Outline":
        outline, parser = _Outline(), expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = outline.start, outline.end
        parser.CharacterDataHandler = outline.text
        with _explained(self.path), zipfile.ZipFile(self.path) as archive, archive.open(self.part) as source:
            parser.ParseFile(source)
        return outline


def worksheets(path: Path, name: str | None) -> list[Worksheet]:
    """The sheet of that name, or else those that are not hidden."""
    _check_size(path)
    with _opened(path) as book:
        named = [sheet for sheet in book.worksheets if name and sheet.title.casefold() == name.casefold()]
        if name and not named:
            raise InputError(f"{path}: has no sheet {name!r}; give --sheet one of {', '.join(book.sheetnames)}")
        chosen = named or [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [Worksheet(path, sheet.title, sheet._worksheet_path) for sheet in chosen]


def column_of(reference: str) -> int:
    """The column of a reference such as `C7`, from 1."""
    return column_index_from_string(reference.rstrip("0123456789"))


class _Outline:
    """What openpyxl does not tell while it streams a sheet."""

    def __init__(self) -> None:
        self.merges: dict[int, list[CellRange]] = defaultdict(list)  # by their first row
        self.uncalculated: dict[int, list[int]] = defaultdict(list)  # columns, by row
        self.last_rows: dict[int, int] = {}  # by column
        self._row = self._column = 0
        self._inside, self._is_text, self._lacks_result = "", False, False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._inside = name.rpartition(":")[2]
        if self._inside == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif self._inside == "c":
            self._column = column_of(attributes["r"]) if "r" in attributes else self._column + 1
            self._is_text, self._lacks_result = attributes.get("t") == "str", False
        elif self._inside in ("f", "v", "is") and self._column:
            self.last_rows[self._column] = self._row
            is_empty_text = self._inside == "v" and self._is_text
            self._lacks_result = self._inside == "f" or (self._lacks_result and not is_empty_text)
        elif self._inside == "mergeCell":
            merge = CellRange(attributes["ref"])
            self.merges[merge.min_row].append(merge)
            self.last_rows[merge.max_col] = max(merge.max_row, self.last_rows.get(merge.max_col, 0))

    def text(self, _: str) -> None:
        self._lacks_result = self._lacks_result and self._inside not in ("v", "t")

    def end(self, name: str) -> None:
        local, self._inside = name.rpartition(":")[2], ""
        if local == "c" and self._lacks_result:
            self.uncalculated[self._row].append(self._column)
        elif local == "row":
            self._column = 0


def _put(cells: list[Any], column: int, value: Any) -> None:
    cells += [None] * (column - len(cells))
    cells[column - 1] = value


def _unescaped(value: Any) -> Any:
    """Excel writes a carriage return as `_x000D_`, and an emoji may be two such halves."""
    if isinstance(value, str) and "_x" in value:
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


def _check_size(path: Path) -> None:
    """A small archive can unpack to more than memory holds."""
    with _explained(path), zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        size = sum(part.file_size for part in parts)
        if size > max(_ALWAYS_UNPACKED, _MOST_PACKED * path.stat().st_size):
            raise InputError(f"{path}: unpacks to {size:,} bytes, as no real workbook of its size does; save it as CSV")
        for part in (part for part in parts if part.file_size > MAX_LINE):
            with archive.open(part) as source:
                while len(block := source.read(MAX_LINE)) == MAX_LINE:
                    if b"<" not in block:
                        raise InputError(f"{path}: has a cell of more than {MAX_LINE:,} bytes; shorten it")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with _explained(path):
        with warnings.catch_warnings(action="ignore"):  # of what it would drop on saving
            book = load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            yield book


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, ValueError, SyntaxError, zipfile.BadZipFile, zlib.error, expat.ExpatError) as error:
        raise InputError(f"{path}: cannot be read ({first_line(error)}); save it as .xlsx") from None

"""CSV and TSV catalogues. A row keeps its very characters, unless one of its cells is replaced."""

import codecs
import csv
import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import IO, Any

from xopen import xopen

from ...indexer.runtime.files import numbered_lines
from .grid import Grid
from .sheet import Changes, Verbatim

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?!\d+(?:[.,]\d+)?\Z)|\s*[=@＝＠]")  # a number with a sign is none


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return text[1:] if text.startswith("'") and looks_like_formula(text[1:]) else text


class Delimited(Grid):
    def write(self, file: IO[bytes], names: Sequence[str], changes: Changes) -> None:
        table = self.table
        with xopen(table.path, "rb", threads=0) as original:
            if original.read(3) == codecs.BOM_UTF8:
                file.write(codecs.BOM_UTF8)
        lengths = (len(cells) for number, cells in table.all_rows() if number >= table.header_number)
        width = 1 if table.is_one_column else max(lengths)
        places = self.places(names, width)
        added = {at: name for name, at in places.items() if at >= width}
        placed, blanks = self.placed(added, places, changes), dict.fromkeys(added, "")
        change = next(placed, None)
        lines = (line for _, line in numbered_lines(table.path, keep_ends=True))
        for (number, cells), (following, _) in pairwise(chain(table.all_rows(), [(0, ())])):
            text = "".join(islice(lines, following - number if following else None))
            if change and change[0] == number:
                text = self._changed(text, cells, {**blanks, **change[1]})
                change = next(placed, None)
            file.write(text.encode())

    def _changed(self, text: str, cells: Sequence[str], new: Mapping[int, Any]) -> str:
        body, delimiter = text.rstrip("\r\n"), self.table.delimiter
        needs_quotes = self.table.is_one_column and len(cells) > 1
        cells = [delimiter.join(cells)] if needs_quotes else cells
        appends_only = not needs_quotes and all(at >= len(cells) for at in new)
        kept = [body] if appends_only else [self._placed(new, at, cell) for at, cell in enumerate(cells)]
        appended = [self._placed(new, at, "") for at in range(len(cells), max(new, default=0) + 1)]
        return delimiter.join(kept + appended) + text[len(body) :]

    def _placed(self, new: Mapping[int, Any], at: int, old: str) -> str:
        return self._added(new[at]) if at in new else self._quoted(old)

    def _added(self, value: str | float) -> str:
        if not isinstance(value, str):
            # A file with semicolons comes from a spreadsheet that reads "0.85" as text or a date.
            return f"{value:.3f}".replace(".", "," if self.table.delimiter == ";" else ".")
        text = f"'{value}" if looks_like_formula(value) and not isinstance(value, Verbatim) else value
        return re.sub(r"[\t\r\n]+", " ", text) if self.table.quoting == csv.QUOTE_NONE else self._quoted(text)

    def _quoted(self, cell: str) -> str:
        special = self.table.quoting != csv.QUOTE_NONE and any(mark in cell for mark in f'"\r\n{self.table.delimiter}')
        return '"' + cell.replace('"', '""') + '"' if special else cell

"""Putting new cells into a sheet's XML as it streams by."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.sax.saxutils import XMLGenerator

from openpyxl.utils.cell import column_index_from_string, get_column_letter

from ...indexer.captions.worksheets import column_of
from .grid import Placed

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_LAST_COLUMN = re.compile(r"(?<=:)(\$?)([A-Z]{1,3})(?=\$?\d*$)")
_COLUMN_WIDTH = "24"  # characters


def widened(reference: str, last: int) -> str:
    """A range such as `A1:C4`, reaching at least to the column `last`."""
    return _LAST_COLUMN.sub(
        lambda end: end[1] + get_column_letter(max(column_index_from_string(end[2]), last)), reference
    )


class SheetCopier(XMLGenerator):
    """The `added` columns, numbered from 1, are made visible and part of the sheet's filter."""

    def __init__(self, target: Any, changes: Placed, header_row: int, added: Sequence[int]) -> None:
        super().__init__(target, "utf-8", short_empty_elements=True)
        self._changes, self._header_row, self._added = changes, header_row, added
        self._next = next(changes, None)
        self._pending: dict[int, Any] = {}
        self._row = self._column = 0
        self._prefix, self._skipped = "", ""  # the latter is the element that is being left out
        self._heading_style: dict[str, str] = {}
        self._column_formats: list[dict[str, str]] = []
        self._replaced_formulas: set[str] = set()

    def startElement(self, name: str, attrs: Any) -> None:
        local, attributes = name.rpartition(":")[2], dict(attrs)
        if local in ("dimension", "autoFilter", "sortState") and self._added and "ref" in attributes:
            attributes["ref"] = widened(attributes["ref"], self._added[-1])
        elif local == "cols":
            self._skipped = name
        elif local == "col" and self._skipped:
            self._column_formats.append(attributes)
        elif local == "sheetData":
            self._prefix = name.removesuffix(local)
            self._write_column_formats()
        elif local == "row":
            self._start_row(attributes)
        elif local == "c":
            self._start_cell(name, attributes)
        elif local == "f" and "si" in attributes:
            # Cells that share a formula cannot keep it once the cell that spells it out is replaced.
            if self._skipped and "ref" in attributes:
                self._replaced_formulas.add(attributes["si"])
            elif attributes["si"] in self._replaced_formulas:
                self._skipped = self._skipped or name
        if not self._skipped:
            super().startElement(name, attributes)  # type: ignore[arg-type]

    def endElement(self, name: str) -> None:
        if name == self._prefix + "row":
            self._write_cells(max(self._pending, default=0), {})
        if not self._skipped:
            super().endElement(name)
        elif name == self._skipped:
            self._skipped = ""

    def characters(self, content: str) -> None:
        if not self._skipped:
            first, *rest = content.split("\r")
            super().characters(first)
            for part in rest:  # written bare, a carriage return would be read back as a line feed
                super().ignorableWhitespace("&#13;")
                super().characters(part)

    def _start_row(self, attributes: dict[str, str]) -> None:
        self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        attributes.pop("spans", None)
        if self._next and self._next[0] == self._row:
            self._pending = {at + 1: value for at, value in self._next[1].items()}
            self._next = next(self._changes, None)

    def _start_cell(self, name: str, attributes: Mapping[str, str]) -> None:
        self._column = column_of(attributes["r"]) if "r" in attributes else self._column + 1
        style, is_replaced = {"s": attributes["s"]} if "s" in attributes else {}, self._column in self._pending
        self._write_cells(self._column, style if is_replaced else {})
        self._skipped = name if is_replaced else ""
        if self._row == self._header_row and not is_replaced:
            self._heading_style = style

    def _write_cells(self, last: int, style: Mapping[str, str]) -> None:
        """Those that are pending up to column `last`. Text goes in inline strings, which never become formulas."""
        for column in sorted(at for at in self._pending if at <= last):
            value = self._pending.pop(column)
            cell = {"r": f"{get_column_letter(column)}{self._row}", **(style if column == last else {})}
            cell |= self._heading_style if self._row == self._header_row else {}
            if value == "":
                self._write_nested([("c", cell)])
            elif type(value) in (int, float):
                self._write_nested([("c", cell), ("v", {})], repr(value))
            else:
                text = _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("", str(value)))
                self._write_nested(
                    [("c", cell | {"t": "inlineStr"}), ("is", {}), ("t", {"xml:space": "preserve"})], text
                )

    def _write_column_formats(self) -> None:
        formats = self._column_formats
        if self._added:
            first, last = self._added[0], self._added[-1]
            before = [f | {"max": str(min(int(f["max"]), first - 1))} for f in formats if int(f["min"]) < first]
            after = [f | {"min": str(max(int(f["min"]), last + 1))} for f in formats if int(f["max"]) > last]
            formats = [
                *before,
                {"min": str(first), "max": str(last), "width": _COLUMN_WIDTH, "customWidth": "1"},
                *after,
            ]
        if formats:
            super().startElement(self._prefix + "cols", {})  # type: ignore[arg-type]
            for attributes in formats:
                self._write_nested([("col", attributes)])
            super().endElement(self._prefix + "cols")

    def _write_nested(self, nested: Sequence[tuple[str, Mapping[str, str]]], text: str = "") -> None:
        for tag, attributes in nested:
            super().startElement(self._prefix + tag, attributes)  # type: ignore[arg-type]
        self.characters(text)
        for tag, _ in reversed(nested):
            super().endElement(self._prefix + tag)

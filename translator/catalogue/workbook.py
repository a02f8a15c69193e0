"""XLSX catalogues.

Loading a workbook and saving it again would drop its charts, pictures and cached results. So every part of the
file is copied as it is, but for the sheet and the few small parts that describe its columns and formulas.
"""

import shutil
import xml.sax
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import IO, Any
from xml.dom import minidom

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries

from ...indexer.captions.cells import cell_at
from ...indexer.runtime.progress import log
from .grid import Grid
from .sheet import Changes
from .sheet_xml import SheetCopier, widened

_CALCULATION_ORDER = "calcChain.xml"


class Workbook(Grid):
    def write(self, file: IO[bytes], names: Sequence[str], changes: Changes) -> None:
        sheet, header_row = self.table.sheet, self.table.header_number
        assert sheet
        width = sheet.width(header_row)
        places = self.places(names, width)
        added = {at: name for name, at in places.items() if at >= width}
        with zipfile.ZipFile(self.path) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
            parts, headings = _Parts(old), dict(added)
            if added:
                _widen_filter_name(parts, sheet.name, max(added) + 1)
                headings |= self._widen_table(parts, sheet.part, added)
            may_replace_formulas = len(added) < len(places)
            if may_replace_formulas:
                _forget_calculations(parts)
            for part in old.infolist():
                if may_replace_formulas and part.filename.endswith(_CALCULATION_ORDER):
                    continue
                with (
                    old.open(part) as source,
                    new.open(part.filename, "w", force_zip64=part.file_size > 1 << 29) as target,
                ):
                    if part.filename == sheet.part:
                        placed = self.placed(headings, places, changes)
                        xml.sax.parse(source, SheetCopier(target, placed, header_row, [at + 1 for at in added]))
                    elif part.filename in parts.edited:
                        target.write(parts.document(part.filename).toxml("utf-8"))
                    else:
                        shutil.copyfileobj(source, target)

    def _widen_table(self, parts: "_Parts", sheet: str, added: dict[int, str]) -> dict[int, str]:
        """Let an Excel Table take in the added columns, and any before them. Returns the headings that those lacked."""
        ends = {}
        for name in parts.tables_of(sheet):
            _, top, right, _ = range_boundaries(parts.document(name).documentElement.getAttribute("ref"))
            if top == self.table.header_number:
                ends[name] = right
        if not ends:
            return {}
        name = max(ends, key=ends.__getitem__)
        between = {at: cell_at(self.header, at) for at in range(ends[name], min(added))}
        lacking = {at: f"Column{at + 1}" for at, heading in between.items() if heading is None}
        headings = list((between | lacking | added).values())
        columns = parts.document(name).getElementsByTagNameNS("*", "tableColumn")
        taken = [column.getAttribute("name") for column in columns] + headings
        if len({heading.casefold() for heading in taken if isinstance(heading, str)}) < len(taken):
            log.warning(f"{self.path}: its Table cannot take in the columns beside it; resize it before you sort it.")
            return {}
        first_id = 1 + max(int(column.getAttribute("id")) for column in columns)
        for number, heading in enumerate(headings, first_id):
            column = columns[0].parentNode.appendChild(parts.document(name).createElement(columns[0].tagName))
            column.setAttribute("id", str(number))
            column.setAttribute("name", heading)
        columns[0].parentNode.setAttribute("count", str(len(taken)))
        for _, element in parts.elements(name, "table", "autoFilter", "sortState"):
            element.setAttribute("ref", widened(element.getAttribute("ref"), max(added) + 1))
        parts.edited.add(name)
        return lacking


class _Parts:
    """The small parts of a workbook, as documents to edit."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.edited = archive, set[str]()
        self.document: Any = cache(lambda name: minidom.parseString(archive.read(name)))

    def elements(self, ending: str, *tags: str) -> Iterator[tuple[str, Any]]:
        """Those of the parts whose names end so, each with the name of its part."""
        for name in (name for name in self._archive.namelist() if name.endswith(ending)):
            find = partial(self.document(name).getElementsByTagNameNS, "*")
            yield from ((name, element) for tag in tags for element in find(tag))

    def tables_of(self, sheet: str) -> list[str]:
        if get_rels_path(sheet) not in self._archive.namelist():
            return []
        return [
            link.target for link in get_dependents(self._archive, get_rels_path(sheet)) if link.Type.endswith("/table")
        ]


def _widen_filter_name(parts: _Parts, sheet: str, last: int) -> None:
    """An AutoFilter's range is also kept under a hidden name, which is the one that LibreOffice reads."""
    position = [element.getAttribute("name") for _, element in parts.elements("workbook.xml", "sheet")].index(sheet)
    for part, element in parts.elements("workbook.xml", "definedName"):
        if (element.getAttribute("name"), element.getAttribute("localSheetId")) == (
            "_xlnm._FilterDatabase",
            str(position),
        ):
            element.firstChild.data = widened(element.firstChild.data, last)
            parts.edited.add(part)


def _forget_calculations(parts: _Parts) -> None:
    """Excel calls a file damaged whose order of calculation lists a cell without a formula, and makes a new order."""
    for ending, tag, attribute in (
        ("[Content_Types].xml", "Override", "PartName"),
        ("workbook.xml.rels", "Relationship", "Target"),
    ):
        for part, element in parts.elements(ending, tag):
            if element.getAttribute(attribute).endswith(_CALCULATION_ORDER):
                element.parentNode.removeChild(element)
                parts.edited.add(part)
    for part, element in parts.elements("workbook.xml", "calcPr"):
        if element.getAttribute("fullCalcOnLoad") != "1":
            element.setAttribute("fullCalcOnLoad", "1")
            parts.edited.add(part)

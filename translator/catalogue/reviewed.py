"""The translations that people corrected or approved in a translated catalogue."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...indexer.captions.columns import Columns, positions
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike
from ...indexer.runtime.progress import log, some_of
from .delimited import unguarded
from .earlier import first_stamps
from .formats import Catalogue, translated_sheets
from .outcomes import APPROVED, CORRECTED, AddedColumns, Stamp
from .sheet import Sheet


class ReviewedPair(NamedTuple):
    source: str  # as in its cell, with any markup
    translation: str
    source_language: str
    language: str
    image: str  # the picture's name as an index would have it; empty for none
    origin: str  # "corrected" or "approved"


def reviewed_pairs(output: PathLike) -> Iterator[ReviewedPair]:
    """From every column of translations in a file that `translate_table` wrote, and from nothing but that file.

    The translator's own rows are left out, and so are cells whose author is unknown or whose source has changed.
    """
    columns = [(sheet, *column) for sheet in translated_sheets(Path(output)) for column in first_stamps(sheet).items()]
    if not columns:
        raise InputError(
            f"{output}: has no translations with their _check column; give the output of translate --table"
        )
    for sheet, name, stamp in columns:
        yield from _pairs_in(sheet, name, stamp)


def _pairs_in(sheet: Sheet, name: str, stamp: Stamp) -> Iterator[ReviewedPair]:
    if not positions(sheet.header, [stamp.column]):
        raise InputError(f"{sheet.path}: lacks the column {stamp.column!r}, the source of {name!r}; put it back")
    usual = Columns(stamp.column, None, "")
    image = Columns(image=stamp.image_column).matches("image", sheet.header)
    # A shop's pictures are in several columns, of which the stamp names the first.
    is_usual = bool(image) and usual.matches("image", sheet.header)[:1] == image
    catalogue = Catalogue.of(
        sheet, usual if is_usual else Columns(stamp.column, stamp.image_column if image else "", "")
    )
    columns, outdated = AddedColumns.find(sheet.header, name), []
    for line in catalogue.lines():
        source = catalogue.text(line, catalogue.layout.captions[0])
        result = columns.read(line.cells, source, f"{sheet.path}, line {line.number}")
        if not result or not result.by_person or result.outcome.origin not in (CORRECTED, APPROVED):
            continue
        if source.strip() and result.is_for(source):
            texts = source.strip(), unguarded(result.outcome.translation).strip()
            yield ReviewedPair(*texts, stamp.source_language, stamp.language, line.image, result.outcome.origin)
        else:
            outdated.append(line.number)
    if outdated:
        log.warning(f"{sheet.path}, row {some_of(outdated)}: {name} is left out, as its source has changed since.")

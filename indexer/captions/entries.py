"""The entries of one file, whatever its kind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, zip_longest
from pathlib import Path
from typing import Any

from ..runtime.errors import InputError
from ..runtime.files import numbered_lines, read_whole, suffix
from ..runtime.progress import log, some_of
from .cells import cell_at, cell_fault, cell_text
from .coco import read_coco
from .columns import USUAL_NAMES, Columns, Layout, positions
from .objects import Placed, json_lines, json_records, parquet_records
from .records import Entry, caption_text, category_set, pair_entry
from .tables import Table, open_table
from .tmx import UNNAMED, Languages, read_tmx

JSON_LINES_ENDINGS = ".jsonl", ".ndjson"
_DEEPEST = 4  # lists and objects around a caption


def read_entries(path: Path, columns: Columns, languages: Languages = UNNAMED) -> Iterator[Entry]:
    kind = suffix(path)
    if kind == ".tmx":
        return read_tmx(path, languages)
    if kind == ".json":
        text = read_whole(path)
        records = json_records(path, text)
        if columns.source and not records:
            raise InputError(f"{path}: has no columns for --source-column; give a table, an array of objects or TMX")
        return _of_records(records, columns) if records else read_coco(path, text)
    if kind in JSON_LINES_ENDINGS:
        return _of_records(json_lines(path), columns)
    if kind == ".parquet":
        return _of_records(parquet_records(path, columns), columns)
    if kind == ".txt" and not _is_table(path, columns):
        return (Entry("", caption_text(line, f"{path}, line {number}")) for number, line in numbered_lines(path))
    return _of_table(open_table(path, columns), columns)


def _is_table(path: Path, columns: Columns) -> bool:
    """Whether a .txt file is a table, as spreadsheets and Flickr8k save them, or a caption per line."""
    try:
        return columns.names_any or bool(columns.matches("image", open_table(path, columns).header))
    except InputError:
        return False


def _of_table(table: Table, columns: Columns) -> Iterator[Entry]:
    layout, faults = columns.locate(table.header, str(table.path)), []
    captions = _indexed(layout, columns)
    for (number, cells), image in layout.with_pictures(table.data_rows, table.path):
        faults += [f"{number} ({fault})" for at in captions if (fault := cell_fault(cell_at(cells, at)))]
        yield from _of_row(cells, captions, image, layout, f"{table.path}, line {number}")
    if faults:
        log.warning(f"{table.path}, row {some_of(faults)}: no caption; mend it, and save the file in a spreadsheet.")


def _of_records(records: Iterable[Placed], columns: Columns) -> Iterator[Entry]:
    layout = None
    for place, record in records:
        keys, cells = list(record), list(record.values())
        layout = layout if layout and layout.header == keys else columns.locate(keys, place)
        yield from _of_row(cells, _indexed(layout, columns), layout.picture(cells, place), layout, place)


def _indexed(layout: Layout, columns: Columns) -> Sequence[int]:
    """Of a shop's columns of text only the description, unless others are named."""
    return layout.captions if columns.caption else layout.captions[:1]


def _of_row(cells: Sequence[Any], captions: Sequence[int], image: str, layout: Layout, place: str) -> Iterator[Entry]:
    labels = cell_at(cells, layout.category) or []
    if not isinstance(labels, list):
        labels = re.split(r"[;,|]", cell_text(labels, place))
    categories = category_set(cell_text(label, place) for label in labels)
    for at, source_at in zip_longest(captions, layout.sources):
        texts, sources = (list(_texts(cell_at(cells, column), place, 1)) for column in (at, source_at))
        if len(sources) not in (1, len(texts)):
            raise InputError(f"{place}: {len(texts)} captions for {len(sources)} sources; give one for each")
        for text, source in zip(texts, cycle(sources)):
            yield pair_entry(image, text, source, place)._replace(categories=categories)


def _texts(value: Any, place: str, depth: int = 0) -> Iterator[str]:
    """A field may hold several captions, or an object that holds them: `"sentences": [{"raw": …}]`."""
    if isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _texts(item, place, depth + 1)
    elif (
        isinstance(value, dict)
        and depth < _DEEPEST
        and (found := positions(list(value), ["raw", *USUAL_NAMES["caption"]]))
    ):
        yield from _texts(list(value.values())[found[0]], place, depth + 1)
    else:
        yield cell_text(value, place)

"""Files of records with named fields: JSON Lines, JSON arrays, Karpathy's splits and Parquet."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..runtime.errors import InputError, first_line
from ..runtime.files import json_objects
from .columns import Columns

Placed = tuple[str, dict[str, Any]]  # where a record stands, and its fields


class _Splits(msgspec.Struct):
    images: list[msgspec.Raw]
    annotations: msgspec.Raw = msgspec.Raw()


def json_lines(path: Path) -> Iterator[Placed]:
    return ((f"{path}, line {number}", record) for number, record in json_objects(path))


def decode_json(path: Path, text: bytearray, kind: Any) -> Any:
    """JSON that is valid, but not of that `kind`, raises msgspec's own error."""
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, RecursionError) as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        line = text.count(b"\n", 0, int(place[1]) if place else None) + 1
        raise InputError(f"{path}, line {line}: not valid JSON ({error}); repair the file") from None


def json_records(path: Path, text: bytearray) -> Iterator[Placed] | None:
    """The objects of an array, or the pictures of Karpathy's file. None for any other JSON."""
    if not re.match(rb"\s*\[", text) and b'"sentences"' not in text:
        return None
    try:
        found = decode_json(path, text, list[msgspec.Raw] | _Splits)
    except msgspec.ValidationError:
        return None
    if isinstance(found, _Splits) and found.annotations:
        return None
    # Each is decoded when its turn comes, since all their tokens at once would take gigabytes.
    records = found.images if isinstance(found, _Splits) else found
    return (_record(f"{path}, item {number}", raw) for number, raw in enumerate(records, 1))


def _record(place: str, raw: msgspec.Raw) -> Placed:
    try:
        record = msgspec.json.decode(raw, type=dict[str, Any] | str)
    except msgspec.DecodeError as error:
        raise InputError(f"{place}: {error}; write an object with a caption") from None
    return place, {"caption": record} if isinstance(record, str) else record


def parquet_records(path: Path, columns: Columns) -> Iterator[Placed]:
    """Only the columns that are wanted are read, and of a picture only its name."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"{path}: a Parquet file; install caption-pivots[parquet], or save it as CSV") from None
    try:
        with ParquetFile(path) as file:
            schema = file.schema_arrow
            layout = columns.locate(schema.names, str(path))
            wanted = [schema.names[at] for at in (*layout.captions, layout.category) if at is not None]
            for image in map(schema.field, layout.images):
                if pyarrow.types.is_binary(image.type):
                    raise InputError(f"{path}: {image.name!r} holds pictures, not names; give another --image-column")
                wanted.append(f"{image.name}.path" if pyarrow.types.is_struct(image.type) else image.name)
            records = (record for batch in file.iter_batches(4096, columns=wanted) for record in batch.to_pylist())
            yield from ((f"{path}, row {number}", record) for number, record in enumerate(records, 1))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({first_line(error)}); check the file") from None

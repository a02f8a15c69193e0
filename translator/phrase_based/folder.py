"""A model on disk: a file that names the format, and an embedded index of the target side.

The model's arrays are part of that index's statistics, so they are mapped, and replaced in one step, as it is.
"""

from pathlib import Path

import orjson

from ...indexer.runtime.errors import InputError, StoreError
from ...indexer.runtime.files import atomic_write, file_digest, read_json
from ...indexer.stores.embedded import POINTER, Folder
from ...indexer.stores.embedded_search import EmbeddedCollection
from ...indexer.stores.interface import Store
from ...indexer.stores.statistics import Statistics
from ..first_pass import PHRASE_MODEL_FILE, is_phrase_model
from .tables import Tables

FORMAT = 1
_INDEX = "tables"


def check_destination(folder: Path, replace: bool) -> None:
    """A model whose training never finished needs no `replace`."""
    if is_phrase_model(folder):
        if not replace and (folder / _INDEX / POINTER).exists():
            raise InputError(f"{folder}: already holds a model; add --replace, or choose another folder")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not a pivots model; give -o a new or empty folder")
    elif not next(parent for parent in folder.resolve().parents if parent.exists()).is_dir():
        raise InputError(f"{folder}: lies inside a file; give -o a new or empty folder")


def write_model(folder: Path, tables: Tables, collection: EmbeddedCollection, replace: bool) -> None:
    check_destination(folder, replace)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / PHRASE_MODEL_FILE) as file:
            file.write(orjson.dumps({"format": FORMAT}, option=orjson.OPT_APPEND_NEWLINE))
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}); choose another folder") from None
    statistics = Statistics({**collection.statistics.arrays, **tables.to_arrays()})
    Folder(folder / _INDEX).publish(EmbeddedCollection(collection.manifest, statistics, collection.parts, {}))


def read_model(folder: Path) -> tuple[Tables, Store]:
    if not is_phrase_model(folder):
        raise InputError(f"{folder}: there is no model here; make one with `pivots train`")
    damaged = InputError(f"{folder}: is damaged or unfinished; train it again with --replace")
    record = read_json(folder / PHRASE_MODEL_FILE)
    if not isinstance(record, dict) or "format" not in record:
        raise damaged
    if record["format"] != FORMAT:
        raise InputError(f"{folder}: has format {record['format']}, not {FORMAT}; upgrade caption-pivots")
    try:
        collection = Folder(folder / _INDEX).open()
        return Tables.from_arrays(collection.statistics.arrays), Store(collection)
    except (StoreError, KeyError, TypeError, ValueError):
        raise damaged from None


def training_digest(folder: Path) -> str:
    """A digest that changes with each training, since the pointer names the file that holds the arrays."""
    return file_digest(folder / _INDEX / POINTER).hex()

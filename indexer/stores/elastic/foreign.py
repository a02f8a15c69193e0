"""Reading captions from an index of the user's own, in pages. It takes the `read` privilege, and nothing is written."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from elasticsearch import NotFoundError

from ...captions.columns import USUAL_NAMES, Columns
from ...captions.records import Entry, caption_text, category_set, image_name
from ...pictures.vector_file import MAX_VALUE
from ...runtime.errors import InputError
from .connection import Connection, connect
from .options import ElasticOptions
from .searcher import Searcher

_PAGE = 1_000  # documents


def source_connection(address: str, options: ElasticOptions | None) -> Connection:
    return connect(address, replace(options or ElasticOptions(), client=None))


def foreign_entries(
    connection: Connection, columns: Columns, vector_field: str | None
) -> Iterator[tuple[Entry, np.ndarray | None]]:
    """Each caption, with its picture's vector if that was asked for. A field may hold several values."""
    fields = _fields(connection, columns, vector_field)
    request = {
        "sort": ["_shard_doc"],
        "track_total_hits": False,
        "_source": [field for some in fields.values() for field in some],
    }
    if vector_field:  # later servers leave vectors out of `_source`
        request["fields"] = [vector_field]
    found = False
    with Searcher(connection, connection.name).at_this_time(renewable=False) as searcher:
        for hit in (hit for page in searcher.pages(request, _PAGE) for hit in page):
            place = f"{connection.label}, document {hit['_id']}"
            row = {
                role: [value for field in some for value in _values(hit.get("_source", {}), field, place)]
                for role, some in fields.items()
            }
            image, categories = image_name(next(iter(row["image"]), "")), category_set(row["category"])
            vector = _vector(hit.get("fields", {}).get(vector_field), place)
            for text in filter(None, (caption_text(text, place) for text in row["caption"])):
                found = True
                yield Entry(image, text, categories), vector
    if not found:
        raise InputError(
            f"{connection.label}: no document has {fields['caption'][0]!r} in its source; check --caption-column"
        )


def _fields(connection: Connection, columns: Columns, vector_field: str | None) -> dict[str, list[str]]:
    """The fields of each role. As in a table, the usual names need not be given."""
    with connection.explained():
        try:
            answer = connection.retry(lambda: connection.client.field_caps(index=connection.name, fields="*"))
        except NotFoundError:
            raise InputError(f"{connection.label}: there is no index of this name; check the address") from None
    names = sorted(name for name, kinds in answer["fields"].items() if name[0] != "_" and "object" not in kinds)
    if vector_field and vector_field not in names:
        raise InputError(f"{connection.label}: has no field {vector_field!r}; check --vector-column")
    fields = {role: [names[at] for at in columns.matches(role, names)] for role in USUAL_NAMES}
    for role, found in fields.items():
        if len(found) < len(columns.named(role) or ()) or (role == "caption" and not found):
            raise columns.missing(role, names, connection.label)
    return fields


def _values(node: Any, path: str, place: str) -> Iterator[str]:
    """The values at a dotted path, whether the source nests its objects or has dots in its keys."""
    if isinstance(node, list):
        for item in node:
            yield from _values(item, path, place)
    elif isinstance(node, dict):
        if not path:
            raise InputError(f"{place}: found an object where text belongs; name one of its fields")
        for key, value in node.items():
            if f"{path}.".startswith(f"{key}."):
                yield from _values(value, path[len(key) + 1 :], place)
    elif node is not None and not path:
        yield str(node)


def _vector(values: list[Any] | None, place: str) -> np.ndarray | None:
    if values is None:
        return None
    vector = np.array(values)
    if vector.ndim != 1 or vector.dtype.kind not in "fi" or not (np.abs(vector) < MAX_VALUE).all():
        raise InputError(f"{place}: its vector is not one row of numbers below 1e15; check --vector-column")
    return vector.astype(np.float32)

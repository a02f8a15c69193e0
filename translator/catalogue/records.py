"""JSON Lines catalogues. A line keeps its very characters, unless one of its fields is replaced."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ...indexer.captions.cells import Row
from ...indexer.captions.columns import column_key
from ...indexer.runtime.files import json_objects, numbered_lines
from .sheet import Changes


@dataclass(frozen=True)
class Records:
    path: Path
    tab = None

    @cached_property
    def header(self) -> list[str]:
        """The keys of all records together, as each record may leave out its empty fields."""
        return list(dict.fromkeys(key for _, record in json_objects(self.path) for key in record))

    def rows(self) -> Iterator[Row]:
        return ((number, list(map(record.get, self.header))) for number, record in json_objects(self.path))

    def write(self, file: IO[bytes], names: Sequence[str], changes: Changes) -> None:
        spellings = {column_key(key): key for key in (*names, *self.header)}
        change = next(changes, None)
        for number, line in numbered_lines(self.path, keep_ends=True):
            if change and change[0] == number:
                line = _with_fields(line, {spellings[column_key(name)]: cell for name, cell in change[1].items()})
                change = next(changes, None)
            file.write(line.encode())


def _with_fields(line: str, fields: Mapping[str, Any]) -> str:
    if not fields:
        return line
    body = line.rstrip()
    record = json.loads(body)
    if record and record.keys().isdisjoint(fields):
        changed = f"{body[:-1]}, {json.dumps(fields, ensure_ascii=False)[1:]}"
    else:
        changed = json.dumps(record | fields, ensure_ascii=False)
    return changed + line[len(body) :]

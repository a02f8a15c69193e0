"""Copies of a catalogue with the translations in place of the source, which a shop can import."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...indexer.runtime.files import atomic_write, packed
from ...indexer.runtime.outputs import mode_after, note_written
from .delimited import looks_like_formula, unguarded
from .rows import DoneRow
from .sheet import Changes, Sheet, Verbatim
from .targets import Target


@contextmanager
def writing_in_place(
    paths: Mapping[str, Path], sheet: Sheet, targets: Sequence[Target]
) -> Iterator[Callable[[DoneRow], None]]:
    """Takes each row, and writes a file for each language in `paths` when the block ends."""
    with tempfile.TemporaryFile("w+") as spool:

        def take(row: DoneRow) -> None:
            if paths:
                texts = [(row.sources[t], unguarded(row.results[t].outcome.translation)) for t in targets]
                print(json.dumps([row.line.number, [(text, looks_like_formula(s)) for s, text in texts]]), file=spool)

        yield take
        for language, path in paths.items():
            names = {at: str(sheet.header[t.column]) for at, t in enumerate(targets) if t.language == language}
            with atomic_write(path, mode_after(sheet.path)) as file, packed(file, path) as raw:
                sheet.write(raw, list(names.values()), _changes(spool, names))
            note_written(path)


def _changes(spool: IO[str], names: Mapping[int, str]) -> Changes:
    """A shop would import an apostrophe, so "- washable" gets none if its source did without."""
    spool.seek(0)
    for number, texts in map(json.loads, spool):
        cells = {name: texts[at] for at, name in names.items()}
        yield number, {name: Verbatim(text) if is_bare else text for name, (text, is_bare) in cells.items() if text}

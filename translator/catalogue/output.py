"""The file that a translated catalogue goes into."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import atomic_write, file_digest, packed
from ...indexer.runtime.outputs import mode_after
from ...indexer.runtime.progress import log
from .earlier import Earlier
from .formats import Catalogue
from .journal import Journal
from .targets import Target


@contextmanager
def writing_table(
    path: Path, table: Catalogue, targets: Sequence[Target], earlier: Earlier, journal: Journal
) -> Iterator[IO[bytes]]:
    """Reads what `path` holds into `earlier`, and sets a copy aside if anything in it cannot be carried over."""
    before, key, source = _digest(path), f"output {_path_digest(path)}", _path_digest(table.sheet.path)
    made_from, as_left = journal.get(key) or (None, None)
    loses_work = False
    if before:
        try:
            earlier.read_output(path, table, targets, made_from and made_from == source)
            # A workbook's colours and comments are not carried over.
            is_whole = earlier.is_all_carried and not table.sheet.tab
            loses_work = bool(earlier.homeless) or (before != as_left and not is_whole)
        except InputError:
            if not earlier.overwrite:
                raise
            loses_work = True
    with atomic_write(path, mode_after(table.sheet.path)) as file:
        with packed(file, path) as raw:
            yield raw
        if _digest(path) != before:
            raise InputError(f"{path}: was changed during the run; run again, which repeats no finished row")
        after = _digest(Path(file.name))
        if loses_work and after != before:
            gone = f" {earlier.homeless:,} corrections or notes in it have no row any more." * bool(earlier.homeless)
            log.warning(f"The earlier {path.name} is kept as {_set_aside(path)}.{gone}")
    journal.put([(key, (source, after))])


def _digest(path: Path) -> str | None:
    return file_digest(path).hex() if path.is_file() and path.stat().st_size else None


def _path_digest(path: Path) -> str:
    return hashlib.sha256(bytes(path.resolve())).hexdigest()


def _set_aside(path: Path) -> Path:
    stem, dot, endings = path.name.partition(".")
    copies = (path.with_name(f"{stem}-before-{number}{dot}{endings}") for number in count(1))
    return Path(shutil.copy2(path, next(copy for copy in copies if not os.path.lexists(copy))))

"""The files that commands write for their users, and what those may replace."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .cache import cache_folder
from .errors import InputError
from .files import PathLike, Paths, as_paths, file_digest, is_stream, write_text

_TABLES = {"csv", "tsv", "tab", "xlsx", "xlsm", "xls", "ods"}
_ADDED_COLUMN = b"_confidence"
_FOLDER_MARKS = "pivots-index.json", "pivots-index.lock", "pivots-model.json"


def check_outputs(
    outputs: Iterable[PathLike | None],
    inputs: Iterable[PathLike | None],
    overwrite: bool = False,
    option: str = "--overwrite",
) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy something.

    `overwrite` gives up a table that a person made or changed, but none of the others.
    """
    taken = [Path(path).resolve() for path in inputs if path is not None]
    for output in (Path(path) for path in outputs if path is not None):
        if is_stream(output):
            continue
        place = output.resolve()
        if any(_is_same(path, place) for path in taken):
            raise InputError(f"{output}: already an input or output of this run; choose another name")
        if place.is_dir() or not place.parent.is_dir() or not os.access(place.parent, os.W_OK):
            raise InputError(f"{output}: cannot be written; name a file in a folder that exists and is writable")
        if place.exists() and (fault := _untouchable(place, taken)):
            raise InputError(f"{output}: {fault}; choose another name")
        if not overwrite and not is_replaceable(place) and _is_table(place):
            raise InputError(f"{output}: exists, and is not as pivots left it; choose another name, or add {option}")
        taken.append(place)


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):  # some file systems ignore case
        return one.samefile(other)
    return one == other


def _untouchable(file: Path, inputs: list[Path]) -> str | None:
    import filetype

    # The mode counts even for root, who may write anything.
    if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
        return "is read-only"
    with file.open("rb") as opened:
        start = opened.read(8192)
    if b"\0" in start and filetype.is_image(start):  # text can start like a picture: "BMW"
        return "is a picture"
    for folder in file.parents:
        is_stored = folder in inputs or any((folder / mark).exists() for mark in _FOLDER_MARKS)
        if is_stored and (file.name in _FOLDER_MARKS or not is_replaceable(file)):
            return f"belongs to the index or model in {folder}"
    return None


def _is_table(file: Path) -> bool:
    """People edit tables, and translated catalogues under any name. Other outputs are simply made again."""
    with file.open("rb") as opened:
        return not _TABLES.isdisjoint(file.name.lower().split(".")[1:]) or _ADDED_COLUMN in opened.read(1 << 16)


def is_replaceable(path: Path) -> bool:
    """Whether a file is absent, empty, or byte for byte what some command wrote, so that it holds nobody's work."""
    if not path.is_file() or not path.stat().st_size:
        return True
    with suppress(OSError):
        return _receipt(path).exists()
    return False


def note_written(path: Path) -> None:
    with suppress(OSError):  # without a receipt, the next run only has to ask
        if path.is_file():
            _receipt(path).touch()


def _receipt(path: Path) -> Path:
    return cache_folder("outputs") / file_digest(path).hex()


def mode_after(sources: Paths) -> int:
    """Permissions that show the text of `sources` to nobody who could not read it there."""
    mode = 0o666
    for source in filter(Path.is_file, as_paths(sources)):
        mode &= 0o666 if source.stat().st_mode & 0o004 else 0o660 if source.stat().st_mode & 0o040 else 0o600
    return mode


@contextmanager
def write_output(path: PathLike, mode: int = 0o666) -> Iterator[IO[str]]:
    """Text that a later run may replace, unless someone changes it."""
    with write_text(path, mode) as file:
        yield file
    note_written(Path(path))

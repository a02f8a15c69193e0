"""Reading text files, and writing files that appear whole or not at all."""

import codecs
import hashlib
import io
import os
import re
import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson
from xopen import xopen

from .errors import InputError, first_line

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None

MAX_LINE = 1_000_000
MAX_JSON = 600_000_000  # COCO's largest file, of instances, has 470 million characters
_BLOCK = 1 << 15  # characters
_PACKINGS = ".gz", ".bz2", ".xz"


def as_paths(paths: Paths) -> list[Path]:
    """None, one path or several, as a list."""
    if isinstance(paths, str | os.PathLike):
        return [Path(paths)]
    return [Path(path) for path in paths or ()]


def suffix(path: Path) -> str:
    """The lower-cased extension, looking through that of a compressed file."""
    if path.suffix.lower() in _PACKINGS:
        path = path.with_suffix("")
    return path.suffix.lower()


@contextmanager
def _open_text(path: PathLike, newline: str | None = None) -> Iterator[IO[str]]:
    """Open UTF-8 text, plain or compressed. Other bytes are let through for `_encoded`, which can name their line."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline=newline, threads=0) as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or first_line(error)
        raise InputError(f"{path}: cannot be read ({reason}); check the path and the file") from None


def _encoded(text: str, path: PathLike, first_line_number: int) -> bytes:
    """A piece of a file as UTF-8. What is no such text is refused as what it is."""
    try:
        data, fault_at = text.encode(), text.find("\0")
        if fault_at < 0:
            return data
    except UnicodeEncodeError as error:
        data, fault_at = text.encode(errors="surrogateescape"), error.start
    import filetype

    line = first_line_number + len(re.findall(r"\r\n?|\n", text[:fault_at]))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        cause = "UTF-16, not UTF-8 text"
    elif first_line_number == 1 and b"\0" in data and (kind := filetype.guess(data)):
        is_archive = kind.extension in ("tar", "zip", "7z", "rar", "zst")
        cure = "unpack it, and name what it holds" if is_archive else "save its text as CSV"
        raise InputError(f"{path}: a {kind.extension.upper()} file ({kind.mime}), not text; {cure}")
    elif text[fault_at] == "\0":
        cause = "holds a NUL byte"
    else:
        cause = f"not UTF-8 (the byte {ord(text[fault_at]) & 0xFF:#04x}), but perhaps Windows-1252"
    raise InputError(f'{path}, line {line}: {cause}; save it as UTF-8, which Excel calls "CSV UTF-8"')


def numbered_lines(path: PathLike, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
    """Lines and their numbers from 1. Only LF, CRLF and CR end a line; U+2028 and U+0085 are text."""
    with _open_text(path, newline="") as file:
        first = 1
        while block := file.read(_BLOCK) + file.readline(MAX_LINE + 2):
            _encoded(block, path, first)
            lines = io.StringIO(block, newline="").readlines()
            texts = [line.rstrip("\r\n") for line in lines]
            if len(texts[-1]) > MAX_LINE:
                raise InputError(
                    f"{path}, line {first + len(lines) - 1}: longer than {MAX_LINE:,} characters; split it"
                )
            yield from enumerate(lines if keep_ends else texts, first)
            first += len(lines)


def read_lines(path: PathLike) -> list[str]:
    return [line for _, line in numbered_lines(path)]


def parse_json(text: str | bytearray, path: PathLike, first_line_number: int = 1) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = first_line_number + error.lineno - 1
        raise InputError(f"{path}, line {line}: not valid JSON ({error.msg}); repair the file") from None


def read_whole(path: PathLike) -> bytearray:
    """A text file as UTF-8 bytes, which can take a quarter of the memory of a string."""
    data, length, line = bytearray(), 0, 1
    with _open_text(path) as file:
        while piece := file.read(MAX_LINE):
            data += _encoded(piece, path, line)
            line += piece.count("\n")
            if (length := length + len(piece)) > MAX_JSON:
                raise InputError(f"{path}: longer than {MAX_JSON:,} characters; split it into several files")
    return data


def read_json(path: PathLike) -> Any:
    return parse_json(read_whole(path), path)


def json_objects(path: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, with their line numbers."""
    for number, line in numbered_lines(path):
        if line.strip():
            record = parse_json(line, path, number)
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {number}: not a JSON object; write one object per line")
            yield number, record


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


@contextmanager
def atomic_write(path: PathLike, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A binary file that takes the name `path` only once it is complete and on disk. `mode` is its widest."""
    if is_stream(Path(path)):
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                partial.chmod(target.stat().st_mode & mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def packed(file: IO[bytes], path: PathLike) -> Iterator[IO[bytes]]:
    """A writer into `file` that compresses according to the extension of `path`, and leaves `file` open."""
    packing = Path(path).suffix.lower()
    with (
        open(file.fileno(), "wb", closefd=False) as view,
        xopen(view, "wb", format=packing[1:], threads=0) if packing in _PACKINGS else view as raw,
    ):
        yield raw


@contextmanager
def write_text(path: PathLike, mode: int = 0o666) -> Iterator[IO[str]]:
    """Write UTF-8 text atomically, compressed according to the extension of `path`."""
    with (
        atomic_write(path, mode) as file,
        packed(file, path) as raw,
        io.TextIOWrapper(raw, "utf-8", newline="") as text,
    ):
        yield text

"""The user's own image vectors."""

import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from ..captions.records import image_name
from ..runtime.errors import InputError, first_line
from ..runtime.spill import spilled
from .matching import NameMatcher

MAX_WIDTH = 4096  # Elasticsearch's limit, kept on both stores so that any index can move between them
MAX_VALUE = 1e15  # squared distances must fit float32
_PIECE = 1 << 22  # numbers


@dataclass(frozen=True)
class VectorFile:
    path: Path
    rows: dict[str, int]
    vectors: np.ndarray
    encoder: str | None

    @cached_property
    def matcher(self) -> NameMatcher:
        return NameMatcher(self.rows.keys)

    def get(self, name: str) -> np.ndarray | None:
        row = self.rows.get(name if name in self.rows else self.matcher.match(name) or "")
        return None if row is None else self.vectors[row]


def read_vectors(path: Path) -> VectorFile:
    """An .npz file with `names`, `vectors` and optionally `encoder`."""
    try:
        with path.open("rb") as raw, np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
            names = list(map(image_name, _texts(file["names"])))
            encoder = _texts(file["encoder"])[0] if "encoder" in file else None
            with zipfile.ZipFile(raw) as archive, archive.open("vectors.npy") as array:
                vectors = _read_matrix(array, len(names), path)
    except (OSError, ValueError, LookupError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: cannot be read ({first_line(error)}); "
            "save it with numpy.savez(path, names=list_of_str, vectors=matrix)"
        ) from None
    sound = (vectors.max(axis=1) < MAX_VALUE) & (vectors.min(axis=1) > -MAX_VALUE)
    if not sound.all():
        name = names[sound.argmin()]
        raise InputError(f"{path}: the vector of {name} holds NaN or a value beyond 1e15; recompute it")
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if rows.setdefault(name, row) != row and (vectors[rows[name]] != vectors[row]).any():
            raise InputError(f"{path}: {name} has two different vectors; keep one")
    return VectorFile(path, rows, vectors, encoder or None)


def _read_matrix(array: IO[bytes], rows: int, path: Path) -> np.ndarray:
    """Check the array's header, then read it piece by piece as float32."""
    formats = np.lib.format
    read_header = (
        formats.read_array_header_1_0 if formats.read_magic(array) == (1, 0) else formats.read_array_header_2_0
    )
    shape, by_column, kind = read_header(array)
    check_width(shape[1] if len(shape) == 2 else 1, str(path))
    if kind.hasobject:
        raise ValueError("it holds Python objects")
    if len(shape) != 2 or shape[0] != rows or kind.kind not in "fiub":
        raise InputError(
            f"{path}: {rows:,} names, but vectors of shape {shape} and type {kind}; give a row of numbers per name"
        )
    pieces = chain(iter(lambda: array.read(_PIECE * kind.itemsize), b""), [b""])
    with np.errstate(over="ignore"):
        numbers = spilled(np.frombuffer(piece, kind).astype(np.float32, copy=False) for piece in pieces)
    return numbers.reshape(shape, order="F" if by_column else "C")


def check_width(width: int, place: str) -> None:
    if not 0 < width <= MAX_WIDTH:
        raise InputError(f"{place}: vectors {width:,} wide; use between 1 and {MAX_WIDTH:,} dimensions")


def _texts(array: np.ndarray) -> list[str]:
    return [item.decode() if isinstance(item, bytes) else str(item) for item in array.ravel().tolist()]

"""Keeping large arrays out of memory while an index is built."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from .cache import cache_folder
from .errors import StoreError

IN_MEMORY = 1 << 25  # bytes of one array


def spilled(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """The blocks as one array. A large one is mapped from a temporary file, which is deleted with the array."""
    remaining, first, size = iter(blocks), [], 0
    for block in remaining:
        first.append(block)
        if (size := size + block.nbytes) > IN_MEMORY:
            return _mapped(chain(first, remaining), block)
    return first[0] if len(first) == 1 else np.concatenate(first)


def _mapped(blocks: Iterator[np.ndarray], example: np.ndarray) -> np.ndarray:
    with scratch_file() as file:
        for block in blocks:
            write_scratch(file, np.ascontiguousarray(block).data)
        return np.asarray(np.memmap(file, example.dtype, "r")).reshape(-1, *example.shape[1:])


def scratch_file() -> IO[bytes]:
    """A file without a name, which goes however the process ends."""
    with _explained():
        return tempfile.TemporaryFile(dir=_folder())


def write_scratch(file: IO[bytes], data: bytes | memoryview) -> None:
    with _explained():
        file.write(data)
        file.flush()


def _folder() -> Path:
    with suppress(OSError):  # prefer the cache, as the temporary folder is often held in memory
        if os.access(scratch := cache_folder("scratch"), os.W_OK):
            return scratch
    return Path(tempfile.gettempdir())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"{_folder()}: cannot be written ({error.strerror}); free some space or set PIVOTS_CACHE"
        ) from None

"""Named arrays in one file, which is mapped whole: a line of JSON that describes them, and then their bytes."""

import zlib
from collections.abc import Iterator, Mapping
from math import prod
from pathlib import Path

import numpy as np
import orjson

from .files import atomic_write

Arrays = Mapping[str, np.ndarray]

_ALIGNMENT = 64  # bytes
_LONGEST_HEADER = 1 << 16


def bytes_of(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def pack(arrays: Arrays) -> Iterator[np.ndarray]:
    """The bytes of the file, in blocks."""
    described = {
        name: [array.dtype.str, array.shape, zlib.crc32(bytes_of(array).data)] for name, array in arrays.items()
    }
    header = np.frombuffer(orjson.dumps(described, option=orjson.OPT_APPEND_NEWLINE), np.uint8)
    for block in (header, *map(bytes_of, arrays.values())):
        yield block
        yield np.zeros(-len(block) % _ALIGNMENT, np.uint8)


def unpack(data: np.ndarray, verify: bool = False) -> dict[str, np.ndarray]:
    """Read-only views of the bytes of a file. Raises ValueError if it is damaged."""
    data.flags.writeable = False
    header = data[:_LONGEST_HEADER].tobytes().partition(b"\n")[0]
    arrays, end = {}, len(header) + 1
    try:
        for name, (kind, shape, checksum) in orjson.loads(header).items():
            start = end + -end % _ALIGNMENT
            end = start + prod(shape) * np.dtype(kind).itemsize
            arrays[name] = data[start:end].view(kind).reshape(shape)
            if verify and zlib.crc32(data[start:end].data) != checksum:
                raise ValueError(f"its array {name} has changed")
    except (TypeError, AttributeError) as error:
        raise ValueError(error) from None
    if len(data) != end + -end % _ALIGNMENT:
        raise ValueError("its length is wrong")
    return arrays


def save_arrays(path: Path, arrays: Arrays) -> None:
    with atomic_write(path) as file:
        file.writelines(block.data for block in pack(arrays))


def map_arrays(path: Path, verify: bool = False) -> dict[str, np.ndarray]:
    # A plain view, because indexing np.memmap itself is several times slower.
    return unpack(np.asarray(np.memmap(path, np.uint8, "r")), verify)

"""The arrays that a generation keeps in pieces, and each reader in its cache: the statistics, or all of format 1."""

import base64
import hashlib
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from elasticsearch import NotFoundError

from ...runtime.array_file import Arrays, bytes_of
from ...runtime.batches import batches
from ...runtime.cache import cache_folder, cached_file
from ...runtime.errors import StoreError
from ...runtime.progress import counted
from ...runtime.spill import spilled
from ...runtime.threads import map_threads
from ..interface import Superseded
from ..statistics import Statistics
from .connection import Connection
from .documents import Document

_PIECE = 1 << 20
_AT_ONCE = 12  # pieces


def describe_arrays(arrays: Arrays) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "header": np.lib.format.header_data_from_array_1_0(array),
            "pieces": -(-array.nbytes // _PIECE),
            "crc32": zlib.crc32(bytes_of(array).data),
        }
        for name, array in arrays.items()
    }


def array_documents(arrays: Arrays) -> Iterator[Document]:
    for name, array in arrays.items():
        for piece, start in enumerate(range(0, array.nbytes, _PIECE)):
            data = base64.b64encode(bytes_of(array)[start : start + _PIECE].data).decode()
            yield f"array-{name}-{piece}", {"kind": "array", "data": data}


@dataclass(frozen=True, eq=False)
class Generation:
    connection: Connection
    index: str
    descriptions: Mapping[str, Any]

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(self.cached())

    def cached(self, at_hand: Arrays | None = None) -> Arrays:
        """The arrays. Those of earlier generations leave the cache, as they may hold words of removed captions."""
        folders = "indexes", hashlib.sha256(self.connection.label.encode()).hexdigest()[:16]
        name = f"{self.index}.arrays"
        with suppress(OSError):
            for path in cache_folder(*folders).iterdir():
                if path.name != name and not path.name.startswith(f".{name[:100]}"):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        return cached_file(folders, name, lambda: at_hand or {name: self._download(name) for name in self.descriptions})

    def _download(self, name: str) -> np.ndarray:
        description = self.descriptions[name]
        keys = [f"array-{name}-{piece}" for piece in range(description["pieces"])]
        some_keys = batches(counted(keys, f"Fetching {name}", len(keys), "MB"), _AT_ONCE)
        pieces = chain.from_iterable(map_threads(self._piece, some, 3) for some in some_keys)
        data = spilled(chain(pieces, [np.empty(0, np.uint8)]))
        if zlib.crc32(data.data) != description["crc32"]:
            raise StoreError(f"{self.connection.label}: its array {name} is damaged; build it again")
        data.flags.writeable = False
        return data.view(description["header"]["descr"]).reshape(description["header"]["shape"])

    def _piece(self, key: str) -> np.ndarray:
        connection = self.connection
        with connection.explained():
            try:
                answer = connection.retry(lambda: connection.client.get(index=self.index, id=key))
            except NotFoundError:
                raise Superseded(f"{connection.label}: was rebuilt while it was read; try again") from None
        return np.frombuffer(base64.b64decode(answer["_source"]["data"]), np.uint8)

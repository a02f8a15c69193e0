"""The local cache, for what is slow to fetch or to work out."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from .array_file import Arrays, map_arrays, save_arrays
from .errors import CacheError


def cache_folder(*parts: str) -> Path:
    """A private folder in the cache, which PIVOTS_CACHE moves."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("PIVOTS_CACHE") or user_cache_path("pivots"))
    for part in parts:
        folder /= part
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CacheError(
                f"{folder}: the cache cannot be written ({error.strerror}); set PIVOTS_CACHE to a folder that can"
            ) from None
    return folder


def cached_file(folders: Sequence[str], name: str, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays that `compute` gives, mapped from the cache for as long as their checksums hold."""
    with suppress(OSError, ValueError):
        return map_arrays(cache_folder(*folders) / name, verify=True)
    arrays = compute()
    with suppress(OSError, ValueError):  # a cache that cannot be written only costs time
        save_arrays(cache_folder(*folders) / name, arrays)
        return map_arrays(cache_folder(*folders) / name)
    return arrays


def cached_arrays(
    kind: str, key: str, names: Sequence[str], compute: Callable[[], Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """`cached_file` for arrays that depend on nothing but `key`."""
    file = f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.arrays"
    arrays = cached_file([kind], file, lambda: dict(zip(names, compute(), strict=True)))
    return [arrays[name] for name in names]


def cached_answer(package: str, question: str, ask: Callable[[], Any]) -> Any:
    """JSON data from a package that is slow to import, asked for once for each version of it."""
    key = f"{package} {version(package)} {question}"
    (text,) = cached_arrays("languages", key, ["json"], lambda: [np.frombuffer(orjson.dumps(ask()), np.uint8)])
    return orjson.loads(text.data)

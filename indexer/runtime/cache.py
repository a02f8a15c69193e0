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

from .array_folder import map_array, save_arrays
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


def cached_arrays(
    kind: str, key: str, names: Sequence[str], compute: Callable[[], Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """The arrays that `compute` gives, mapped from the cache once it has run for this `key`."""
    stem = hashlib.sha256(key.encode()).hexdigest()[:24]
    files = [f"{stem}-{name}" for name in names]
    with suppress(OSError, ValueError, EOFError):
        return [map_array(cache_folder(kind), file) for file in files]
    arrays = list(compute())
    with suppress(OSError):  # a cache that cannot be written only costs time
        save_arrays(cache_folder(kind), dict(zip(files, arrays, strict=True)))
    return arrays


def cached_answer(package: str, question: str, ask: Callable[[], Any]) -> Any:
    """JSON data from a package that is slow to import, asked for once for each version of it."""
    key = f"{package} {version(package)} {question}"
    (text,) = cached_arrays("languages", key, ["json"], lambda: [np.frombuffer(orjson.dumps(ask()), np.uint8)])
    return orjson.loads(text.data)

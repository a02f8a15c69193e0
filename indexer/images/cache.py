"""Encoding through a cache on disk, so that no picture is encoded twice."""

import sqlite3
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import StoreError
from ..files import cache_folder
from ..progress import progress_bar
from .encoder import ImageEncoder
from .folders import UnreadablePicture, decode_picture

if TYPE_CHECKING:
    from PIL.Image import Image

BATCH = 16


def encode_cached(
    encoder: ImageEncoder, files: Mapping[bytes, Path | bytes]
) -> tuple[dict[bytes, np.ndarray], dict[bytes, str]]:
    """Vectors of `files`, and the reasons why some have none, all keyed by content hash.

    Each batch is committed as it is finished, so an interrupted run loses one batch at most.
    """
    path = cache_folder("vectors") / "vectors.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            return _encode(cache, encoder, files)
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}; free some space, delete the file or set PIVOTS_CACHE") from None


def _encode(
    cache: sqlite3.Connection, encoder: ImageEncoder, files: Mapping[bytes, Path | bytes]
) -> tuple[dict[bytes, np.ndarray], dict[bytes, str]]:
    cache.execute("CREATE TABLE IF NOT EXISTS v1 (encoder, picture, vector, PRIMARY KEY (encoder, picture))")
    key = encoder.digest or encoder.name
    vectors: dict[bytes, np.ndarray] = {}
    faults: dict[bytes, str] = {}
    for digest in files:
        query = "SELECT vector FROM v1 WHERE encoder = ? AND picture = ?"
        if row := cache.execute(query, (key, digest)).fetchone():
            vectors[digest] = np.frombuffer(row[0], "<f4")
    wanted = [digest for digest in files if digest not in vectors]
    if not wanted:
        return vectors, faults

    def decode(digest: bytes) -> "Image | None":
        try:
            return decode_picture(files[digest])
        except UnreadablePicture as error:
            faults[digest] = str(error)
            return None

    delay = 0 if len(wanted) > BATCH else 60
    with ThreadPoolExecutor(4) as pool, progress_bar("Encoding", len(wanted), "pictures", delay) as bar:
        for start in range(0, len(wanted), BATCH):
            batch = wanted[start : start + BATCH]
            images = {d: image for d, image in zip(batch, pool.map(decode, batch), strict=True) if image}
            if images:
                vectors.update(zip(images, encoder.encode(list(images.values())), strict=True))
                with cache:
                    rows = [(key, digest, vectors[digest].astype("<f4").tobytes()) for digest in images]
                    cache.executemany("INSERT OR REPLACE INTO v1 VALUES (?, ?, ?)", rows)
            bar.update(len(batch))
    return vectors, faults

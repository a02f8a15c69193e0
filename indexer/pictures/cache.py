"""What models make of pictures, through a cache on disk, so that no model sees a picture twice."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import orjson

from ..runtime.batches import batches
from ..runtime.cache import cache_folder
from ..runtime.errors import StoreError
from ..runtime.images import UnreadablePicture
from ..runtime.progress import progress_bar
from .decoding import decode_picture
from .detector import ObjectDetector
from .encoder import ImageEncoder

if TYPE_CHECKING:
    from PIL.Image import Image

BATCH = 16

# All three are keyed by content hash.
Files = Mapping[bytes, Path | bytes]
Results = dict[bytes, bytes]
Faults = dict[bytes, str]

Compute = Callable[[Sequence["Image"]], Iterable[bytes]]


def encode_cached(encoder: ImageEncoder, files: Files) -> tuple[dict[bytes, np.ndarray], Faults]:
    """Vectors of `files`, and the reasons why some have none."""

    def encode(images: Sequence["Image"]) -> list[bytes]:
        return [vector.astype("<f4").tobytes() for vector in encoder.encode(images)]

    results, faults = _cached(encoder.digest or encoder.name, encode, "Encoding", files)
    return {digest: np.frombuffer(data, "<f4") for digest, data in results.items()}, faults


def detect_cached(detector: ObjectDetector, files: Files) -> tuple[dict[bytes, dict[str, float]], Faults]:
    """What `detector` sees in each of `files`, and the reasons why some cannot be looked at."""
    found, faults = _cached(detector.key, lambda batch: map(orjson.dumps, detector.detect(batch)), "Detecting", files)
    return {digest: orjson.loads(data) for digest, data in found.items()}, faults


def _cached(key: str, compute: Compute, task: str, files: Files) -> tuple[Results, Faults]:
    path = cache_folder("vectors") / "vectors.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            return _fill(cache, key, compute, task, files)
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}; free some space, delete the file or set PIVOTS_CACHE") from None


def _fill(cache: sqlite3.Connection, key: str, compute: Compute, task: str, files: Files) -> tuple[Results, Faults]:
    """Each batch is committed as it is finished, so an interrupted run loses one batch at most."""
    cache.execute("CREATE TABLE IF NOT EXISTS v1 (encoder, picture, vector, PRIMARY KEY (encoder, picture))")
    results: Results = {}
    faults: Faults = {}
    for digest in files:
        query = "SELECT vector FROM v1 WHERE encoder = ? AND picture = ?"
        if row := cache.execute(query, (key, digest)).fetchone():
            results[digest] = row[0]
    wanted = [digest for digest in files if digest not in results]
    if not wanted:
        return results, faults

    def decode(digest: bytes) -> "Image | None":
        try:
            return decode_picture(files[digest])
        except UnreadablePicture as error:
            faults[digest] = str(error)
            return None

    delay = 0 if len(wanted) > BATCH else 60
    with ThreadPoolExecutor(4) as pool, progress_bar(task, len(wanted), "pictures", delay) as bar:
        for batch in batches(wanted, BATCH):
            images = {d: image for d, image in zip(batch, pool.map(decode, batch), strict=True) if image}
            if images:
                results.update(zip(images, compute(list(images.values())), strict=True))
                with cache:
                    rows = [(key, digest, results[digest]) for digest in images]
                    cache.executemany("INSERT OR REPLACE INTO v1 VALUES (?, ?, ?)", rows)
            bar.update(len(batch))
    return results, faults

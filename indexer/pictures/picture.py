"""Everything that is known about a picture, gathered from its file, stored vectors and the encoder."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..runtime.errors import InputError
from ..runtime.files import file_digest
from ..runtime.images import UnreadablePicture
from ..runtime.progress import log, some_of
from .cache import detect_cached, encode_cached
from .detector import MODEL_LABELLED, ObjectDetector, sure_categories
from .encoder import ImageEncoder
from .folders import PictureFiles
from .vector_file import VectorFile


@dataclass(frozen=True, eq=False, slots=True)
class Picture:
    name: str = ""
    file: Path | bytes | None = None
    digest: bytes | None = None  # SHA-256 of the file
    vector: np.ndarray | None = None
    categories: frozenset[str] = frozenset()
    category_origin: str = "given"
    fault: str | None = None  # why it has no vector although one was wanted

    @property
    def content_keys(self) -> tuple[int, int]:
        """Hashes of the file and of the vector, 0 where unknown. Pictures that share one are the same."""
        from_file = int.from_bytes(self.digest[:8]) if self.digest else 0
        # Coarse vectors, such as category indicators, are equal for different pictures too.
        if self.vector is None or len(set(self.vector[:: max(1, len(self.vector) // 64)].tolist())) < 24:
            return from_file, 0
        return from_file, int.from_bytes(hashlib.sha256(np.ascontiguousarray(self.vector, "<f4").data).digest()[:8])


def named_picture(
    name: str, files: PictureFiles, vectors: VectorFile | None, categories: Mapping[str, frozenset[str]]
) -> Picture:
    """A picture with what can be had without encoding: its file, hash, stored vector and categories."""
    file, digest, fault = None, None, None
    vector = vectors.get(name) if vectors else None
    try:
        file = files.find(name)
        digest = file_digest(file) if file else None
    except UnreadablePicture as error:
        fault = None if vector is not None else str(error)
    except OSError as error:
        if file is None:
            raise
        file, fault = None, error.strerror
    if file is None and vector is None and (files or vectors):
        fault = fault or ("no such file" if files else "no stored vector")
    return Picture(name, file, digest, vector, categories.get(name, frozenset()), fault=fault)


def encode_pictures(pictures: Sequence[Picture], encoder: ImageEncoder | None) -> list[Picture]:
    """The same pictures, with a vector or a fault for each that had only a file."""
    files = {p.digest: p.file for p in pictures if p.vector is None and p.digest and p.file}
    vectors, faults = encode_cached(encoder, files) if encoder and files else ({}, {})

    def completed(picture: Picture) -> Picture:
        if picture.vector is not None or not picture.digest:
            return picture
        if picture.digest in vectors:
            return replace(picture, vector=vectors[picture.digest])
        return replace(picture, fault=faults.get(picture.digest, "no stored vector"))

    return list(map(completed, pictures))


def label_pictures(pictures: Sequence[Picture], detector: ObjectDetector) -> list[Picture]:
    """The same pictures, with the detector's categories for each that has a file and none of its own."""
    unlabelled = (p for p in pictures if not p.categories and p.category_origin != MODEL_LABELLED)
    files = {p.digest: p.file for p in unlabelled if p.digest and p.file}
    seen, faults = detect_cached(detector, files) if files else ({}, {})
    if unreadable := [f"{p.name} ({faults[p.digest]})" for p in pictures if p.digest in faults]:
        log.warning(f"{len(unreadable):,} pictures could not be labelled: {some_of(unreadable)}")
    return [
        replace(picture, categories=sure_categories(seen[picture.digest]), category_origin=MODEL_LABELLED)
        if picture.digest in seen and not picture.categories
        else picture
        for picture in pictures
    ]


def expect_pictures(names: Sequence[str], files: PictureFiles, vectors: VectorFile | None) -> None:
    """Announce all the names of a run, so that those which only seem to mean the same picture are refused."""
    files.expect(names)
    if vectors:
        vectors.matcher.expect(names, vectors.rows.__contains__)


def check_folders(files: PictureFiles, detect: bool) -> None:
    for folder in files.folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder; --images takes the folder that holds the pictures")
    if detect and not files:
        raise InputError("--detect looks at the picture files; give their folder with --images")


def report_faults(pictures: Sequence[Picture], origin: str) -> None:
    """Warn of pictures that lack a vector. If all do, the folder or the vector file is the wrong one."""
    faults = list({f"{p.name} ({p.fault})": None for p in pictures if p.fault})
    if faults and all(picture.fault for picture in pictures):
        raise InputError(
            f"{origin}: none of the {len(faults):,} pictures can be used, such as {faults[0]}; "
            "check the path, and that the names are relative to it"
        )
    if faults:
        log.warning(f"{len(faults):,} pictures have no vector, so only text serves them: {some_of(faults, 20)}")

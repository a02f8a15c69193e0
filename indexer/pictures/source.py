"""Pictures for an index that exists, seen as it saw its own."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..captions import read_categories
from ..captions.picture_names import is_address
from ..captions.records import image_name
from ..runtime.batches import batches
from ..runtime.errors import InputError
from ..runtime.files import PathLike
from ..runtime.progress import counted
from ..runtime.sharing import shared
from ..stores.manifest import Manifest
from .detector import ObjectDetector
from .encoder import ImageEncoder
from .folders import PictureFiles
from .picture import Picture, check_folders, encode_pictures, expect_pictures, label_pictures, named_picture
from .vector_file import MAX_VALUE, VectorFile

Image = PathLike | bytes | np.ndarray | Picture | None

_TRIED_AT_ONCE = 8


class PictureSource:
    """Turns whatever stands for a picture into one whose vector can be compared with those of the index."""

    def __init__(
        self,
        manifest: Manifest,
        files: PictureFiles | None = None,
        vectors: VectorFile | None = None,
        instances: Sequence[Path] = (),
        encoder: ImageEncoder | None = None,
        detect: bool = False,
        device: str | None = None,
    ) -> None:
        self._manifest, self._files = manifest, files or PictureFiles()
        check_folders(self._files, detect)
        self._detector = shared(ObjectDetector, device) if detect else None
        self.encoder = encoder
        self._stored = vectors
        self._categories = read_categories(instances)
        if encoder and encoder.name != manifest.encoder:
            self._check_encoder()
        if self._stored and manifest.vectors:
            self._check_stored(self._stored)

    def find(self, images: Sequence[Image], need_vectors: bool) -> list[Picture | None]:
        """A picture for each image. One that cannot be used has a `fault`, and does the others no harm.

        Text is a name in the folders or the vector file, or a path if there are neither. A `Picture` that has
        only a name is looked up by it.
        """
        given = {at: image for at, image in enumerate(images) if image is not None}
        self._files.fetch(filter(None, map(_name_to_find, given.values())))
        pictures = list(map(self._picture, counted(given.values(), "Reading", len(given), "pictures")))
        if need_vectors:
            pictures = self.with_vectors(pictures)
        if self._detector:
            pictures = label_pictures(pictures, self._detector)
        return list(map(dict(zip(given, pictures, strict=True)).get, range(len(images))))

    def _picture(self, image: Image) -> Picture:
        if isinstance(image, np.ndarray):
            return self._from_vector(image)
        if isinstance(image, bytes):
            return Picture("", image, hashlib.sha256(image).digest())
        if isinstance(image, Picture):
            return image if _name_to_find(image) is None else self._named(image.name, self._files)
        if not isinstance(image, str | os.PathLike):
            return Picture(fault=f"a {type(image).__name__} is not a path, bytes or a vector")
        if self._files.folders or self._stored or (self._files and is_address(os.fspath(image))):
            return self._named(image_name(os.fspath(image)), self._files)
        if is_address(os.fspath(image)):
            return Picture(os.fspath(image), fault="an address, which --fetch would download")
        return self._named(image_name(Path(image).name), PictureFiles([Path(image).parent]))

    def _named(self, name: str, files: PictureFiles) -> Picture:
        try:
            return named_picture(name, files, self._stored, self._categories)
        except InputError as error:
            return Picture(name, fault=str(error).removeprefix(f"{name}: "))

    def _from_vector(self, vector: np.ndarray) -> Picture:
        if vector.ndim != 1 or vector.dtype.kind not in "fiub" or not (np.abs(vector) < np.float64(MAX_VALUE)).all():
            return Picture(fault="an array must be the picture's vector, one row of finite numbers")
        if self._manifest.vectors and len(vector) != self._manifest.width:
            return Picture(fault=f"its vector is {len(vector)} wide and the index's {self._manifest.width}")
        return Picture(vector=vector.astype(np.float32))

    @property
    def origin(self) -> str:
        return str(self._stored.path if self._stored else next(iter(self._files.folders), "--fetch"))

    def expect(self, names: Sequence[str]) -> None:
        expect_pictures(names, self._files, self._stored)

    def check_some_exist(self, names: Sequence[str]) -> None:
        """Refuse a folder or vector file that has none of the pictures, since it must be the wrong one."""
        example = None
        for batch in batches(names, _TRIED_AT_ONCE):
            self._files.fetch(batch)
            pictures = [self._named(name, self._files) for name in batch]
            if not all(picture.fault for picture in pictures):
                return
            example = example or pictures[0]
        if example:
            raise InputError(
                f"{self.origin}: has none of the pictures, such as {example.name} ({example.fault}); "
                "give their folder with --images"
            )

    def with_vectors(self, pictures: Sequence[Picture]) -> list[Picture]:
        if any(picture.file and picture.vector is None for picture in pictures):
            if self.encoder is None and self._stored is None:
                raise InputError("the index holds vectors of an unnamed encoder; give --vectors or --encoder")
            self._check_encoder()
        pictures = encode_pictures(pictures, self.encoder)
        for picture in pictures:
            if picture.vector is not None:
                self._check_width(len(picture.vector), self.encoder.name if self.encoder else picture.name)
        return pictures

    def _check_encoder(self) -> None:
        known, encoder = self._manifest, self.encoder
        if not encoder or not known.encoder:
            return
        if (encoder.digest or encoder.name) != (known.encoder_digest or known.encoder):
            state = "has changed or moved" if encoder.name == known.encoder else f"is not {encoder.name}"
            raise InputError(
                f"the index was encoded by {known.encoder}, which {state}; "
                "name that model with --encoder, or index again"
            )

    def _check_stored(self, stored: VectorFile) -> None:
        known = self._manifest.encoder
        if stored.encoder and known and ImageEncoder(stored.encoder).name != known:
            raise InputError(f"{stored.path}: holds vectors of {stored.encoder}; give those of {known}")
        self._check_width(stored.vectors.shape[1], str(stored.path))

    def _check_width(self, width: int, origin: str) -> None:
        if self._manifest.vectors and width != self._manifest.width:
            raise InputError(
                f"{origin}: its vectors are {width} wide and the index's {self._manifest.width}; "
                "use the encoder that made the index"
            )


def _name_to_find(image: Image) -> str | None:
    if isinstance(image, Picture):
        return None if image.digest or image.fault or image.categories or image.vector is not None else image.name
    return image_name(image) if isinstance(image, str) else None

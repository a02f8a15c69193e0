"""Small copies of the pictures, each in the page once however many segments show it."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from ....indexer.pictures.decoding import decode_picture
from ....indexer.pictures.folders import PictureFiles
from ....indexer.pictures.picture import Picture
from ....indexer.runtime.errors import InputError
from ....indexer.runtime.files import file_digest
from ....indexer.runtime.progress import log, progress_bar
from ....indexer.runtime.threads import map_threads

LARGE, SMALL = 240, 96  # pixels on the longer side


class Thumbnails:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [PictureFiles([folder]) for folder in folders]
        self._numbers: dict[tuple[bytes | str, int], int] = {}
        self._wanted: list[tuple[Picture, int]] = []

    def number(self, picture: Picture | None, side: int) -> int | None:
        """The place that the thumbnail will have in `made`."""
        if picture is None:
            return None
        number = self._numbers.setdefault((picture.digest or picture.name, side), len(self._wanted))
        if number == len(self._wanted):
            self._wanted.append((Picture(picture.name, picture.file, picture.digest), side))
        return number

    def made(self) -> list[str | None]:
        """Data URLs, and None for each picture that is not to be had on this machine."""
        with progress_bar("Making thumbnails", len(self._wanted), "pictures") as bar:

            def make(wanted: tuple[Picture, int]) -> str | None:
                bar.update()
                return self._thumbnail(*wanted)

            urls = map_threads(make, self._wanted)
        if lacking := urls.count(None):
            log.info(f"The report lacks {lacking:,} of {len(urls):,} pictures; --images names folders to look in.")
        return urls

    def _thumbnail(self, picture: Picture, side: int) -> str | None:
        for file in self._files(picture):
            with suppress(OSError, InputError):
                # Another picture of the same name would be false evidence.
                if isinstance(file, Path) and picture.digest and file_digest(file) != picture.digest:
                    continue
                image, packed = decode_picture(file, side), BytesIO()
                image.thumbnail((side, side))
                image.save(packed, "WEBP", quality=60, method=1)
                return f"data:image/webp;base64,{base64.b64encode(packed.getvalue()).decode()}"
        return None

    def _files(self, picture: Picture) -> Iterator[Path | bytes]:
        """Where it was when it was indexed, and then wherever its name leads now."""
        if picture.file and (isinstance(picture.file, bytes) or os.path.isfile(picture.file)):  # noqa: PTH113
            yield picture.file
        for folder in self._folders:
            with suppress(InputError):
                if file := folder.find(picture.name):
                    yield file

"""Opening picture files, for their pixels or for the captions in them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import InputError

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".gif", ".bmp", ".tif", ".tiff")


class UnreadablePicture(InputError):
    """A file is not a picture, is cut short or is too large."""


def has_picture_ending(name: str) -> bool:
    return name.lower().endswith(PICTURE_ENDINGS)


@contextmanager
def open_picture(file: Path | bytes) -> Iterator["ImageFile"]:
    """Whatever goes wrong with the picture inside the block is an `UnreadablePicture`."""
    import filetype
    from PIL import Image

    reads_heif = _register_heif()
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(_readable(file)) as opened:
            yield opened
    except Image.UnidentifiedImageError:
        if not reads_heif and filetype.guess_extension(_readable(file)) == "heic":
            raise UnreadablePicture("a HEIF picture, for which install caption-pivots[heic]") from None
        raise UnreadablePicture("not a picture") from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise UnreadablePicture(str(error)) from None


def _readable(file: Path | bytes) -> Path | BytesIO:
    return BytesIO(file) if isinstance(file, bytes) else file


@cache
def _register_heif() -> bool:
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        register_heif_opener()
        return True
    return False

"""Captions that come with their picture: in a text file beside it, or in its XMP, IPTC or EXIF data."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..runtime.errors import InputError
from ..runtime.files import numbered_lines
from ..runtime.images import PICTURE_ENDINGS, UnreadablePicture, has_picture_ending, open_picture
from ..runtime.progress import counted, log, some_of
from .records import Entry, caption_text, image_name

_SIDECAR_ENDINGS = ".txt", ".caption"
_XMP_CAPTIONS = (
    "{http://purl.org/dc/elements/1.1/}description",
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}AltTextAccessibility",
)
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_IPTC_CAPTION, _EXIF_DESCRIPTION = (2, 120), 0x010E
_BY_A_CAMERA = re.compile(r"[^a-z]*(CAMERA|DSC|DCIM)[^a-z]*|default")


def pictures_of(path: Path) -> list[Path]:
    """The pictures in a folder, the picture that a text file stands beside, or the picture that `path` is."""
    if path.is_dir():
        if pictures := list(pictures_in(path)):
            return pictures
        raise InputError(f"{path}: a folder without pictures; name the files of captions in it")
    if path.suffix.lower() in _SIDECAR_ENDINGS and path.is_file():
        endings = ["", *PICTURE_ENDINGS, *map(str.upper, PICTURE_ENDINGS)]
        beside = (path.with_name(path.stem + ending) for ending in endings)
        return list(islice((file for file in beside if has_picture_ending(file.name) and file.is_file()), 1))
    return [path] if has_picture_ending(path.name) else []


def pictures_in(folder: Path) -> Iterator[Path]:
    """At any depth, but for hidden ones."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if has_picture_ending(name) and name[0] != ".")


def implied_folders(paths: Sequence[Path]) -> list[Path]:
    """The folder that holds all the pictures that come with their captions, if there are any."""
    folders = [
        _absolute(path if path.is_dir() else path.parent) for path in paths if path.is_dir() or pictures_of(path)
    ]
    return [Path(os.path.commonpath(folders))] if folders else []


def read_attached(pictures: Sequence[Path], folders: Sequence[Path]) -> Iterator[Entry]:
    """A picture is named from the first of `folders` that holds it."""
    roots, lacking = list(map(_absolute, folders)), []
    for picture in counted(pictures, "Reading captions", len(pictures), "pictures"):
        place = _absolute(picture)
        name = next((place.relative_to(root) for root in roots if place.is_relative_to(root)), Path(picture.name))
        try:
            texts = [text for raw in _captions_of(picture) if (text := caption_text(raw, str(picture)))]
            lacking += [] if texts else [str(name)]
            yield from (Entry(image_name(name.as_posix()), text) for text in texts)
        except UnreadablePicture as error:
            lacking.append(f"{name} ({error})")
    if len(lacking) == len(pictures):
        raise InputError(
            f"{some_of(lacking, 3)}: pictures without a caption in them or in a .txt file beside them; "
            "give a table of captions, and the pictures' folder with --images"
        )
    if lacking:
        log.warning(f"{len(lacking):,} pictures have no caption, and are left out: {some_of(lacking)}")


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def _captions_of(picture: Path) -> list[str]:
    for sidecar in (picture.with_name(stem + end) for end in _SIDECAR_ENDINGS for stem in (picture.stem, picture.name)):
        if sidecar.is_file():
            return [line for _, line in numbered_lines(sidecar)]
    from PIL.IptcImagePlugin import getiptcinfo

    with open_picture(picture) as image:
        if caption := _from_xmp(image.info.get("xmp")) or _decoded((getiptcinfo(image) or {}).get(_IPTC_CAPTION)):
            return [caption]
        description = _decoded(image.getexif().get(_EXIF_DESCRIPTION))
        return [] if _BY_A_CAMERA.fullmatch(description) else [description]


def _from_xmp(packet: bytes | None) -> str:
    """Of several languages, the one that the file calls its default."""
    with suppress(ElementTree.ParseError):
        root = ElementTree.fromstring((packet or b"").rstrip(b"\0"))
        for tag in _XMP_CAPTIONS:
            items = [item for element in root.iter(tag) for item in element.iter() if (item.text or "").strip()]
            if items:
                return min(items, key=lambda item: item.get(_XML_LANGUAGE) != "x-default").text or ""
    return ""


def _decoded(value: Any) -> str:
    """IPTC and EXIF rarely name their encoding, and Pillow reads EXIF's bytes as Latin-1."""
    value = value[0] if isinstance(value, list) else value
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value if isinstance(value, bytes) else b""
    try:
        return data.decode().strip("\0 ")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace").strip("\0 ")

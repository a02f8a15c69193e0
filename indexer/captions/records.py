"""What the readers produce, and how pictures and captions are identified."""

import hashlib
import posixpath
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from ..runtime.errors import InputError
from .markup import without_markup
from .picture_names import is_address

MAX_CAPTION = 20_000


class Caption(NamedTuple):
    image: str  # empty for a caption without a picture
    text: str
    source: str = ""  # the text that it translates, if any
    source_language: str = ""
    corrected: bool = False  # whether a person wrote it in place of a machine's translation


class Entry(NamedTuple):
    """One record of a collection file. Any of its parts may be empty."""

    image: str
    text: str = ""
    categories: frozenset[str] = frozenset()
    source: str = ""
    source_language: str = ""
    corrected: bool = False


def image_name(raw: str) -> str:
    """One spelling for each path: NFC, forward slashes, no `./`. An address stays as it is."""
    name = unicodedata.normalize("NFC", raw.strip()).replace("\\", "/")
    return posixpath.normpath(name) if name and not is_address(name) else name


def caption_text(raw: str, place: str, between_blocks: str = " ") -> str:
    if len(raw) > MAX_CAPTION:
        raise InputError(f"{place}: a caption of more than {MAX_CAPTION:,} characters; shorten or split it")
    return unicodedata.normalize("NFC", without_markup(raw, between_blocks).strip())


def pair_entry(image: str, text: str, source: str, place: str) -> Entry:
    """A pair has a line for each block of its markup, as a list's items would else run into one sentence."""
    source = caption_text(source, place, "\n")
    return Entry(image, caption_text(text, place, "\n" if source else " "), source=source)


def category_set(names: Iterable[str]) -> frozenset[str]:
    return frozenset(" ".join(unicodedata.normalize("NFC", name).lower().split()) for name in names) - {""}


def content_id(*parts: str) -> int:
    """A 64-bit id that depends on nothing but `parts`. Ties are ordered by it."""
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).digest())

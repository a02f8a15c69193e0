"""The ways in which a cell names a picture."""

import re

from ..runtime.images import PICTURE_ENDINGS, has_picture_ending

_ADDRESS = re.compile(r"(?:https?:)?//[^/]", re.IGNORECASE)
_ENDING = "|".join(map(re.escape, PICTURE_ENDINGS))
# A comma can be part of a name, so a list is cut only after a picture's ending or before another address.
_END_OF_FIRST = re.compile(rf"({_ENDING})(?: ?[,;|\r\n]|#\d+$)|[\s,;|](?=https?://)", re.IGNORECASE)
_QUOTED_LIST = re.compile(r"""\[\s*(["'])(.*?)\1""")


def is_address(name: str) -> bool:
    return bool(_ADDRESS.match(name))


def first_picture(cell: str) -> str:
    """The first of a list of names, and without the `#0` that numbers Flickr's captions."""
    cell = cell.strip()
    if quoted := _QUOTED_LIST.match(cell):
        return quoted[2]
    end = _END_OF_FIRST.search(cell)
    return (cell[: end.start()] + (end[1] or "")).rstrip(" ,;|\r\n") if end else cell


def looks_like_picture(cell: object) -> bool:
    """Whether a cell under no header is the name of a picture."""
    name = re.sub(r"#\d+$", "", str(cell).strip())
    return " " not in name if is_address(name) else has_picture_ending(name) and "\t" not in name

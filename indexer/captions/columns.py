"""Which columns of a table hold the captions, the pictures and the categories."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..runtime.errors import InputError
from .cells import Row, cell_at, cell_text
from .picture_names import first_picture
from .records import image_name
from .shops import SHOPS, Shop

# Most specific first: a table with `caption` and `description` means the former.
USUAL_NAMES = {
    "caption": (
        *("caption", "captions", "text", "description", "sentence", "sentences"),
        *("comment", "alt_text", "caption_abstract", "image_description"),
    ),
    "image": (
        *("image", "file_name", "image_file", "image_name", "image_path", "file", "picture", "photo", "img", "path"),
        *("images", "image_url", "image_link", "image_src", "source_file"),
    ),
    "category": ("categories", "category"),
    "source": (),
}


def column_key(name: object) -> str:
    """Equal for names that differ only in case, spaces, hyphens and underscores."""
    return _key("" if name is None else str(name))


@lru_cache(4096)
def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def positions(header: Sequence[Any], names: Iterable[str]) -> list[int]:
    """Where `header` has those of `names` that it has, in the order of `names`."""
    keys = list(map(column_key, header))
    return [keys.index(key) for key in dict.fromkeys(map(column_key, names)) if key and key in keys]


@dataclass(frozen=True)
class Layout:
    """The positions of the columns that are read."""

    header: Sequence[Any]
    captions: Sequence[int]
    images: Sequence[int]
    category: int | None
    shop: Shop | None
    sources: Sequence[int]  # of the captions, in their order

    def picture(self, cells: Sequence[Any], place: str) -> str:
        for at in self.images:
            cell = cell_at(cells, at)
            cell = next(iter(cell), None) if isinstance(cell, list) else cell
            cell = cell["path"] if isinstance(cell, dict) and "path" in cell else cell  # as Hugging Face saves one
            if name := first_picture(cell_text(cell, place)):
                return image_name(name)
        return ""

    def with_pictures(self, rows: Callable[[], Iterable[Row]], file: object) -> Iterator[tuple[Row, str]]:
        """Each row with its picture. In a shop's export, a row without one has its product's."""
        shared: dict[str, str] = {}
        parent = None
        if self.shop and self.images:
            parent = next(iter(positions(self.header, [self.shop.parent])), None)
            # WooCommerce refers to a product by its SKU, or as `id:12`.
            prefixes = {
                at: "id:" if column_key(self.header[at]) == "id" else ""
                for at in positions(self.header, self.shop.product)
            }
            for number, cells in rows() if parent is not None else ():
                if picture := self.picture(cells, f"{file}, line {number}"):
                    for at, prefix in prefixes.items():
                        if key := cell_at(cells, at):
                            shared.setdefault(f"{prefix}{key}", picture)
        for number, cells in rows():
            picture = self.picture(cells, f"{file}, line {number}")
            yield (number, cells), picture or shared.get(str(cell_at(cells, parent)), "")


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns, where they are not the usual ones. An empty name means no such column."""

    caption: str | Sequence[str] | None = None
    image: str | None = None
    category: str | None = None
    sheet: str | None = None  # of a workbook
    source: str | Sequence[str] | None = None  # what each column of captions translates

    @property
    def names_any(self) -> bool:
        return any(getattr(self, role) is not None for role in USUAL_NAMES)

    def named(self, role: str) -> list[str] | None:
        chosen = getattr(self, role)
        return None if chosen is None else list(filter(None, [chosen] if isinstance(chosen, str) else chosen))

    def matches(self, role: str, header: Sequence[Any]) -> list[int]:
        """The positions in `header` of the columns that were named for `role`, or else of its best usual name."""
        if (named := self.named(role)) is not None:
            return positions(header, named)
        shop = _shop_of(header)
        of_shop = {"caption": shop.captions, "image": shop.images}.get(role, ()) if shop else ()
        return positions(header, of_shop) or positions(header, USUAL_NAMES[role])[:1]

    def locate(self, header: Sequence[Any], place: str) -> Layout:
        keys, found = list(map(column_key, header)), {role: self.matches(role, header) for role in USUAL_NAMES}
        for role, places in found.items():
            if twice := [header[at] for at in places if keys.count(keys[at]) > 1]:
                raise InputError(f"{place}: two columns are named {twice[0]!r}; rename one")
            if (role == "caption" and not places) or any(column_key(n) not in keys for n in self.named(role) or ()):
                raise self.missing(role, header, place)
        captions, sources = found["caption"], found["source"]
        if sources and (len(sources) != len(captions) or set(sources) & set(captions)):
            raise InputError(f"{place}: each --source-column needs another column as its --caption-column; name both")
        return Layout(header, captions, found["image"], next(iter(found["category"]), None), _shop_of(header), sources)

    def missing(self, role: str, header: Sequence[Any], place: str) -> InputError:
        names = ", ".join(repr(str(cell)[:30]) for cell in header[:12] if cell)
        wanted = next((name for name in self.named(role) or () if not positions(header, [name])), role)
        return InputError(f"{place}: no column {wanted!r} among {names}; name it with --{role}-column")


def _shop_of(header: Sequence[Any]) -> Shop | None:
    return next((shop for shop in SHOPS if len(positions(header, shop.marks)) == len(shop.marks)), None)

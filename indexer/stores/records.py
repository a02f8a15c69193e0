"""What an index holds, and the 64-bit keys that it is filed under. Every key derives from content alone.

A picture's id is the `content_id` of its name. Ids also break ties, so neither the store nor the order of indexing
changes a result.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..captions.records import Caption, content_id
from ..pictures.picture import Picture
from .manifest import Edit, Manifest

TRANSLATIONS = content_id("", "", "", "")  # the key of every caption that has a source


class Mark(StrEnum):
    """What an index remembers of a picture that it does not hold, by the picture's `identity_keys`."""

    EXCLUDED = "excluded"  # it is to stay out
    DEPARTED = "departed"  # it was removed, but the statistics still count its captions


class Group(NamedTuple):
    """What is stored and changed together: a picture with its captions, or the repeats of a text that has none."""

    key: int  # the picture's id, or else the `text_key`
    picture: Picture | None
    captions: Mapping[int, Caption]  # by id
    place: int = 0  # a hash of the path that the picture was read from, which can be shared where the path cannot

    def same_picture(self, other: "Group") -> bool:
        def facts(group: Group) -> object:
            if not (picture := group.picture):
                return None
            vector = None if picture.vector is None else picture.vector.tobytes()
            return picture.digest, vector, picture.categories, origin_of(picture), group.place

        return facts(self) == facts(other)


@dataclass(frozen=True)
class Change:
    """Groups as they are, and as they are to be. A group that is to go is in `before` alone."""

    edit: Edit
    before: Sequence[Group]
    after: Sequence[Group]
    excluded: Sequence[int] = ()  # marks that are new
    encoder: Mapping[str, str | None] = field(default_factory=dict)  # fields of the manifest, for its first vectors

    def __bool__(self) -> bool:
        return bool(self.before or self.after or self.excluded)

    @property
    def marks(self) -> dict[Mark, list[int]]:
        """A picture whose file is replaced departs too, as the statistics have counted what was said of that file."""
        staying = {key for group in self.after if group.picture for key in identity_keys(group.picture)}
        had = {key for group in self.before if group.picture for key in identity_keys(group.picture)}
        return {Mark.EXCLUDED: list(self.excluded), Mark.DEPARTED: sorted(had - staying)}

    @property
    def dropped_captions(self) -> dict[int, Caption]:
        staying = {key for group in self.after for key in group.captions}
        return {key: caption for group in self.before for key, caption in group.captions.items() if key not in staying}

    @property
    def dropped_pictures(self) -> list[Picture]:
        staying = {group.key for group in self.after}
        return [group.picture for group in self.before if group.picture and group.key not in staying]

    def noted_in(self, manifest: Manifest) -> Manifest:
        """The manifest with all of this change but the new counts of the records."""
        had, has = ({key for group in groups for key in group.captions} for groups in (self.before, self.after))
        pictures = {group.key for group in (*self.before, *self.after) if group.picture}
        widths = (len(g.picture.vector) for g in self.after if g.picture and g.picture.vector is not None)
        if not manifest.width and (width := next(widths, 0)):
            manifest = replace(manifest, width=width, **self.encoder)  # type: ignore[arg-type]
        manifest = replace(manifest, excluded=manifest.excluded + len(self.excluded))
        return manifest.after(self.edit, len(had ^ has) + len(pictures))


def with_ids(captions: Iterable[Caption]) -> dict[int, Caption]:
    """Equal captions are told apart by a count, as two people may write the same."""
    found: dict[int, Caption] = {}
    repeats: dict[Caption, int] = {}
    for caption in captions:
        repeats[caption] = repeat = repeats.get(caption, -1) + 1
        origin = (caption.source, caption.source_language, str(caption.corrected)) if any(caption[2:]) else ()
        found[content_id(caption.image, caption.text, str(repeat), *origin)] = caption
    return found


def group_key(image: str, text: str) -> int:
    return content_id(image) if image else text_key(text)


def text_key(text: str) -> int:
    return content_id("", text)


def source_key(source: str) -> int:
    return content_id("", "", source)


def caption_keys(caption: Caption) -> list[int]:
    return [text_key(caption.text), *([source_key(caption.source), TRANSLATIONS] if caption.source else ())]


def identity_keys(picture: Picture) -> list[int]:
    """Hashes of its name, its file and its vector, as far as they are known. Pictures that share one are the same."""
    return list(filter(None, [picture.name and content_id(picture.name), *picture.content_keys]))  # type: ignore[list-item]


def category_key(categories: Iterable[str]) -> int:
    """Equal for equal sets, and 0 for the empty one."""
    return content_id(*sorted(categories)) if categories else 0


def origin_of(picture: Picture) -> str:
    return picture.category_origin if picture.categories else ""


def place_of(picture: Picture | None) -> int:
    return content_id(str(picture.file)) if picture and isinstance(picture.file, Path) else 0


def id_array(ids: Iterable[int] = ()) -> np.ndarray:
    return np.fromiter(ids, np.uint64)

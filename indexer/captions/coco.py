"""COCO captions and instances files."""

import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import msgspec

from ..runtime.errors import InputError
from .objects import decode_json
from .records import Entry, caption_text, category_set, image_name

Id = int | float | str


class _Record(msgspec.Struct, gc=False):
    """Only the fields that are named are kept, which is a small part of an instances file."""

    __getitem__ = object.__getattribute__  # pycocotools expects dictionaries


class _Image(_Record, gc=False):
    id: Id
    file_name: str


class _Annotation(_Record, gc=False):
    image_id: Id
    caption: str | None = None
    category_id: Id | None = None

    id = 0  # files leave these out or repeat them, and only pycocotools asks for one


class _Category(_Record, gc=False):
    id: Id
    name: str


class _Dataset(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] | None = None


def read_coco(path: Path, text: bytearray) -> Iterator[Entry]:
    """The captions and the categories that a COCO file gives to its images."""
    from pycocotools.coco import COCO

    dataset, coco = _parse(path, text), COCO()
    text.clear()  # whoever read the file still refers to it
    names: dict[str, str] = {}
    for image in dataset.images:
        name = image_name(image.file_name)
        if names.setdefault(sys.intern(str(image.id)), name) != name:
            raise InputError(f"{path}: two images have the id {image.id}; give each its own")
    for annotation in dataset.annotations:
        annotation.image_id = sys.intern(str(annotation.image_id))  # files mix 7 and "7"
    coco.dataset = {"annotations": dataset.annotations}
    with redirect_stdout(io.StringIO()):
        coco.createIndex()
    categories = {str(category.id): category.name for category in dataset.categories or ()}
    for image_id, annotations in coco.imgToAnns.items():
        if image_id not in names:
            raise InputError(f"{path}: an annotation names image {image_id}; add it to 'images'")
        name, place = names[image_id], f"{path}, image {image_id}"
        if labels := {str(note.category_id) for note in annotations if note.category_id is not None}:
            if unknown := labels - categories.keys():
                raise InputError(f"{path}: the category {min(unknown)} is missing; add it to 'categories'")
            yield Entry(name, categories=category_set(categories[label] for label in labels))
        yield from (Entry(name, caption_text(note.caption, place)) for note in annotations if note.caption)


def _parse(path: Path, text: bytearray) -> _Dataset:
    try:
        return decode_json(path, text, _Dataset)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: not a COCO file ({error}); follow COCO's format, or write an array") from None

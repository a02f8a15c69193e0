"""COCO captions and instances files."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ..errors import InputError
from .records import Entry, caption_text, category_set, image_name


def read_coco(dataset: Any, path: Path) -> Iterator[Entry]:
    """The captions and the categories that a parsed COCO file gives to its images."""
    from pycocotools.coco import COCO

    if not isinstance(dataset, dict) or not {"images", "annotations"} <= dataset.keys():
        raise InputError(f"{path}: not a COCO file; it needs 'images' and 'annotations'")
    try:
        coco = COCO()
        coco.dataset = _with_text_ids(dataset)
        with redirect_stdout(io.StringIO()):
            coco.createIndex()
        categories = {str(category["id"]): category["name"] for category in dataset.get("categories") or ()}
        names: dict[str, str] = {}
        for image in dataset["images"]:
            name = image_name(image["file_name"])
            if names.setdefault(image["id"], name) != name:
                raise InputError(f"{path}: two images have the id {image['id']}; give each its own")
        for image_id, annotations in coco.imgToAnns.items():
            if image_id not in names:
                raise InputError(f"{path}: an annotation names image {image_id}; add it to 'images'")
            labels = (categories[str(a["category_id"])] for a in annotations if "category_id" in a)
            yield Entry(names[image_id], categories=category_set(labels))
            for annotation in annotations:
                if text := annotation.get("caption"):
                    yield Entry(names[image_id], caption_text(text, f"{path}, image {image_id}"))
    except KeyError as error:
        raise InputError(f"{path}: the field or category {error} is missing; add it") from None
    except (TypeError, AttributeError):
        raise InputError(f"{path}: a record has a field of the wrong type; follow COCO's format") from None


def _with_text_ids(dataset: dict[str, Any]) -> dict[str, Any]:
    """Files mix 7 and "7" and leave out annotation ids; pycocotools copes with neither."""
    for image in dataset["images"]:
        image["id"] = str(image["id"])
    for number, annotation in enumerate(dataset["annotations"]):
        annotation["id"] = number
        annotation["image_id"] = str(annotation["image_id"])
    return {"images": dataset["images"], "annotations": dataset["annotations"]}

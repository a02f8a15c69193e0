"""The caption and image documents that the server searches."""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

import numpy as np

from ..generation import Generation

Document = tuple[str, dict[str, Any]]  # the id and the source


def feature_name(word: str) -> str:
    """A word as a key of a sparse vector, where a dot would be a path. No token holds a space."""
    return word.replace(".", " dot ")


def caption_documents(generation: Generation) -> Iterator[Document]:
    words, types = generation.words, generation.ragged("types")
    features = list(map(feature_name, words))
    images = [_image_fields(generation, image) for image in range(generation.manifest.images)] + [{}]
    ids, owners = generation.arrays["caption_id"].tolist(), generation.arrays["caption_image"].tolist()
    # In order of size, `shares` is nearly constant within a block of postings, so the server can skip most blocks.
    for row in np.argsort(types.lengths, kind="stable").tolist():
        own = types[row].tolist()
        source = {
            "kind": "caption",
            "row": row,
            "caption": generation.caption(row),
            "types": [words[word] for word in own],
            "shares": dict.fromkeys([features[word] for word in own], 1 / max(len(own), 1)),
        }
        yield f"caption-{ids[row]:016x}", source | images[owners[row]]


def image_documents(generation: Generation) -> Iterator[Document]:
    for image in range(generation.manifest.images):
        picture = generation.picture(image)
        source = {
            "kind": "image",
            "row": image,
            "sha256": picture.digest.hex() if picture.digest else None,
            "location": str(picture.file) if picture.file else None,
        }
        if picture.vector is not None:
            source["vector"] = picture.vector
        yield f"image-{image}", source | _image_fields(generation, image)


def picture_fields(name: str | None, categories: Iterable[str], origin: str | None) -> dict[str, Any]:
    """`picture` is the name as the path of an address, since Kibana can escape all of a value or none."""
    return {
        "image": name,
        "picture": quote(name, errors="replace") if name else None,
        "categories": sorted(categories),
        "category_origin": origin or None,
    }


def _image_fields(generation: Generation, image: int) -> dict[str, Any]:
    origin = generation.string("image_category_origin", image)
    return {"image_row": image} | picture_fields(generation.image_name(image), generation.categories(image), origin)

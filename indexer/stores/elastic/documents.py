"""The caption and image documents that the server searches."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import numpy as np

from ..generation import Generation

Document = tuple[str, dict[str, Any]]  # the id and the source

_BLOCK = 4096  # captions


def feature_name(word: str) -> str:
    """A word as a key of a sparse vector, where a dot would be a path. No token holds a space."""
    return word.replace(".", " dot ")


def caption_documents(generation: Generation) -> Iterator[Document]:
    arrays, types, texts = generation.arrays, generation.ragged("types"), generation.ragged("caption_text")
    words, features = np.array(generation.words, object), np.array(list(map(feature_name, generation.words)), object)
    images = [_image_fields(generation, image) for image in range(generation.manifest.images)] + [{}]
    order = _like_with_like(generation)
    for rows in np.array_split(order, len(order) // _BLOCK + 1):
        own = types.take(rows)
        spelled, named = words[own.values].tolist(), features[own.values].tolist()
        columns = rows.tolist(), arrays["caption_id"][rows].tolist(), arrays["caption_image"][rows].tolist()
        spans = pairwise(own.offsets.tolist())
        for row, key, image, text, (start, end) in zip(*columns, texts.take(rows).texts(), spans, strict=True):
            source = {
                "kind": "caption",
                "row": row,
                "caption": text,
                "types": spelled[start:end],
                "shares": dict.fromkeys(named[start:end], 1 / max(end - start, 1)),
                **images[image],
            }
            yield f"caption-{key:016x}", source


def _like_with_like(generation: Generation) -> np.ndarray:
    """By size and then by which common words they have, so that the server can skip most blocks of postings."""
    types, postings = generation.ragged("types"), generation.ragged("postings")
    has = np.zeros(len(types), np.uint64)
    for place, word in enumerate(np.argsort(-postings.lengths, kind="stable")[:64]):
        has[postings[word]] |= np.uint64(1 << 63 - place)
    return np.lexsort((has, types.lengths))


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

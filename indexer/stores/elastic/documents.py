"""Records as the documents that the server searches, and back.

Each has its `record`: all that a reader wants of it but a vector, in a doc value, which costs far less to fetch than
`_source`. A caption's includes its picture's, so a hit needs no second request.
"""

from binascii import b2a_base64
from collections.abc import Iterable, Iterator
from decimal import ROUND_UP, Context
from functools import cache
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import numpy as np
import orjson

from ...captions.records import Caption, content_id
from ...pictures.picture import Picture
from ..collection import Record
from ..records import Group, Mark, caption_keys, category_key, id_array, identity_keys, origin_of
from ..segment import Segment
from .sketch import Sketching

Fields = dict[str, Any]
Document = tuple[str, Fields | None]  # the id and the source, or None to delete it

HEAD = "manifest"  # the id of the document that describes the index
ID_SHIFT = 1 << 63  # the server's numbers have a sign
_BLOCK = 4096  # records


def feature_name(word: str) -> str:
    """A word as a key of a sparse vector, where a dot would be a path. No token holds a space."""
    return word.replace(".", " dot ")


def key_term(key: int) -> str:
    return f"{key:016x}"


def document_id(kind: str, key: int) -> str:
    return f"{kind}-{key:016x}"


def caption_documents(segment: Segment) -> Iterator[Document]:
    arrays, types = segment.arrays, segment.ragged("types")
    words, features = np.array(segment.words, object), np.array(list(map(feature_name, segment.words)), object)
    pictures = [*map(_shared_with_captions, segment.pictures(np.arange(len(arrays["image_id"])))), ([], [], {})]
    order = _like_with_like(segment)
    for rows in np.array_split(order, len(order) // _BLOCK + 1):
        row_types = types.take(rows)
        spelled, named = words[row_types.values].tolist(), features[row_types.values].tolist()
        columns = arrays["caption_id"][rows].tolist(), arrays["caption_image"][rows].tolist(), segment.captions(rows)
        for key, image, caption, (start, end) in zip(*columns, pairwise(row_types.offsets.tolist()), strict=True):
            (record, keys, fields), origin = pictures[image], caption[2:] if any(caption[2:]) else ()
            source = {
                "kind": "caption",
                "id": key - ID_SHIFT,
                "keys": [*keys, *map(key_term, caption_keys(caption))],
                "record": _binary(orjson.dumps([caption.text, record, *origin])),
                "caption": caption.text,
                "types": spelled[start:end],
                "shares": dict.fromkeys(named[start:end], _share(end - start)),
                **fields,
            }
            if origin:
                source |= zip(Caption._fields[2:], origin, strict=True)
            yield document_id("caption", key), source


@cache
def _share(types: int) -> float:
    """1 / types, rounded up to four digits. The server keeps fewer, and a caption repeats it for each type."""
    return float(Context(4, ROUND_UP).divide(1, max(types, 1)))


def _like_with_like(segment: Segment) -> np.ndarray:
    """Order captions by size, then by their common words, so that the server can skip most blocks of postings."""
    types, postings = segment.ragged("types"), segment.ragged("postings")
    has = np.zeros(len(types), np.uint64)
    for place, word in enumerate(np.argsort(-postings.lengths, kind="stable")[:64]):
        has[postings[word]] |= np.uint64(1 << 63 - place)
    return np.lexsort((has, types.lengths))


def image_documents(segment: Segment, sketching: Sketching | None) -> Iterator[Document]:
    arrays, count = segment.arrays, len(segment.arrays["image_id"])
    for rows in np.array_split(np.arange(count), count // _BLOCK + 1):
        numbers = (arrays[name][rows].tolist() for name in ("image_id", "image_place"))
        at = arrays["image_vector"][rows]
        sketches = iter(_sketches(arrays["vectors"][at[at >= 0]], sketching))
        for picture, key, place in zip(segment.pictures(rows), *numbers, strict=True):
            (record, keys, fields), identity = _shared_with_captions(picture), identity_keys(picture)
            source = {
                "kind": "image",
                "id": key - ID_SHIFT,
                "keys": list({*keys, *map(key_term, identity)}),
                "record": _binary(orjson.dumps([record, place, identity])),
                "sha256": picture.digest and picture.digest.hex(),
                **fields,
            }
            if picture.vector is not None:
                sketch = next(sketches)
                source |= {"vector": picture.vector} | ({"sketch": sketch} if sketch else {"sketched": False})
            yield document_id("image", key), source


def _sketches(vectors: np.ndarray, sketching: Sketching | None) -> list[str | None]:
    """None for a vector that is too unlike the others. Every search measures those in full."""
    if not sketching or not len(vectors):
        return [None] * len(vectors)
    return [
        sketch if error <= sketching.error else None for sketch, error in zip(*sketching.sketches(vectors), strict=True)
    ]


def mark_documents(mark: Mark, keys: Iterable[int]) -> Iterator[Document]:
    marks = id_array(keys).astype("<u8")
    for start in range(0, len(marks), _BLOCK):
        key = content_id(mark, (data := marks[start : start + _BLOCK].tobytes()).hex())
        yield document_id(mark, key), {"kind": mark.value, "id": key - ID_SHIFT, "record": _binary(data)}


def _shared_with_captions(picture: Picture) -> tuple[list[Any], list[str], Fields]:
    """Its record, its keys and its fields. Its path is in none of them."""
    record = [
        picture.name,
        picture.digest.hex() if picture.digest else "",
        origin_of(picture),
        *sorted(picture.categories),
    ]
    keys = filter(None, [content_id(picture.name), category_key(picture.categories) and set_key(picture.categories)])
    return record, list(map(key_term, keys)), picture_fields(picture.name, picture.categories, origin_of(picture))


def set_key(categories: Iterable[str]) -> int:
    """Unlike the key of a picture that happens to have a category's name."""
    return category_key(categories) ^ 1


def picture_fields(name: str | None, categories: Iterable[str], origin: str | None) -> Fields:
    """`picture` is the name escaped for a URL path, since Kibana can only escape all of a value or none."""
    return {
        "image": name,
        "picture": quote(name, errors="replace") if name else None,
        "categories": sorted(categories),
        "category_origin": origin or None,
    }


def _binary(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def text_and_image_in(record: bytes) -> tuple[str, str]:
    text, picture, *_ = orjson.loads(record)
    return text, picture[0] if picture else ""


def caption_in(record: bytes) -> Record:
    text, picture, *origin = orjson.loads(record)
    return Caption(picture[0] if picture else "", text, *origin), _picture(picture) if picture else None


def group_in(record: bytes, vector: list[float] | None) -> Group:
    """A picture's group, but for its captions."""
    picture, place, _ = orjson.loads(record)
    return Group(content_id(picture[0]), _picture(picture, vector), {}, place)


def identity_in(record: bytes) -> list[int]:
    return orjson.loads(record)[2]


def _picture(record: list[str], vector: list[float] | None = None) -> Picture:
    name, digest, origin, *categories = record
    numbers = None if vector is None else np.array(vector, np.float32)
    return Picture(name, None, bytes.fromhex(digest) or None, numbers, frozenset(categories), origin)

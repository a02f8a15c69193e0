"""A segment: whole groups of records as arrays, which never change. docs/storage.md lists the arrays.

Captions and pictures are each in the order of their ids. Words are numbered within the segment.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import orjson

from ..captions.records import Caption
from ..language.corpus import UNKNOWN, Ragged, number_texts, runs, types_and_postings
from ..pictures.picture import Picture
from ..runtime.array_file import Arrays, pack, unpack
from ..runtime.spill import spilled
from .records import Group, caption_keys, category_key, id_array, identity_keys, origin_of

_CATEGORY_SEPARATOR = "\n"
_BLOCK = 8192  # pictures that are read at once


@dataclass(frozen=True, eq=False)
class Segment:
    arrays: Arrays

    @classmethod
    def of(cls, groups: Iterable[Group]) -> Self:
        """The order of the groups makes no difference. A large segment is mapped from a temporary file."""
        groups = sorted(groups, key=lambda group: (group.picture is None, group.key))
        arrays = _caption_arrays(groups) | _picture_arrays([group for group in groups if group.picture])
        return cls(unpack(spilled(pack(arrays))))

    def ragged(self, name: str) -> Ragged:
        return Ragged(self.arrays[name], self.arrays[f"{name}_offsets"])

    def strings(self, name: str, rows: np.ndarray) -> Iterator[str]:
        return self.ragged(name).take(rows).texts()

    @cached_property
    def words(self) -> list[str]:
        return self.arrays["words"].tobytes().decode().split("\n")

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids_of(self, words: Iterable[str]) -> np.ndarray:
        ids = self._word_ids
        return np.array([ids.get(word, UNKNOWN) for word in words], np.int32)

    def filed_under(self, directory: str, keys: np.ndarray) -> Ragged:
        """For each key, the rows that a directory lists under it."""
        filed, rows = self.arrays[f"{directory}_keys"], self.arrays[f"{directory}_rows"]
        starts = filed.searchsorted(keys)
        lengths = filed.searchsorted(keys, "right") - starts
        return Ragged.from_lengths(rows[runs(starts, lengths)], lengths)

    def captions(self, rows: np.ndarray) -> list[Caption]:
        images = self.arrays["caption_image"][rows]
        names = self.strings("image_name", images[images >= 0])
        columns = images.tolist(), self.strings("caption_text", rows), self.strings("caption_origin", rows)
        return [
            Caption(next(names) if image >= 0 else "", text, *(orjson.loads(origin) if origin else ()))
            for image, text, origin in zip(*columns, strict=True)
        ]

    def pictures(self, rows: np.ndarray) -> list[Picture]:
        texts = (self.strings(f"image_{name}", rows) for name in ("name", "location", "categories", "category_origin"))
        vectors, at = self.arrays["vectors"], self.arrays["image_vector"][rows].tolist()
        digests = [digest if any(digest) else None for digest in map(bytes, self.arrays["image_digest"][rows])]
        return [
            Picture(
                name,
                Path(location) if location else None,
                digest,
                vectors[vector] if vector >= 0 else None,
                frozenset(categories.split(_CATEGORY_SEPARATOR) if categories else ()),
                origin,
            )
            for name, location, categories, origin, digest, vector in zip(*texts, digests, at, strict=True)
        ]

    def picture_groups(self, rows: np.ndarray) -> Iterator[Group]:
        for block in np.array_split(rows, len(rows) // _BLOCK + 1):
            owned = self.ragged("image_captions").take(block)
            captions = zip(self.arrays["caption_id"][owned.values].tolist(), self.captions(owned.values), strict=True)
            numbers = (self.arrays[name][block].tolist() for name in ("image_id", "image_place"))
            for picture, count, key, place in zip(self.pictures(block), owned.lengths.tolist(), *numbers, strict=True):
                yield Group(key, picture, dict(next(captions) for _ in range(count)), place)


def _caption_arrays(groups: Sequence[Group]) -> dict[str, np.ndarray]:
    """The groups that have a picture come first."""
    ids = id_array(chain.from_iterable(group.captions for group in groups))
    order, listed = ids.argsort(), list(chain.from_iterable(group.captions.values() for group in groups))
    captions = [listed[at] for at in order.tolist()]
    images = np.array([at if group.picture else -1 for at, group in enumerate(groups)], np.int32)
    owners = images.repeat([len(group.captions) for group in groups])[order]
    owned = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :].astype(np.int32)
    words, tokens = number_texts(caption.text for caption in captions)
    types, postings = types_and_postings(tokens, len(words))
    origins = (orjson.dumps(caption[2:]).decode() if any(caption[2:]) else "" for caption in captions)
    return {
        "caption_id": ids[order],
        "caption_image": owners,
        "words": np.frombuffer("\n".join(words).encode(), np.uint8),
        **_ragged("caption_text", Ragged.of_texts(caption.text for caption in captions)),
        **_ragged("caption_origin", Ragged.of_texts(origins)),
        **_ragged("tokens", tokens),
        **_ragged("types", types),
        **_ragged("postings", postings),
        **_ragged("image_captions", Ragged.from_lengths(owned, [len(g.captions) for g in groups if g.picture])),
        **_directory("caption", map(caption_keys, captions)),
    }


def _picture_arrays(groups: Sequence[Group]) -> dict[str, np.ndarray]:
    pictures = [group.picture for group in groups if group.picture]
    rows = [picture.vector for picture in pictures if picture.vector is not None]
    vectors = np.array(rows, np.float32) if rows else np.empty((0, 0), np.float32)
    has_vector = np.array([picture.vector is not None for picture in pictures], bool)
    digests = b"".join(picture.digest or bytes(32) for picture in pictures)
    texts = {
        "image_name": (p.name for p in pictures),
        "image_location": (str(p.file) if isinstance(p.file, Path) else "" for p in pictures),
        "image_categories": (_CATEGORY_SEPARATOR.join(sorted(p.categories)) for p in pictures),
        "image_category_origin": map(origin_of, pictures),
    }
    return {
        "image_id": id_array(group.key for group in groups),
        "image_place": id_array(group.place for group in groups),
        "image_digest": np.frombuffer(digests, np.uint8).reshape(-1, 32),
        "vectors": vectors,
        "vector_squares": np.einsum("ij,ij->i", vectors, vectors),
        "vector_image": np.flatnonzero(has_vector).astype(np.int32),
        "image_vector": np.where(has_vector, np.cumsum(has_vector) - 1, -1).astype(np.int32),
        **{
            key: array
            for name, column in texts.items()
            for key, array in _ragged(name, Ragged.of_texts(column)).items()
        },
        **_directory("identity", map(identity_keys, pictures)),
        **_directory("category_set", ([category_key(p.categories)] if p.categories else [] for p in pictures)),
    }


def _directory(name: str, keys_of_rows: Iterable[Sequence[int]]) -> dict[str, np.ndarray]:
    """Sorted keys and their rows, for binary search."""
    listed = list(keys_of_rows)
    keys = Ragged.from_lengths(id_array(chain.from_iterable(listed)), list(map(len, listed)))
    order = keys.values.argsort(kind="stable")
    return {f"{name}_keys": keys.values[order], f"{name}_rows": keys.owners[order]}


def _ragged(name: str, ragged: Ragged) -> dict[str, np.ndarray]:
    return {name: ragged.values, f"{name}_offsets": ragged.offsets}

"""Making a whole collection from a stream of records, a segment at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from ..captions.records import Caption, content_id
from ..language import language_code
from ..language.corpus import SPECIAL_WORDS
from ..language.idf import has_frequencies
from ..pictures.picture import Picture
from ..runtime.array_file import bytes_of
from ..runtime.batches import batches
from .collection import Collection
from .counting import count_statistics
from .embedded_search import EmbeddedCollection, LiveSegment
from .manifest import FORMAT, Input, Manifest
from .records import Group, Mark, group_key, id_array, place_of, with_ids
from .segment import Segment
from .spool import Row, sorted_parts

SEGMENT_MEMORY = 700 << 20  # bytes that the groups of one segment may take while it is made

_CONTENT = "caption_id", "image_id", "image_digest", "image_categories", "image_category_origin", "vectors"


def segments_of(groups: Iterable[Group]) -> list[Segment]:
    """The groups must come in the order of their keys, so that the same records always give the same segments."""
    return list(map(Segment.of, batches(groups, SEGMENT_MEMORY, _memory_of))) or [Segment.of([])]


def _memory_of(group: Group) -> int:
    vector = 0 if group.picture is None or group.picture.vector is None else 4 * len(group.picture.vector)
    return vector + sum(400 + 8 * (len(caption.text) + len(caption.source)) for caption in group.captions.values())


def assemble(
    segments: Sequence[Segment],
    language: str,
    encoder: str | None = None,
    encoder_digest: str | None = None,
    inputs: Sequence[Input] = (),
    excluded: Iterable[int] = (),
) -> EmbeddedCollection:
    """The segments with their statistics. `language` may have a script and a region."""
    code, marks = language_code(language), np.unique(id_array(excluded))
    statistics, digest = count_statistics(segments, code), hashlib.sha256()
    for array in (segment.arrays[name] for segment in segments for name in _CONTENT):
        digest.update(bytes_of(array).data)
    width = max((segment.arrays["vectors"].shape[1] for segment in segments), default=0)
    manifest = Manifest(
        code,
        "wordfreq" if has_frequencies(code) else "captions",
        encoder if width else None,
        encoder_digest if width else None,
        width,
        *(0, 0, 0),
        list(inputs),
        digest.hexdigest(),
        language_tag=language if "-" in language else None,
        words=len(statistics.words) - len(SPECIAL_WORDS),
        excluded=len(marks),
    )
    return EmbeddedCollection.counted(manifest, statistics, list(map(LiveSegment, segments)), {Mark.EXCLUDED: marks})


def collection_of(captions: Iterable[Caption], pictures: Iterable[Picture], language: str) -> EmbeddedCollection:
    """`pictures` has one entry for each image that `captions` names."""
    pieces = chain(
        (Group(group_key(caption.image, caption.text), None, {0: caption}) for caption in captions),
        (Group(content_id(picture.name), picture, {}, place_of(picture)) for picture in pictures),
    )
    return assemble(segments_of(_gathered(pieces)), language)


def compacted(collection: Collection) -> EmbeddedCollection:
    """What a fresh build of the same records would be, but that it remembers its edits."""
    old = collection.manifest
    if isinstance(collection, EmbeddedCollection) and old.format == FORMAT and not old.uncounted:
        return collection
    segments, excluded = segments_of(_gathered(collection.pieces())), collection.marks(Mark.EXCLUDED).tolist()
    fresh = assemble(segments, old.tag, old.encoder, old.encoder_digest, old.inputs, excluded)
    return fresh.described_by(replace(fresh.manifest, edits=old.edits))


def _gathered(pieces: Iterable[Group]) -> Iterator[Group]:
    """Whole groups, in order. Captions whose picture an interrupted edit never stored get a bare one."""
    for key, rows in chain.from_iterable(sorted_parts((piece.key, _flattened(piece)) for piece in pieces)):
        captions = [Caption(*fields) for row in rows for fields in row[0]]
        picture, place = Picture(captions[0].image) if captions and captions[0].image else None, 0
        for _, name, location, digest, data, categories, origin, place in (row for row in rows if row[1:]):  # noqa: B007
            vector = np.frombuffer(data, np.float32) if data else None
            picture = Picture(name, Path(location) if location else None, digest, vector, categories, origin)
        if captions:
            yield Group(key, picture, with_ids(captions), place)


def _flattened(piece: Group) -> Row:
    captions = list(map(tuple, piece.captions.values()))
    if not (picture := piece.picture):
        return (captions,)
    location = str(picture.file) if isinstance(picture.file, Path) else ""
    data = b"" if picture.vector is None else picture.vector.astype(np.float32, copy=False).tobytes()
    return (
        captions,
        picture.name,
        location,
        picture.digest,
        data,
        picture.categories,
        picture.category_origin,
        piece.place,
    )

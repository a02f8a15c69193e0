"""`pivots add` and `remove`. Each assembles a new collection from the old, so the result equals a fresh build."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from .build import IndexSummary, handed_over
from .captions import read_captions
from .captions.columns import Columns
from .captions.records import Caption, image_name
from .intake import Intake
from .pictures.encoder import ImageEncoder
from .pictures.picture import Picture, encode_pictures
from .pictures.source import PictureSource
from .runtime.errors import InputError
from .runtime.files import PathLike, Paths, as_paths, read_lines
from .runtime.keywords import takes
from .runtime.progress import log
from .stores import locate
from .stores.assembly import assemble
from .stores.collection import Collection
from .stores.elastic.options import ElasticOptions
from .stores.interface import Conflict, Location
from .stores.manifest import Input, Manifest

_ATTEMPTS = 20


@dataclass(frozen=True)
class _Contents:
    manifest: Manifest
    captions: Counter[Caption]
    pictures: Mapping[str, Picture]

    @classmethod
    def of(cls, collection: Collection) -> Self:
        pictures = list(map(collection.picture, range(collection.manifest.images)))
        names, owners = [*(picture.name for picture in pictures), ""], collection.arrays["caption_image"].tolist()
        captions = Counter(Caption(names[image], collection.caption(row)) for row, image in enumerate(owners))
        return cls(collection.manifest, captions, {picture.name: picture for picture in pictures})


@dataclass(frozen=True, kw_only=True)
class Addition(Intake):
    replace_captions: bool = False


@takes(Addition)
def add(intake: Addition) -> IndexSummary:
    """Add captions and pictures to an index.

    A picture whose file or vector has changed is replaced. With `replace_captions`, so are the captions of
    every picture that the files name.
    """
    location = locate(intake.index, intake.elastic)
    added, found, excluded = intake.read()
    faults: dict[str, str] = {}

    def change(old: _Contents) -> _Contents:
        manifest, known = old.manifest, [_updated(old.pictures.get(p.name), p, old.manifest) for p in found]
        if manifest.vectors:
            name = intake.encoder or manifest.encoder
            encoder = ImageEncoder(name, intake.device) if name else None
            source = PictureSource(manifest, vectors=intake.stored, encoder=encoder)
            pictures = intake.finish(source.with_vectors(known))
        else:
            model = intake.model()
            manifest = replace(manifest, encoder=model.name, encoder_digest=model.digest) if model else manifest
            pictures = intake.finish(encode_pictures(known, model))
        faults.update((picture.name, picture.fault) for picture in pictures if picture.fault)
        new = {picture.name: picture for picture in pictures}
        replaced = new if intake.replace_captions else {}
        kept = Counter({caption: times for caption, times in old.captions.items() if caption.image not in replaced})
        return _Contents(manifest, kept | Counter(added), {**old.pictures, **new})

    return IndexSummary(_edit(location, change, intake.inputs()), excluded, faults)


def _updated(old: Picture | None, new: Picture, manifest: Manifest) -> Picture:
    """What is known of a picture, where the new files may say less than the index does."""
    if old is None:
        lacks_vector = manifest.vectors and new.vector is None and new.file is None
        return replace(new, fault=new.fault or "no --images or --vectors") if lacks_vector else new
    if new.digest is None and (new.vector is None or new.content_keys[1] == old.content_keys[1]):
        new = replace(new, file=old.file, digest=old.digest)
    if new.digest == old.digest and new.vector is None and old.vector is not None:
        new = replace(new, vector=old.vector, fault=None)
    if (
        not new.categories
        and old.categories
        and (new.digest == old.digest or old.category_origin == new.category_origin)
    ):
        new = replace(new, categories=old.categories, category_origin=old.category_origin)
    return new


def remove(
    index: PathLike,
    *,
    image_list: Paths = None,
    captions: Paths = None,
    columns: Columns | None = None,
    elastic: ElasticOptions | None = None,
) -> IndexSummary:
    """Remove the pictures that `image_list` names, with their captions; and the captions in the files `captions`."""
    lists, files = as_paths(image_list), as_paths(captions)
    if not lists and not files:
        raise InputError("nothing to remove; give --image-list, or files of captions")
    names = {image_name(line) for path in lists for line in read_lines(path)} - {""}
    unwanted = set(read_captions(files, [], columns or Columns()).captions)

    def change(old: _Contents) -> _Contents:
        kept = Counter({c: times for c, times in old.captions.items() if c.image not in names and c not in unwanted})
        if not kept:
            raise InputError(f"{location}: that would remove every caption; check the list")
        return replace(old, captions=kept)

    location = locate(index, elastic)
    return IndexSummary(_edit(location, change, [Input.of("removed", path) for path in (*lists, *files)]))


def _edit(location: Location, change: Callable[[_Contents], _Contents], inputs: Sequence[Input]) -> Manifest:
    """If another writer gets in first, the change is made again to what that one left, so neither is lost."""
    for _ in range(_ATTEMPTS):
        collection = location.open().collection
        old, new = collection.manifest, change(_Contents.of(collection))
        pictures = [new.pictures[name] for name in {caption.image for caption in new.captions} - {""}]
        history = [*old.inputs, *(entry for entry in inputs if not entry.is_among(old.inputs))]
        made_by = new.manifest.encoder, new.manifest.encoder_digest
        captions = list(new.captions.elements())
        del new  # assembling a large collection needs its memory
        edited = assemble(handed_over(captions), pictures, old.tag, made_by[0], made_by[1], history)
        del pictures
        if edited.manifest.digest == old.digest:
            log.info(f"Nothing changed: {location} has {old.contents}.")
            return old
        with suppress(Conflict):
            location.publish(edited, partial(_check_unchanged, old))
            log.info(f"{location} had {old.contents}, and now has {edited.manifest.contents}.")
            return edited.manifest
    raise Conflict(f"{location}: other writers keep changing it; try again later")


def _check_unchanged(base: Manifest, current: Manifest | None) -> None:
    if current != base:
        raise Conflict

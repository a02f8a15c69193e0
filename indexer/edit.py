"""`pivots add`, `remove` and `compact`. An edit touches only its own records, and compaction counts them anew."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from .build import IndexSummary, excluded_from
from .captions import read_captions
from .captions.columns import Columns
from .captions.records import image_name
from .intake import Intake, Reading, pictures_in
from .pictures.encoder import ImageEncoder
from .pictures.picture import Picture, encode_pictures
from .pictures.source import PictureSource
from .runtime.errors import InputError
from .runtime.files import PathLike, Paths, as_paths, read_lines
from .runtime.keywords import takes
from .runtime.progress import log, some_of
from .stores import locate
from .stores.assembly import compacted
from .stores.collection import Collection
from .stores.elastic.options import ElasticOptions
from .stores.interface import Conflict, Location
from .stores.manifest import Edit, Manifest
from .stores.records import Change, Group, id_array, text_key

STALE = 0.1  # the share of its records that may change before an index is compacted unasked
_SAME_PICTURE = 0.1  # the distance, for vectors of unit length, within which two differ only as encodings do


@dataclass(frozen=True, kw_only=True)
class Addition(Intake):
    replace_captions: bool = False


@takes(Addition)
def add(intake: Addition) -> IndexSummary:
    """Add captions and pictures to an index.

    A picture whose file or vector has changed is replaced. With `replace_captions`, so are the captions of
    every picture that the files name.
    """
    return add_from(intake)


def add_from(intake: Addition) -> IndexSummary:
    location = locate(intake.index, intake.elastic)
    old = manifest = _editable(location)
    reading = Reading(intake, old.tag)
    excluded, encoders = excluded_from(location, old), dict[str | None, ImageEncoder | None]()

    def plan(groups: Sequence[Group], collection: Collection) -> Change:
        texts = (caption.text for group in groups if not group.picture for caption in group.captions.values())
        manifest, before = collection.manifest, collection.groups((p.name for p in pictures_in(groups)), texts)
        if not intake.replace_captions:
            _refuse_namesakes(groups, before, intake.labels[0])
        known = [_updated(before.get(group.key), group, manifest) for group in groups]
        name = (intake.encoder or manifest.encoder) if manifest.width else None
        if name not in encoders:  # each part is served by the model that the first has loaded
            encoders[name] = ImageEncoder(name, intake.device) if name else None if manifest.width else intake.model()
        if manifest.width:
            source = PictureSource(manifest, vectors=intake.stored, encoder=encoders[name])
            pictures = source.with_vectors(pictures_in(known))
        else:
            pictures = encode_pictures(pictures_in(known), encoders[name])
        after = []
        for group in reading.finished(known, pictures):
            if (had := before.get(group.key)) and not (intake.replace_captions and group.picture):
                group = group._replace(captions={**had.captions, **group.captions})
            if not had or had.captions.keys() != group.captions.keys() or not had.same_picture(group):
                after.append(group)
        model = None if manifest.width else encoders[name]
        return Change(
            Edit(Path(intake.labels[0]).name),
            [before[group.key] for group in after if group.key in before],
            after,
            sorted(reading.exclusions - excluded),
            {"encoder": model.name, "encoder_digest": model.digest} if model else {},
        )

    for groups in filter(None, reading.parts(excluded)):
        manifest = location.edit(partial(plan, groups))
        excluded |= reading.exclusions
    reading.report()
    return IndexSummary(_finish(location, old, manifest), reading.excluded, reading.faults)


def _refuse_namesakes(groups: Sequence[Group], before: dict[int, Group], source: str) -> None:
    """Cameras reuse their names. Other content is the same picture only in its old place, or with a caption of its."""
    namesakes = sorted(
        new.picture.name
        for new in groups
        if new.picture
        and (old := before.get(new.key))
        and old.picture
        and _differ(old.picture, new.picture)
        and not (new.place and new.place == old.place)
        and {caption.text for caption in new.captions.values()}.isdisjoint(c.text for c in old.captions.values())
    )
    if namesakes:
        raise InputError(
            f"{source}: the index has other pictures under the same names ({some_of(namesakes)}); "
            "name these with their folder, or add --replace-captions to put them in their place"
        )


def _differ(old: Picture, new: Picture) -> bool:
    if old.digest and new.digest:
        return old.digest != new.digest
    if old.vector is None or new.vector is None or len(old.vector) != len(new.vector):
        return False
    return bool(np.linalg.norm(old.vector - new.vector) > _SAME_PICTURE * np.linalg.norm(old.vector))


def _updated(had: Group | None, group: Group, manifest: Manifest) -> Group:
    """What is known of a picture, where the new files may say less than the index does."""
    old, new, place = had and had.picture, group.picture, group.place
    if not new:
        return group
    if not had or not old:
        lacks_vector = manifest.vectors and new.vector is None and new.file is None
        return (
            group._replace(picture=replace(new, fault=new.fault or "no --images or --vectors"))
            if lacks_vector
            else group
        )
    if new.digest is None and (new.vector is None or new.content_keys[1] == old.content_keys[1]):
        new, place = replace(new, file=old.file, digest=old.digest), had.place if old.digest else 0
    if new.digest == old.digest and new.vector is None and old.vector is not None:
        new = replace(new, vector=old.vector, fault=None)
    if (
        not new.categories
        and old.categories
        and (new.digest == old.digest or old.category_origin == new.category_origin)
    ):
        new = replace(new, categories=old.categories, category_origin=old.category_origin)
    return group._replace(picture=new, place=place)


def remove(
    index: PathLike,
    *,
    image_list: Paths = None,
    captions: Paths = None,
    columns: Columns | None = None,
    elastic: ElasticOptions | None = None,
) -> IndexSummary:
    """Remove the pictures that `image_list` names, with their captions; and the captions in the files `captions`.

    A caption that is given without a picture is removed from every picture that has it.
    """
    lists, files = as_paths(image_list), as_paths(captions)
    if not lists and not files:
        raise InputError("nothing to remove; give --image-list, or files of captions")
    # A picture alone, a text alone, or a text of one picture.
    entries = dict.fromkeys((name, "") for path in lists for name in map(image_name, read_lines(path)) if name)
    entries |= dict.fromkeys((c.image, c.text) for c in read_captions(files, [], columns or Columns()).captions)
    texts, matched = [text for name, text in entries if not name], set[tuple[str, str]]()

    def plan(collection: Collection) -> Change:
        having = {caption.image for _, caption in collection.captions_under(id_array(map(text_key, texts)))}
        before, after = [], []
        for group in collection.groups(filter(None, having.union(name for name, _ in entries)), texts).values():
            kept = {}
            for key, (image, text, *_) in group.captions.items():
                if reasons := entries.keys() & {(image, ""), ("", text), (image, text)}:
                    matched.update(reasons)
                else:
                    kept[key] = group.captions[key]
            if len(kept) < len(group.captions) or not kept:
                before.append(group)
                after += [group._replace(captions=kept)] if kept else []
        change = Change(Edit((lists + files)[0].name), before, after)
        if len(change.dropped_captions) >= collection.manifest.captions:
            raise InputError(f"{location}: that would remove every caption; check the list")
        return change

    location = locate(index, elastic)
    old = _editable(location)
    manifest = location.edit(plan)
    if unmatched := [": ".join(filter(None, entry)) for entry in entries if entry not in matched]:
        log.warning(
            f"{len(unmatched):,} of {len(entries):,} entries matched nothing; names and captions must be as they were "
            f"indexed, with their folder and case: {some_of([repr(entry[:200]) for entry in unmatched], 100)}"
        )
    return IndexSummary(_finish(location, old, manifest), unmatched=unmatched)


def compact(index: PathLike, *, elastic: ElasticOptions | None = None) -> IndexSummary:
    """Make an edited index equal to a fresh build: count its statistics anew, and erase what was removed."""
    location = locate(index, elastic)
    manifest = location.compact(compacted)
    log.info(f"{location} is compact, with {manifest.contents}.")
    return IndexSummary(manifest)


def _editable(location: Location) -> Manifest:
    if location.is_outdated():
        log.info(f"Rewriting {location} first, once, for the current format and layout.")
        return location.compact(compacted)
    return location.open().manifest


def _finish(location: Location, old: Manifest, new: Manifest) -> Manifest:
    if new == old:
        log.info(f"Nothing changed: {location} has {old.contents}.")
    else:
        log.info(f"{location} had {old.contents}, and now has {new.contents}.")
    # An index that has lost its last vector must forget their width and encoder.
    if new.uncounted > STALE * (new.captions + new.images) or (new.width and not new.vectors):
        log.info("Compacting it, as much has changed since its statistics were counted.")
        with suppress(Conflict):  # the other writer will find it due
            return location.compact(compacted)
    return new

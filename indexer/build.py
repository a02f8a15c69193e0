"""`pivots index`, `copy` and `info`: publishing a whole collection, and describing one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from .intake import Intake, Reading, pictures_in
from .language import language_code, language_tag
from .language.identification import language_of_captions
from .pictures.picture import encode_pictures
from .runtime.files import PathLike
from .runtime.keywords import takes
from .runtime.progress import log, some_of
from .stores import locate
from .stores.assembly import assemble, compacted, segments_of
from .stores.elastic.options import ElasticOptions
from .stores.interface import Conflict, Location
from .stores.manifest import Input, Manifest
from .stores.records import Mark
from .stores.segment import Segment

_SAMPLE = 200  # captions that their language is guessed from


@dataclass(frozen=True)
class IndexSummary:
    manifest: Manifest
    excluded: list[str] = field(default_factory=list)  # the pictures that `exclude` kept out
    faults: dict[str, str] = field(default_factory=dict)  # pictures left without a vector, and why
    unmatched: list[str] = field(default_factory=list)  # what `remove` was given and the index did not have


@dataclass(frozen=True, kw_only=True)
class Indexing(Intake):
    language: str | None = None
    replace: bool = False


@takes(Indexing)
def index(intake: Indexing) -> IndexSummary:
    """Build an index in a folder or at `http(s)://host:port/name`, from files or from an index of the user's own.

    Pictures get their vectors from `vectors` or `vector_column`, or else from their files in `images` through
    `encoder`. With none of those, the index serves text and category retrieval.
    """
    location = locate(intake.index, intake.elastic)
    old = None if intake.replace else location.manifest()
    language = language_tag(intake.language) if intake.language is not None else old.tag if old else None
    reading = Reading(intake, language or "")
    parts = reading.parts(excluded := excluded_from(location, old))
    first = next(parts, [])  # reads all the captions, whose faults are to be told before any other
    model, inputs = intake.model(old.encoder if old else None), intake.inputs()
    name, digest = (model.name, model.digest) if model else (None, None)
    if old:  # before the slow part, and again when publishing
        _check_same_inputs(location, inputs, old.language if language is None else language, name, old)
        _check_nothing_undone(location, [], len(excluded), old)
    parts = chain([first], parts)
    del first
    segments = segments_of(
        chain.from_iterable(reading.finished(part, encode_pictures(pictures_in(part), model)) for part in parts)
    )
    reading.report()
    collection = assemble(
        segments, language or _language_of(segments[0]), name, digest, inputs, excluded | reading.exclusions
    )
    manifest = collection.manifest
    location.publish(collection, None if intake.replace else partial(_check_replaceable, location, manifest, name))
    if manifest.idf == "captions":
        log.info(f"No general word frequencies for {manifest.tag!r}, so IDF comes from the captions.")
    log.info(f"Indexed {manifest.contents} in {location}.")
    return IndexSummary(manifest, reading.excluded, reading.faults)


def excluded_from(location: Location, manifest: Manifest | None) -> set[int]:
    return set(location.open().marks(Mark.EXCLUDED).tolist()) if manifest and manifest.excluded else set()


def _language_of(segment: Segment) -> str:
    rows = np.arange(min(_SAMPLE, len(segment.arrays["caption_id"])))
    if (language := language_of_captions(segment.strings("caption_text", rows))) != "en":
        log.warning(f"The captions seem to be in {language!r}; if not, add --language and --replace.")
    return language


def copy(
    source: PathLike, index: PathLike, *, replace: bool = False, elastic: ElasticOptions | None = None
) -> Manifest:
    """Copy an index within or between the stores, compacted. No picture and no model is needed."""
    reading = elastic and elastic.laid_out(None, None)
    original, location = locate(source, reading).open(), locate(index, elastic)
    check = None if replace else partial(_check_replaceable, location, original.manifest, original.manifest.encoder)
    if check:  # before the slow part, and again when publishing
        check(location.manifest())
    location.publish(collection := compacted(original), check)
    log.info(f"Copied {collection.manifest.contents} to {location}.")
    return collection.manifest


def info(index: PathLike, *, elastic: ElasticOptions | None = None) -> dict[str, Any]:
    """The manifest of an index."""
    collection = locate(index, elastic).open()
    manifest = collection.manifest
    return manifest.to_json() | {
        "approximate": collection.approximate,
        "inputs": [f"{entry.name} ({entry.role})" for entry in manifest.inputs],
        "edits": [edit.name for edit in manifest.edits],
    }


def _check_replaceable(location: Location, new: Manifest, encoder: str | None, old: Manifest | None) -> None:
    if old:
        _check_same_inputs(location, new.inputs, new.language, encoder, old)
        _check_nothing_undone(location, new.edits, new.excluded, old)


def _check_same_inputs(
    location: Location, inputs: Sequence[Input], language: str, encoder: str | None, old: Manifest
) -> None:
    same_files = all(a.is_among(old.inputs) for a in inputs) and all(a.is_among(inputs) for a in old.inputs)
    if not same_files or language_code(old.language) != language_code(language) or old.encoder != encoder:
        names = some_of([*(entry.name for entry in old.inputs), *filter(None, [old.encoder, old.language])], 8)
        raise Conflict(f"{location}: was built from other inputs ({names}); add --replace to overwrite it")


def _check_nothing_undone(location: Location, edits: Sequence[object], excluded: int, old: Manifest) -> None:
    """A file's name says nothing of what it held at the time, so edits are known by their ids alone."""
    if old.edits and old.edits[-1] not in edits:
        names = some_of(list(dict.fromkeys(edit.name for edit in reversed(old.edits) if edit not in edits)))
        raise Conflict(f"{location}: has edits that this would undo ({names}); add --replace to overwrite it")
    if old.excluded > excluded:
        raise Conflict(f"{location}: keeps pictures out that this would bring back; add --replace to overwrite it")

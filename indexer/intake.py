"""The files and clusters that captions and pictures come in from, for `index` and `add`."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .captions import entries_by_file, read_categories
from .captions.attached import implied_folders
from .captions.columns import Columns
from .captions.records import Caption, Entry, image_name
from .captions.tmx import Languages
from .language import language_tag
from .pictures.detector import DETECTOR, MODEL_LABELLED, ObjectDetector
from .pictures.encoder import DEFAULT_ENCODER, ImageEncoder
from .pictures.folders import PictureFiles
from .pictures.matching import is_foreign
from .pictures.picture import Picture, check_folders, expect_pictures, label_pictures, named_picture, report_faults
from .pictures.vector_file import VectorFile, check_width, read_vectors
from .runtime.devices import checked_device
from .runtime.errors import InputError
from .runtime.files import PathLike, Paths, as_paths, read_lines, suffix
from .runtime.progress import counted, log
from .stores import is_address
from .stores.elastic.options import ElasticOptions
from .stores.manifest import Input
from .stores.records import Group, group_key, identity_keys, place_of, with_ids
from .stores.spool import Row, sorted_parts


@dataclass(frozen=True)
class Intake:
    """The options of the same names on the command line."""

    captions: Paths
    index: PathLike
    _: KW_ONLY
    images: Paths = None
    fetch: bool = False
    fetch_private: bool = False
    vectors: PathLike | None = None
    vector_column: str | None = None
    encoder: str | None = None
    instances: Paths = None
    detect: bool = False
    device: str | None = None
    exclude: Paths = None
    columns: Columns | None = None
    source_language: str | None = None
    elastic: ElasticOptions | None = None

    def __post_init__(self) -> None:
        checked_device(self.device)
        if not self.sources:
            raise InputError("no caption files; name at least one")
        if self.vector_column and (self.vectors or not any(map(is_address, self.sources))):
            raise InputError("--vector-column is for captions from http(s)://host:port/name, and not with --vectors")
        if self.columns and self.columns.source and any(map(is_address, self.sources)):
            raise InputError("--source-column is for files; export the pairs to a table")
        has_pairs = (self.columns and self.columns.source) or ".tmx" in map(suffix, self.paths["captions"])
        if self.source_language and not has_pairs:
            raise InputError("--source-language is for pairs; name the column in that language with --source-column")
        check_folders(self.files, self.detect)

    @cached_property
    def sources(self) -> list[str]:
        """Files and addresses. A path would lose one of an address's slashes."""
        given = [self.captions] if isinstance(self.captions, str | os.PathLike) else self.captions or ()
        return [os.fspath(source) for source in given]

    @cached_property
    def paths(self) -> dict[str, list[Path]]:
        captions = [Path(source) for source in self.sources if not is_address(source)]
        return {"captions": captions} | {
            role: as_paths(getattr(self, role)) for role in ("images", "vectors", "instances")
        }

    @cached_property
    def files(self) -> PictureFiles:
        folders = self.paths["images"] or ([] if self.vectors else implied_folders(self.paths["captions"]))
        return PictureFiles(folders, self.fetch, self.fetch_private)

    @cached_property
    def stored(self) -> VectorFile | None:
        return read_vectors(Path(self.vectors)) if self.vectors else None

    @cached_property
    def labels(self) -> list[str]:
        """The sources as messages may show them."""
        if not any(map(is_address, self.sources)):
            return self.sources
        from .stores.elastic.foreign import source_connection

        return [source_connection(s, self.elastic).label if is_address(s) else s for s in self.sources]

    def inputs(self) -> list[Input]:
        clusters = list(map(Input.of_address, filter(is_address, self.labels)))
        files = [Input.of(role, path) for role, given in self.paths.items() for path in given]
        others = [("detector", DETECTOR)] * self.detect + [("vectors", self.vector_column)] * bool(self.vector_column)
        return clusters + files + [Input(role, str(name), str(name), None) for role, name in others]

    def model(self, default: str | None = None) -> ImageEncoder | None:
        """The encoder of a collection that has no vectors yet. `default` is for when nothing names one."""
        if self.stored is None and not self.vector_column:
            name = self.encoder or default or DEFAULT_ENCODER
            return ImageEncoder(name, self.device) if self.files else None
        names = self.encoder, self.stored and self.stored.encoder
        models = [ImageEncoder(given, self.device) for given in names if given]
        if len({model.name for model in models}) > 1:
            raise InputError(f"{self.vectors}: holds vectors of {names[1]}, not {self.encoder}; leave out --encoder")
        return models[0] if models else None

    def entries(self, language: str) -> Iterator[Iterator[tuple[Entry, np.ndarray | None]]]:
        """Those of each source in turn, with any vector that comes with them."""
        columns, languages = self.columns or Columns(), Languages(self.source_language or "", language)
        for entries in entries_by_file(self.paths["captions"], columns, self.paths["images"], languages):
            yield ((entry, None) for entry in entries)
        for address in filter(is_address, self.sources):
            from .stores.elastic.foreign import foreign_entries, source_connection

            yield foreign_entries(source_connection(address, self.elastic), columns, self.vector_column)


@dataclass
class Reading:
    """One pass over an intake, which holds a part of it at a time, and what came of that."""

    intake: Intake
    language: str = ""  # of the captions, where it is known
    excluded: list[str] = field(default_factory=list)  # the pictures that were kept out
    faults: dict[str, str] = field(default_factory=dict)  # pictures left without a vector, and why
    _sound: Picture | None = None  # any picture without a fault
    _widths: set[int] = field(default_factory=set)
    _labelled: int = 0
    _pictures: int = 0

    @cached_property
    def _listed(self) -> set[str]:
        return {image_name(line) for path in as_paths(self.intake.exclude) for line in read_lines(path)} - {""}

    @cached_property
    def exclusions(self) -> set[int]:
        """The keys of the pictures that `exclude` names, by which their copies under other names are known too."""
        intake = self.intake
        pictures = (named_picture(name, intake.files, intake.stored, {}) for name in self._listed)
        return {key for picture in pictures for key in identity_keys(picture)}

    def parts(self, excluded_earlier: Container[int] = ()) -> Iterator[list[Group]]:
        """The groups in the order of their keys, with their pictures not yet encoded."""
        categories, kept = read_categories(self.intake.paths["instances"]), 0
        for part in sorted_parts(self._rows(categories)):
            self.intake.files.fetch(rows[0][1][0] for _, rows in part if any(row[1][1] for row in rows))
            groups = []
            for key, rows in counted(part, "Reading", len(part), "pictures"):
                if not (group := self._group(key, rows, categories)).captions:
                    continue
                keys = identity_keys(group.picture) if group.picture and (self.exclusions or excluded_earlier) else ()
                if group.picture and any(key in self.exclusions or key in excluded_earlier for key in keys):
                    self.excluded.append(group.picture.name)
                else:
                    groups.append(group)
            kept += len(groups)
            yield groups
        self.excluded.sort()
        if self.intake.exclude:
            log.info(
                f"--exclude lists {len(self._listed):,} pictures and matched {len(self.excluded):,} in the collection."
            )
        elif self.excluded:
            log.warning(
                f"{len(self.excluded):,} pictures stay out for an earlier --exclude; `index --replace` forgets it."
            )
        if not kept:
            raise InputError("--exclude leaves no captions; check that it lists the tuning and test pictures only")

    def _rows(self, categories: Container[str]) -> Iterator[tuple[int, Row]]:
        intake, pictured, labelled, has_vectors = self.intake, False, False, False
        foreign = set()  # only such names can be mistaken for each other
        for number, entries in enumerate(intake.entries(self.language)):
            for entry, vector in entries:
                if entry.text or entry.image:
                    data = b"" if vector is None else vector.tobytes()
                    yield (
                        group_key(entry.image, entry.text),
                        (number, (entry.image, entry.text, *self._source_of(entry)), entry.categories, data),
                    )
                if entry.text and entry.image:
                    pictured, has_vectors = True, has_vectors or vector is not None
                    labelled = labelled or entry.image in categories
                    if is_foreign(entry.image):
                        foreign.add(entry.image)
        expect_pictures(sorted(foreign), intake.files, intake.stored)
        if (intake.files or intake.vectors or intake.paths["instances"] or intake.vector_column) and not pictured:
            raise InputError(f"{intake.labels[0]}: names no pictures; name their column with --image-column")
        if intake.paths["instances"] and not labelled:
            raise InputError(
                f"{intake.paths['instances'][0]}: has none of the captions' pictures; give the matching file"
            )
        if intake.vector_column and not has_vectors:
            raise InputError(f"{intake.labels[0]}: no document gives {intake.vector_column!r}; check --vector-column")

    def _source_of(self, entry: Entry) -> tuple[str, str, bool]:
        language = entry.source and (entry.source_language or self.intake.source_language)
        return entry.source, language_tag(language) if language else "", entry.corrected

    def _group(self, key: int, rows: Sequence[Row], given: dict[str, frozenset[str]]) -> Group:
        """Repeats within a file all count, as two people may write the same. Files that overlap add nothing."""
        name, by_source, vectors = rows[0][1][0], defaultdict(list), set()
        categories = given.get(name, frozenset())
        for source, fields, labels, vector in rows:
            if fields[1]:
                by_source[source].append(Caption(*fields))
            categories = categories | labels if labels else categories
            vectors.add(vector)
        captions = {number: caption for some in by_source.values() for number, caption in with_ids(some).items()}
        if not name or not captions:
            return Group(key, None, captions)
        picture = named_picture(name, self.intake.files, self.intake.stored, {name: categories})
        if len(vectors := vectors - {b""}) > 1:
            raise InputError(f"{self.intake.labels[0]}: {name} has two different vectors; keep one")
        if vectors:
            picture = replace(picture, vector=np.frombuffer(vectors.pop(), np.float32), fault=None)
        elif self.intake.vector_column and not picture.file:
            picture = replace(picture, fault="no stored vector")
        return Group(key, picture, captions, place_of(picture))

    @cached_property
    def _detector(self) -> ObjectDetector:
        return ObjectDetector(self.intake.device)

    @property
    def _origin(self) -> str:
        intake = self.intake
        return str(intake.vectors or intake.vector_column or next(iter(intake.paths["images"]), "--images"))

    def finished(self, groups: Sequence[Group], pictures: Sequence[Picture]) -> list[Group]:
        """The groups with their pictures as they were encoded: checked, and labelled if that was asked for."""
        self.faults.update((picture.name, picture.fault) for picture in pictures if picture.fault)
        self._sound = self._sound or next((picture for picture in pictures if not picture.fault), None)
        if not self._sound:
            self.report()
        self._widths.update(len(picture.vector) for picture in pictures if picture.vector is not None)
        if len(self._widths) > 1:
            raise InputError(
                f"{self._origin}: stored and encoded vectors differ in width {sorted(self._widths)}; use one encoder"
            )
        for width in self._widths:
            check_width(width, self.intake.encoder or self._origin)
        if self.intake.detect:
            pictures = label_pictures(pictures, self._detector)
            self._labelled += sum(bool(p.categories) and p.category_origin == MODEL_LABELLED for p in pictures)
            self._pictures += len(pictures)
        remaining = iter(pictures)
        return [Group(g.key, next(remaining), g.captions, g.place) if g.picture else g for g in groups]

    def report(self) -> None:
        """Say what became of the pictures. It is an error if none could be used."""
        faulty = [Picture(name, fault=fault) for name, fault in sorted(self.faults.items())]
        report_faults([*faulty, *filter(None, [self._sound])], self._origin)
        if self._pictures:
            log.info(
                f"{self._labelled:,} of {self._pictures:,} pictures have {MODEL_LABELLED} categories, from {DETECTOR}."
            )


def pictures_in(groups: Sequence[Group]) -> list[Picture]:
    return [group.picture for group in groups if group.picture]

"""The files that captions and pictures come in from, for `index` and `add`."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path

from .captions import read_captions
from .captions.attached import implied_folders
from .captions.columns import Columns
from .captions.records import Caption, image_name
from .pictures.detector import DETECTOR, MODEL_LABELLED, ObjectDetector
from .pictures.encoder import DEFAULT_ENCODER, ImageEncoder
from .pictures.folders import PictureFiles
from .pictures.picture import Picture, check_folders, expect_pictures, label_pictures, named_picture, report_faults
from .pictures.vector_file import VectorFile, check_width, read_vectors
from .runtime.devices import checked_device
from .runtime.errors import InputError
from .runtime.files import PathLike, Paths, as_paths, read_lines
from .runtime.progress import counted, log
from .stores.elastic.options import ElasticOptions
from .stores.manifest import Input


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
    encoder: str | None = None
    instances: Paths = None
    detect: bool = False
    device: str | None = None
    exclude: Paths = None
    columns: Columns | None = None
    elastic: ElasticOptions | None = None

    def __post_init__(self) -> None:
        checked_device(self.device)

    @cached_property
    def paths(self) -> dict[str, list[Path]]:
        return {role: as_paths(getattr(self, role)) for role in ("captions", "images", "vectors", "instances")}

    @cached_property
    def files(self) -> PictureFiles:
        folders = self.paths["images"] or ([] if self.vectors else implied_folders(self.paths["captions"]))
        return PictureFiles(folders, self.fetch, self.fetch_private)

    @cached_property
    def stored(self) -> VectorFile | None:
        return read_vectors(Path(self.vectors)) if self.vectors else None

    def inputs(self) -> list[Input]:
        files = [Input.of(role, path) for role, given in self.paths.items() for path in given]
        return files + [Input("detector", DETECTOR, DETECTOR, None)] * self.detect

    def model(self, default: str | None = None) -> ImageEncoder | None:
        """The encoder of a collection that has no vectors yet. `default` is for when nothing names one."""
        if self.stored is None:
            name = self.encoder or default or DEFAULT_ENCODER
            return ImageEncoder(name, self.device) if self.files else None
        models = [ImageEncoder(given, self.device) for given in (self.encoder, self.stored.encoder) if given]
        if len({model.name for model in models}) > 1:
            raise InputError(
                f"{self.vectors}: holds vectors of {self.stored.encoder}, not {self.encoder}; leave out --encoder"
            )
        return models[0] if models else None

    def read(self) -> tuple[list[Caption], list[Picture], list[str]]:
        """The captions and their pictures, not yet encoded, and the names of those that were excluded."""
        paths = self.paths
        if not paths["captions"]:
            raise InputError("no caption files; name at least one")
        check_folders(self.files, self.detect)
        with ThreadPoolExecutor(1) as pool:
            stored = pool.submit(lambda: self.stored)
            listed = read_captions(paths["captions"], paths["instances"], self.columns or Columns(), paths["images"])
        if (stored.result() or self.files or paths["instances"]) and not listed.images:
            raise InputError(f"{paths['captions'][0]}: names no pictures; name their column with --image-column")
        if paths["instances"] and listed.categories.keys().isdisjoint(listed.images):
            raise InputError(f"{paths['instances'][0]}: has none of the captions' pictures; give the matching file")
        expect_pictures(listed.images, self.files, self.stored)
        self.files.fetch(listed.images)
        names = counted(listed.images, "Reading", len(listed.images), "pictures")
        pictures = [named_picture(name, self.files, self.stored, listed.categories) for name in names]
        excluded = self._excluded(pictures)
        kept = [caption for caption in listed.captions if caption.image not in excluded]
        if not kept:
            raise InputError("--exclude leaves no captions; check that it lists the tuning and test pictures only")
        return kept, [picture for picture in pictures if picture.name not in excluded], sorted(excluded)

    def finish(self, pictures: Sequence[Picture]) -> Sequence[Picture]:
        """Check encoded pictures, and label them if that was asked for."""
        origin = str(self.vectors or next(iter(self.paths["images"]), "--images"))
        report_faults(pictures, origin)
        widths = sorted({len(picture.vector) for picture in pictures if picture.vector is not None})
        if len(widths) > 1:
            raise InputError(f"{origin}: stored and encoded vectors differ in width {widths}; use one encoder")
        for width in widths:
            check_width(width, self.encoder or origin)
        if self.detect:
            pictures = label_pictures(pictures, ObjectDetector(self.device))
            labelled = sum(bool(p.categories) and p.category_origin == MODEL_LABELLED for p in pictures)
            log.info(f"{labelled:,} of {len(pictures):,} pictures have {MODEL_LABELLED} categories, from {DETECTOR}.")
        return pictures

    def _excluded(self, pictures: Sequence[Picture]) -> set[str]:
        """The pictures that the lists name, and their copies under other names."""
        lists = as_paths(self.exclude)
        names = {image_name(line) for path in lists for line in read_lines(path)} - {""}
        listed = [named_picture(name, self.files, self.stored, {}) for name in names]
        keys = {key for picture in listed for key in picture.content_keys} - {0}
        excluded = {p.name for p in pictures if p.name in names or (keys and keys.intersection(p.content_keys))}
        if lists:
            log.info(f"--exclude lists {len(names):,} pictures and matched {len(excluded):,} in the collection.")
        return excluded

"""The files of a run, shared by `translate` and `tune`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..indexer.errors import InputError
from ..indexer.files import PathLike, Paths, as_paths
from ..indexer.language.idf import idf_from_text
from ..indexer.stores import locate
from ..indexer.stores.elastic.options import ElasticOptions
from ..indexer.stores.manifest import Manifest
from .nbest import read_nbest
from .pictures import PictureSource
from .pivot_finder import PivotFinder
from .segments import Segment, line_up, read_aligned


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The options of the same names on the command line."""

    index: PathLike
    nbest: PathLike
    source: PathLike | None = None
    image_list: PathLike | None = None
    images: Paths = None
    vectors: PathLike | None = None
    instances: Paths = None
    encoder: str | None = None
    idf: PathLike | None = None
    elastic: ElasticOptions | None = None

    def files(self) -> list[Path]:
        single = (self.nbest, self.source, self.image_list, self.vectors, self.idf)
        return as_paths([*filter(None, single), *as_paths(self.instances)])

    def finder(self, own_captions: bool = False) -> PivotFinder:
        store = locate(self.index, self.elastic).open()
        generation = store.generation
        idf = idf_from_text(generation.words, self.idf) if self.idf else generation.arrays["idf"]
        return PivotFinder(store, idf, own_captions)

    def read(
        self, manifest: Manifest, method: str, references: Sequence[Path] = ()
    ) -> tuple[list[Segment], list[list[str]]]:
        """The segments, and the lines of each file of `references`, all checked to line up."""
        paths = [*filter(None, (self.source, self.image_list)), *references]
        files = read_aligned(paths)
        lists = line_up(read_nbest(self.nbest), str(self.nbest), *((files[0], str(paths[0])) if files else ()))
        blank = [""] * len(lists)
        sources = files.pop(0) if self.source else blank
        names = files.pop(0) if self.image_list else blank
        self._check_serves(manifest, method)
        source = PictureSource(
            manifest,
            as_paths(self.images),
            Path(self.vectors) if self.vectors else None,
            as_paths(self.instances),
            self.encoder,
        )
        pictures = source.named(names, need_vectors=method == "cnn" and bool(self.image_list))
        if method == "hca" and not any(picture and picture.categories for picture in pictures):
            raise InputError(f"{self.image_list}: none of its pictures has categories; give them with --instances")
        return list(map(Segment, lists, sources, pictures)), files

    def _check_serves(self, manifest: Manifest, method: str) -> None:
        if not self.image_list and (self.images or self.vectors or self.instances):
            raise InputError("the pictures of the segments are not named; add --image-list, with a name per line")
        if method in ("cnn", "hca") and not self.image_list:
            raise InputError(f"{method} needs the segments' pictures; add --image-list, or use --method txt")
        if method == "cnn" and not manifest.vectors:
            raise InputError("the index has no image vectors; index with --images or --vectors, or use --method txt")
        if method == "cnn" and not (self.images or self.vectors):
            raise InputError(f"{self.image_list}: its pictures are not given; add --images or --vectors")

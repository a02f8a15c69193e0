"""The files of a run, shared by `translate`, `tune` and `ablate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..indexer.errors import InputError
from ..indexer.files import PathLike, Paths, as_paths
from ..indexer.images.pictures import Picture
from .features import DECODER_PREFIX
from .nbest import Hypothesis, read_nbest
from .options import Options
from .pictures import PictureSource
from .reranker import Reranker
from .segments import Segment, line_up, read_aligned


@dataclass(frozen=True, kw_only=True)
class Inputs(Options):
    nbest: PathLike
    source: PathLike | None = None
    image_list: PathLike | None = None
    images: Paths = None
    vectors: PathLike | None = None
    instances: Paths = None

    def files(self) -> list[Path]:
        single = (self.nbest, self.source, self.image_list, self.vectors)
        return as_paths([*super().files(), *filter(None, single), *as_paths(self.instances)])

    def read(self, reranker: Reranker, references: Sequence[Path] = ()) -> tuple[list[Segment], list[list[str]]]:
        """The segments, and the lines of each file of `references`, all checked to line up."""
        paths = [*filter(None, (self.source, self.image_list)), *references]
        files = read_aligned(paths)
        lists = line_up(read_nbest(self.nbest), str(self.nbest), *((files[0], str(paths[0])) if files else ()))
        self._check_decoder(reranker, lists)
        blank = [""] * len(lists)
        sources = files.pop(0) if self.source else blank
        names = files.pop(0) if self.image_list else blank
        return list(map(Segment, lists, sources, self._pictures(reranker, names))), files

    def _pictures(self, reranker: Reranker, names: Sequence[str]) -> list[Picture | None]:
        method, manifest = reranker.weights.method, reranker.finder.store.generation.manifest
        if not self.image_list and (self.images or self.vectors or self.instances):
            raise InputError("the pictures of the segments are not named; add --image-list, with a name per line")
        if method in ("cnn", "hca") and not self.image_list:
            raise InputError(f"{method} needs the segments' pictures; add --image-list, or use --method txt")
        if method == "cnn" and not manifest.vectors:
            raise InputError("the index has no image vectors; index with --images or --vectors, or use --method txt")
        need_vectors = reranker.uses_vectors and bool(self.image_list and manifest.vectors)
        if need_vectors and not (self.images or self.vectors):
            raise InputError(f"{self.image_list}: its pictures are not given; add --images or --vectors")
        vectors = Path(self.vectors) if self.vectors else None
        source = PictureSource(
            manifest, as_paths(self.images), vectors, as_paths(self.instances), reranker.models.encoder
        )
        pictures = source.named(names, need_vectors)
        if method == "hca" and not any(picture and picture.categories for picture in pictures):
            raise InputError(f"{self.image_list}: none of its pictures has categories; give them with --instances")
        return pictures

    def _check_decoder(self, reranker: Reranker, lists: Sequence[Sequence[Hypothesis]]) -> None:
        """Sparse features may be absent from any list, but lists with none of them are another decoder's."""
        wanted = {
            name.removeprefix(DECODER_PREFIX) for name in reranker.weights.names if name.startswith(DECODER_PREFIX)
        }
        if wanted and all(wanted.isdisjoint(hypothesis.features) for own in lists for hypothesis in own):
            raise InputError(
                f"{self.nbest}: lacks the decoder's feature {min(wanted)!r}, which the weights need; "
                "tune on this decoder's lists, or leave out --weights"
            )

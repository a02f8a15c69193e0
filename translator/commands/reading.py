"""Reading the segments of `translate`, `tune` and `ablate` from their files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from ...indexer.captions.records import image_name
from ...indexer.pictures.detector import MODEL_LABELLED
from ...indexer.pictures.picture import Picture, report_faults
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, Paths, as_paths
from ..features import DECODER_PREFIX
from ..formats.aligned import line_up, read_aligned
from ..formats.nbest import read_nbest
from ..loading import reranker_files
from ..options import Options
from ..pipeline import Translator
from ..rerank.weights import Weights
from ..retrieval.pivots import Basis
from ..segment import Hypothesis, Segment, check_source


@dataclass(frozen=True, kw_only=True)
class AlignedFiles(Options):
    """Files with a line or a list for each segment, and how the references among them are compared."""

    source: PathLike | None = None
    nbest: PathLike | None = None
    image_list: PathLike | None = None
    ref: Paths = None
    lowercase: bool = False
    tokenize: str | None = None


def input_files(options: Options) -> list[Path]:
    """What no output may replace. A name that is no file or folder here, such as a model's, does no harm."""
    model = options.model if isinstance(options.model, str | os.PathLike) else None
    files = [options.vectors, options.instances, model, options.encoder, options.sentence_encoder]
    if isinstance(options, AlignedFiles):
        files += [options.source, options.nbest, options.image_list, options.ref]
    return [*reranker_files(options), *(path for paths in filter(None, files) for path in as_paths(paths))]


def read_segments(files: AlignedFiles, translator: Translator) -> tuple[list[Segment], list[list[str]]]:
    """The segments, and the lines of each file of references, all checked to line up."""
    if files.nbest and files.model:
        raise InputError("--nbest and --model both give the lists; leave one out, or use --bilingual")
    if not files.nbest and not files.source:
        raise InputError("nothing to translate; give a caption, --table, --source or --nbest")
    paths = [*filter(None, (files.source, files.image_list)), *as_paths(files.ref)]
    columns = read_aligned(paths)
    lists: Sequence[Sequence[Hypothesis] | None] = [None] * len(columns[0] if columns else ())
    if files.nbest:
        lists = line_up(read_nbest(files.nbest), str(files.nbest), *((columns[0], str(paths[0])) if columns else ()))
        _check_decoder(translator.reranker.weights, lists, files.nbest)
    blank = [""] * len(lists)
    lines = enumerate(columns.pop(0) if files.source else blank, 1)
    sources = [check_source(line, f"{files.source}, line {number}") for number, line in lines]
    names = list(map(image_name, columns.pop(0) if files.image_list else blank))
    translator.pictures.expect(names)
    pictures = checked_pictures(translator, [Picture(name) if name else None for name in names], files.image_list)
    language = translator.language_of(list(map(Segment, sources, pictures, lists)))
    return list(map(Segment, sources, pictures, lists, repeat(language))), columns


def checked_pictures(
    translator: Translator, images: Sequence[Picture | PathLike | None], listed_in: PathLike | None
) -> list[Picture | None]:
    """The pictures of a run, unless the method could use none of them."""
    options, reranker = translator.options, translator.reranker
    method, required = reranker.weights.method, reranker.method.requires
    are_given = options.images or options.vectors or options.fetch or options.fetch_private
    if not listed_in and (are_given or options.instances or options.detect):
        raise InputError("the pictures of the segments are not named; add --image-list, with a name per line")
    if required in (Basis.PICTURE, Basis.CATEGORIES) and not listed_in:
        raise InputError(f"{method} needs the segments' pictures; add --image-list, or use --method txt")
    if required is Basis.PICTURE and not reranker.finds_neighbours:
        raise InputError("the index has no image vectors; index with --images or --vectors, or use --method txt")
    if listed_in and reranker.finds_neighbours and not are_given:
        raise InputError(f"{listed_in}: its pictures are not given; add --images, --vectors or --fetch")
    pictures = translator.find_pictures(images)
    found = list(filter(None, pictures))
    if reranker.needs_vectors:
        report_faults(found, translator.pictures.origin)
    if required is Basis.CATEGORIES and not any(p.categories or p.category_origin == MODEL_LABELLED for p in found):
        raise InputError(
            f"{listed_in}: none of its pictures has categories; give them with --instances, "
            "or add --detect and their folder"
        )
    return pictures


def _check_decoder(weights: Weights, lists: Sequence[Sequence[Hypothesis] | None], path: PathLike) -> None:
    """Sparse features may be absent from any list, but lists with none of them are another decoder's."""
    wanted = {name.removeprefix(DECODER_PREFIX) for name in weights.names if name.startswith(DECODER_PREFIX)}
    if wanted and all(wanted.isdisjoint(entry.features) for entries in lists for entry in entries or ()):
        raise InputError(
            f"{path}: lacks the decoder's feature {min(wanted)!r}, which the weights need; "
            "tune on this decoder's lists, or leave out --weights"
        )

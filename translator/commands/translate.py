"""`pivots translate` on one caption or on line-aligned files: a line of output per segment."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ...indexer.captions.picture_names import is_address
from ...indexer.pictures.picture import Picture
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, as_paths
from ...indexer.runtime.keywords import takes
from ...indexer.runtime.outputs import check_outputs, mode_after, write_output
from ...indexer.runtime.progress import counted, log
from ..formats.aligned import read_aligned
from ..formats.json_lines import json_line
from ..pipeline import Translator
from ..retrieval.pivots import PivotFinder
from ..segment import Segment, check_source
from .outputs import Outputs, recording
from .reading import AlignedFiles, checked_pictures, input_files, read_segments


@dataclass(frozen=True, kw_only=True)
class TranslateJob(Outputs, AlignedFiles):
    caption: str | None = None
    image: PathLike | None = None
    output: PathLike | IO[str] | None = None
    save_nbest: PathLike | None = None


@takes(TranslateJob)
def translate(job: TranslateJob) -> list[str]:
    """Choose a translation for each segment. The keywords are the options of the command."""
    if job.ref and not job.report and job.run is None:
        raise InputError("--ref and --shown-pivots go with --report or --run; add one of those")
    if (job.lowercase or job.tokenize) and not (job.report and job.ref):
        raise InputError("--lowercase and --tokenize are for the scores of a report; add --report and --ref")
    target = job.output if isinstance(job.output, str | os.PathLike) else None
    check_outputs([target, job.save_nbest, *job.files], [job.image, *input_files(job)], job.overwrite)
    if job.image and not (job.images or job.vectors or is_address(os.fspath(job.image))):
        job = replace(job, images=Path(job.image).parent, image=Path(job.image).name)
    translator = Translator.of(job)
    read = _read_single if job.caption is not None or job.image else read_segments
    segments, references = read(job, translator)
    reranker = translator.reranker
    _report_overlap(reranker.finder, segments)
    for name in reranker.extra:
        if reranker.weights.model.weights.get(name) == 0:
            log.warning(f"The feature {name} has no weight, so it changes nothing; `pivots tune` gives it one.")

    texts, mode = [], mode_after(filter(None, [job.source, job.nbest]))
    with ExitStack() as stack:
        # Entered first and so finished last: a cluster that fails at the end must not cost the translations.
        record = stack.enter_context(recording(job, translator, mode, references, job.lowercase, job.tokenize))
        lines = job.output
        if isinstance(lines, str | os.PathLike):
            lines = stack.enter_context(write_output(lines, mode))
        saved = stack.enter_context(write_output(job.save_nbest, mode)) if job.save_nbest else None
        translations = counted(translator.run(segments), "Translating", len(segments), "segments")
        for position, translation in enumerate(translations):
            texts.append(translation.text)
            record(position, translation)
            if saved:
                print(json_line(position, translation.segment.hypotheses or ()), file=saved)
            if lines:
                lines.write(re.sub(r"[\r\n]+", " ", translation.text) + "\n")
    return texts


def _read_single(job: TranslateJob, translator: Translator) -> tuple[list[Segment], list[list[str]]]:
    if job.caption is None or job.nbest or job.source or job.image_list:
        raise InputError("a single caption and its --image go together, without --source, --image-list or --nbest")
    if re.fullmatch(r"\S+\.(csv|tsv|xlsx|jsonl|txt)", job.caption, re.IGNORECASE):
        raise InputError(f"{job.caption}: looks like a file and not a caption; give it after --table or --source")
    references = read_aligned(as_paths(job.ref))
    for path, lines in zip(as_paths(job.ref), references, strict=True):
        if not lines or any(map(str.strip, lines[1:])):
            raise InputError(f"{path} has {len(lines):,} lines for 1 segment; give a line per segment")
    (picture,) = checked_pictures(translator, [job.image], job.image) if job.image else [None]
    return [Segment(check_source(job.caption, "the caption"), picture)], [lines[:1] for lines in references]


def _report_overlap(finder: PivotFinder, segments: Sequence[Segment]) -> None:
    collection = finder.store.collection
    pictures = {segment.image.name: segment.image for segment in segments if isinstance(segment.image, Picture)}
    if pictures and log.isEnabledFor(logging.INFO) and collection.manifest.images:
        indexed = sum(map(bool, collection.same_pictures(list(pictures.values()))))
        use = "may be pivots" if finder.own_captions else "are not their pivots"
        note = f"; their own captions {use}" if indexed else ""
        log.info(f"{indexed:,} of {len(pictures):,} pictures are in the index{note}.")

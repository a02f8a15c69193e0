"""`pivots translate --table`: a catalogue comes back in its own format, with its translations."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from ...indexer.captions.columns import Columns
from ...indexer.captions.picture_names import is_address
from ...indexer.captions.tables import WORKBOOK_ENDINGS
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, file_digest, suffix
from ...indexer.runtime.keywords import takes
from ...indexer.runtime.outputs import check_outputs, mode_after
from ...indexer.runtime.progress import counted, log, some_of
from ...indexer.runtime.sharing import sharing
from ..catalogue.earlier import Earlier
from ..catalogue.formats import Catalogue, Line, open_sheet
from ..catalogue.in_place import writing_in_place
from ..catalogue.journal import open_journal
from ..catalogue.output import writing_table
from ..catalogue.rows import DoneRow, RowTranslator, TargetLanguage
from ..catalogue.settings import settings_digest
from ..catalogue.sheet import Changes
from ..catalogue.summary import CatalogueSummary
from ..catalogue.survey import Survey, spread, survey
from ..catalogue.targets import targets_of
from ..loading import target_tag
from ..options import Options
from ..pipeline import Translator
from ..segment import Segment
from .outputs import Outputs, for_language, recording
from .reading import input_files


@dataclass(frozen=True)
class TableJob(Outputs, Options):
    table: PathLike
    output: PathLike | IO[bytes] | None = None
    _: KW_ONLY
    index: PathLike | Sequence[PathLike] | None = None  # type: ignore[assignment]
    target_language: str | Sequence[str] | None = None  # type: ignore[assignment]
    columns: Columns | None = None
    translation_column: str | None = None
    in_place: PathLike | None = None
    sample: int | None = None
    redo: bool = False


@takes(TableJob)
def translate_table(job: TableJob) -> CatalogueSummary:
    """Translate a CSV, TSV, XLSX or JSON Lines table. The keywords are the options of `pivots translate`.

    `index` and `target_language` may be lists, with an item for each language.
    With `sample`, that many rows from all over the table are translated and returned, and no table is written.
    """
    path, columns = Path(job.table), job.columns or Columns()
    target = Path(job.output) if isinstance(job.output, str | os.PathLike) else None
    _check_request(job, path, target)
    inputs = [path, *input_files(job)]
    check_outputs([target], inputs, overwrite=True)  # what it holds is carried over, or refused, when it is read
    digest, catalogue = file_digest(path), Catalogue.of(open_sheet(path, columns), columns)
    found = survey(catalogue)
    translators = _translators(job, catalogue, found)
    outputs = {tag: job.for_language(tag, len(translators)) for tag in translators}
    copies = {tag: for_language(job.in_place, tag, len(translators)) for tag in translators if job.in_place}
    files = [*copies.values(), *(file for chosen in outputs.values() for file in chosen.files)]
    check_outputs(files, [target, *inputs], job.overwrite)
    uses_pictures = _check_pictures(job, catalogue, list(found.pictures), list(translators.values()))
    language = next(iter(translators.values())).language_of(list(map(Segment, found.examples)))
    filled = [at for at in catalogue.layout.captions if at in found.columns or columns.caption]
    targets = targets_of(catalogue, sorted(filled), language, list(translators), job.translation_column)

    summary, started = CatalogueSummary(found.captions), time.perf_counter()
    with ExitStack() as stack:
        # A sample is timed, so it reuses nothing.
        journal = stack.enter_context(open_journal(lasting=bool(target or copies) and not job.sample))
        earlier = Earlier(stack.enter_context(open_journal(lasting=False)), job.overwrite)
        earlier.read_table(catalogue, targets)
        languages = {}
        for tag, translator in translators.items():
            recorded = recording(outputs[tag], translator, mode_after(path))
            record = stack.enter_context(recorded) if any(job.files) or job.run is not None else None
            languages[tag] = TargetLanguage(translator, settings_digest(translator, language), record)
        rows = RowTranslator(catalogue, targets, languages, language, earlier, journal, uses_pictures, job.redo)
        if job.sample:
            return _sample(rows, spread(catalogue, found.captioned, job.sample), summary)
        take = stack.enter_context(writing_in_place(copies, catalogue.sheet, targets))
        file: Any = (
            stack.enter_context(writing_table(target, catalogue, targets, earlier, journal)) if target else job.output
        )
        done = counted(rows.translate(catalogue.lines()), "Translating", found.rows, "rows")
        changes = _changes(rows, done, summary.count, take)
        if file:
            catalogue.sheet.write(file, [*(name for t in targets for name in t.names), *earlier.note_columns], changes)
        for _ in changes:  # all of them, where only copies are written
            pass
        if file_digest(path) != digest:
            raise InputError(f"{path}: changed during the run; run again, which repeats only the changed rows")
    _report(summary, list(translators))
    return replace(summary, seconds=time.perf_counter() - started)


def _check_request(job: TableJob, path: Path, target: Path | None) -> None:
    if job.sample is not None and job.sample < 1:
        raise InputError(f"--sample is {job.sample}; give a number of rows")
    if not path.is_file():
        raise InputError(f"{path}: not a file; a table is read more than once, so it cannot be a pipe")
    is_workbook = suffix(path) in WORKBOOK_ENDINGS
    for output in map(Path, filter(None, [target, job.in_place])):
        # A workbook is an archive already, and cannot be written through a compressor.
        if (output.suffix.lower() if is_workbook else suffix(output)) != suffix(path):
            raise InputError(f"{output}: a table comes back in its own format; end the name in {suffix(path)}")
        if output.is_fifo():
            raise InputError(f"{output}: a pipe; name a file, or leave out -o to write to standard output")
    if not (target or job.sample) and (is_workbook if job.output else not job.in_place):
        raise InputError(f"{path}: name the table to write with -o")


def _translators(job: TableJob, catalogue: Catalogue, found: Survey) -> Mapping[str, Translator]:
    """One for each language, and all with the same models."""
    indexes, tags = _listed(job.index), _listed(job.target_language)
    if indexes and tags and len(indexes) != len(tags):
        raise InputError("--target-language goes with the --index in the same place; give one for each, or none")
    only_fetches = (job.fetch or job.fetch_private) and all(map(is_address, found.pictures))
    if not (job.images or job.vectors or job.instances or only_fetches):
        job = replace(job, images=catalogue.sheet.path.parent)  # names in a table are usually relative to it
    translators: dict[str, Translator] = {}
    with sharing():
        for index, tag in list(zip_longest(indexes, tags)) or [(None, None)]:
            translator = Translator.of(replace(job, index=index, target_language=tag))
            language = target_tag(translator.options, translator.reranker.collection.manifest)
            if translators.setdefault(language, translator) is not translator:
                raise InputError(f"{index or tag}: is the second for {language}; give one --index for each language")
    return translators


def _listed(given: PathLike | Sequence[PathLike] | None) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def _check_pictures(
    job: TableJob, catalogue: Catalogue, names: Sequence[str], translators: Sequence[Translator]
) -> bool:
    """Whether the rows' pictures are used. An export names its pictures whether or not the user has them at hand."""
    are_given = bool(job.images or job.vectors or job.instances or job.fetch or job.fetch_private)
    if are_given and not catalogue.layout.images:
        raise InputError(f"{catalogue.sheet.path}: has no column of picture names; name it with --image-column")
    pictures, rerankers = translators[0].pictures, [translator.reranker for translator in translators]
    pictures.expect(names)
    are_remote = not are_given and bool(catalogue.layout.shop or all(map(is_address, names)))
    try:
        if are_remote or any(reranker.finds_neighbours or (are_given and reranker.looks) for reranker in rerankers):
            pictures.check_some_exist(names)
    except InputError:
        if not are_remote:
            raise
        log.warning(
            "The pictures are not at hand, so only the text is used; add --images with their folder, or --fetch."
        )
        return False
    return True


def _changes(rows: RowTranslator, done: Iterator[DoneRow], *takers: Callable[[DoneRow], None]) -> Changes:
    for row in done:
        for take in takers:
            take(row)
        yield row.line.number, rows.changes(row)


def _sample(rows: RowTranslator, lines: Sequence[Line], summary: CatalogueSummary) -> CatalogueSummary:
    """A made-up caption goes first, so that loading the models is not timed."""
    opening = next(text for t in rows.targets if (text := rows.catalogue.text(lines[0], t.column).strip()))[:200]
    image = lines[0].image if rows.uses_pictures else None
    for translator, _, _ in rows.languages.values():
        list(translator.run([Segment(f"{opening} ({opening})", image or None, language=rows.source_language)]))
    started = time.perf_counter()
    for row in rows.translate(lines):
        summary.count(row)
        summary.show(row)
    captions = len(summary.sample) / len(rows.languages)
    return replace(summary, seconds=(time.perf_counter() - started) / captions * summary.captions)


def _report(summary: CatalogueSummary, languages: Sequence[str]) -> None:
    if summary.faults:
        listed = some_of([f"{name} ({fault})" for name, fault in summary.faults.items()], 20)
        log.warning(f"{len(summary.faults):,} pictures could not be used, so only text served their rows: {listed}")
    kept = f", and {summary.kept:,} by people stay" if summary.kept else ""
    log.info(
        f"Translated {summary.captions:,} captions into {', '.join(languages)} "
        f"({summary.reused:,} were done already{kept}); {summary.flagged:,} are flagged."
    )

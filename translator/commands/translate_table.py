"""`pivots translate --table`: a catalogue comes back in its own format, with its translations."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from ...indexer.captions.tables import Columns, column_key
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, file_digest, suffix
from ...indexer.runtime.keywords import takes
from ...indexer.runtime.outputs import check_outputs, mode_after
from ...indexer.runtime.progress import counted, log, some_of
from ..catalogue.formats import open_sheet
from ..catalogue.journal import open_journal
from ..catalogue.output import writing_table
from ..catalogue.rows import DoneRow, translate_rows
from ..catalogue.settings import settings_digest
from ..catalogue.sheet import Item, Sheet
from ..catalogue.summary import CatalogueSummary
from ..catalogue.survey import spread, survey
from ..options import Options
from ..pipeline import Translator
from ..segment import Segment
from .outputs import Outputs, Record, recording
from .reading import input_files


@dataclass(frozen=True)
class TableJob(Outputs, Options):
    table: PathLike
    output: PathLike | IO[bytes] | None = None
    _: KW_ONLY
    columns: Columns | None = None
    translation_column: str = "translation"
    sample: int | None = None


@takes(TableJob)
def translate_table(job: TableJob) -> CatalogueSummary:
    """Translate a CSV, TSV, XLSX or JSON Lines table. The keywords are the options of `pivots translate`.

    With `sample`, that many rows from all over the table are translated and returned, and no table is written.
    """
    path, columns = Path(job.table), job.columns or Columns()
    target = Path(job.output) if isinstance(job.output, str | os.PathLike) else None
    _check_request(path, job.output, job.sample)
    check_outputs([target], [path, *input_files(job)], overwrite=True)  # its journal knows whether it was edited
    check_outputs(job.files, [path, target, *input_files(job)], job.overwrite)
    sheet = open_sheet(path, columns)
    names = [job.translation_column + ending for ending in ("", "_confidence", "_flag")]
    _check_columns(sheet, path, names, columns, job.overwrite)
    digest, found = file_digest(path), survey(sheet, str(path))

    with ExitStack() as stack:
        # A sample has a journal of its own, or trying other settings would discard an interrupted run's work.
        journal = stack.enter_context(open_journal(None if job.sample else target))
        if target and not job.overwrite and not job.sample:
            journal.check_unedited(target)
        translator = _translator(job, sheet, path)
        language = translator.language_of(list(map(Segment, found.examples)))
        journal.start(settings_digest(translator, language))
        recorded = any(job.files) or job.run is not None
        record = stack.enter_context(recording(job, translator, mode_after(path))) if recorded else None
        translate = partial(translate_rows, translator=translator, language=language, journal=journal)
        summary = CatalogueSummary(found.captions)
        if job.sample:
            return _sample(translate, spread(sheet, found.captions, job.sample), summary, record)
        started = time.perf_counter()
        rows = counted(translate(sheet.items(), record=record), "Translating", found.rows, "rows")
        file: Any = stack.enter_context(writing_table(target, journal, job.overwrite)) if target else job.output
        sheet.write(file, names, ((row.item.number, row.outcome) for row in summary.counting(rows)))
        if file_digest(path) != digest:
            raise InputError(f"{path}: changed during the run; run again, which repeats only the changed rows")
    if summary.faults:
        listed = some_of([f"{name} ({fault})" for name, fault in summary.faults.items()], 20)
        log.warning(f"{len(summary.faults):,} pictures could not be used, so only text served their rows: {listed}")
    log.info(
        f"Translated {found.captions:,} captions ({summary.reused:,} were done already); "
        f"{summary.flagged:,} are flagged."
    )
    return replace(summary, seconds=time.perf_counter() - started)


def _check_request(path: Path, output: object, sample: int | None) -> None:
    if sample is not None and sample < 1:
        raise InputError(f"--sample is {sample}; give a number of rows")
    if not path.is_file():
        raise InputError(f"{path}: not a file; a table is read more than once, so it cannot be a pipe")
    is_workbook = suffix(path) in (".xlsx", ".xlsm")
    if isinstance(output, str | os.PathLike):
        # A workbook is an archive already, and cannot be written through a compressor.
        ending = Path(output).suffix.lower() if is_workbook else suffix(Path(output))
        if ending != suffix(path):
            raise InputError(f"{output}: a table comes back in its own format; end the name in {suffix(path)}")
        if Path(output).is_fifo():
            raise InputError(f"{output}: a pipe; name a file, or leave out -o to write to standard output")
    elif not sample and (output is None or is_workbook):
        raise InputError(f"{path}: name the table to write with -o")


def _check_columns(sheet: Sheet, path: Path, names: Sequence[str], columns: Columns, overwrite: bool) -> None:
    if any(columns.matches(role, [names[0]]) for role in ("caption", "image")) or not column_key(names[0]):
        raise InputError(f"{path}: {names[0]!r} would name a column of the source; choose another --translation-column")
    if not overwrite and (taken := [name for name in names if sheet.has_column(name)]):
        raise InputError(f"{path}: has a column {taken[0]!r} already; add --overwrite, or --translation-column NAME")


def _translator(job: TableJob, sheet: Sheet, path: Path) -> Translator:
    has_files = bool(job.images or job.vectors or job.instances)
    if has_files and not sheet.has_images:
        raise InputError(f"{path}: has no column of picture names; name it with --image-column")
    # Names in a table are usually relative to the table.
    translator = Translator.of(job if has_files else replace(job, images=path.parent))
    if translator.reranker.finds_neighbours or (has_files and translator.reranker.looks):
        translator.pictures.check_some_exist(item.image for item in sheet.items())
    return translator


def _sample(
    translate: Callable[..., Iterator[DoneRow]], items: Sequence[Item], summary: CatalogueSummary, record: Record | None
) -> CatalogueSummary:
    """A made-up row goes first, so that loading the models is not timed."""
    opening = items[0].caption.strip()[:200]
    list(translate([items[0]._replace(caption=f"{opening} ({opening})")]))
    started = time.perf_counter()
    sample = [(row.item, row.outcome) for row in summary.counting(translate(items, record=record))]
    return replace(summary, seconds=(time.perf_counter() - started) / len(items) * summary.captions, sample=sample)

"""A catalogue's rows through the pipeline: what no person and no earlier run has translated, and each only once."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from ...indexer.captions.cells import cell_at, cell_fault
from ...indexer.pictures.picture import Picture
from ...indexer.runtime.batches import batches
from ..pipeline import DECODED, Translator
from ..rerank.translation import Translation
from ..segment import Segment, check_source
from .earlier import Earlier
from .formats import Catalogue, Line
from .journal import Journal
from .outcomes import AddedColumns, Outcome, Result
from .targets import Target

Record = Callable[[int, Translation], None]  # takes each segment's position and translation, in order


class TargetLanguage(NamedTuple):
    translator: Translator
    settings: str  # a digest
    record: Record | None = None  # needs every row's evidence, so with it none is reused


@dataclass
class DoneRow:
    position: int
    line: Line
    sources: dict[Target, str]
    results: dict[Target, Result] = field(default_factory=dict)
    reused: int = 0  # of its translations, by an earlier run or an earlier row
    picture: Picture | None = None


@dataclass(frozen=True)
class RowTranslator:
    catalogue: Catalogue
    targets: Sequence[Target]
    languages: Mapping[str, TargetLanguage]
    source_language: str | None
    earlier: Earlier
    journal: Journal
    uses_pictures: bool
    redo: bool

    def translate(self, lines: Iterable[Line]) -> Iterator[DoneRow]:
        """The journal is written after each batch."""
        pictures = next(iter(self.languages.values())).translator.pictures
        for batch in batches(enumerate(lines), DECODED):
            rows = [self._begun(position, line) for position, line in batch]
            names = [
                row.line.image if self.uses_pictures and len(row.results) < len(self.targets) else "" for row in rows
            ]
            distinct = list(filter(None, dict.fromkeys(names)))
            found = dict(zip(distinct, pictures.find(list(map(Picture, distinct)), need_vectors=False), strict=True))
            for row, name in zip(rows, names, strict=True):
                row.picture = found.get(name)
            identities = [_identity(row.picture) for row in rows]
            for language in self.languages:
                self._finish(rows, identities, language)
            yield from rows

    def changes(self, row: DoneRow) -> dict[str, Any]:
        """The cells to write. A person's cell that is in the table already is not touched."""
        cells = dict(self.earlier.notes.get(row.line.number, {}))
        for target, source in row.sources.items():
            result = row.results[target]
            cells |= target.cells(source, result)
            if result.by_person and self.catalogue.text(row.line, self._in_table[target]) == result.outcome.translation:
                del cells[target.name]
        return cells

    @cached_property
    def _in_table(self) -> dict[Target, int | None]:
        return {t: AddedColumns.find(self.catalogue.sheet.header, t.name).translation for t in self.targets}

    def _begun(self, position: int, line: Line) -> DoneRow:
        """With the results that need no translator."""
        row = DoneRow(position, line, {target: self.catalogue.text(line, target.column) for target in self.targets})
        for target, source in row.sources.items():
            result = self.earlier.result(self.catalogue, line, target)
            if result and result.by_person:
                row.results[target] = result.beside(source)
            elif not source.strip():
                fault = cell_fault(cell_at(line.cells, target.column))
                row.results[target] = Result(Outcome(flag=fault and f"the source is {fault}"))
            elif result:
                self.earlier.finished.put([(result.basis, result.outcome)])
        return row

    def _finish(self, rows: Sequence[DoneRow], pictures: Sequence[object], language: str) -> None:
        translator, settings, record = self.languages[language]
        targets = [target for target in self.targets if target.language == language]
        tasks = [
            _Task(
                row,
                target,
                row.position * len(targets) + at,
                source,
                _basis(settings, source, picture, translator.matches(source, self.source_language)),
            )
            for row, picture in zip(rows, pictures, strict=True)
            for at, target in enumerate(targets)
            if target not in row.results
            and (source := check_source(row.sources[target].strip(), f"row {row.line.number}"))
        ]
        done = {} if record or self.redo else {task.basis: self._finished(task.basis) for task in tasks}
        wanted = tasks if record else list({task.basis: task for task in tasks if not done.get(task.basis)}.values())
        segments = [Segment(task.source, task.row.picture, language=self.source_language) for task in wanted]
        for task, translation in zip(wanted, translator.run(segments), strict=True):
            done[task.basis] = outcome = _outcome(translation)
            task.row.results[task.target] = Result(outcome, task.basis)
            if (picture := translation.segment.scene.picture) and picture.fault:
                task.row.picture = picture
            if record:
                record(task.position, translation)
        self.journal.put((task.basis, task.row.results[task.target].outcome) for task in wanted)
        for task in tasks:
            if task.target not in task.row.results and (finished := done[task.basis]):
                task.row.results[task.target] = Result(finished, task.basis)
                task.row.reused += 1

    def _finished(self, basis: str) -> Outcome | None:
        cells = self.earlier.finished.get(basis) or self.journal.get(basis)
        return Outcome(*cells) if cells else None


class _Task(NamedTuple):
    row: DoneRow
    target: Target
    position: int
    source: str
    basis: str


def _outcome(translation: Translation) -> Outcome:
    return Outcome(
        translation.text, round(translation.confidence, 3), " | ".join(translation.flags), translation.origin
    )


def _basis(settings: str, source: str, picture: object, matches: Sequence[str]) -> str:
    """A translation is done again when, and only when, this changes."""
    return hashlib.sha256(orjson.dumps([settings, source, picture, *matches])).hexdigest()[:16]


def _identity(picture: Picture | None) -> tuple[object, ...]:
    if picture is None:
        return ()
    vector = None if picture.vector is None else hashlib.sha256(picture.vector.tobytes()).hexdigest()
    return picture.digest.hex() if picture.digest else picture.name, vector, *sorted(picture.categories)

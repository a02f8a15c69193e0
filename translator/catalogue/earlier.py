"""What a table and its earlier output hold already: people's cells, which stay, and finished rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...indexer.captions.cells import cell_at, cell_fault, filled
from ...indexer.captions.columns import Columns, column_key, positions
from ...indexer.runtime.batches import batches
from ...indexer.runtime.errors import InputError
from .formats import Catalogue, Line, open_sheet, translated_sheets
from .journal import Journal
from .outcomes import GIVEN, AddedColumns, Result, Stamp, text_digest, translation_columns
from .pairing import ID_COLUMNS, Traits, pair_rows
from .sheet import Sheet, Verbatim
from .targets import Target


class OtherOutput(InputError):
    """The file to write holds something else than this run's translations of this table."""

    def __init__(self, path: Path, fault: str, cure: str = "choose another name") -> None:
        super().__init__(f"{path}: {fault}; {cure}, or add --overwrite")


@dataclass
class Earlier:
    finished: Journal  # the translator's outcomes in the output, by their basis
    overwrite: bool = False
    in_table: dict[Target, AddedColumns] = field(default_factory=dict)
    kept: dict[tuple[int, Target], Result] = field(default_factory=dict)  # by the number of today's row
    note_columns: list[str] = field(default_factory=list)  # those that the output has beyond this run's
    notes: dict[int, dict[str, Any]] = field(default_factory=dict)
    homeless: int = 0  # people's translations and notes of rows that are gone
    is_all_carried: bool = True  # whether today's output will have every cell of the earlier

    def read_table(self, catalogue: Catalogue, targets: Sequence[Target]) -> None:
        stamps = first_stamps(catalogue.sheet)
        self.in_table = _columns_of(catalogue.sheet, stamps, targets, self.overwrite)

    def result(self, catalogue: Catalogue, line: Line, target: Target) -> Result | None:
        """A person's translation, from the output or else from the table; or the translator's, from the table."""
        in_output, in_table = self.kept.get((line.number, target)), None
        if columns := self.in_table.get(target):
            in_table = self._read(catalogue, line, target.column, columns)
        if not (in_output and in_table and in_table.by_person):
            return in_output or in_table
        if in_output.outcome.origin == GIVEN:
            return in_table
        if in_table.outcome.origin != GIVEN and in_table.outcome.translation != in_output.outcome.translation:
            return in_output._replace(outcome=in_output.outcome._replace(flag="corrected otherwise in the table"))
        return in_output

    def _read(self, catalogue: Catalogue, line: Line, source: int | None, columns: AddedColumns) -> Result | None:
        result = columns.read(line.cells, catalogue.text(line, source), f"{catalogue.sheet.path}, line {line.number}")
        is_given_up = self.overwrite and columns.check is None
        return None if is_given_up and result and result.outcome.origin == GIVEN else result

    def read_output(self, path: Path, table: Catalogue, targets: Sequence[Target], same_file: bool | None) -> None:
        """`same_file` is whether the cache remembers that it was made from this very file."""
        output = _open_output(path, table)
        header, stamps = output.sheet.header, first_stamps(output.sheet)
        found = _columns_of(output.sheet, stamps, targets, overwrite=False)
        if not found and not stamps:
            raise OtherOutput(path, "exists, and holds no translations by pivots")
        shared = [name for name in table.sheet.header if positions(header, [name])]
        ours = {at for columns in found.values() for at in columns if at is not None}
        beyond = set(filled(header)) - ours - set(positions(header, [*shared, *(n for t in targets for n in t.names)]))
        # Whatever stands before the first added column came from the table, which may have dropped it since.
        first_added = min([*ours, *positions(header, stamps)])
        notes = {str(header[at]): at for at in sorted(beyond) if at > first_added}
        compared = [name for name in shared if ours.isdisjoint(positions(header, [name]))]
        old, new = _traits(output, compared), _traits(table, compared)
        pairs = pair_rows(list(old.values()), list(new.values()))
        _check_same_table(path, list(old.values()), list(new.values()), pairs, same_file)

        old_numbers, new_numbers = list(old), list(new)
        moved = {old_numbers[at]: new_numbers[new_at] for at, new_at in pairs.items()}
        self.note_columns = list(notes)
        is_stamped = all(columns.check is not None for columns in found.values())
        self.is_all_carried = (
            is_stamped and len(notes) == len(beyond) and all(old[n] == new.get(moved.get(n, 0)) for n in old)
        )
        for finished in batches(self._take(output, table, found, notes, moved), 1000):
            self.finished.put((result.basis, result.outcome) for result in finished)

    def _take(
        self,
        output: Catalogue,
        table: Catalogue,
        found: dict[Target, AddedColumns],
        notes: dict[str, int],
        moved: dict[int, int],
    ) -> Iterator[Result]:
        """Keep what people wrote, and give the translator's results."""
        sources = {t: next(iter(positions(output.sheet.header, [t.stamp.column])), None) for t in found}
        for line in output.lines():
            number = moved.get(line.number)
            if written := {name: _as_note(cell) for name, at in notes.items() if (cell := cell_at(line.cells, at))}:
                self.notes.update({number: written} if number else {})
                self.homeless += not number
            for target, columns in found.items():
                result = self._read(output, line, sources[target], columns)
                if result and not result.by_person:
                    yield result
                elif result and number:
                    self.kept[number, target] = result
                elif result:
                    self.homeless += 1


def first_stamps(sheet: Sheet) -> dict[str, Stamp]:
    """For each column of translations a stamp, which names its source column and its languages."""
    waiting = {name: AddedColumns.find(sheet.header, name) for name in translation_columns(sheet.header)}
    stamps: dict[str, Stamp] = {}
    for _, cells in sheet.rows() if waiting else ():
        stamps = {
            name: stamp for name, columns in waiting.items() if (stamp := stamps.get(name) or columns.stamp(cells))
        }
        if len(stamps) == len(waiting):
            break
    return stamps


def _columns_of(
    sheet: Sheet, stamps: dict[str, Stamp], targets: Sequence[Target], overwrite: bool
) -> dict[Target, AddedColumns]:
    """A target's columns are known by their stamps, since their name changes when a language is added."""
    found = {}
    for target in targets:
        made = [name for name, stamp in stamps.items() if target.made(stamp)]
        namesake = next((name for name in stamps if column_key(name) == column_key(target.name)), None)
        if namesake and namesake not in made:
            if overwrite:
                continue
            fault = f"its column {namesake!r} holds {stamps[namesake].column!r} in {stamps[namesake].language}"
            raise OtherOutput(sheet.path, fault, "give another --translation-column")
        is_named = namesake or positions(sheet.header, [target.name])
        if is_named or made:
            found[target] = AddedColumns.find(sheet.header, target.name if is_named else made[0])
    return found


def _open_output(path: Path, table: Catalogue) -> Catalogue:
    """With those of the table's columns of captions and pictures that it has."""
    header, tab = table.sheet.header, table.sheet.tab
    captions, images = ([str(header[at]) for at in places] for places in (table.layout.captions, table.layout.images))
    sheets = translated_sheets(path, tab)
    try:
        sheet = sheets[0] if sheets else open_sheet(path, Columns(captions, sheet=tab))
        shared = [name for name in captions if positions(sheet.header, [name])]
        image = None if table.layout.shop else "".join(name for name in images if positions(sheet.header, [name]))
        return Catalogue.of(sheet, Columns(shared, image, ""))
    except InputError:
        raise OtherOutput(path, "exists, and is no translation of this table") from None


def _traits(catalogue: Catalogue, compared: Sequence[str]) -> dict[int, Traits]:
    """By row number. `compared` are the columns that both files have."""
    header, shared = catalogue.sheet.header, positions(catalogue.sheet.header, compared)
    captions = [at for at in shared if at in catalogue.layout.captions]
    others = [at for at in shared if at not in captions]
    ids = [at for at in positions(header, ID_COLUMNS) if at in others]

    def hashed(line: Line, columns: Sequence[int]) -> int:
        texts = tuple(str(cell_at(line.cells, at) or "").strip() for at in columns)
        return hash(text_digest("|".join(texts))) if any(texts) else 0

    return {
        line.number: Traits(
            tuple(hashed(line, [at]) for at in captions), hashed(line, ids), hash(line.image), hashed(line, others)
        )
        for line in catalogue.lines()
    }


def _check_same_table(
    path: Path, old: Sequence[Traits], new: Sequence[Traits], pairs: dict[int, int], same_file: bool | None
) -> None:
    """Unrelated tables share ids such as 1, 2, 3, so those count only where more speaks for the table."""
    captioned = [at for at, row in enumerate(old) if any(row.captions)]
    paired = [at for at in captioned if at in pairs]
    unchanged = [at for at in paired if set(old[at].captions) & set(new[pairs[at]].captions) - {0}]
    remaining = paired if same_file or (same_file is None and unchanged) else unchanged
    if 2 * len(remaining) < len(captioned):
        lost = len(captioned) - len(remaining)
        raise OtherOutput(path, f"is the translation of another table, as this one lacks {lost:,} of its rows")


def _as_note(cell: Any) -> Any:
    return "" if cell_fault(cell) else Verbatim(cell) if isinstance(cell, str) else cell

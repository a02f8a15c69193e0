"""What a run on a catalogue did, or would do."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .outcomes import Outcome
from .rows import DoneRow


class Item(NamedTuple):
    number: int  # of the line or row
    caption: str
    image: str


@dataclass
class CatalogueSummary:
    """The counts but for `captions` are of translations, of which a caption has one for each language."""

    captions: int  # cells that are not blank
    seconds: float = 0.0  # that the run took; for a sample, that the whole would take
    flagged: int = 0
    reused: int = 0  # that an earlier run or an earlier row had done
    kept: int = 0  # that people wrote, corrected or approved
    faults: dict[str, str] = field(default_factory=dict)  # pictures that could not be used, and why
    sample: list[tuple[Item, Outcome]] = field(default_factory=list)

    def count(self, row: DoneRow) -> None:
        self.flagged += sum(bool(result.outcome.flag) for result in row.results.values())
        self.kept += sum(result.by_person for result in row.results.values())
        self.reused += row.reused
        if row.picture and row.picture.fault:
            self.faults[row.picture.name] = row.picture.fault

    def show(self, row: DoneRow) -> None:
        for target, source in row.sources.items():
            if source.strip():
                self.sample.append((Item(row.line.number, source, row.line.image), row.results[target].outcome))

    def preview(self) -> str:
        lines = []
        for item, outcome in self.sample:
            trust = outcome.origin if outcome.confidence == "" else f"confidence {outcome.confidence:.2f}"
            notes = "; ".join(filter(None, [trust, outcome.flag]))
            lines.append(f"Row {item.number}: {item.caption}\n  -> {outcome.translation}  ({notes})")
        return "\n".join([*lines, f"All {self.captions:,} captions would take about {self.seconds / 60:,.1f} minutes."])

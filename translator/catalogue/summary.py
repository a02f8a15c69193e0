"""What a run on a catalogue did, or would do."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .rows import Outcome
from .sheet import Item


@dataclass(frozen=True)
class CatalogueSummary:
    captions: int  # rows whose caption is not blank
    seconds: float  # that the run took; for a sample, that the whole would take
    flagged: int = 0
    reused: int = 0  # rows that an earlier run or an earlier row had done
    faults: dict[str, str] = field(default_factory=dict)  # pictures that could not be used, and why
    sample: Sequence[tuple[Item, Outcome]] = ()

    def preview(self) -> str:
        lines = []
        for item, own in self.sample:
            notes = "; ".join(filter(None, [f"confidence {own.confidence:.2f}", own.flag]))
            lines.append(f"Row {item.number}: {item.caption}\n  -> {own.translation}  ({notes})")
        return "\n".join([*lines, f"All {self.captions:,} captions would take about {self.seconds / 60:,.1f} minutes."])

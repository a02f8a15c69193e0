"""What must be known of a catalogue's rows before the first is translated."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...indexer.captions.cells import cell_at, cell_fault
from ...indexer.runtime.errors import InputError
from ..segment import check_source
from .formats import Catalogue, Line

_MOST_EXAMPLES = 200


@dataclass
class Survey:
    rows: int = 0
    captioned: int = 0  # rows with a caption
    captions: int = 0  # cells that are not blank
    columns: set[int] = field(default_factory=set)  # of captions, that have any
    pictures: dict[str, None] = field(default_factory=dict)  # the names, in order
    examples: list[str] = field(default_factory=list)  # captions from all over the table, to guess their language from


def survey(catalogue: Catalogue) -> Survey:
    """Checks every caption. Their number is not known beforehand, so the examples are thinned out as they come."""
    found, step, path, fault = Survey(), 1, catalogue.sheet.path, ""
    for line in catalogue.lines():
        captions = dict(_captions(catalogue, line))
        found.rows += 1
        found.captioned += bool(captions)
        found.columns.update(captions)
        found.pictures.update({line.image: None} if line.image else {})
        fault = fault or cell_fault(cell_at(line.cells, catalogue.layout.captions[0]))
        for caption in captions.values():
            check_source(caption, f"{path}, row {line.number}")
            if found.captions % step == 0:
                found.examples.append(caption)
            if len(found.examples) > _MOST_EXAMPLES:
                found.examples, step = found.examples[::2], 2 * step
            found.captions += 1
    if fault and not found.captions:
        raise InputError(f"{path}: has {fault} in place of its captions; open and save it in a spreadsheet")
    if not found.captions:
        raise InputError(f"{path}: its caption column is empty; name another with --caption-column")
    return found


def spread(catalogue: Catalogue, captioned: int, count: int) -> list[Line]:
    """`count` of the `captioned` rows that have a caption, at even steps from the first."""
    count = min(count, captioned)
    wanted = {at * captioned // count for at in range(count)}
    filled = (line for line in catalogue.lines() if any(_captions(catalogue, line)))
    return [line for at, line in enumerate(filled) if at in wanted]


def _captions(catalogue: Catalogue, line: Line) -> Iterator[tuple[int, str]]:
    return ((at, text) for at in catalogue.layout.captions if (text := catalogue.text(line, at)).strip())

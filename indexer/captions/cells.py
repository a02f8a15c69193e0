"""The cells of tables and the fields of records."""

from collections.abc import Sequence
from typing import Any

from ..runtime.errors import InputError

Row = tuple[int, Sequence[Any]]  # the line or row number, and the cells

_SPREADSHEET_ERRORS = frozenset("#N/A #NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM! #SPILL! #CALC!".split())
UNCALCULATED = object()  # stands for a formula whose result the file does not hold


def cell_at(cells: Sequence[Any], at: int | None) -> Any:
    return cells[at] if at is not None and at < len(cells) else None


def filled(cells: Sequence[Any]) -> list[int]:
    """The positions of the cells that are not blank."""
    return [at for at, cell in enumerate(cells) if cell is not None and str(cell).strip()]


def cell_fault(cell: Any) -> str:
    """Why a cell that should have a value has none, or else nothing."""
    if cell is UNCALCULATED:
        return "a formula that was never calculated"
    return f"the error {cell}" if isinstance(cell, str) and cell in _SPREADSHEET_ERRORS else ""


def cell_text(cell: Any, place: str) -> str:
    if isinstance(cell, list | dict):
        raise InputError(f"{place}: found a list or an object where text belongs; write a string")
    return "" if cell is None or cell_fault(cell) else str(cell)

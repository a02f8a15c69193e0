"""The word pairs in a table, whose header names the languages or which has just two columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from langcodes import Language

from ...indexer.captions.cells import Row, cell_at, filled
from ...indexer.captions.columns import column_key
from ...indexer.captions.tables import Table, readings
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.progress import log, some_of
from .pairs import Pair, Part
from .terms import ANNOTATION, MAX_WORDS, bare

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,4}){0,2}", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"[,;|\r\n]| / ")


def table_pairs(path: Path, source: str, target: str) -> Iterator[Pair]:
    table, (source_at, target_at) = _open(path, source, target)
    seen: Counter[str] = Counter()
    too_long = []
    for number, cells in table.data_rows():
        headwords, words = _terms(cell_at(cells, source_at), source), _terms(cell_at(cells, target_at), target)
        pairs = [(headword, word) for headword in headwords for word in words]
        short = [pair for pair in pairs if all(term.count(" ") < MAX_WORDS for term in pair)]
        if len(short) < len(pairs):
            too_long.append(number)
        for headword, word in short:
            seen[headword.lower()] += 1
            yield Pair(headword, word, Part.UNKNOWN, 1 / seen[headword.lower()])
    if too_long:
        log.warning("%s, line %s: terms of more than %d words are left out", path, some_of(too_long), MAX_WORDS)


def _terms(cell: Any, language: str) -> list[str]:
    text = ANNOTATION.sub("", "" if cell is None else str(cell))
    return [term for item in _ALTERNATIVES.split(text) if (term := bare(item, language))]


def _open(path: Path, source: str, target: str) -> tuple[Table, list[int]]:
    """The table, and the positions of its two languages."""
    tables = readings(path)
    languages = {"source": source, "target": target}
    names = {role: _names(code, ("en", source, target)) | {role} for role, code in languages.items()}

    def columns(cells: Sequence[Any]) -> dict[str, list[int]]:
        return {role: [at for at, cell in enumerate(cells) if _heading(cell) in names[role]] for role in names}

    for table in tables:
        for number, cells in table.top_rows:
            if all((found := columns(cells)).values()):
                for role, places in found.items():
                    if len(places) > 1:
                        raise InputError(f"{path}, line {number}: two columns are for {languages[role]}; rename one")
                return table.headed(number, cells), [places[0] for places in found.values()]

    # Commas also part the translations within a cell, so another separator wins a tie.
    table = max(
        tables,
        key=lambda t: (
            sum(len(filled(cells)) == 2 for _, cells in t.top_rows),
            t.delimiter == "\t",
            t.delimiter != ",",
        ),
    )
    rows = [row for row in table.top_rows if len(filled(row[1])) > 1]
    if not rows or len(places := filled(rows[0][1])) > 2 or _is_header(rows[0], set().union(*names.values())):
        raise InputError(
            f"{path}: no columns for {source} and {target}; start it with the header {source},{target}, "
            "or give it just two columns of words"
        )
    return table.headed(0, [None] * (places[1] + 1)), places


def _is_header(row: Row, names: set[str]) -> bool:
    """Whether a row names languages, though not both of ours."""
    headings = [_heading(row[1][at]) for at in filled(row[1])]
    codes = all(len(heading) == 2 and heading.isascii() and heading.isalpha() for heading in headings)
    if codes and all(Language.get(heading).is_valid() for heading in headings):
        return True
    return not names.difference(("source", "target")).isdisjoint(headings)


def _heading(cell: Any) -> str:
    """The same for `en`, `EN-us` and `en (notes)`."""
    text = ANNOTATION.sub("", str(cell)).strip()
    return column_key(tag[1] if (tag := _TAG.fullmatch(text)) else text)


def _names(code: str, spoken: Sequence[str]) -> set[str]:
    """A language's codes, and what it is called in each of the languages `spoken`."""
    try:
        language = Language.get(code)
        names = [language.to_alpha3(), language.to_alpha3("B"), *map(language.display_name, spoken)]
    except (LookupError, ValueError):
        names = []
    return set(map(column_key, [code, *names]))

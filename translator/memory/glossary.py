"""The user's terms: those to translate in one way, and those to keep as they are."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import regex

from ...indexer.captions.cells import cell_at, cell_text, filled
from ...indexer.captions.tables import readings
from ...indexer.captions.tmx import in_language
from ...indexer.language import language_code, language_tag
from ...indexer.language.tokenizer import UNSPACED
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.progress import log
from ..segment import Hypothesis
from .terms import Term, Terms, has_term

_IN_WORD = rf"[\w--{UNSPACED}]"


class Glossary:
    """For one pair of languages."""

    def __init__(self, rows: Iterable[tuple[str, str]] = (), source: str = "", target: str = "") -> None:
        """A row without a target is a term to keep. Rows with the same source give alternatives."""
        targets = defaultdict(list)
        for term, translation in rows:
            targets[term].append(translation)
        self._kept = [term for term, given in targets.items() if not any(given)]
        translated = (Term(term, list(filter(None, given))) for term, given in targets.items() if any(given))
        self.terms, self._target = Terms(translated, source), target

    @cached_property
    def kept(self) -> regex.Pattern[str] | None:
        """Finds the terms to keep: as they are written, or with more capitals, since "Apple" is not "apple"."""
        spellings = {way for t in self._kept for way in (t, t.upper(), t.title(), t[0].upper() + t[1:])}
        edges = rf"(?V1)(?:(?<!{_IN_WORD})|(?={UNSPACED}))\L<terms>(?:(?!{_IN_WORD})|(?<={UNSPACED}))"
        return regex.compile(edges, terms=spellings) if spellings else None

    def unplaced(self, source: str, translation: str) -> list[str]:
        """The terms of a source that its translation lacks. Neither has markup."""
        kept = self.kept.findall(source) if self.kept else []
        found = self.terms.find(self.kept.sub("|", source) if self.kept else source)
        lacking = [f.term.targets[0] for f in found if not has_term(translation, f.term, self._target)]
        return list(dict.fromkeys([*(term for term in kept if term.lower() not in translation.lower()), *lacking]))

    def obeying(self, source: str, entries: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Those that have the most of the source's terms."""
        if not self.unplaced(source, ""):
            return list(entries)
        faults = [len(self.unplaced(source, entry.text)) for entry in entries]
        least = min(faults, default=0)
        return [entry for entry, count in zip(entries, faults, strict=True) if count == least]


class GlossaryFile:
    """A table whose header names languages. Any other column is for notes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        headed = [table.headed(*table.top_rows[0]) for table in readings(path) if table.top_rows]
        table = max(headed, key=lambda table: len(_languages(table.header)), default=None)
        if not table or not (columns := _languages(table.header)):
            raise InputError(f"{path}: its first row names no language; start it with a header such as en,de")
        self._columns = columns
        self._rows = [
            {tag: _term(cell_text(cell_at(cells, at), f"{path}, line {number}")) for tag, at in columns.items()}
            for number, cells in table.data_rows()
        ]
        self._is_list = len(filled(table.header)) == 1

    def between(self, source: str, target: str) -> Glossary:
        given, wanted = in_language(self._columns, source), in_language(self._columns, target)
        if not given:
            raise InputError(
                f"{self._path}: has no column for {source!r} among {', '.join(self._columns)}; "
                "add one, or name the source's language with --source-language"
            )
        rows = [(row[given], row.get(wanted, "")) for row in self._rows if row[given]]
        if not wanted and not self._is_list:
            log.warning(f"{self._path}: has no column for {target!r}, so only terms that no language translates apply.")
            shared = (row[given] for row in self._rows if sum(map(bool, row.values())) == 1 < len(row))
            rows = [(term, "") for term in shared if term]
        return Glossary(rows, language_code(source), language_code(target))


def _term(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _languages(header: Sequence[object]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for at, name in enumerate(header):
        try:
            columns.setdefault(language_tag(str(name)), at)
        except InputError:
            continue
    return columns

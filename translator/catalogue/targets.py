"""The columns of translations that a run fills: one for each column of captions and each language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...indexer.captions.columns import column_key
from ...indexer.runtime.errors import InputError
from .formats import Catalogue
from .outcomes import ENDINGS, Result, Stamp, text_digest

DEFAULT_NAME = "translation"


@dataclass(frozen=True)
class Target:
    name: str
    column: int  # of the captions
    stamp: Stamp  # what the stamps of all its rows have in common

    @property
    def language(self) -> str:
        return self.stamp.language

    @property
    def names(self) -> list[str]:
        return [self.name + ending for ending in ENDINGS]

    def made(self, stamp: Stamp) -> bool:
        """Whether a stamp is of the same column and language."""
        return (stamp.column, stamp.language) == (self.stamp.column, self.language)

    def cells(self, source: str, result: Result) -> dict[str, Any]:
        digests = text_digest(source), text_digest(result.outcome.translation)
        stamp = " ".join([*self.stamp[:4], *digests, result.basis]) if result.basis else ""
        return dict(zip(self.names, [*result.outcome, stamp], strict=True))


def targets_of(
    catalogue: Catalogue,
    columns: Sequence[int],
    source_language: str | None,
    languages: Sequence[str],
    name: str | None,
) -> list[Target]:
    """With one column and one language the name is `translation`, and with more `COLUMN_LANGUAGE`."""
    layout, path = catalogue.layout, catalogue.sheet.path
    if name is not None and len(layout.captions) > 1:
        raise InputError(f"{path}: has several columns of captions; leave out --translation-column, or name one")
    image = column_key(layout.header[layout.images[0]]) if layout.images else "-"
    read = {column_key(layout.header[at]) for at in (*layout.captions, *layout.images)}
    targets = []
    for at in columns:
        for language in languages:
            heading = str(layout.header[at]).strip()
            if len(layout.captions) == len(languages) == 1:
                added = DEFAULT_NAME if name is None else name
            else:
                added = f"{name or heading}_{language}"
            if not column_key(added) or column_key(added) in read:
                raise InputError(
                    f"{path}: {added!r} would name a column of the source; give --translation-column another"
                )
            stamp = Stamp(source_language or "und", language, column_key(heading), image, "", "", "")
            targets.append(Target(added, at, stamp))
    return targets

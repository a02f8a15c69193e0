"""Where a translation renders given words of its source."""

from collections.abc import Iterable

import numpy as np

from ...indexer.language.tokenizer import is_word
from ..dictionary.links import is_content_word, links_of
from .pairs import Memory
from .units import TOKEN

Span = tuple[int, int]  # of characters

_SURE = 0.4  # the strength of a dictionary's link


class Renderings:
    """For one source and one translation, from what is copied, from the memory's pairs and from the dictionary."""

    def __init__(self, source: str, text: str, memory: Memory, guesses: bool = True) -> None:
        """Without `guesses` the pairs have no say, as they also link words that are merely seen together."""
        self._given, self._written = list(TOKEN.finditer(source)), list(TOKEN.finditer(text))
        self._language, self._target = memory.dictionary.source, memory.dictionary.target
        given, written = ([_plain(token[0]) for token in side] for side in (self._given, self._written))
        self._links = np.array(given)[:, None] == np.array(written)
        if memory and guesses:
            self._links |= memory.links(source, text) & ~self._links.any(axis=1)[:, None]
        known = links_of(source, memory.dictionary)
        # A name or a size that was copied is no word of the dictionary.
        rows = {t.start(): at for at, t in enumerate(self._given) if t[0].islower() or given[at] not in written}
        for word, strengths in zip(known.words, known.to_words(written).T, strict=True):
            if word.start() in rows and strengths.max(initial=0) >= _SURE:
                row, best = self._links[rows[word.start()]], strengths == strengths.max()
                row[:] = row & (strengths >= _SURE) if (row & (strengths >= _SURE)).any() else best

    def words(self, spans: Iterable[Span]) -> set[str]:
        """Those of the translation, in small letters, that render anything in `spans`."""
        columns = (at for span in spans for at in np.flatnonzero(self._links[self._rows(span)].any(axis=0)))
        return {self._written[at][0].lower() for at in columns}

    def of(self, span: Span) -> Span | None:
        """The run of words that renders all the content of `span` and nothing else, if there is one."""
        rows = self._rows(span)
        content = np.array([_has_content(token[0], self._language) for token in self._given])
        columns = np.flatnonzero(self._links[rows & content if (rows & content).any() else rows].any(axis=0))
        if not len(columns) or columns[-1] - columns[0] > len(columns):
            return None
        inside = self._links[:, columns[0] : columns[-1] + 1].any(axis=1)
        if (inside & content & ~rows).any() or (rows & content & ~inside).any():
            return None
        if (rows & content).any() and not any(_has_content(self._written[at][0], self._target) for at in columns):
            return None
        return self._written[columns[0]].start(), self._written[columns[-1]].end()

    def _rows(self, span: Span) -> np.ndarray:
        return np.array([span[0] <= token.start() < span[1] for token in self._given])


def _plain(token: str) -> str:
    return token.lower().replace(",", ".") if len(token) > 1 else token.lower()


def _has_content(token: str, language: str) -> bool:
    return is_word(token) and (not token.isalpha() or is_content_word(token.lower(), language))

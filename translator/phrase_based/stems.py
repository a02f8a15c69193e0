"""Standing in for a rare word with a commoner form of it, which small corpora of inflected languages need."""

from collections.abc import Iterator, Sequence

import numpy as np

from .vocabulary import Vocabulary

_RARE = 2
_SHORTEST_STEM = 4
_LONGEST_ENDING = 2


class Stems:
    def __init__(self, words: Vocabulary, text: np.ndarray) -> None:
        self._words, self._counts = words, np.bincount(text, minlength=len(words))
        ascending = np.argsort(self._counts, kind="stable").tolist()
        self._commonest = {stem: word for word in ascending for stem in _stems(words.words[word])}

    def ids(self, words: Sequence[str]) -> np.ndarray:
        ids = self._words.ids(words)
        for at in np.flatnonzero(self._counts[ids] <= _RARE).tolist():
            forms = (self._commonest[stem] for stem in _stems(words[at]) if stem in self._commonest)
            ids[at] = next((form for form in forms if self._counts[form] > self._counts[ids[at]]), ids[at])
        return ids


def _stems(word: str) -> Iterator[str]:
    if word.isalpha():
        yield from (word[:end] for end in range(len(word), max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM) - 1, -1))

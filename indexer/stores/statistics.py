"""What is counted over a collection's captions: a snapshot of bounded size, which edits leave as it is."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..language.corpus import UNKNOWN, Ragged
from ..runtime.array_file import Arrays

if TYPE_CHECKING:
    from ..language.ngram_model import NgramModel

LM_ORDERS = (2, 3, 5)
MAX_WORDS = 2_000_000
QUESTION_MARKS = frozenset("?？؟")


class Statistics:
    """A word's id is its place in `words`. Arrays of a number for each word go by those ids."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._later_ids: dict[str, int] = {}
        self._lock = threading.Lock()

    @cached_property
    def words(self) -> list[str]:
        return self.arrays["words"].tobytes().decode().split("\n")

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids_of(self, tokens: Iterable[str]) -> list[int]:
        return [self.word_ids.get(token, UNKNOWN) for token in tokens]

    def numbered(self, words: Sequence[str]) -> np.ndarray:
        """Ids for the words of stored captions. One that was not counted gets an id beyond those of `words`."""
        ids = np.array(self.ids_of(words), np.int32)
        with self._lock:
            for at in np.flatnonzero(ids == UNKNOWN).tolist():
                if words[at] not in self.word_ids:
                    ids[at] = self._later_ids.setdefault(words[at], len(self.words) + len(self._later_ids))
        return ids

    def with_later_ids(self, words: Sequence[str], ids: np.ndarray) -> np.ndarray:
        """The `ids_of` some words, completed by those that `numbered` has given out."""
        if self._later_ids:
            ids = ids.copy()
            for at in np.flatnonzero(ids == UNKNOWN).tolist():
                ids[at] = self._later_ids.get(words[at], UNKNOWN)
        return ids

    @property
    def captions(self) -> int:
        """How many were counted."""
        return int(self.arrays["captions"][0])

    @property
    def frequencies(self) -> np.ndarray:
        """For each word, how many of those captions have it."""
        return self.arrays["frequencies"]

    @property
    def idf(self) -> np.ndarray:
        return self.arrays["idf"]

    @property
    def question_starts(self) -> np.ndarray:
        """The ids of the words that start a question, and do so at least as often as they start anything else."""
        return self.arrays["question_starts"]

    def spelling(self, word: str) -> str | None:
        """How the captions usually case a lower-cased word inside a sentence. None if they only ever start with it."""
        spellings = Ragged(self.arrays["spellings"], self.arrays["spellings_offsets"])
        return spellings[self.word_ids.get(word, UNKNOWN)].tobytes().decode() or None

    def language_model(self, order: int) -> "NgramModel":
        from ..language.ngram_model import NgramModel, Trie

        return NgramModel(order, Trie(*(self.arrays[f"lm{order}_{part}"] for part in Trie._fields)))

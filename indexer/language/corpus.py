"""Sentences as arrays of word ids."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)


def runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers from each start, so many of them, end to end."""
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: Sequence[int] | np.ndarray) -> Self:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(values, offsets)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls.from_lengths(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def take(self, rows: np.ndarray) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Ragged.from_lengths(self.values[runs(starts, lengths)], lengths)

    def sums(self, numbers: np.ndarray) -> np.ndarray:
        """Per row, the sum of `numbers`, which has an entry for each value."""
        return np.bincount(self.owners, numbers, len(self))


def number_words(sentences: Iterable[Iterable[str]]) -> tuple[list[str], Ragged]:
    """A vocabulary (the special words, then the rest as they first appear) and the sentences in it."""
    ids: dict[str, int] = defaultdict(count(len(SPECIAL_WORDS)).__next__)
    ids.update(zip(SPECIAL_WORDS, count()))
    values, offsets = array("i"), array("q", [0])
    for sentence in sentences:
        values.extend(map(ids.__getitem__, sentence))
        offsets.append(len(values))
    return list(ids), Ragged(np.asarray(values, np.int32), np.asarray(offsets, np.int64))

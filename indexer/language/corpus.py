"""Sentences as arrays of word ids."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise
from typing import Self

import numpy as np

from .tokenizer import tokenize

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)

_TEXTS = 50_000  # the texts of a block share one pass of the tokenizer
_SPLIT = 200  # few enough texts for their chunks to stay in the processor's cache


def runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A run of consecutive numbers from each start, of the given length, all in one array."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: Sequence[int] | np.ndarray) -> Self:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
        return cls(values, offsets)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls.from_lengths(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))

    @classmethod
    def joined(cls, rows: Sequence[np.ndarray]) -> Self:
        return cls.from_lengths(np.concatenate(rows), list(map(len, rows)))

    @classmethod
    def stacked(cls, parts: Sequence["Ragged"]) -> Self:
        """The rows of all parts, in order."""
        return cls.from_lengths(np.concatenate([p.values for p in parts]), np.concatenate([p.lengths for p in parts]))

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> Self:
        """A row of UTF-8 bytes for each text."""
        encoded = [text.encode(errors="replace") for text in texts]
        return cls.from_lengths(np.frombuffer(b"".join(encoded), np.uint8), list(map(len, encoded)))

    @classmethod
    def counting(cls, lengths: Sequence[int]) -> Self:
        """The numbers from 0, in rows of these lengths."""
        return cls.from_lengths(np.arange(sum(lengths), dtype=np.int32), lengths)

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
        return self.spread(np.arange(len(self), dtype=np.int32))

    def between(self, start: int, end: int) -> "Ragged":
        offsets = self.offsets[start : end + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: np.ndarray) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Ragged.from_lengths(self.values[runs(starts, lengths)], lengths)

    def where(self, kept: np.ndarray) -> "Ragged":
        """Only the values that `kept` marks."""
        return Ragged(self.values[kept], np.r_[0, kept.cumsum()][self.offsets])

    def distinct(self) -> "Ragged":
        """Each row's different values, in order. They must be 32-bit numbers that are not negative."""
        packed = np.sort(self.owners.astype(np.int64) << 32 | self.values)
        return Ragged(packed.astype(np.int32), self.offsets).where(np.diff(packed, prepend=-1) != 0)

    def texts(self) -> Iterator[str]:
        """The rows of a ragged array of UTF-8 bytes."""
        data = self.values.data
        return (str(data[start:end], "utf-8") for start, end in pairwise(self.offsets.data))

    def spread(self, numbers: np.ndarray) -> np.ndarray:
        """For each value, its row's entry in `numbers`."""
        return numbers.repeat(self.lengths)

    def sums(self, numbers: np.ndarray) -> np.ndarray:
        """Per row, the sum of `numbers`, which has an entry for each value."""
        sums, filled = np.zeros(len(self)), self.lengths.nonzero()
        sums[filled] = np.add.reduceat(numbers, self.offsets[filled], dtype=np.float64)
        return sums


def numbering(first: Iterable[str] = ()) -> dict[str, int]:
    """A mapping that gives each new key the next number."""
    numbers = count()
    return defaultdict(numbers.__next__, zip(first, numbers, strict=False))


def number_words(sentences: Iterable[Iterable[str]]) -> tuple[list[str], Ragged]:
    """A vocabulary (the special words, then the rest as they first appear) and the sentences in it."""
    ids, values, offsets = numbering(SPECIAL_WORDS), array("i"), array("q", [0])
    for sentence in sentences:
        values.extend(map(ids.__getitem__, sentence))
        offsets.append(len(values))
    return list(ids), Ragged(np.asarray(values, np.int32), np.asarray(offsets, np.int64))


def number_texts(texts: Iterable[str]) -> tuple[list[str], Ragged]:
    """`number_words(map(tokenize, texts))`, several times as fast: each distinct chunk is tokenized once."""
    ids, remaining = numbering(SPECIAL_WORDS), iter(texts)
    values, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    while block := list(islice(remaining, _TEXTS)):
        chunks = numbering("\0")
        pieces = chain.from_iterable(_chunks(block[at : at + _SPLIT]) for at in range(0, len(block), _SPLIT))
        numbers = np.fromiter(map(chunks.__getitem__, pieces), np.intp)
        tokens = Ragged.from_rows([[ids[token] for token in tokenize(chunk)] for chunk in chunks]).take(numbers)
        values.append(tokens.values)
        lengths.append(np.diff(tokens.offsets[1:][numbers == 0], prepend=0))
    return list(ids), Ragged.from_lengths(np.concatenate(values), np.concatenate(lengths))


def _chunks(texts: list[str]) -> list[str]:
    """The texts split at spaces. A NUL ends each text, which is safe as the tokenizer drops control characters."""
    joined = " \0 ".join([*texts, ""])
    if joined.count("\0") > len(texts):
        joined = " \0 ".join([*(text.replace("\0", "\1") for text in texts), ""])
    return joined.split()


def types_and_postings(sentences: Ragged, vocabulary_size: int) -> tuple[Ragged, Ragged]:
    """The distinct words of each sentence, and the sentences that have each word, both in order."""
    from scipy.sparse import csr_array

    # SciPy widens all indexes to 64 bits if the offsets are.
    offsets = sentences.offsets.astype(np.int32 if len(sentences.values) < 2**31 else np.int64)
    entries = np.ones(len(sentences.values), bool), sentences.values.copy(), offsets
    matrix = csr_array(entries, (len(sentences), vocabulary_size))
    matrix.sum_duplicates()
    types, postings = (
        Ragged(sparse.indices.astype(np.int32, copy=False), sparse.indptr.astype(np.int64))
        for sparse in (matrix, matrix.tocsc())
    )
    return types, postings

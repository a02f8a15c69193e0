"""A number for each pair of words that met in the training text."""

from typing import NamedTuple

import numpy as np

from ...indexer.language.corpus import START
from .hashing import find

NULL = START  # the empty word; no sentence holds this id
WORD_BITS = 32


class Lexicon(NamedTuple):
    keys: np.ndarray  # ascending: the given word's id, then WORD_BITS bits for that of the word it generates
    values: np.ndarray

    def table(self, given: np.ndarray, generated: np.ndarray) -> np.ndarray:
        """A row for each generated word and a column for each given one; zero for a pair that it lacks."""
        places = find(self.keys, given.astype(np.int64) << WORD_BITS | generated[:, None])
        table = np.zeros(places.shape)
        table[places >= 0] = self.values[places[places >= 0]]
        return table

    def above(self, least: float) -> "Lexicon":
        kept = self.values > least
        return Lexicon(self.keys[kept], self.values[kept].astype(np.float32))

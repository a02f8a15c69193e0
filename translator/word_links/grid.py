"""A parallel text as the word pairs of its sentences, numbered once so that training needs no look-ups."""

from typing import NamedTuple

import numpy as np

from ...indexer.language.corpus import Ragged
from ...indexer.runtime.compiled import compiled
from .lexicon import NULL, WORD_BITS


class Grid(NamedTuple):
    """A sentence has a row of cells for each generated word: first for NULL, then for each given word."""

    given: np.ndarray
    given_offsets: np.ndarray
    generated: np.ndarray
    generated_offsets: np.ndarray
    cells: np.ndarray  # positions in `keys`
    cell_offsets: np.ndarray
    keys: np.ndarray  # as in a `Lexicon`


def make_grid(given: Ragged, generated: Ragged) -> Grid:
    offsets = np.concatenate([[0], np.cumsum((given.lengths + 1) * generated.lengths)])
    sides = given.values, given.offsets, generated.values, generated.offsets
    keys, cells = np.unique(_pair_keys(*sides, offsets[-1]), return_inverse=True)
    return Grid(*sides, cells.astype(np.int32), offsets, keys)


@compiled
def _pair_keys(
    given: np.ndarray, given_offsets: np.ndarray, generated: np.ndarray, generated_offsets: np.ndarray, size: int
) -> np.ndarray:
    keys, at = np.empty(size, np.int64), 0
    for pair in range(len(given_offsets) - 1):
        for word in generated[generated_offsets[pair] : generated_offsets[pair + 1]]:
            for place in range(given_offsets[pair] - 1, given_offsets[pair + 1]):
                keys[at] = (given[place] if place >= given_offsets[pair] else NULL) << WORD_BITS | word
                at += 1
    return keys


@compiled
def block(grid: Grid, per_cell: np.ndarray, pair: int) -> np.ndarray:
    """One sentence pair's part of an array with an entry for each cell, as a matrix."""
    rows = grid.generated_offsets[pair + 1] - grid.generated_offsets[pair]
    columns = grid.given_offsets[pair + 1] - grid.given_offsets[pair] + 1
    return per_cell[grid.cell_offsets[pair] : grid.cell_offsets[pair + 1]].reshape(rows, columns)


def normalised(grid: Grid, counts: np.ndarray, damping: float = 0.0) -> np.ndarray:
    """t(generated | given) from counts. `damping` keeps a rare word from claiming all of its sentence."""
    given = grid.keys >> WORD_BITS
    return np.maximum(counts / (np.bincount(given, counts)[given] + damping + 1e-300), 1e-12)

"""The competitive linking algorithm, CLA (Melamed), with Dunning's log-likelihood ratio as its association."""

import numpy as np

from ...indexer.language.corpus import Ragged
from ...indexer.runtime.compiled import compiled
from .grid import Grid
from .lexicon import NULL, WORD_BITS


def association(grid: Grid) -> np.ndarray:
    """G² for each of the grid's keys, from the sentence pairs that hold each word and both.

    It is zero for words that meet no more often than by chance.
    """
    from scipy.special import xlogy

    pairs = len(grid.cell_offsets) - 1
    given, generated = grid.keys >> WORD_BITS, grid.keys & (1 << WORD_BITS) - 1
    both = _rows_with(grid.cells, grid.cell_offsets, len(grid.keys))
    sides = (Ragged(grid.given, grid.given_offsets), given), (Ragged(grid.generated, grid.generated_offsets), generated)
    n_given, n_generated = (
        _rows_with(side.values, side.offsets, max(side.values.max(), NULL) + 1)[ids] for side, ids in sides
    )
    attracted = (both * pairs > n_given * n_generated) & (given != NULL)
    both, n_given, n_generated = both[attracted], n_given[attracted], n_generated[attracted]
    table = both, n_given - both, n_generated - both, pairs - n_given - n_generated + both, pairs
    margins = n_given, pairs - n_given, n_generated, pairs - n_generated
    inner = sum(xlogy(n, n) for n in table)
    scores = np.zeros(len(attracted))
    scores[attracted] = 2 * (inner - sum(xlogy(n, n) for n in margins))
    return np.maximum(scores, 0)


@compiled
def _rows_with(values: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    counts, last_seen = np.zeros(size), np.zeros(size, np.int64)
    for row in range(1, len(offsets)):
        for value in values[offsets[row - 1] : offsets[row]]:
            counts[value] += last_seen[value] != row
            last_seen[value] = row
    return counts


@compiled
def link_competitively(scores: np.ndarray) -> np.ndarray:
    """For each row its column, or -1: link the best pair of free words while one scores above zero.

    Ties, which repeated words cause, go to the pair nearest the diagonal.
    """
    rows, columns = scores.shape
    links, taken = np.full(rows, -1), np.zeros(columns, np.int64)
    while True:
        best, nearest, row, column = 0.0, 0, -1, -1
        for j in range(rows):
            if links[j] < 0:
                for i in range(columns):
                    if scores[j, i] >= best and not taken[i]:
                        away = abs((2 * j + 1) * columns - (2 * i + 1) * rows)
                        if scores[j, i] > best or away < nearest:
                            best, nearest, row, column = scores[j, i], away, j, i
        if row < 0:
            return links
        links[row], taken[column] = column, 1

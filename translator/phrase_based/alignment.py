"""Word alignment of a parallel text: both directions, and the three alignments made from them (section 3.3).

The pairs of words in the parallel sentences are laid out by `word_links.grid`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...indexer.language.corpus import Ragged
from ...indexer.runtime.compiled import compiled
from ..word_links.grid import Grid, block, make_grid
from ..word_links.ibm1 import train_ibm1, train_ibm2
from ..word_links.linking import link_competitively
from .ibm3 import Model3, train_ibm3

GROWN, CLA, UNION = 1, 2, 4
ALIGNMENTS = {"grown": GROWN, "cla": CLA, "union": UNION}


@dataclass(frozen=True)
class Direction:
    """The IBM models of how one side generates the other."""

    grid: Grid
    t1: np.ndarray
    t3: np.ndarray
    model3: Model3
    links: np.ndarray  # for each generated word its column in the grid

    @classmethod
    def train(cls, given: Ragged, generated: Ragged, given_words: int) -> Self:
        grid = make_grid(given, generated)
        t1 = train_ibm1(grid)
        return cls(grid, t1, *train_ibm3(grid, *train_ibm2(grid, t1), given_words))


@compiled
def align(grid: Grid, direct: np.ndarray, inverse: np.ndarray, associations: np.ndarray) -> np.ndarray:
    """For each cell of the direct grid, the sum of the `ALIGNMENTS` that link its words."""
    flags = np.zeros(len(grid.cells), np.uint8)
    for pair in range(len(grid.cell_offsets) - 1):
        cells, pair_flags = block(grid, grid.cells, pair), block(grid, flags, pair)
        targets, sources = cells.shape[0], cells.shape[1] - 1
        votes, scores = np.zeros((targets, sources), np.int64), np.empty((targets, sources))
        for i in range(targets):
            for j in range(sources):
                votes[i, j] += direct[grid.generated_offsets[pair] + i] == j + 1
                votes[i, j] += inverse[grid.given_offsets[pair] + j] == i + 1
                scores[i, j] = associations[cells[i, j + 1]]
        grown, linked = grow(votes), link_competitively(scores)
        for i in range(targets):
            for j in range(sources):
                pair_flags[i, j + 1] = GROWN * grown[i, j] + CLA * (linked[i] == j) + UNION * (votes[i, j] > 0)
    return flags


@compiled
def grow(votes: np.ndarray) -> np.ndarray:
    """The links with two votes, grown by those with one (grow-diag-final-and).

    First come those that touch a link and have a free word, and last those whose words are both free.
    """
    rows, columns = votes.shape
    links = np.zeros((rows, columns), np.int64)
    row_taken, column_taken = np.zeros(rows, np.int64), np.zeros(columns, np.int64)
    stage = 0
    while stage < 3:
        grew = False
        for i in range(rows):
            for j in range(columns):
                if not votes[i, j] or links[i, j]:
                    continue
                taken = row_taken[i] + column_taken[j]
                wanted = votes[i, j] == 2 or (stage == 2 and not taken)
                if stage == 1 and taken < 2:
                    for near_i in range(max(i - 1, 0), min(i + 2, rows)):
                        for near_j in range(max(j - 1, 0), min(j + 2, columns)):
                            wanted |= links[near_i, near_j] > 0
                if wanted:
                    links[i, j] = row_taken[i] = column_taken[j] = 1
                    grew = True
        stage += stage != 1 or not grew
    return links

"""IBM model 1, and model 2 as the step from it to model 3 (Brown et al.)."""

import numpy as np

from ...indexer.runtime.compiled import compiled
from .grid import Grid, block, normalised

ZONES = 10  # positions count as tenths of their sentence, so that all lengths share one table
DAMPING = 2.0


def train_ibm1(grid: Grid, rounds: int = 5) -> np.ndarray:
    """t for each of the grid's keys, by EM from a uniform start."""
    t = np.ones(len(grid.keys))
    for _ in range(rounds):
        t = normalised(grid, _expect(grid, t, np.ones((ZONES, ZONES)))[0])
    return t


def train_ibm2(grid: Grid, t: np.ndarray, rounds: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """t, and how much likelier than by chance a link is between two zones."""
    affinity = np.ones((ZONES, ZONES))
    for _ in range(rounds):
        counts, zones = _expect(grid, t, affinity)
        t, affinity = normalised(grid, counts, DAMPING), zone_affinity(zones)
    return t, affinity


def zone_affinity(zones: np.ndarray) -> np.ndarray:
    """For each pair of zones, the links that were found relative to those that chance would give."""
    found, by_chance = zones
    return (found * by_chance.sum() / found.sum() + 1) / (by_chance + 1)


def word_log_probabilities(t: np.ndarray) -> np.ndarray:
    """ln p of each generated word over all alignments, from a row of t for each, NULL included."""
    return np.log(t.mean(axis=1))


@compiled
def zone(position: int, length: int) -> int:
    return int((position + 0.5) * ZONES / length)


@compiled
def _expect(grid: Grid, t: np.ndarray, affinity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts, zones = np.zeros(len(t)), np.zeros((2, ZONES, ZONES))
    for pair in range(len(grid.cell_offsets) - 1):
        cells = block(grid, grid.cells, pair)
        rows, columns = cells.shape
        shares = np.empty(columns)
        for j in range(rows):
            row_zone = zone(j, rows)
            total = shares[0] = t[cells[j, 0]]
            for i in range(1, columns):
                shares[i] = t[cells[j, i]] * affinity[row_zone, zone(i - 1, columns - 1)]
                total += shares[i]
            for i in range(columns):
                counts[cells[j, i]] += shares[i] / total
                if i:
                    zones[0, row_zone, zone(i - 1, columns - 1)] += shares[i] / total
                    zones[1, row_zone, zone(i - 1, columns - 1)] += 1 / (columns - 1)
    return counts, zones

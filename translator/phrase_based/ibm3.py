"""IBM model 3 (Brown et al.), summed over the neighbourhood of the best alignment that climbing finds.

The pairs of words in the parallel sentences are laid out by `word_links.grid`.
"""

from typing import NamedTuple

import numpy as np

from ...indexer.runtime.compiled import compiled
from ..word_links.grid import Grid, block, normalised
from ..word_links.ibm1 import DAMPING, ZONES, zone, zone_affinity

FERTILITIES = 8  # 0 to 7; each word beyond them costs a factor of `BEYOND`
BEYOND = 1e-3
_FIRST_FERTILITY = np.array([0.2, 0.65, 0.1, 0.04, 0.007, 0.002, 0.0007, 0.0003])
_PRIOR_WEIGHT = 8.0  # the mean fertilities of all words count as this many occurrences of each
_MOST_SPURIOUS = 0.2  # left alone, EM gives NULL ever more words


class Model3(NamedTuple):
    """The parameters of IBM Model 3, except for the translation table t."""

    fertility: np.ndarray  # n(φ | word), a row for each given word
    affinity: np.ndarray  # between zones; normalised over a sentence it is d(j | i, l, m)
    spurious: np.ndarray  # p1, the only entry


class Neighbourhood(NamedTuple):
    """An alignment, and those that differ from it by one move or swap. Masses are relative to its own."""

    links: np.ndarray  # for each generated word its column, 0 for NULL
    fertilities: np.ndarray  # of each column
    mass: float
    link_mass: np.ndarray  # of the alignments that have each link
    change_mass: np.ndarray  # of those where a column's fertility is one less, and one more


def train_ibm3(
    grid: Grid, t: np.ndarray, affinity: np.ndarray, words: int, rounds: int = 4
) -> tuple[np.ndarray, Model3, np.ndarray]:
    """t, the rest of the model, and the column that each generated word is linked to."""
    model = Model3(np.tile(_FIRST_FERTILITY, (words, 1)), affinity, np.array([0.05]))
    for _ in range(rounds):
        counts, zones, fertilities, spurious, links = _expect(grid, t, model)
        prior = (fertilities.sum(axis=0) + _FIRST_FERTILITY) / (fertilities.sum() + 1)
        smoothed = fertilities + _PRIOR_WEIGHT * prior
        p1 = np.clip(spurious / max(len(links) - spurious, 1), 0.01, _MOST_SPURIOUS)
        model = Model3(smoothed / smoothed.sum(axis=1, keepdims=True), zone_affinity(zones), np.array([p1]))
        t = normalised(grid, counts, DAMPING)
    return t, model, links


@compiled
def factors(model: Model3, given: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """P(alignment) is a constant, whose log is given last, times a factor per link and per unit of fertility.

    A word of NULL pays for its position as the others do (Och and Ney), or NULL would draw them all.
    """
    rows, columns = t.shape
    link, step, p1 = np.empty((rows, columns)), np.full((columns, rows + 1), BEYOND), model.spurious[0]
    constant = rows * np.log(1 - p1)
    for j in range(rows):
        link[j, 0] = t[j, 0] / rows
        if rows - 2 * j >= 2:
            step[0, j] = (rows - 2 * j) * (rows - 2 * j - 1) / (rows - j) * p1 / (1 - p1) ** 2
    for i in range(1, columns):
        word, column_zone, total = given[i - 1], zone(i - 1, columns - 1), 0.0
        for j in range(rows):
            link[j, i] = model.affinity[zone(j, rows), column_zone]
            total += link[j, i]
        for j in range(rows):
            link[j, i] *= t[j, i] / total
        for count in range(min(FERTILITIES - 1, rows)):
            step[i, count] = (count + 1) * model.fertility[word, count + 1] / model.fertility[word, count]
        constant += np.log(model.fertility[word, 0])
    return link, step, constant


@compiled
def climb(link: np.ndarray, step: np.ndarray) -> Neighbourhood:
    """From each word's likeliest link, take the best move or swap until none is better."""
    rows, columns = link.shape
    links, fertilities = np.zeros(rows, np.int64), np.zeros(columns, np.int64)
    for j in range(rows):
        for i in range(columns):
            if link[j, i] > link[j, links[j]]:
                links[j] = i
        fertilities[links[j]] += 1
    while True:
        link_mass, change_mass = np.zeros((rows, columns)), np.zeros((2, columns))
        mass, best, word, column, partner = 1.0, 1 + 1e-9, -1, -1, -1
        for j in range(rows):
            old = links[j]
            leaving = 1 / (link[j, old] * step[old, fertilities[old] - 1])
            for i in range(columns):
                if i != old:
                    ratio = leaving * link[j, i] * step[i, fertilities[i]]
                    mass += ratio
                    link_mass[j, i] += ratio
                    link_mass[j, old] -= ratio
                    change_mass[0, old] += ratio
                    change_mass[1, i] += ratio
                    if ratio > best:
                        best, word, column, partner = ratio, j, i, -1
            for k in range(j):
                i = links[k]
                if i != old:
                    ratio = link[j, i] * link[k, old] / (link[j, old] * link[k, i])
                    mass += ratio
                    link_mass[j, i] += ratio
                    link_mass[k, old] += ratio
                    link_mass[j, old] -= ratio
                    link_mass[k, i] -= ratio
                    if ratio > best:
                        best, word, column, partner = ratio, j, i, k
        if word < 0:
            for j in range(rows):
                link_mass[j, links[j]] += mass
            return Neighbourhood(links, fertilities, mass, link_mass, change_mass)
        if partner >= 0:
            links[partner] = links[word]
        else:
            fertilities[links[word]] -= 1
            fertilities[column] += 1
        links[word] = column


@compiled
def log_probability(model: Model3, given: np.ndarray, t: np.ndarray) -> float:
    """ln P(generated | given), from a row of t for each generated word."""
    link, step, total = factors(model, given, t)
    best = climb(link, step)
    for j in range(len(link)):
        total += np.log(link[j, best.links[j]])
    for i in range(len(step)):
        for count in range(best.fertilities[i]):
            total += np.log(step[i, count])
    return total + np.log(best.mass)


@compiled
def _expect(grid: Grid, t: np.ndarray, model: Model3) -> tuple[np.ndarray, np.ndarray, np.ndarray, float, np.ndarray]:
    counts, zones, spurious = np.zeros(len(t)), np.zeros((2, ZONES, ZONES)), 0.0
    fertilities, links = np.zeros(model.fertility.shape), np.empty(len(grid.generated), np.int32)
    for pair in range(len(grid.cell_offsets) - 1):
        cells = block(grid, grid.cells, pair)
        given = grid.given[grid.given_offsets[pair] : grid.given_offsets[pair + 1]]
        rows, columns = cells.shape
        pair_t = np.empty((rows, columns))
        for j in range(rows):
            for i in range(columns):
                pair_t[j, i] = t[cells[j, i]]
        link, step, _ = factors(model, given, pair_t)
        best = climb(link, step)
        for j in range(rows):
            links[grid.generated_offsets[pair] + j] = best.links[j]
            spurious += best.link_mass[j, 0] / best.mass
            for i in range(columns):
                counts[cells[j, i]] += best.link_mass[j, i] / best.mass
                if i:
                    zones[0, zone(j, rows), zone(i - 1, columns - 1)] += best.link_mass[j, i] / best.mass
                    zones[1, zone(j, rows), zone(i - 1, columns - 1)] += 1 / (columns - 1)
        for i in range(1, columns):
            less, more = best.change_mass[0, i] / best.mass, best.change_mass[1, i] / best.mass
            for change, share in ((-1, less), (0, 1 - less - more), (1, more)):
                fertilities[given[i - 1], min(max(best.fertilities[i] + change, 0), FERTILITIES - 1)] += share
    return counts, zones, fertilities, spurious, links

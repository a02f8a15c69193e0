"""Word and block reordering rules (Chen et al., section 2.2).

A left-hand side is a run of source words, whole or cut into two blocks. A right-hand side is the order in which
a translation has those words or blocks.

The pairs of words in the parallel sentences are laid out by `word_links.grid`.
"""

from typing import NamedTuple

import numpy as np

from ...indexer.runtime.compiled import compiled
from ..word_links.grid import Grid, block
from ..word_links.hashing import find, run_keys
from .alignment import GROWN
from .phrases import reach_of_span, reaches

# The lengths of a run and of its first block, which is 0 in a word rule.
WORD_SHAPES = np.array([(length, 0) for length in (2, 3, 4)])
BLOCK_SHAPES = np.array([(first + second, first) for first in (1, 2, 3) for second in (1, 2, 3)])
STRAIGHT, SWAPPED, NO_BLOCKS = range(3)
_ORDER_BITS = 10
_LEAST_SEEN = 3


class Rules(NamedTuple):
    patterns: np.ndarray  # the keys of the left-hand sides, ascending, with their last _ORDER_BITS bits zero
    totals: np.ndarray  # how often each was seen
    keys: np.ndarray  # of the rules, ascending: a pattern plus an order
    counts: np.ndarray


def learn_rules(grid: Grid, flags: np.ndarray, shapes: np.ndarray) -> Rules:
    """From the grown alignments of the direct grid."""
    seen = _observe(grid, flags, shapes)
    keys, counts = np.unique(seen[seen != 0], return_counts=True)
    patterns, owners = np.unique(keys >> _ORDER_BITS << _ORDER_BITS, return_inverse=True)
    totals = np.bincount(owners, counts, len(patterns))
    is_rule = (keys - patterns[owners] != NO_BLOCKS) | (shapes[0, 1] == 0)
    # The paper wants a block to be contiguous every time, but with automatic alignments no common phrase is.
    kept = (totals >= _LEAST_SEEN) & (2 * np.bincount(owners, counts * is_rule, len(patterns)) >= totals)
    is_rule &= kept[owners]
    return Rules(patterns[kept], totals[kept].astype(np.int32), keys[is_rule], counts[is_rule].astype(np.int32))


def rule_scores(rules: Rules, shapes: np.ndarray, source: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Equation 1 for each hypothesis; reach[hypothesis, source word] is its first and last target word, or -1.

    The mean is over all left-hand sides that the source has. An order that no rule has counts as seen half a
    time, so that matching a rule is always better than matching none.
    """
    patterns = _patterns(source, shapes)
    places = find(rules.patterns, patterns)
    starts, kinds = np.nonzero(places >= 0)
    if not len(starts):
        return np.zeros(len(reach))
    orders = _orders(reach, np.ascontiguousarray(starts), shapes[kinds])
    keys, cells = np.unique(patterns[starts, kinds] + orders, return_inverse=True)
    found = find(rules.keys, keys)
    counts = np.where(found >= 0, rules.counts[found], 0.5)
    return (np.log(counts)[cells.reshape(orders.shape)] - np.log(rules.totals[places[starts, kinds]])).mean(axis=1)


@compiled
def _patterns(words: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """keys[start, shape], and 0 where the run would pass the end."""
    runs, keys = run_keys(words, shapes[-1, 0]), np.zeros((len(words), len(shapes)), np.int64)
    for shape in range(len(shapes)):
        length, first = shapes[shape, 0], shapes[shape, 1]
        for start in range(len(words) - length + 1):
            keys[start, shape] = (runs[start, length - 1] >> _ORDER_BITS ^ first) << _ORDER_BITS
    return keys


@compiled
def order_of(reach: np.ndarray, start: int, length: int, first: int) -> int:
    """A block rule's order is STRAIGHT, SWAPPED or NO_BLOCKS. A word rule's is the ranks in base 5 (0: unlinked)."""
    end = start + length
    if first:
        left, right = _block_start(reach, start, start + first), _block_start(reach, start + first, end)
        return NO_BLOCKS if min(left, right) < 0 else SWAPPED if right < left else STRAIGHT
    code = 0
    for word in range(start, end):
        code *= 5
        if reach[word, 0] >= 0:
            code += 1
            for rival in range(start, end):
                code += 0 <= reach[rival, 0] < reach[word, 0]
    return code


@compiled
def _block_start(reach: np.ndarray, start: int, end: int) -> int:
    """Where the translation of a span starts; -1 if it has none, or that of another word intrudes."""
    low, high = reach_of_span(reach, start, end)
    for word in range(len(reach)):
        if not start <= word < end and (low <= reach[word, 0] <= high or low <= reach[word, 1] <= high):
            return -1
    return low if high >= 0 else -1


@compiled
def _orders(reach: np.ndarray, starts: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    orders = np.empty((len(reach), len(starts)), np.int64)
    for row in range(len(reach)):
        row_reach = reach[row]
        for at in range(len(starts)):
            orders[row, at] = order_of(row_reach, starts[at], shapes[at, 0], shapes[at, 1])
    return orders


@compiled
def _observe(grid: Grid, flags: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    seen = np.zeros((len(grid.given), len(shapes)), np.int64)
    for pair in range(len(grid.cell_offsets) - 1):
        offset = grid.given_offsets[pair]
        patterns = _patterns(grid.given[offset : grid.given_offsets[pair + 1]], shapes)
        reach = reaches(block(grid, flags, pair), np.full(1, GROWN))[0][0]
        for start in range(len(patterns)):
            for shape in range(len(shapes)):
                if patterns[start, shape]:
                    order = order_of(reach, start, shapes[shape, 0], shapes[shape, 1])
                    seen[offset + start, shape] = patterns[start, shape] + order
    return seen

"""The best paths through a lattice that have distinct words."""

import heapq

import numpy as np

from ...indexer.language.corpus import Ragged
from ...indexer.runtime.compiled import compiled
from ..word_links.hashing import extend
from .search import Lattice, Options


def distinct_paths(lattice: Lattice, options: Options, size: int) -> Ragged:
    """The arcs of the best path for each of the `size` best translations, best first."""
    order = np.lexsort((-lattice.totals, lattice.heads))
    heads, totals = lattice.heads[order], lattice.totals[order]
    firsts = heads.searchsorted(np.arange(heads[-1] + 2))
    regrets = totals[firsts[heads]] - totals
    arcs, lengths = _walk_back(firsts, lattice.tails[order], lattice.options[order], regrets, options, size)
    return Ragged.from_lengths(order[arcs], lengths)


@compiled
def _walk_back(
    firsts: np.ndarray, tails: np.ndarray, used: np.ndarray, regrets: np.ndarray, options: Options, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """A* from the goal. The arcs into a node start at its entry in `firsts`, and lose `regrets` to the first.

    Most paths only cut the same words differently. Such a path is dropped at the first node that a better one
    has reached with the same words after it, long before it is whole.
    """
    endings = [(-1, -1, np.int64(0))]  # of paths: the first arc, the ending after it, and the key of all their words
    queue = [(0.0, firsts[-2], 0)]  # a regret, an arc into a node, and an ending from that node
    seen = {np.int64(0)}
    arcs, lengths = [0 for _ in range(0)], [0 for _ in range(0)]
    last = np.zeros(len(tails) + 1, np.int64)
    for first in firsts:
        last[first - 1] = 1
    while queue and len(lengths) < size:
        regret, arc, ending = heapq.heappop(queue)
        while True:
            if not last[arc]:
                heapq.heappush(queue, (regret + regrets[arc + 1] - regrets[arc], arc + 1, ending))
            key = endings[ending][2]
            for at in range(options.word_offsets[used[arc] + 1] - 1, options.word_offsets[used[arc]] - 1, -1):
                key = extend(key, np.int64(options.words[at]) << 1)  # even, as -1 would add nothing to a key
            visit = extend(key, tails[arc])
            if visit in seen:
                break
            seen.add(visit)
            endings.append((arc, ending, key))
            ending = len(endings) - 1
            if tails[arc] == 0:
                lengths.append(0)
                while ending:
                    arcs.append(endings[ending][0])
                    ending = endings[ending][1]
                    lengths[-1] += 1
                break
            arc = firsts[tails[arc]]
    return np.array(arcs), np.array(lengths)

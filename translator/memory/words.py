"""What pairs of sentences say about their words: IBM model 1 in both directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...indexer.language.corpus import Ragged
from ..word_links.grid import make_grid
from ..word_links.ibm1 import train_ibm1
from ..word_links.lexicon import Lexicon

_LEAST = 0.01  # a probability that is kept
_DOUBT = 1.0  # sentences that a word must be seen in for its translations to be half believed
_UNSEEN = 3000  # words of further text, without which any word of a small memory would seem likely by chance
_LONGEST = 80  # words of a sentence that is learnt from, as the time grows with their square


@dataclass(frozen=True)
class WordModel:
    """Both sides number their words alike, so a name or a number that is copied has one id."""

    forward: Lexicon  # p(target word | source word)
    backward: Lexicon
    source_counts: np.ndarray
    target_counts: np.ndarray

    @classmethod
    def of(cls, pairs: Sequence[tuple[np.ndarray, np.ndarray]], words: int) -> Self:
        pairs = [pair for pair in pairs if all(0 < len(side) <= _LONGEST for side in pair)]
        if not pairs:
            nothing = Lexicon(np.empty(0, np.int64), np.empty(0))
            return cls(nothing, nothing, np.zeros(words), np.zeros(words))
        sources, targets = (Ragged.joined(side) for side in zip(*pairs, strict=True))
        grids = make_grid(sources, targets), make_grid(targets, sources)
        forward, backward = (Lexicon(grid.keys, train_ibm1(grid)).above(_LEAST) for grid in grids)
        return cls(forward, backward, *(np.bincount(side.values, minlength=words) for side in (sources, targets)))

    def lifts(self, source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How much likelier than by chance each source word makes each target word, and the other way round.

        Both have a row for each source word. A word that was never seen tells nothing, so its lifts are 1.
        """
        forward = _lifts(self.forward, source, target, self.source_counts, self.target_counts)
        return forward.T, _lifts(self.backward, target, source, self.target_counts, self.source_counts)

    def links(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """For each source word and target word, whether one of them is best explained by the other."""
        forward, backward = self.forward.table(source, target).T, self.backward.table(target, source)
        same = source[:, None] == target
        both = np.where(same.any(axis=0) | same.any(axis=1)[:, None], same, np.sqrt(forward * backward))
        is_best = (both >= 0.8 * both.max(axis=0)) | (both >= 0.8 * both.max(axis=1)[:, None])
        links = is_best & (both > 0.15)
        # Words that were seen once explain each other equally well, which tells something only if they are few.
        is_rare = (self.source_counts[source][:, None] < 2) | (self.target_counts[target] < 2)
        is_crowded = links.sum(axis=0) + links.sum(axis=1)[:, None] > 3
        return links & ~(is_rare & is_crowded & ~same)


def _lifts(
    lexicon: Lexicon, given: np.ndarray, generated: np.ndarray, given_counts: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    seen, times = counts[generated][:, None], given_counts[given]
    belief = times / (times + _DOUBT) * seen / (seen + _DOUBT)
    return belief * lexicon.table(given, generated) * (counts.sum() + _UNSEEN) / np.maximum(seen, 1) + 1 - belief


def linked_spans(links: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """The runs of source words and of target words that are linked with each other and with nothing else."""
    done = 0
    for row in np.flatnonzero(links.any(axis=1)).tolist():
        if row >= done:
            rows = np.flatnonzero(links[:, links[row]].any(axis=1))
            columns = np.flatnonzero(links[rows].any(axis=0))
            is_closed = links[:, columns].any(axis=1).sum() == len(rows)
            if is_closed and rows[-1] - rows[0] < len(rows) and columns[-1] - columns[0] < len(columns):
                done = rows[-1] + 1
                yield slice(rows[0], done), slice(columns[0], columns[-1] + 1)

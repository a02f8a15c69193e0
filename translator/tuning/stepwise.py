"""The step-wise search of Hitschler and Riezler, section 4.3, for `txt`, `cnn` and `hca`.

Each step tries every value of one setting while the others stay fixed, and rounds repeat until none
improves. The grids of q and of the cutoff come from the data, as they depend on the decoder and encoder.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..evaluation.metrics import Metric
from ..features.pivots import relevance_to
from ..rerank.reranker import Reranker
from ..rerank.weights import LinearModel, Weights
from ..retrieval.pivots import Basis, PivotFinder, Pivots, Probe, Retrieval
from ..retrieval.word_lists import WordList
from ..segment import Segment
from .softmax import softmax_within

_LIST_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 300, 1000)
_PIVOT_COUNTS = (5, 10, 15, 30, 50, 100, 300, 1000)
_NEIGHBOUR_COUNTS = (10, 20, 30, 50, 100, 300)
_RELATIVE_Q = np.concatenate([[0], 2.0 ** np.arange(-4, 5.1, 0.25)])
# On a few hundred sentences the score of the single best hypothesis is jagged, and a search for its peak
# fits noise. So near-ties share the credit, and a setting moves only for a clear gain.
_SHARPNESS = 4.0
_SPREAD_OVER = 15
_WORTHWHILE = 0.1
_ROUNDS = 4


def widest_reach(start: Retrieval, fixed: Container[str]) -> Retrieval:
    """Settings whose neighbours include those of every setting that the search may try."""
    return start if "neighbours" in fixed else replace(start, neighbours=max(_NEIGHBOUR_COUNTS))


def tune_stepwise(
    reranker: Reranker,
    segments: Sequence[Segment],
    statistics: Sequence[np.ndarray],
    metric: Metric,
    fixed: Container[str],
) -> tuple[Weights, dict[str, np.ndarray]]:
    """The weights, and the statistics of each segment's choice. The scenes must be of the `widest_reach`."""
    assert reranker.basis
    lists = WordList.of_each([segment.hypotheses or () for segment in segments], reranker.collection)
    probes = [(words, segment.scene) for words, segment in zip(lists, segments, strict=True)]
    search = StepwiseSearch(reranker.basis, reranker.finder, probes, statistics, metric)
    retrieval, q = search.run(reranker.weights.retrieval, fixed)
    weights = Weights(reranker.weights.method, retrieval, LinearModel({"decoder": 1.0, "relevance": q}))
    translations = replace(reranker, weights=weights).rerank(segments)
    return weights, {"tuned": np.array([rows[t.choice] for rows, t in zip(statistics, translations, strict=True)])}


@dataclass
class StepwiseSearch:
    basis: Basis
    finder: PivotFinder
    probes: Sequence[Probe]
    statistics: Sequence[np.ndarray]  # of the metric, for each hypothesis of each probe
    metric: Metric
    _pivots: dict[Retrieval, list[Pivots]] = field(default_factory=dict)
    _relevance: dict[Retrieval, list[np.ndarray]] = field(default_factory=dict)

    def run(self, start: Retrieval, fixed: Container[str]) -> tuple[Retrieval, float]:
        """The best settings, of which those named in `fixed` stay as they start, and the best q."""
        best, (score, q) = start, self._best_q(start)
        for _ in range(_ROUNDS):
            before = best
            for name, values in self._grids().items():
                if name not in fixed:
                    tried = {trial: self._best_q(trial) for trial in (replace(best, **{name: v}) for v in values)}
                    winner = max(tried, key=lambda trial: tried[trial][0])
                    if tried[winner][0] > score + _WORTHWHILE:
                        best, (score, q) = winner, tried[winner]
            if best == before:
                break
        return best, q

    def _grids(self) -> dict[str, Sequence[Any]]:
        longest = max(len(words) for words, _ in self.probes)
        sizes = [*(size for size in _LIST_SIZES if size < longest), 0]
        grids: dict[str, Sequence[Any]] = {"kn": sizes, "km": _PIVOT_COUNTS, "kr": sizes}
        distances = [near.distances for _, scene in self.probes if (near := scene.neighbours) and len(near.images)]
        if distances:
            cutoffs = np.quantile(np.concatenate(distances), (0.02, 0.05, 0.1, 0.25, 0.5, 0.75))
            grids |= {
                "neighbours": _NEIGHBOUR_COUNTS,
                "cutoff": [None, *(float(f"{d:.4g}") for d in cutoffs)],
            }
        return grids

    def _best_q(self, settings: Retrieval) -> tuple[float, float]:
        """The best expected score under these settings, and its q."""
        end = settings.kr or None
        lists = [words for words, _ in self.probes]
        offsets = np.cumsum([0, *(len(words.scores[:end]) for words in lists)])
        decoder = np.concatenate([words.scores[:end] - words.scores[0] for words in lists])
        relevance = np.concatenate([values[:end] for values in self._relevances(settings)])
        blanks = np.where(np.concatenate([words.eligible[:end] for words in lists]), 0, -1e30)
        statistics = np.concatenate([rows[:end] for rows in self.statistics])

        qs = _RELATIVE_Q * _typical_spread(decoder, offsets) / _typical_spread(relevance, offsets)
        sums = []
        for q in qs:
            scores = decoder + q * relevance
            sharpened = scores * _SHARPNESS / _typical_spread(scores, offsets) + blanks
            sums.append(softmax_within(sharpened, offsets) @ statistics)
        expected = self.metric.score(np.array(sums))
        at = int(np.argmax(expected.round(9)))
        return float(expected[at]), float(qs[at])

    def _relevances(self, settings: Retrieval) -> list[np.ndarray]:
        """F of every hypothesis. One retrieval serves every k_m, and one F every k_r."""
        settings = replace(settings, kr=0)
        if settings not in self._relevance:
            deepest = replace(settings, km=max(settings.km, *_PIVOT_COUNTS))
            if deepest not in self._pivots:
                self._pivots[deepest] = self.finder.find(self.basis, self.probes, deepest)
            collection, idf = self.finder.store.collection, self.finder.idf
            self._relevance[settings] = [
                relevance_to(pivots, settings.km, words, collection, idf)
                for (words, _), pivots in zip(self.probes, self._pivots[deepest], strict=True)
            ]
        return self._relevance[settings]


def _typical_spread(values: np.ndarray, offsets: np.ndarray) -> float:
    """The median over the lists of the standard deviation of their first values."""
    starts = offsets[:-1, None]
    top = values[np.minimum(starts + np.arange(_SPREAD_OVER), offsets[1:, None] - 1)]
    spreads = top.std(axis=1)[np.ptp(top, axis=1) > 0]
    return float(np.median(spreads)) if len(spreads) else 1.0

"""Fitting one linear model: regularised expected BLEU or chrF, maximised with L-BFGS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..evaluation.metrics import chrf_score
from .softmax import softmax_within

Objective = Callable[[np.ndarray], np.ndarray]  # of summed statistics, smooth, in units of log score

_REGULARISATION = 3.0  # divided by the number of segments, so that a small set stays near the prior


def smooth_log_bleu(sums: np.ndarray) -> np.ndarray:
    """Log BLEU with the corner of the brevity penalty rounded off, and defined where nothing matches."""
    length, wanted, matched, total = sums[..., 0], sums[..., 1], sums[..., 2:6], sums[..., 6:10]
    shortfall = wanted / (length + 1e-9) - 1
    return np.log((matched + 0.1) / (total + 0.1)).mean(axis=-1) - np.logaddexp(0, 100 * shortfall) / 100


def log_chrf(sums: np.ndarray) -> np.ndarray:
    # The factor makes up for chrF moving about half as much as BLEU, against the same regulariser.
    return 2 * np.log(chrf_score(sums) + 0.1)


OBJECTIVES: dict[str, Objective] = {"bleu": smooth_log_bleu, "chrf": log_chrf}


@dataclass(frozen=True)
class Problem:
    """The lists of one development set, end to end."""

    features: np.ndarray  # centred within each list, as only differences there decide
    statistics: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, matrices: Sequence[np.ndarray], statistics: Sequence[np.ndarray]) -> Self:
        centred = np.concatenate([(matrix - matrix.mean(axis=0)).astype(np.float32) for matrix in matrices])
        return cls(centred, np.concatenate(statistics), np.cumsum([0, *map(len, matrices)]))

    def expected(self, weights: np.ndarray, objective: Objective) -> tuple[float, np.ndarray]:
        """The objective of the expected statistics, and its gradient."""
        scores = np.einsum("ij,j->i", self.features, weights)
        chances = softmax_within(scores, self.offsets)
        sums = np.einsum("i,ij->j", chances, self.statistics)
        steps = np.diag(1e-5 * sums + 1e-12)
        slopes = (objective(sums + steps) - objective(sums - steps)) / (2 * steps.diagonal())
        gains = chances * np.einsum("ij,j->i", self.statistics, slopes)
        gains -= chances * np.repeat(np.add.reduceat(gains, self.offsets[:-1]), np.diff(self.offsets))
        return float(objective(sums)), np.einsum("i,ij->j", gains, self.features)


def fit(problems: Sequence[Problem], objective: Objective, prior: np.ndarray, freedom: ArrayLike = 1.0) -> np.ndarray:
    """Weights for all `problems` at once, drawn towards `prior`. The same input always gives the same weights.

    `freedom` scales how far each weight may move, and 0 keeps it.
    """
    from scipy.optimize import minimize

    spreads = np.mean([problem.features.std(axis=0, dtype=np.float64) for problem in problems], axis=0)
    steps = np.divide(freedom, spreads, out=np.zeros(len(spreads)), where=spreads > 1e-9)
    strength = _REGULARISATION / max(len(problem.offsets) - 1 for problem in problems)

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        weights = prior + steps * moves
        values, gradients = zip(*(problem.expected(weights, objective) for problem in problems), strict=True)
        return strength * moves @ moves - np.mean(values), 2 * strength * moves - steps * np.mean(gradients, axis=0)

    options = {"maxiter": 100, "ftol": 1e-8}
    return prior + steps * minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", options=options).x

"""Approximate randomisation and the bootstrap, on per-sentence statistics. Both are seeded."""

from collections.abc import Iterator

import numpy as np

from .metrics import Metric

TRIALS = 10_000
RESAMPLES = 1_000
_CELLS = 1 << 22


def _batches(total: int, width: int) -> Iterator[int]:
    step = max(1, _CELLS // max(width, 1))
    return (min(step, total - start) for start in range(0, total, step))


def p_value(metric: Metric, one: np.ndarray, other: np.ndarray, trials: int = TRIALS) -> float:
    """Two-sided approximate randomisation (Riezler and Maxwell).

    A trial that ties with the observed difference counts against significance, so identical systems get 1.
    """
    sums = one.sum(axis=0), other.sum(axis=0)
    observed = abs(metric.score(sums[0]) - metric.score(sums[1]))
    differences = (other - one)[(other != one).any(axis=1)]
    random, as_large = np.random.default_rng(0), 0
    for count in _batches(trials, len(differences)):
        moved = random.integers(0, 2, (count, len(differences)), np.int8) @ differences
        as_large += int((abs(metric.score(sums[0] + moved) - metric.score(sums[1] - moved)) >= observed - 1e-9).sum())
    return (as_large + 1) / (trials + 1)


def resampled_scores(metric: Metric, rows: np.ndarray) -> np.ndarray:
    """Scores of bootstrap samples. Every system gets the same samples, so their differences are paired."""
    random, size = np.random.default_rng(0), len(rows)
    samples = (random.multinomial(size, np.full(size, 1 / size), count) for count in _batches(RESAMPLES, size))
    return np.concatenate([metric.score(counts @ rows) for counts in samples])


def interval(samples: np.ndarray) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)

"""The best that any reranker could do with a set of lists."""

from collections.abc import Sequence

import numpy as np

from .metrics import Metric


def oracle_choices(metric: Metric, statistics: Sequence[np.ndarray]) -> list[int]:
    """A choice from each list such that no single change improves the corpus score."""
    sign = 1 if metric.higher_is_better else -1
    choices = [0] * len(statistics)
    total = np.sum([rows[0] for rows in statistics], axis=0)
    improving = True
    while improving:
        improving = False
        for at, rows in enumerate(statistics):
            totals = total - rows[choices[at]] + rows
            scores = sign * metric.score(totals)
            if scores.max() > scores[choices[at]] + 1e-12:
                choices[at], improving = int(scores.argmax()), True
                total = totals[choices[at]]
    return choices

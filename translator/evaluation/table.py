"""Scores as a table for people."""

from collections.abc import Sequence

from .scorer import SystemScores

_LABELS = {"chrf": "chrF"}
_LOWER_IS_BETTER = ("ter", "wer", "per")


def score_table(results: Sequence[SystemScores]) -> str:
    """A block of rows per metric, as in Table 2 of Hitschler and Riezler, and then the signatures."""
    from tabulate import tabulate

    baseline, compared = results[0], len(results) > 1
    others = [result.name for result in results[1:-1] if result.name in results[-1].pairwise]
    rows = []
    for key in baseline.scores:
        label = f"{_LABELS.get(key, key.upper())} {'↓' if key in _LOWER_IS_BETTER else '↑'}"
        for result in results:
            low, high = result.intervals[key]
            row = [label if result is baseline else "", result.name, f"{result.scores[key]:.2f}"]
            row.append(f"{low:.2f} to {high:.2f}")
            if gain := result.gain_intervals[key]:
                row += [f"{result.scores[key] - baseline.scores[key]:+.2f}", f"{gain[0]:+.2f} to {gain[1]:+.2f}"]
                row += [f"{result.p_values[key]:.4f}"]
                row += [f"{result.pairwise[name][key]:.4f}" for name in others if name in result.pairwise]
            rows.append(row)
    header = ["Metric", "System", "Score", "95% interval", *["Change", "95% interval", "p"] * compared]
    header += [f"p against {name}" for name in others]
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    table = tabulate(rows, header, disable_numparse=True, colalign=["left", "left", *["right"] * (len(header) - 2)])
    signatures = (f"{_LABELS.get(key, key.upper())}: {text}" for key, text in baseline.signatures.items())
    return "\n".join([table, "", *signatures])

"""The untuned default against the model alone, on the test sets of domains.py. Scores are sacrebleu's, with case.

A row is better or worse if its chrF moved by more than 5. Each set's translations are kept in build/quality.
"""

import csv

import harness
import numpy as np
from domains import MOVED, Domains
from sacrebleu import corpus_bleu, corpus_chrf, sentence_chrf
from scipy.stats import spearmanr

from pivots.indexer.runtime.sharing import sharing

BANDS = 0, 0.5, 0.6, 0.7, 1.01
POOR = 50  # chrF


def compare(name, job):
    """A row of the table, and each translation's confidence and chrF."""
    found, references = job.translations(job.translator()), [row[2] for row in job.rows]
    alone, ours = [each.evidence.first_text for each in found], [each.text for each in found]
    before, after = (
        np.array([sentence_chrf(text, [reference]).score for text, reference in zip(texts, references, strict=True)])
        for texts in (alone, ours)
    )
    confidence = np.array([each.confidence for each in found])
    with (harness.ROOT / f"build/quality/{name}.csv").open("w", newline="") as file:
        columns = [each.source for each in found], alone, ours, references, confidence, after - before
        csv.writer(file).writerows(zip(*columns, strict=True))
    scores = (f"{f(texts, [references]).score:.2f}" for f in (corpus_bleu, corpus_chrf) for texts in (alone, ours))
    moved = f"{(after - before > MOVED).sum()} : {(before - after > MOVED).sum()}"
    changed = np.mean([each.changed for each in found])
    return (name, *scores, f"{changed:.0%}", moved, f"{spearmanr(confidence, after)[0]:.2f}"), confidence, after


def main():
    parser = harness.options(__doc__)
    parser.add_argument("--only", default="", help="a part of a set's name")
    given = parser.parse_args()
    (harness.ROOT / "build/quality").mkdir(parents=True, exist_ok=True)
    with harness.scratch() as work, sharing():
        sets = Domains(given.data, work).test_sets()
        results = [compare(name, job) for name, job in sets.items() if given.only in name]
    rows, confidences, scores = zip(*results, strict=True)
    header = "Set", "Model: BLEU", "Pivots: BLEU", "Model: chrF", "Pivots: chrF", "Changed", "Better : worse", "Rho"
    harness.print_table(header, rows)
    bands, scores = np.digitize(np.concatenate(confidences), BANDS) - 1, np.concatenate(scores)
    within = [(BANDS[band], scores[bands == band]) for band in np.unique(bands)]
    rows = [(least, len(some), f"{some.mean():.1f}", f"{(some < POOR).mean():.0%}") for least, some in within]
    harness.print_table(("Confidence from", "Rows", "Mean chrF", f"chrF below {POOR}"), rows)


if __name__ == "__main__":
    main()

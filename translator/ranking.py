"""Applying a linear model to one list, shortlist by shortlist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..indexer.errors import InputError
from .features import Feature
from .features.evidence import Evidence
from .weights import Model


def is_available(feature: Feature, evidence: Evidence) -> bool:
    has_picture = evidence.neighbours is not None
    has = {
        "source": evidence.source,
        "captions": evidence.collection.manifest.captions,
        "picture": has_picture,
        "tower": has_picture and evidence.models.tower,
    }
    return feature.needs is None or bool(has[feature.needs])


class FeatureTable:
    """The features of one list. Those of later stages are NaN until a shortlist needs them."""

    def __init__(self, evidence: Evidence, features: Mapping[str, Feature]) -> None:
        self.evidence = evidence
        self._features = {name: feature for name, feature in features.items() if is_available(feature, evidence)}
        self.columns = {
            name: np.full(len(evidence.words), np.nan) if feature.stage else self._compute(name, evidence)
            for name, feature in self._features.items()
        }
        evidence.forget()

    def matrix(self, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """A column for each name, zero for a feature that this segment has no input for."""
        late = [
            n for n in names if n in self.columns and self._features[n].stage and np.isnan(self.columns[n][rows]).any()
        ]
        if late:
            shortlisted = self.evidence.take(rows)
            for name in late:
                self.columns[name][rows] = self._compute(name, shortlisted)
        nothing = np.zeros(len(self.evidence.words))
        return np.array([self.columns.get(name, nothing) for name in names]).reshape(-1, len(nothing)).T[rows]

    def scores(self, weights: Mapping[str, float], rows: np.ndarray) -> np.ndarray:
        if len(rows) == 1:  # nothing to choose, so no model is worth running
            weights = {n: w for n, w in weights.items() if n in self.columns and not self._features[n].stage}
        # Row by row and not by BLAS, whose rounding can part hypotheses that tie.
        return (self.matrix(list(weights), rows) * np.fromiter(weights.values(), float)).sum(axis=1)

    def _compute(self, name: str, evidence: Evidence) -> np.ndarray:
        values = np.asarray(self._features[name].compute(evidence), np.float64)
        if values.shape != (len(evidence.words),) or not np.isfinite(values).all():
            raise InputError(
                f"the feature {name} must give one finite number for each of {len(evidence.words)} hypotheses"
            )
        return values


def shortlist(evidence: Evidence, rows: np.ndarray, scores: np.ndarray, keep: int) -> np.ndarray:
    """The first of `rows`, which is the decoder's choice, and the best others with texts of their own."""
    hypotheses = evidence.words.hypotheses
    kept = {hypotheses[rows[0]].text: rows[0]} if keep > 1 else {}
    for row in rows[np.argsort(-scores, kind="stable")]:
        if len(kept) == keep:
            break
        kept.setdefault(hypotheses[row].text, row)
    return np.sort(list(kept.values()))


@dataclass(frozen=True)
class Ranking:
    scores: np.ndarray  # the model's for the finalists; for the others lower, in the order that they dropped out
    finalists: np.ndarray

    @property
    def choice(self) -> int:
        return int(self.scores.argmax())


def rank(table: FeatureTable, model: Model, allowed: np.ndarray) -> Ranking:
    """Ties go to the decoder's order."""
    rows = np.arange(len(table.evidence.words))
    scores = table.scores(model.stages[0].weights, rows)
    rows = _promote(scores, allowed, scores[allowed])
    for earlier, stage in pairwise(model.stages):
        kept = shortlist(table.evidence, rows, scores[rows], earlier.keep)
        rows = _promote(scores, kept, table.scores(stage.weights, kept))
    return Ranking(scores, rows)


def _promote(scores: np.ndarray, rows: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Give `rows` their `own` scores, and move all others below them."""
    if len(rows) < len(scores):
        scores += own.min() - np.delete(scores, rows).max() - 1
    scores[rows] = own
    return rows

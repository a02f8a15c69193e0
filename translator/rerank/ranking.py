"""Applying a linear model to one list, shortlist by shortlist."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...indexer.runtime.errors import InputError
from ..features import BatchFeature, Feature, SegmentFeature
from ..features.evidence import Batch, Evidence
from .weights import LinearModel


def _supplied(evidence: Evidence) -> set[str | None]:
    """The needs of features that this segment meets."""
    has_picture = evidence.neighbours is not None
    # A multilingual tower is asked what a word means. How well a whole sentence fits tells something only in English.
    judges_wording = not evidence.encoders.reader or evidence.collection.manifest.language == "en"
    has = {
        None: True,
        "source": evidence.source,
        "captions": evidence.collection.manifest.captions,
        "picture": has_picture,
        "tower": has_picture and evidence.encoders.tower and judges_wording,
        "sight": evidence.picture and evidence.picture.vector is not None and evidence.encoders.reader,
    }
    return {need for need, met in has.items() if met}


@dataclass(frozen=True)
class FeatureTable:
    """The features of one list. Those of later stages are NaN until a shortlist needs them."""

    evidence: Evidence
    columns: Mapping[str, np.ndarray]
    late: Mapping[str, SegmentFeature]

    def matrix(self, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """A column for each name, zero for a feature that this segment has no input for."""
        if wanted := [name for name in self.late if name in names and np.isnan(self.columns[name][rows]).any()]:
            shortlisted = self.evidence.take(rows)
            for name in wanted:
                self.columns[name][rows] = _computed(name, self.late[name], shortlisted)
        nothing = np.zeros(len(self.evidence.words))
        return np.array([self.columns.get(name, nothing) for name in names]).reshape(-1, len(nothing)).T[rows]

    def scores(self, weights: Mapping[str, float], rows: np.ndarray) -> np.ndarray:
        if len(rows) == 1:  # nothing to choose, so no model is worth running
            weights = {name: weight for name, weight in weights.items() if name not in self.late}
        # Row by row and not by BLAS, whose rounding can part hypotheses that tie.
        return (self.matrix(list(weights), rows) * np.fromiter(weights.values(), float)).sum(axis=1)


def feature_tables(batch: Batch, wanted: Callable[[Evidence], Mapping[str, Feature]]) -> Iterator[FeatureTable]:
    """A table for each segment, with those of its `wanted` features that it has the input for."""
    for_all: dict[str, np.ndarray] = {}
    for evidence, (start, end) in zip(batch.segments, pairwise(batch.lists.offsets.tolist()), strict=True):
        supplied, columns, late = _supplied(evidence), {}, {}
        for name, feature in wanted(evidence).items() if end > start else ():
            if feature.needs not in supplied:
                continue
            if isinstance(feature, BatchFeature):
                if name not in for_all:
                    for_all[name] = _checked(name, feature.compute(batch), len(batch.words))
                columns[name] = for_all[name][start:end]
            elif feature.stage:
                columns[name], late[name] = np.full(end - start, np.nan), feature
            else:
                columns[name] = _computed(name, feature, evidence)
        evidence.forget()
        yield FeatureTable(evidence, columns, late)


def _computed(name: str, feature: SegmentFeature, evidence: Evidence) -> np.ndarray:
    return _checked(name, feature.compute(evidence), len(evidence.words))


def _checked(name: str, given: ArrayLike, count: int) -> np.ndarray:
    values = np.asarray(given, np.float64)
    if values.shape != (count,) or not np.isfinite(values).all():
        raise InputError(f"the feature {name} must give one finite number for each of {count} hypotheses")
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


def rank(table: FeatureTable, model: LinearModel, allowed: np.ndarray) -> Ranking:
    """Ties go to the decoder's order."""
    stages = model.stages
    scores = table.scores(stages[0].weights, np.arange(len(table.evidence.words)))
    rows = _promote(scores, allowed, scores[allowed])
    for earlier, stage in pairwise(stages):
        kept = shortlist(table.evidence, rows, scores[rows], earlier.keep)
        rows = _promote(scores, kept, table.scores(stage.weights, kept))
    return Ranking(scores, rows)


def _promote(scores: np.ndarray, rows: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Give `rows` their `new` scores, and move all others below them."""
    if len(rows) < len(scores):
        scores += new.min() - np.delete(scores, rows).max() - 1
    scores[rows] = new
    return rows

"""Tuning `fast` and `full`: a linear model for each shortlist, and for each thing that a segment may lack."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...indexer.runtime.networks import on_each_core
from ...indexer.runtime.progress import counted, progress_bar
from ..features import DECODER_PREFIX, Feature
from ..features.decoder import PROPOSAL_FEATURES
from ..rerank.ranking import FeatureTable, rank, shortlist
from ..rerank.reranker import Reranker
from ..rerank.weights import LACKS, LinearModel, Shortlist, Weights
from ..segment import Segment
from .expected_score import Objective, Problem, fit

FOLDS = 5
_KEEP = {1: 12, 2: 4}  # how many hypotheses the features of each later stage are spent on
_MOST_DECODER_FEATURES = 100


@dataclass(frozen=True)
class Sample:
    """One segment of a development set."""

    table: FeatureTable
    allowed: np.ndarray
    statistics: np.ndarray  # of the metric, for each hypothesis

    def chosen(self, model: LinearModel) -> np.ndarray:
        return self.statistics[rank(self.table, model, self.allowed).choice]


def tune_cascade(
    reranker: Reranker, segments: Sequence[Segment], statistics: Sequence[np.ndarray], objective: Objective
) -> tuple[Weights, dict[str, np.ndarray]]:
    """The weights, and the statistics of each segment's choice under them and under cross-validation."""
    features = reranker.features([*reranker.method.features, *decoder_features(segments), *reranker.extra])
    samples = make_samples(reranker, segments, statistics, features)
    tuner = CascadeTuner([samples], features, objective)
    weights = tuner.tune(reranker.weights)
    tuned = np.array([sample.chosen(weights.model) for sample in samples])
    return weights, {"tuned": tuned, "cross_validated": tuner.held_out(reranker.weights)}


def decoder_features(segments: Iterable[Segment]) -> list[str]:
    """The decoder's own features, the commonest first where there are many sparse ones."""
    counts = Counter(name for segment in segments for entry in segment.hypotheses or () for name in entry.features)
    for name in PROPOSAL_FEATURES:
        del counts[name]
    return [DECODER_PREFIX + name for name, _ in counts.most_common(_MOST_DECODER_FEATURES)]


def make_samples(
    reranker: Reranker, segments: Sequence[Segment], statistics: Sequence[np.ndarray], features: Mapping[str, Feature]
) -> list[Sample]:
    tables = counted(reranker.tables(segments, features), "Features", len(segments), "segments")
    pairs = zip(tables, statistics, strict=True)
    return [Sample(table, reranker.admit(table.evidence)[0], rows) for table, rows in pairs]


@dataclass
class CascadeTuner:
    """`sets` are development sets that all count equally."""

    sets: Sequence[Sequence[Sample]]
    features: Mapping[str, Feature]
    objective: Objective
    freedom: Mapping[str, float] = field(default_factory=dict)  # by feature; see `fit`

    def __post_init__(self) -> None:
        present = {name for samples in self.sets for sample in samples for name in sample.table.columns}
        self.features = {name: feature for name, feature in self.features.items() if name in present}

    def tune(self, prior: Weights) -> Weights:
        needs = {feature.needs for feature in self.features.values()}
        has = "source" in needs, "picture" in needs
        model, reached = self._fit(self.sets, self.features, prior.model_for(*has))
        without = {}
        for (source, picture), lack in LACKS.items():
            if (source and has[0], picture and has[1]) != has:
                barred = ["source"] * (not source) + ["picture", "tower"] * (not picture)
                features = {name: feature for name, feature in self.features.items() if feature.needs not in barred}
                start = prior.model_for(source and has[0], picture and has[1])
                without[lack] = self._fit(self.sets, features, start, reached)[0]
        return replace(prior, model=model, without=without)

    def held_out(self, prior: Weights) -> np.ndarray:
        """The statistics of each segment's choice under a model that was tuned without its fold."""
        (samples,) = self.sets
        needs = {feature.needs for feature in self.features.values()}
        start = prior.model_for("source" in needs, "picture" in needs)
        folds = min(FOLDS, len(samples))
        models = [
            self._fit([[s for at, s in enumerate(samples) if at % folds != fold]], self.features, start)[0]
            for fold in range(folds)
        ]
        return np.array([sample.chosen(models[at % folds]) for at, sample in enumerate(samples)])

    def _fit(
        self,
        sets: Sequence[Sequence[Sample]],
        features: Mapping[str, Feature],
        prior: LinearModel,
        given: Mapping[int, list[list[np.ndarray]]] | None = None,
    ) -> tuple[LinearModel, dict[int, list[list[np.ndarray]]]]:
        """A model, and the hypotheses that reached each stage. Reusing `given` ones spares running neural models."""
        levels = sorted({0, *(feature.stage for feature in features.values())})
        rows = [[sample.allowed for sample in samples] for samples in sets]
        stages, reached = [], {}
        for turn, level in enumerate(levels):
            rows = reached[level] = given[level] if given else rows
            names = [name for name, feature in features.items() if feature.stage <= level]
            start = prior.stages[min(turn, len(prior.stages) - 1)].weights
            problems = [_problem(samples, kept, names) for samples, kept in zip(sets, rows, strict=True)]
            freedom = [self.freedom.get(name, 1.0) for name in names]
            fitted = fit(problems, self.objective, np.array([start.get(name, 0.0) for name in names]), freedom)
            weights = {name: float(f"{weight:.5g}") for name, weight in zip(names, fitted, strict=True)}
            if level != levels[-1]:
                keep = _KEEP[levels[turn + 1]]
                stages.append(Shortlist(keep, weights))
                rows = [
                    [
                        shortlist(s.table.evidence, r, s.table.scores(weights, r), keep)
                        for s, r in zip(*pair, strict=True)
                    ]
                    for pair in zip(sets, rows, strict=True)
                ]
        return LinearModel(weights, tuple(stages)), reached


def _problem(samples: Sequence[Sample], rows: Sequence[np.ndarray], names: Sequence[str]) -> Problem:
    with progress_bar("Scoring shortlists", len(samples), "segments") as bar:

        def matrix(at: int) -> np.ndarray:
            bar.update()
            return samples[at].table.matrix(names, rows[at])

        neural = any(name in sample.table.late for sample in samples for name in names)
        places, device = range(len(samples)), samples[0].table.evidence.encoders.device if neural else None
        matrices = on_each_core(matrix, places, device) if neural else list(map(matrix, places))
    return Problem.of(matrices, [sample.statistics[kept] for sample, kept in zip(samples, rows, strict=True)])

"""The one reranker: a linear model over the features of each hypothesis."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..indexer.errors import InputError
from .features import FEATURES
from .features.evidence import Evidence
from .pivot_finder import NO_PIVOTS, PivotFinder, Probe
from .segments import Segment
from .translation import Translation
from .weights import Retrieval, Weights
from .word_lists import WordList

_BATCH = 256


@dataclass(frozen=True)
class Reranker:
    finder: PivotFinder
    weights: Weights

    def __post_init__(self) -> None:
        if unknown := self.weights.weights.keys() - FEATURES.keys():
            raise InputError(f"the weights name the unknown feature {min(unknown)!r}; tune again")

    def rerank(self, segments: Iterable[Segment]) -> Iterator[Translation]:
        """A translation for each segment, in order."""
        remaining = iter(segments)
        while batch := list(islice(remaining, _BATCH)):
            yield from map(self._choose, self._gather(batch))

    def probes(self, segments: Sequence[Segment], reach: Retrieval) -> list[Probe]:
        lists = [WordList.of(segment.hypotheses, self.finder.store.generation) for segment in segments]
        pictures = [segment.picture for segment in segments]
        return self.finder.probes(lists, pictures, reach if self.weights.method == "cnn" else None)

    def _gather(self, segments: Sequence[Segment]) -> list[Evidence]:
        finder, method, settings = self.finder, self.weights.method, self.weights.retrieval
        probes = self.probes(segments, settings)
        pivots = [NO_PIVOTS] * len(probes) if method == "decoder" else finder.find(method, probes, settings)
        return [
            Evidence(probe.words.first(settings.kr), s.source, s.picture, own, finder.store.generation, finder.idf)
            for s, probe, own in zip(segments, probes, pivots, strict=True)
        ]

    def _choose(self, evidence: Evidence) -> Translation:
        weights = self.weights.weights
        if not len(evidence.words):
            return Translation(evidence, {}, weights, np.empty(0), None)
        features = {name: FEATURES[name](evidence) for name in weights}
        scores = sum((weights[name] * values for name, values in features.items()), np.zeros(len(evidence.words)))
        choice = 0 if self.weights.method == "decoder" else int(np.argmax(scores + evidence.words.blank_penalty))
        return Translation(evidence, features, weights, scores, choice)

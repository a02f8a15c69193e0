"""The one reranker: a linear model over the features of each hypothesis."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ..indexer.errors import InputError
from .facts import FactChecker
from .features import DECODER_PREFIX, FEATURES, Feature, decoder_feature
from .features.evidence import Evidence
from .features.models import Models
from .features.pivots import picture_fit
from .pivot_finder import NO_PIVOTS, PivotFinder, Probe
from .ranking import FeatureTable, rank
from .segments import Segment
from .translation import Translation
from .weights import PAPER_METHODS, Model, Retrieval, Weights
from .word_lists import WordList

_BATCH = 64
_LEAST_FIT = -0.15
_ENOUGH_TO_TELL = 500  # pictures


@dataclass(frozen=True)
class Reranker:
    finder: PivotFinder
    weights: Weights
    models: Models = field(default_factory=Models)
    extra: Mapping[str, Feature] = field(default_factory=dict)  # features that are not built in
    source_language: str | None = None

    def __post_init__(self) -> None:
        self.features(sorted(self.weights.names))

    @property
    def uses_vectors(self) -> bool:
        """Not if the weights were tuned without pictures."""
        return self.weights.method == "cnn" or any(
            f.needs == "picture" for f in self.features(self.weights.names).values()
        )

    @property
    def needs_vectors(self) -> bool:
        """Whether pictures are worth encoding: the weights use vectors, and the index has some."""
        return self.uses_vectors and bool(self.finder.store.generation.manifest.vectors)

    def features(self, names: Iterable[str]) -> dict[str, Feature]:
        found = {}
        for name in names:
            feature = decoder_feature(name) if name.startswith(DECODER_PREFIX) else FEATURES.get(name)
            if not (feature := feature or self.extra.get(name)):
                raise InputError(
                    f"the weights need the feature {name!r}; give it with --feature, --lm or --bilingual as in tuning"
                )
            found[name] = feature
        return found

    def rerank(self, segments: Iterable[Segment]) -> Iterator[Translation]:
        """A translation for each segment, in order."""
        return map(self.choose, self.gather(segments))

    def gather(self, segments: Iterable[Segment]) -> Iterator[Evidence]:
        remaining = iter(segments)
        while batch := list(islice(remaining, _BATCH)):
            yield from self._gather(batch)

    def _gather(self, segments: Sequence[Segment]) -> list[Evidence]:
        finder, method, settings = self.finder, self.weights.method, self.weights.retrieval
        model = method if method in PAPER_METHODS else "cnn" if self.uses_vectors else "txt"
        probes = self.probes(segments, settings)
        pivots = [NO_PIVOTS] * len(probes) if method == "decoder" else finder.find(model, probes, settings)
        known = finder.store.generation, finder.idf, self.models, self.source_language
        gathered = []
        for segment, probe, own in zip(segments, probes, pivots, strict=True):
            near = probe.neighbours if probe.neighbours and len(probe.neighbours.images) else None
            words = probe.words.first(settings.kr)
            gathered.append(Evidence(words, segment.source.strip(), probe.picture, own, near, *known))
        misfits = [at for at, own in enumerate(gathered) if method not in PAPER_METHODS and _misfits(own)]
        for at, own in zip(misfits, finder.find("txt", [probes[at] for at in misfits], settings), strict=True):
            gathered[at] = replace(
                gathered[at], pivots=replace(own, fallback="picture unlike the text"), neighbours=None
            )
        return gathered

    def probes(self, segments: Sequence[Segment], reach: Retrieval) -> list[Probe]:
        lists = [WordList.of(segment.hypotheses, self.finder.store.generation) for segment in segments]
        pictures = [segment.picture for segment in segments]
        return self.finder.probes(lists, pictures, reach if self.uses_vectors else None)

    def admit(self, evidence: Evidence) -> tuple[np.ndarray, list[list[str]]]:
        """The hypotheses that may be chosen, and the facts of the source that each in the list loses."""
        method, texts = self.weights.method, evidence.texts
        lost: list[list[str]] = [[] for _ in texts]
        rows = np.arange(len(texts)) if method == "decoder" else np.flatnonzero(evidence.words.blank_penalty == 0)
        if method not in ("decoder", *PAPER_METHODS):
            checker = FactChecker(evidence.collection, self.source_language)
            lost[rows[0] :] = checker.lost(evidence.source, texts[rows[0] :])
        return np.array([row for row in rows.tolist() if not lost[row]]), lost

    def model_for(self, evidence: Evidence) -> Model:
        return self.weights.model_for(bool(evidence.source), evidence.neighbours is not None)

    def choose(self, evidence: Evidence) -> Translation:
        model = self.model_for(evidence)
        if not len(evidence.words):
            return Translation(evidence, {}, model.weights, None, [])
        table = FeatureTable(evidence, self.features(model.names))
        allowed, lost = self.admit(evidence)
        return Translation(evidence, table.columns, model.weights, rank(table, model, allowed), lost)


def _misfits(evidence: Evidence) -> bool:
    """Whether the picture seems to be another's, or a placeholder. A small collection cannot tell."""
    if evidence.neighbours is None or evidence.collection.manifest.vectors < _ENOUGH_TO_TELL:
        return False
    return picture_fit(evidence) < _LEAST_FIT

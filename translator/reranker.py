"""The one reranker: a linear model over the features of each hypothesis."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..indexer.errors import InputError
from ..indexer.neural import on_each_core
from .facts import FactChecker
from .features import DECODER_PREFIX, FEATURES, Feature, decoder_feature
from .features.evidence import Batch, Evidence
from .features.models import Models
from .features.pivots import picture_fits
from .pivot_finder import NO_PIVOTS, PivotFinder, Probe
from .ranking import FeatureTable, feature_tables, rank
from .segments import Segment
from .translation import Translation
from .weights import LACKS, PAPER_METHODS, Model, Retrieval, Weights
from .word_lists import WordList

_AT_HAND, _AWAITED = 1024, 64  # segments looked up at once: of a list, and of a stream such as a first pass
_PROBED_HYPOTHESES, _BATCH_HYPOTHESES = 50_000, 3_200
_CHOSEN = 32  # segments whose neural features are spread over the cores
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

    @cached_property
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
        tables = self.tables(segments)
        while some := list(islice(tables, _CHOSEN)):
            yield from on_each_core(self.choose, some) if sum(map(_runs_networks, some)) > 1 else map(self.choose, some)

    def tables(
        self, segments: Iterable[Segment], features: Mapping[str, Feature] | None = None
    ) -> Iterator[FeatureTable]:
        """For each segment, the given features or else those of its model."""
        for probed, probes in self._probed(segments):
            yield from self.tables_of(probed, probes, features)

    def _probed(self, segments: Iterable[Segment]) -> Iterator[tuple[Sequence[Segment], Sequence[Probe]]]:
        """Pictures are best looked up many at once, and features computed for what fits the processor's cache."""
        size = _AT_HAND if isinstance(segments, Sequence) else _AWAITED
        for many in _batches(segments, size, _PROBED_HYPOTHESES):
            probes = iter(self.probes(many, self.weights.retrieval))
            for batch in _batches(many, size, _BATCH_HYPOTHESES):
                yield batch, list(islice(probes, len(batch)))

    def tables_of(
        self, segments: Sequence[Segment], probes: Sequence[Probe], features: Mapping[str, Feature] | None = None
    ) -> Iterator[FeatureTable]:
        finder, method, settings = self.finder, self.weights.method, self.weights.retrieval
        model = method if method in PAPER_METHODS else "cnn" if self.uses_vectors else "txt"
        pivots = [NO_PIVOTS] * len(probes) if method == "decoder" else finder.find(model, probes, settings)
        known = finder.store.generation, finder.idf, self.models, self.source_language
        gathered = []
        for segment, probe, own in zip(segments, probes, pivots, strict=True):
            near = probe.neighbours if probe.neighbours and len(probe.neighbours.images) else None
            words = probe.words.first(settings.kr)
            gathered.append(Evidence(words, segment.source.strip(), probe.picture, own, near, *known))
        batch = Batch(gathered)
        misfits = [] if method in PAPER_METHODS else _misfits(batch)
        for at, own in zip(misfits, finder.find("txt", [probes[at] for at in misfits], settings), strict=True):
            own = replace(own, fallback="picture unlike the text")
            batch.segments[at] = replace(gathered[at], pivots=own, neighbours=None)
        return feature_tables(batch, self._features_for if features is None else lambda _: features)

    def probes(self, segments: Sequence[Segment], reach: Retrieval) -> list[Probe]:
        lists = WordList.of_each([segment.hypotheses for segment in segments], self.finder.store.generation)
        pictures = [segment.picture for segment in segments]
        return self.finder.probes(lists, pictures, reach if self.uses_vectors else None)

    def admit(self, evidence: Evidence) -> tuple[np.ndarray, Mapping[int, list[str]]]:
        """The hypotheses that may be chosen, and the facts of the source that some of the others lose."""
        method, words = self.weights.method, evidence.words
        allowed = np.ones(len(words), bool) if method == "decoder" else words.eligible
        lost = {}
        if method not in ("decoder", *PAPER_METHODS):
            first, checker = int(allowed.argmax()), FactChecker(evidence.collection, self.source_language)
            found = checker.lost(evidence.source, evidence.texts[first:], words.types)
            lost = {first + row: facts for row, facts in found.items()}
            allowed[list(lost)] = False
        return allowed.nonzero()[0], lost

    def model_for(self, evidence: Evidence) -> Model:
        return self.weights.model_for(bool(evidence.source), evidence.neighbours is not None)

    def _features_for(self, evidence: Evidence) -> Mapping[str, Feature]:
        return self._features[bool(evidence.source), evidence.neighbours is not None]

    @cached_property
    def _features(self) -> dict[tuple[bool, bool], dict[str, Feature]]:
        return {has: self.features(self.weights.model_for(*has).names) for has in LACKS}

    def choose(self, table: FeatureTable) -> Translation:
        evidence, model = table.evidence, self.model_for(table.evidence)
        if not len(evidence.words):
            return Translation(evidence, {}, model.weights, None, {})
        allowed, lost = self.admit(evidence)
        return Translation(evidence, table.columns, model.weights, rank(table, model, allowed), lost)


def _runs_networks(table: FeatureTable) -> bool:
    return bool(table.late) and len(table.evidence.words) > 1


def _batches(segments: Iterable[Segment], most: int, hypotheses: int) -> Iterator[list[Segment]]:
    """A batch ends with its `most`-th segment, or with the one that brings it to so many hypotheses."""
    batch, size = [], 0
    for segment in segments:
        batch.append(segment)
        size += len(segment.hypotheses)
        if len(batch) == most or size >= hypotheses:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _misfits(batch: Batch) -> list[int]:
    """The segments whose picture seems to be another's, or a placeholder. A small collection cannot tell."""
    pictured = [at for at, own in enumerate(batch.segments) if own.neighbours is not None]
    if not pictured or batch.collection.manifest.vectors < _ENOUGH_TO_TELL:
        return []
    fits = picture_fits(batch)
    return [at for at in pictured if fits[at] < _LEAST_FIT]

"""The one reranker: a linear model over the features of each hypothesis."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from ...indexer.runtime.batches import batches
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.networks import on_each_core
from ...indexer.stores.collection import Collection
from ..features import DECODER_PREFIX, FEATURES, Feature, decoder_feature
from ..features.encoders import Encoders
from ..features.evidence import Batch, Evidence
from ..features.gender import unfounded_shifts
from ..features.pivots import picture_fits
from ..features.sight import sight_of, text_fit
from ..features.vocabulary import disagreeing_nouns
from ..retrieval.pivots import NO_PIVOTS, Basis, PivotFinder
from ..retrieval.word_lists import WordList
from ..segment import Hypothesis, Segment
from ..text.given_lists import damaged_spans
from .methods import METHODS, Method
from .ranking import FeatureTable, feature_tables, rank
from .translation import Translation
from .weights import LACKS, LinearModel, Weights

_FEATURED = 25_000  # hypotheses whose features are worked out at once
_CONSULTED = 1 << 18  # and the pivots, or the neighbours, that those may draw on
_CHOSEN = 32  # segments whose neural features are spread over the cores
_LEAST_FIT = -0.15  # the mean association of a list's words with the neighbours' captions
_LEAST_COSINE = 0.09  # of the picture and its text
_ENOUGH_TO_TELL = 500  # pictures in the collection


@dataclass(frozen=True)
class Reranker:
    """Takes segments that have their lists and scenes."""

    finder: PivotFinder
    weights: Weights
    encoders: Encoders = field(default_factory=Encoders)
    extra: Mapping[str, Feature] = field(default_factory=dict)  # features that are not built in

    def __post_init__(self) -> None:
        self.features(sorted(self.weights.names))

    @property
    def method(self) -> Method:
        return METHODS[self.weights.method]

    @property
    def collection(self) -> Collection:
        return self.finder.store.collection

    @cached_property
    def _needs(self) -> set[str | None]:
        return {feature.needs for feature in self.features(self.weights.names).values()}

    @property
    def basis(self) -> Basis | None:
        """The method's, but text where a flexible one was tuned without pictures."""
        return Basis.TEXT if self.method.flexible and "picture" not in self._needs else self.method.retrieval

    @property
    def finds_neighbours(self) -> bool:
        return self.basis is Basis.PICTURE and bool(self.collection.manifest.vectors)

    @property
    def looks(self) -> bool:
        """Whether it holds hypotheses against the picture itself, which needs no collection."""
        return "sight" in self._needs and self.encoders.reader is not None

    @cached_property
    def consults_dictionary(self) -> bool:
        return "dictionary_coverage" in self.weights.names

    @property
    def needs_vectors(self) -> bool:
        return self.finds_neighbours or self.looks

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
        for tables in batches(self.tables(segments), _CHOSEN):
            slow = sum(bool(table.late) and len(table.evidence.words) > 1 for table in tables)
            device = self.encoders.device
            yield from on_each_core(self._choose, tables, device) if slow > 1 else map(self._choose, tables)

    def favourites(self, segments: Sequence[Evidence]) -> list[Hypothesis]:
        """For each segment, the hypothesis that leads the last shortlist. The picture itself has had no say yet."""

        def favourite(table: FeatureTable) -> Hypothesis:
            model = self.model_for(table.evidence).before_last_stage()
            return table.evidence.words.hypotheses[rank(table, model, self.admit(table.evidence)[0]).choice]

        tables = list(feature_tables(Batch(segments), self._features_for))
        return on_each_core(favourite, tables, self.encoders.device)

    def tables(
        self, segments: Iterable[Segment], features: Mapping[str, Feature] | None = None
    ) -> Iterator[FeatureTable]:
        """For each segment, the given features or else those of its model."""
        for batch in batches(segments, 1, self._share_of_batch):
            yield from feature_tables(self._gather(batch), lambda evidence: features or self._features_for(evidence))

    def evidence(self, segments: Iterable[Segment]) -> Iterator[Evidence]:
        """Each segment with its pivots."""
        for batch in batches(segments, 1, self._share_of_batch):
            yield from self._gather(batch).segments

    def admit(self, evidence: Evidence) -> tuple[np.ndarray, Mapping[int, list[str]]]:
        """The hypotheses that may be chosen, and the facts of the source that some of the others lose."""
        words, lost = evidence.words, dict[int, list[str]]()
        allowed = words.eligible if self.method.features else np.ones(len(words), bool)
        checker = evidence.checker
        if self.method.checks_facts:
            allowed[checker.copies(evidence.texts, words.types)] = False
        first = int(allowed.argmax())
        texts = evidence.texts[first:]
        found = [damaged_spans(evidence.segment.source, texts)]
        if self.method.checks_facts:
            found += [
                checker.lost(texts, words.types),
                checker.reverted(texts, words.types, evidence.collection.word_ids),
            ]
        for row, facts in chain.from_iterable(by_row.items() for by_row in found):
            lost.setdefault(first + row, []).extend(facts)
        for row in unfounded_shifts(evidence, self.looks) if self.method.checks_facts else ():
            lost.setdefault(row, []).append("gender")
        if self.consults_dictionary and len(faults := disagreeing_nouns(evidence)) > 1:
            for row in np.flatnonzero(faults > faults[first]).tolist():
                lost.setdefault(row, []).append("agreement")
        allowed[list(lost)] = False
        return allowed.nonzero()[0], lost

    def model_for(self, evidence: Evidence) -> LinearModel:
        return self.weights.model_for(bool(evidence.source), evidence.neighbours is not None)

    def _share_of_batch(self, segment: Segment) -> float:
        near = segment.scene.neighbours
        consulted = max(self.weights.retrieval.km, len(near.images) if near else 0)
        return max(len(segment.hypotheses or ()) / _FEATURED, consulted / _CONSULTED)

    def _gather(self, segments: Sequence[Segment]) -> Batch:
        """The segments with their pivots."""
        finder, settings = self.finder, self.weights.retrieval
        lists = WordList.of_each([segment.hypotheses or () for segment in segments], self.collection)
        probes = [(words, segment.scene) for words, segment in zip(lists, segments, strict=True)]
        basis = self.basis if self.collection.manifest.captions else None
        found = finder.find(basis, probes, settings) if basis else [NO_PIVOTS] * len(probes)
        gathered = []
        for segment, (words, scene), pivots in zip(segments, probes, found, strict=True):
            near = scene.neighbours if scene.neighbours and len(scene.neighbours.images) else None
            gathered.append(
                Evidence(segment, words.first(settings.kr), pivots, near, self.collection, finder.idf, self.encoders)
            )
        batch = Batch(gathered)
        misfits = self._misfits(batch) if self.method.flexible else []
        # The batch keeps what it has worked out: none of that depends on pivots, and no feature asks for a misfit's.
        for at, pivots in zip(misfits, finder.find(Basis.TEXT, [probes[at] for at in misfits], settings), strict=True):
            pivots = replace(pivots, fallback="picture unlike the text")
            batch.segments[at] = replace(gathered[at], pivots=pivots, neighbours=None)
        return batch

    def _features_for(self, evidence: Evidence) -> Mapping[str, Feature]:
        return self._features[bool(evidence.source), evidence.neighbours is not None]

    @cached_property
    def _features(self) -> dict[tuple[bool, bool], dict[str, Feature]]:
        return {has: self.features(self.weights.model_for(*has).names) for has in LACKS}

    def _choose(self, table: FeatureTable) -> Translation:
        model = self.model_for(table.evidence)
        if not len(table.evidence.words):
            return Translation(table, model, None, {})
        allowed, lost = self.admit(table.evidence)
        return Translation(table, model, rank(table, model, allowed), lost)

    def _misfits(self, batch: Batch) -> list[int]:
        """The segments whose picture seems to be another's, or a placeholder, so that its neighbours would mislead.

        A text tower can tell by looking. Without one the neighbours' captions must, which takes a large collection.
        """
        pictured = [at for at, evidence in enumerate(batch.segments) if evidence.neighbours is not None]
        if pictured and self.looks:
            fits = on_each_core(_seems_to_fit, [batch.segments[at] for at in pictured], self.encoders.device)
        elif pictured and batch.collection.manifest.vectors >= _ENOUGH_TO_TELL:
            fits = (picture_fits(batch)[pictured] >= _LEAST_FIT).tolist()
        else:
            return []
        return [at for at, fit in zip(pictured, fits, strict=True) if not fit]


def _seems_to_fit(evidence: Evidence) -> bool:
    sight = sight_of(evidence)
    return sight is not None and text_fit(evidence, sight) >= _LEAST_COSINE

"""A trained model, as the rest of the tool uses it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...indexer.stores.interface import Store
from ..features import Feature, SegmentFeature
from ..features.evidence import Evidence, shared
from ..memory.matches import Matcher
from .decoder import PhraseDecoder
from .features import BilingualList
from .folder import read_model
from .tables import Tables

# Beside the untuned weights of `fast` and `full`. benchmarks/phrase_based_weights.py fits them. The features that it
# leaves at zero are not computed until `pivots tune` gives them a weight.
DEFAULT_WEIGHTS = {
    "ibm1_direct": 0.0711,
    "ibm1_inverse": 0.161,
    "ibm3_direct": 0.0921,
    "ibm3_inverse": 0.0561,
    "memory": 75.3,
}


@dataclass(frozen=True)
class PhraseModel:
    tables: Tables
    _store: Store

    def decoder(
        self, settings: Mapping[str, Any], size: int | None = None, mvn: int | None = None, mvd: int | None = None
    ) -> PhraseDecoder:
        """The first pass, with the `first_pass` settings of a weights file, and what overrides them."""
        return PhraseDecoder.configured(self.tables, settings, size=size, mvn=mvn, mvd=mvd)

    def features(self) -> dict[str, Feature]:
        @shared
        def bilingual(evidence: Evidence) -> BilingualList:
            return BilingualList(self.tables, evidence.source, evidence.words.hypotheses)

        def feature(compute: Callable[[BilingualList], np.ndarray]) -> Feature:
            return SegmentFeature(lambda evidence: compute(bilingual(evidence)), "source")

        return {
            "ibm1_direct": feature(BilingualList.ibm1_direct),
            "ibm1_inverse": feature(BilingualList.ibm1_inverse),
            "ibm3_direct": feature(BilingualList.ibm3_direct),
            "ibm3_inverse": feature(BilingualList.ibm3_inverse),
            "lexicon_coverage": feature(BilingualList.lexicon_coverage),
            "cla": feature(BilingualList.cla),
            "word_rules": feature(BilingualList.word_rules),
            "block_rules": feature(BilingualList.block_rules),
            "phrase_ratio": feature(BilingualList.phrase_ratio),
            "memory": feature(lambda listed: self._memory.support(listed.source, listed.tokens, listed.ids)),
        }

    def default_weights(self) -> dict[str, float]:
        return dict(DEFAULT_WEIGHTS)

    def target_store(self) -> Store:
        """The target side of the training text, as a collection without pictures."""
        return self._store

    @cached_property
    def _memory(self) -> Matcher:
        return Matcher.of(self.tables.source_text, len(self.tables.source_words), self.tables.target_text)


def open_model(folder: Path) -> PhraseModel:
    return PhraseModel(*read_model(folder))

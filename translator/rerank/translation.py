"""A choice, and the evidence for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..features import DECODER_PREFIX
from ..features.decoder import NEAR_MATCH
from ..features.evidence import Evidence
from ..retrieval.hits import Hit, hits_of
from ..retrieval.pivots import Basis
from ..segment import Hypothesis, Segment
from .confidence import estimate_confidence
from .ranking import FeatureTable, Ranking
from .weights import LinearModel

_OF_A_PIVOT = ("caption", "image", "score", "distance")
ORIGINS = "memory", "near match", "model"
_DECISIVE = 1.0  # what the picture must add to a score to be said to have chosen


@dataclass(frozen=True, repr=False)
class Translation:
    table: FeatureTable
    model: LinearModel
    ranking: Ranking | None  # None for an empty list
    lost: Mapping[int, Sequence[str]]  # by hypothesis, the facts whose loss rules it out
    parts: Sequence["Translation"] = ()  # of its clean sentences; none where the source is its own only part
    assemble: Callable[[Sequence[str]], str] | None = None  # the whole, from a text for each of `parts`

    def __repr__(self) -> str:
        return f"Translation({self.text!r})"

    def __str__(self) -> str:
        return self.text

    @property
    def evidence(self) -> Evidence:
        return self.table.evidence

    @property
    def segment(self) -> Segment:
        return self.evidence.segment

    @property
    def source(self) -> str:
        """As it was given."""
        return self.segment.source.strip()

    @property
    def features(self) -> Mapping[str, np.ndarray]:
        """Unscaled, a number per hypothesis; NaN where a shortlist spared it."""
        return self.table.columns

    @property
    def fault(self) -> str | None:
        """Why the caption or its picture could not be used. Without its picture, a caption is still translated."""
        return self.segment.fault

    @property
    def choice(self) -> int | None:
        """The rank in the decoder's list, from 0."""
        return self.ranking.choice if self.ranking else None

    @property
    def text(self) -> str:
        return "" if self.choice is None else self.evidence.words.hypotheses[self.choice].text

    @property
    def changed(self) -> bool:
        return self.choice is not None and self.text != self.evidence.words.hypotheses[0].text

    @cached_property
    def origin(self) -> str:
        """One of `ORIGINS`; or where its sentences differ, theirs joined by a plus sign."""
        if self.parts:
            return "+".join(sorted({part.origin for part in self.parts}, key=ORIGINS.index))
        if self.segment.is_remembered:
            return "memory"
        is_repaired = self.choice is not None and NEAR_MATCH in self.evidence.words.hypotheses[self.choice].features
        return "near match" if is_repaired else "model"

    @property
    def fallback(self) -> str | None:
        """Why text pivots stood in for those of the picture, if they did."""
        return self.evidence.pivots.fallback

    @cached_property
    def picture_chose(self) -> list[str]:
        """What the picture settled against the decoder's best: a person's "gender" or the "reading" of a word."""
        if self.parts:
            return list(dict.fromkeys(matter for part in self.parts for matter in part.picture_chose))
        lead = {name: values[self.choice] for name, values in self.features.items()} if self.changed else {}
        if lead.get("picture_gender", 0) > 0:
            return ["gender"]
        seen = lead.get("picture_reading", 0) * self.model.weights.get("picture_reading", 0) >= _DECISIVE
        return ["reading"] if seen or lead.get("proposal_sense", 0) > 0 else []

    @cached_property
    def confidence(self) -> float:
        """From 0 to 1; rows with the lowest are those to review first. One with a shortfall is below a half."""
        if not self.text or self.choice is None:
            return 0.0
        return self._estimate / 2 if self._shortfalls else self._estimate

    @property
    def _estimate(self) -> float:
        if self.parts:
            lengths = [len(part.source) for part in self.parts]
            return float(np.average([part._estimate for part in self.parts], weights=lengths))
        if self.origin == "memory":
            return 1.0
        return 0.0 if self.choice is None else estimate_confidence(self.evidence, self.choice, self.features)

    @cached_property
    def missing(self) -> list[str]:
        """The numbers, codes and names of the source that the translation lacks."""
        if self.parts:
            return list(dict.fromkeys(fact for part in self.parts for fact in part.missing))
        return [] if self.origin == "memory" else self.evidence.checker.missing(self.text)

    @cached_property
    def flags(self) -> list[str]:
        """Why a person should look at it, in short phrases."""
        return list(dict.fromkeys(filter(None, [*self._shortfalls, self.fault])))

    @cached_property
    def _shortfalls(self) -> list[str]:
        missing = [f"missing: {'; '.join(self.missing)}"] if self.missing else []
        terms = self.segment.unplaced(self.text) if self.segment.unplaced else ()
        checked = (part for part in self.parts or [self] if part.origin != "memory")
        flags = (flag for part in checked for flag in part.evidence.checker.flags(part.text))
        return [*missing, *([f"glossary: {'; '.join(terms)}"] if terms else []), *flags]

    def explain(self) -> dict[str, Any]:
        """Plain data, as `--explain` writes it."""
        evidence = self.evidence
        return {
            "source": self.source,
            "image": evidence.picture.name if evidence.picture else None,
            "translation": self.text,
            **({} if self.origin == "model" else {"origin": self.origin}),
            "choice": self.choice,
            "confidence": self.confidence,
            "missing": self.missing,
            "flags": self.flags,
            "picture_chose": self.picture_chose,
            "fallback": self.fallback is not None,
            "fallback_reason": self.fallback,
            "weights": dict(self.model.weights),
            "hypotheses": self.hypotheses(),
            "pivots": [{name: getattr(hit, name) for name in _OF_A_PIVOT} for hit in self.pivots()],
        } | ({"parts": [part.explain() for part in self.parts]} if self.parts else {})

    def hypotheses(self) -> list[dict[str, Any]]:
        """The hypotheses in the decoder's order. The score of a finalist is the weighted sum of its features."""
        if not self.ranking:
            return []
        columns = {name: values.tolist() for name, values in self.features.items()}
        finalists = set(self.ranking.finalists.tolist())
        return [
            {
                "text": text,
                "score": score,
                "finalist": row in finalists,
                "loses": list(self.lost.get(row, ())),
                "features": {name: values[row] for name, values in columns.items() if not math.isnan(values[row])},
            }
            for row, (text, score) in enumerate(zip(self.evidence.texts, self.ranking.scores.tolist(), strict=True))
        ]

    def reranked(self) -> list[Hypothesis]:
        """The list in its new order, each hypothesis with its new score and with our features after the decoder's."""
        rescored = [
            replace(old, score=entry["score"], features={**old.features, **_ours(entry["features"])})
            for old, entry in zip(self.evidence.words.hypotheses, self.hypotheses(), strict=True)
        ]
        return sorted(rescored, key=lambda hypothesis: -hypothesis.score)

    def pivots(self, count: int | None = None) -> list[Hit]:
        """The pivots, best first. Only those found by their picture have a distance."""
        evidence = self.evidence
        matches = evidence.pivots.matches[:count]
        distances = matches.distances if evidence.pivots.basis is Basis.PICTURE else None
        return hits_of(matches.captions, matches.text_scores, distances, evidence.words.types)


def _ours(features: Mapping[str, float]) -> dict[str, float]:
    return {f"pivots_{name}": value for name, value in features.items() if not name.startswith(DECODER_PREFIX)}

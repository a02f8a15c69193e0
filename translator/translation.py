"""A choice, and the evidence for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .features.evidence import Evidence


@dataclass(frozen=True)
class Translation:
    evidence: Evidence
    features: Mapping[str, np.ndarray]  # unscaled, a number per hypothesis
    weights: Mapping[str, float]
    scores: np.ndarray
    choice: int | None  # the rank in the decoder's list, from 0; None for an empty list

    @property
    def text(self) -> str:
        return "" if self.choice is None else self.evidence.words.hypotheses[self.choice].text

    @property
    def changed(self) -> bool:
        return self.choice is not None and self.text != self.evidence.words.hypotheses[0].text

    @property
    def fallback(self) -> str | None:
        """Why text pivots stood in for those of the picture, if they did."""
        return self.evidence.pivots.fallback

    def explain(self) -> dict[str, Any]:
        """Plain data, as `--explain` writes it."""
        evidence = self.evidence
        columns = {name: values.tolist() for name, values in self.features.items()}
        return {
            "source": evidence.source,
            "image": evidence.picture.name if evidence.picture else None,
            "translation": self.text,
            "choice": self.choice,
            "fallback": self.fallback is not None,
            "fallback_reason": self.fallback,
            "weights": dict(self.weights),
            "hypotheses": [
                {"text": h.text, "score": score, "features": {name: own[at] for name, own in columns.items()}}
                for at, (h, score) in enumerate(zip(evidence.words.hypotheses, self.scores.tolist(), strict=True))
            ],
            "pivots": self.pivots(),
        }

    def pivots(self, count: int | None = None) -> list[dict[str, Any]]:
        """The pivots, best first. Only those found by their picture have a distance."""
        collection, found = self.evidence.collection, self.evidence.pivots
        matches = found.matches if count is None else found.matches.first(count)
        images = collection.arrays["caption_image"][matches.rows]
        columns = (matches.rows, images, matches.scores, matches.distances)
        return [
            {
                "caption": collection.caption(row),
                "image": collection.image_name(image),
                "score": score,
                "distance": distance if found.model == "cnn" else None,
            }
            for row, image, score, distance in zip(*(column.tolist() for column in columns), strict=True)
        ]

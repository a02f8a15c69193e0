"""Why one translation was chosen, in the form that both the report and a run on the cluster show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...indexer.pictures.picture import Picture
from ..rerank.translation import Translation
from ..retrieval.hits import Hit


class Move(NamedTuple):
    """What one feature did for the choice against its rival. A segment's moves sum to the gap in their scores."""

    feature: str
    weight: float
    value: float
    rival_value: float
    move: float


@dataclass(frozen=True)
class Account:
    segment: int  # from 0, as in `--explain`
    translation: Translation
    references: Sequence[str]
    rival: int | None  # the decoder's choice; where that was kept, the runner-up
    moves: Sequence[Move]  # the largest first
    pivots: Sequence[Hit]
    pivot_pictures: Sequence[Picture | None]

    @property
    def decoder(self) -> str:
        return next(iter(self.translation.evidence.texts), "")

    @property
    def rival_text(self) -> str | None:
        return None if self.rival is None else self.translation.evidence.texts[self.rival]


def account_of(segment: int, translation: Translation, references: Sequence[str], pivots: int) -> Account:
    rival, hits = _rival(translation), translation.pivots(pivots)
    pictures = [picture for _, picture in translation.evidence.pivots.matches.captions[:pivots].records()]
    moves = [] if rival is None else _moves(translation, rival)
    return Account(segment, translation, [line for line in references if line.strip()], rival, moves, hits, pictures)


def _rival(translation: Translation) -> int | None:
    """Only finalists have all their features, and a blank choice of the decoder's is not one."""
    ranking, texts = translation.ranking, translation.evidence.texts
    if ranking is None:
        return None
    others = [row for row in ranking.finalists.tolist() if texts[row] != translation.text]
    return 0 if 0 in others else max(others, key=lambda row: ranking.scores[row], default=None)


def _moves(translation: Translation, rival: int) -> list[Move]:
    moves = []
    for name, weight in translation.model.weights.items():
        if name in translation.features:
            value, other = translation.features[name][np.array([translation.choice, rival])].tolist()
            moves.append(Move(name, weight, value, other, weight * (value - other)))
    return sorted(moves, key=lambda entry: -abs(entry.move))

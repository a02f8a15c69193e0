"""Captions that were found, by a search or as pivots, with all that is shown of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...indexer.language.tokenizer import is_word, tokenize
from ...indexer.stores.collection import Captions


@dataclass(frozen=True)
class Hit:
    caption: str
    image: str | None
    score: float  # text_score · exp(-distance), leaving out whichever is None
    text_score: float | None
    distance: float | None
    matched: list[str]  # the caption's words that the query has too
    categories: list[str]
    category_origin: str | None  # "given" or "model-labelled"


def hits_of(
    captions: Captions, text_scores: np.ndarray | None, distances: np.ndarray | None, query: Iterable[str]
) -> list[Hit]:
    wanted, hits = set(filter(is_word, query)), []
    numbers = ([None] * len(captions) if column is None else column.tolist() for column in (text_scores, distances))
    for (caption, picture), text_score, distance in zip(captions.records(), *numbers, strict=True):
        matched = [word for word in dict.fromkeys(tokenize(caption.text)) if word in wanted]
        score = (1 if text_score is None else text_score) * math.exp(-(distance or 0))
        categories, origin = (sorted(picture.categories), picture.category_origin or None) if picture else ([], None)
        hits.append(Hit(caption.text, caption.image or None, score, text_score, distance, matched, categories, origin))
    return hits

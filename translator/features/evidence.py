"""What a feature is given."""

from dataclasses import dataclass

import numpy as np

from ...indexer.images.pictures import Picture
from ...indexer.stores.generation import Generation
from ..pivot_finder import Pivots
from ..word_lists import WordList


@dataclass(frozen=True)
class Evidence:
    """One segment: its hypotheses, best first, and all that is known besides."""

    words: WordList
    source: str
    picture: Picture | None
    pivots: Pivots
    collection: Generation
    idf: np.ndarray

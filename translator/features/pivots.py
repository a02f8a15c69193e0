"""How well a hypothesis agrees with the pivots."""

import numpy as np

from ...indexer.stores.generation import Generation
from ..word_lists import WordList
from .evidence import Evidence


def relevance_to(rows: np.ndarray, words: WordList, collection: Generation, idf: np.ndarray) -> np.ndarray:
    """F(r, M) of Hitschler and Riezler, section 3.5, where M are the captions in `rows`."""
    captions_with = np.bincount(
        collection.ragged("types").take(rows).values, minlength=words.type_ids.max(initial=0) + 1
    )
    offsets = collection.arrays["tokens_offsets"]
    tokens = (offsets[rows + 1] - offsets[rows]).sum()
    return words.total(captions_with[words.type_ids] * idf[words.type_ids]) / max(tokens, 1)


def relevance(evidence: Evidence) -> np.ndarray:
    return relevance_to(evidence.pivots.matches.rows, evidence.words, evidence.collection, evidence.idf)

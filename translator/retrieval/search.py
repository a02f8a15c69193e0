"""The last step of a search: text picks among the captions of the pictures that categories and a vector left."""

import numpy as np

from ...indexer.retrieval import best_captions, ranked
from ...indexer.stores.collection import Scope
from ..segment import Hypothesis
from .hits import Hit, hits_of
from .pivots import PivotFinder
from .word_lists import WordList


def best_hits(finder: PivotFinder, text: str, scope: Scope, count: int, bm25: bool) -> list[Hit]:
    collection = finder.store.collection
    words, measured = WordList.of([Hypothesis(text, 0)], collection), scope.distances is not None
    if not text:
        captions, lengths = collection.captions_of(
            collection.images_in(scope, count) if scope.images is None else scope.images[:count]
        )
        distances = None if scope.distances is None else np.repeat(scope.distances[:count], lengths)[:count]
        return hits_of(captions[:count], None, distances, ())
    if bm25:
        # Distances can change the order of any of the neighbours' captions, so all of those are scored.
        matches = ranked(
            collection.bm25_captions(text, scope, collection.manifest.captions if measured else count), count
        )
    else:
        (matches,) = best_captions(collection, [finder.query(words, finder.uncounted([words]), scope)], count)
    return hits_of(matches.captions, matches.text_scores, matches.distances if measured else None, words.types)

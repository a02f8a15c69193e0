"""Finding pairs by their source, and what their translations support (Hitschler and Riezler, section 5.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...indexer.language.corpus import UNKNOWN, Ragged, types_and_postings
from ...indexer.language.idf import inverse_document_frequency
from ...indexer.retrieval import best_first
from ...indexer.stores.text_scan import TextIndex
from ..features.ngrams import ORDER, ListNgrams

_MATCHES = 50
_SHARPNESS = 4


@dataclass(frozen=True)
class Matcher:
    sources: TextIndex  # a row for each pair, in their order
    idf: np.ndarray
    targets: Ragged

    @classmethod
    def of(cls, sources: Ragged, source_words: int, targets: Ragged, absent: int = 0) -> Self:
        """IDF is counted as if there were `absent` more pairs, so that even a word of every pair can have some."""
        types, postings = types_and_postings(sources, source_words)
        for array in (types.values, types.offsets, postings.values, postings.offsets):
            array.flags.writeable = False  # like those of an index, or retrieval is compiled a second time
        idf = inverse_document_frequency(postings.lengths, len(sources) + absent)
        return cls(TextIndex(types, postings, np.empty(0, np.int32)), idf, targets)

    def matches(self, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that `txt` retrieves for the source, and how much of the IDF of both they share with it."""
        words = np.unique(source)
        informative = words[(words != UNKNOWN) & (self.idf[words] > 0)]
        query, nothing = Ragged.joined([informative.astype(np.int32)]), Ragged.from_rows([[]])
        rows, scores = self.sources.best(query, self.idf[informative], nothing, np.zeros(1), _MATCHES)
        best = best_first(-np.log(scores), rows.values)[:_MATCHES]
        types = self.sources.types.take(rows.values[best])
        both = types.sums(self.idf[types.values]) + self.idf[words].sum()
        return rows.values[best], 2 * scores[best] * types.lengths / both

    def support(self, source: np.ndarray, hypotheses: Ragged, ids: np.ndarray) -> np.ndarray:
        """The share of the matches' translations that have a hypothesis' n-grams, times the best likeness.

        `hypotheses` hold positions in `ids`.
        """
        rows, likeness = self.matches(source)
        if not len(rows):
            return np.zeros(len(hypotheses))
        ngrams = ListNgrams.of(hypotheses, Ragged.counting([len(hypotheses)]), Ragged.counting([len(ids)]))
        shares = ngrams.shares(self.targets, Ragged.joined([rows]), likeness**_SHARPNESS, ids, ORDER)
        return likeness.max() * np.mean([ngrams.mean(n, shares) for n in range(1, ORDER + 1)], axis=0)

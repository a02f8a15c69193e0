"""Candidates from memory-mapped arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from ..language.tokenizer import is_word, tokenize
from ..parallel import map_threads
from .generation import Generation
from .interface import Candidates, CaptionQuery

_CELLS = 1 << 24  # of one block of the distance matrix
_FLOAT32_EPSILON = 2.0**-23
_K1, _B = 1.2, 0.75  # BM25's constants, as in Elasticsearch


@dataclass(frozen=True)
class EmbeddedStore:
    generation: Generation

    def near_images(self, vectors: np.ndarray, count: int) -> list[Candidates]:
        arrays = self.generation.arrays
        stored, squares = arrays["vectors"], arrays["vector_squares"]
        longest = np.sqrt(squares.max())
        step = max(1, _CELLS // len(stored))
        found = []
        for start in range(0, len(vectors), step):
            block = vectors[start : start + step]
            for vector, partial in zip(block, squares + (-2 * block) @ stored.T, strict=True):
                order = np.argpartition(partial, count)
                own = float(vector.astype(np.float64) @ vector)
                # The most that float32 sums of this length can be off.
                error = (len(vector) + 2) * _FLOAT32_EPSILON / 2 * (np.sqrt(own) + longest) ** 2
                bound = np.sqrt(max(float(partial[order[count]]) + own - error, 0))
                found.append(Candidates(arrays["vector_image"][order[:count]], bound))
        return found

    def matching_captions(self, queries: Sequence[CaptionQuery], count: int) -> list[Candidates]:
        owned, postings = self.generation.ragged("image_captions"), self.generation.ragged("postings")
        type_counts = np.maximum(self.generation.ragged("types").lengths, 1).astype(np.float32)
        count = min(count, len(type_counts) + 1)

        def answer(query: CaptionQuery) -> Candidates:
            if query.images is not None:
                return Candidates(owned.take(query.images).values, -np.inf)
            scores = _text_scores(postings.values, postings.offsets, type_counts, query.words, query.weights)
            scores[owned.take(query.barred).values] = 0
            return _best(scores, count, error=(len(query.words) + 4) * _FLOAT32_EPSILON)

        return map_threads(answer, queries)

    def images_showing(self, categories: frozenset[str]) -> np.ndarray:
        labelled = np.sort(self.generation.arrays["category_set_images"]).tolist()
        return np.array([at for at in labelled if categories.issubset(self.generation.categories(at))], np.int32)

    def bm25_captions(self, text: str, images: np.ndarray | None, count: int) -> tuple[np.ndarray, np.ndarray]:
        scores = _bm25(self.generation, text)
        rows = np.flatnonzero(scores)
        if images is not None:
            rows = rows[np.isin(self.generation.arrays["caption_image"][rows], images)]
        rows = rows[np.argsort(-scores[rows], kind="stable")[:count]]
        return rows, scores[rows]


def _bm25(generation: Generation, text: str) -> np.ndarray:
    """Every caption's score by Elasticsearch's formula. As there, punctuation counts for nothing."""
    tokens, postings = generation.ragged("tokens"), generation.ragged("postings")
    lengths = tokens.sums(np.array(list(map(is_word, generation.words)))[tokens.values])
    scores, total = np.zeros(len(tokens)), np.count_nonzero(lengths)
    for word in generation.ids_of(filter(is_word, tokenize(text))):
        if len(rows := postings[word]):
            own = tokens.take(rows)
            counts, idf = own.sums(own.values == word), np.log1p((total - len(rows) + 0.5) / (len(rows) + 0.5))
            damping = _K1 * (1 - _B + _B * lengths[rows] * total / lengths.sum())
            scores[rows] += idf * (_K1 + 1) * counts / (counts + damping)
    return scores


def _best(scores: np.ndarray, count: int, error: float) -> Candidates:
    """The best `count` positive scores and all that tie with the last, given their relative `error`."""
    # The count-th best of the maxima of disjoint groups is a floor that costs one pass and keeps few.
    groups = 4 * count
    maxima = scores[: len(scores) // groups * groups].reshape(-1, groups).max(axis=0, initial=0)
    floor = np.partition(maxima, -count)[-count] * np.float32(1 - 3 * error)
    rows = np.flatnonzero(scores > floor).astype(np.int32)
    return Candidates(rows, np.log(float(floor) * (1 + error)) if floor else -np.inf)


@njit(cache=True, nogil=True)
def _text_scores(
    postings: np.ndarray, offsets: np.ndarray, type_counts: np.ndarray, words: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    scores = np.zeros(len(type_counts), np.float32)
    for term in range(len(words)):
        weight = np.float32(weights[term])
        for row in postings[offsets[words[term]] : offsets[words[term] + 1]]:
            scores[np.uint32(row)] += weight
    for row in range(len(scores)):
        scores[row] /= type_counts[row]
    return scores

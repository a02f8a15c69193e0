"""Counting the statistics of some segments. Beyond their vocabulary, the memory that this takes has a fixed limit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import Self

import numpy as np

from ..language.corpus import SPECIAL_WORDS, UNKNOWN, Ragged, numbering, runs
from ..language.idf import general_idf, inverse_document_frequency
from ..language.kneser_ney import count_ngrams, estimate
from ..language.tokenizer import split_chunk
from ..runtime.spill import spilled
from .segment import Segment
from .statistics import LM_ORDERS, MAX_WORDS, QUESTION_MARKS, Statistics

MAX_TOKENS = 16_000_000  # that the language models are estimated from
_CASED = 7  # captions of each word that are read for its spelling


def count_statistics(segments: Sequence[Segment], language: str) -> Statistics:
    text = Text.of(segments)
    idf = general_idf(text.words, language)
    arrays = {
        "words": np.frombuffer("\n".join(text.words).encode(), np.uint8),
        "idf": inverse_document_frequency(text.frequencies, text.captions) if idf is None else idf,
    }
    return Statistics(arrays | text.word_counts() | text.spellings() | text.language_models())


@dataclass(frozen=True)
class Text:
    """The captions of some segments, under one vocabulary."""

    words: list[str]
    frequencies: np.ndarray
    parts: list[tuple[Segment, np.ndarray]]  # each segment, and the ids here of its own words

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Self:
        ids = numbering(SPECIAL_WORDS)
        # A segment of its own, so that its list of words is not kept.
        parts = [(s, np.fromiter(map(ids.__getitem__, Segment(s.arrays).words), np.int32)) for s in segments]
        frequencies = np.zeros(len(ids), np.int64)
        for segment, numbers in parts:
            frequencies[numbers] += segment.ragged("postings").lengths
        commonest = np.argsort(-frequencies, kind="stable")[: MAX_WORDS - len(SPECIAL_WORDS)]
        kept = np.union1d(commonest, np.arange(len(SPECIAL_WORDS)))
        renumbered, words = np.full(len(ids), UNKNOWN, np.int32), list(ids)
        renumbered[kept] = np.arange(len(kept))
        return cls([words[at] for at in kept.tolist()], frequencies[kept], [(s, renumbered[n]) for s, n in parts])

    @property
    def captions(self) -> int:
        return sum(len(segment.arrays["caption_id"]) for segment, _ in self.parts)

    def word_counts(self) -> dict[str, np.ndarray]:
        starts, questions = np.zeros((2, len(self.words)))
        is_mark = np.array([word in QUESTION_MARKS for word in self.words])
        for segment, numbers in self.parts:
            tokens = segment.ragged("tokens")
            filled = tokens.lengths > 0
            first, last = (numbers[tokens.values[at[filled]]] for at in (tokens.offsets[:-1], tokens.offsets[1:] - 1))
            starts += np.bincount(first, minlength=len(starts))
            questions += np.bincount(first, is_mark[last], len(starts))
        return {
            "captions": np.array([self.captions]),
            "frequencies": self.frequencies,
            "question_starts": np.flatnonzero((questions > 0) & (2 * questions >= starts)),
        }

    def spellings(self) -> dict[str, np.ndarray]:
        """A word stays in lower case unless most of its uses after the start of a caption are not."""
        wanted, uses = np.full(len(self.words), _CASED), Counter[str]()
        wanted[UNKNOWN] = 0
        for segment, numbers in self.parts:
            postings = segment.ragged("postings")
            taken = np.minimum(postings.lengths, wanted[numbers])
            wanted[numbers] -= taken
            for caption in segment.strings(
                "caption_text", np.unique(postings.values[runs(postings.offsets[:-1], taken)])
            ):
                uses.update(list(chain.from_iterable(map(split_chunk, caption.split())))[1:])
        forms = defaultdict(list)
        for form, _ in uses.most_common():
            forms[form.lower()].append(form)

        def usual(word: str) -> str:
            if not (seen := forms.get(word)):
                return ""
            return word if 2 * uses[word] >= sum(map(uses.__getitem__, seen)) else next(f for f in seen if f != word)

        spellings = Ragged.of_texts(map(usual, self.words))
        return {"spellings": spellings.values, "spellings_offsets": spellings.offsets}

    def language_models(self) -> dict[str, np.ndarray]:
        """Captions are in the order of a hash, so the first of each segment are a fair sample."""
        share = min(MAX_TOKENS / max(sum(len(segment.arrays["tokens"]) for segment, _ in self.parts), 1), 1)
        sample = [Ragged.from_rows([])]
        for segment, numbers in self.parts:
            tokens = segment.ragged("tokens")
            tokens = tokens.between(0, ceil(share * len(tokens)))
            sample.append(Ragged(numbers[tokens.values], tokens.offsets))
        levels = count_ngrams(Ragged.stacked(sample), len(self.words), max(LM_ORDERS))
        return {
            f"lm{order}_{part}": spilled([array])
            for order in LM_ORDERS
            for part, array in estimate(levels[:order]).trie._asdict().items()
        }

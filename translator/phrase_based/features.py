"""Second-pass features that need parallel text (Chen et al., sections 2.1 to 2.3), for any decoder's lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...indexer.language.corpus import UNKNOWN, Ragged, number_words
from ...indexer.runtime.compiled import compiled
from ..segment import Hypothesis
from ..word_links.ibm1 import word_log_probabilities
from ..word_links.lexicon import NULL, Lexicon
from ..word_links.linking import link_competitively
from .ibm3 import Model3, log_probability
from .rules import BLOCK_SHAPES, WORD_SHAPES, rule_scores
from .tables import Tables

_MOST_WORDS = 100  # words that count on each side, since linking and climbing take cubic time
FLOOR = 1e-5  # added to every t
_COPY = 0.1  # t for a word that the model lacks and both sides have: a name or a number


@dataclass(frozen=True)
class BilingualList:
    """One segment in the words of a model."""

    tables: Tables
    text: str
    hypotheses: Sequence[Hypothesis]

    @cached_property
    def _all_source_words(self) -> list[str]:
        return self.tables.conventions.source.words(self.text)

    @cached_property
    def source(self) -> np.ndarray:
        return self.tables.source_stems.ids(self._all_source_words[:_MOST_WORDS])

    @cached_property
    def _numbered(self) -> tuple[list[str], Ragged]:
        words = self.tables.conventions.target.words
        return number_words(words(hypothesis.text)[:_MOST_WORDS] for hypothesis in self.hypotheses)

    @property
    def tokens(self) -> Ragged:
        """A row for each hypothesis, of positions in `ids`."""
        return self._numbered[1]

    @cached_property
    def ids(self) -> np.ndarray:
        return self.tables.target_words.ids(self._numbered[0])

    @cached_property
    def _copies(self) -> np.ndarray:
        same = np.array(self._numbered[0], object)[:, None] == np.array(self._all_source_words[:_MOST_WORDS], object)
        return _COPY * (same & ((self.ids == UNKNOWN)[:, None] | (self.source == UNKNOWN)))

    def _direct(self, lexicon: Lexicon) -> np.ndarray:
        """t with a row for each of `ids`, and a column for NULL and each source word."""
        t = lexicon.table(np.append(NULL, self.source), self.ids) + FLOOR
        t[:, 1:] += self._copies
        return t

    def _inverse(self, lexicon: Lexicon) -> np.ndarray:
        """t with a row for each source word and a column for each of `ids`, of which NULL is one."""
        return lexicon.table(self.ids, self.source) + FLOOR + self._copies.T

    def _per_word(self, totals: np.ndarray) -> np.ndarray:
        """Subtract the list's mean score per word for each word, or the shortest hypothesis would always win."""
        return totals - self.tokens.lengths * totals.sum() / max(len(self.tokens.values), 1)

    def ibm1_direct(self) -> np.ndarray:
        scores = word_log_probabilities(self._direct(self.tables.direct_t1))
        return self._per_word(self.tokens.sums(scores[self.tokens.values]))

    def ibm1_inverse(self) -> np.ndarray:
        scores = np.zeros(len(self.tokens))
        for t in self._inverse(self.tables.inverse_t1):
            scores += np.log((t[NULL] + self.tokens.sums(t[self.tokens.values])) / (self.tokens.lengths + 1))
        return scores

    def ibm3_direct(self) -> np.ndarray:
        t, tokens = self._direct(self.tables.direct_t3), self.tokens
        return self._per_word(_ibm3_direct(self.tables.direct_model3, t, self.source, tokens.values, tokens.offsets))

    def ibm3_inverse(self) -> np.ndarray:
        t, tokens = self._inverse(self.tables.inverse_t3), self.tokens
        return _ibm3_inverse(self.tables.inverse_model3, t, self.ids[tokens.values], tokens.values, tokens.offsets)

    def lexicon_coverage(self) -> np.ndarray:
        """The sum over the source words of the best t, both ways, that each has with a word of the hypothesis."""
        both = (self._inverse(self.tables.inverse_t3) * self._direct(self.tables.direct_t3)[:, 1:].T) ** 0.25
        filled, scores = self.tokens.lengths > 0, np.zeros(len(self.tokens))
        for row in both:
            scores[filled] += np.maximum.reduceat(row[self.tokens.values], self.tokens.offsets[:-1][filled])
        return scores

    @cached_property
    def _linked(self) -> tuple[np.ndarray, np.ndarray]:
        strengths = np.log1p(self.tables.association.table(self.source, self.ids)) + (self._copies > 0)
        return _link(strengths, self.tokens.values, self.tokens.offsets)

    def cla(self) -> np.ndarray:
        """The sum of ln(1 + G²) over the links that competitive linking makes."""
        return self._linked[0]

    def word_rules(self) -> np.ndarray:
        return rule_scores(self.tables.word_rules, WORD_SHAPES, self.source, self._reach)

    def block_rules(self) -> np.ndarray:
        return rule_scores(self.tables.block_rules, BLOCK_SHAPES, self.source, self._reach)

    def phrase_ratio(self) -> np.ndarray:
        """Equation 2: source words per phrase. Zero for a hypothesis without a segmentation."""
        spans = [hypothesis.segmentation for hypothesis in self.hypotheses]
        return np.array([(max(phrases)[0][1] + 1) / len(phrases) if phrases else 0.0 for phrases in spans])

    @cached_property
    def _reach(self) -> np.ndarray:
        """For each hypothesis and source word, the first and last target position linked to it, or -1.

        They are the decoder's links where its source positions can be told, and else competitive linking's.
        """
        reach = np.repeat(self._linked[1][:, :, None], 2, axis=2)
        counts = np.array([len(hypothesis.alignment) for hypothesis in self.hypotheses])
        links = chain.from_iterable(chain.from_iterable(hypothesis.alignment for hypothesis in self.hypotheses))
        sources, targets = np.fromiter(links, np.int64).reshape(-1, 2).T
        ends = [last for (_, last), _ in self.hypotheses[0].segmentation]
        pieces = self._pieces(max([sources.max(), *ends]) + 1) if len(sources) and sources.min() >= 0 else None
        if pieces is not None:
            at = np.repeat(np.arange(len(counts)), counts), sources
            shape = len(counts), len(self._all_source_words) + 2
            first, last = np.full(shape, 1 << 30), np.full(shape, -1)
            np.minimum.at(first, at, targets)
            np.maximum.at(last, at, targets)
            word_reach = np.stack([np.minimum(first, last), last], axis=2)[:, pieces[:_MOST_WORDS]]
            reach[counts > 0] = word_reach[counts > 0]
        return reach

    def _pieces(self, count: int) -> np.ndarray | None:
        """For each source word, which of the decoder's `count` pieces holds it; None if that cannot be told."""
        words = len(self._all_source_words)
        if count == words:
            return np.arange(words)
        sizes = [len(self.tables.conventions.source.words(chunk)) for chunk in self.text.split()]
        # Marian has one piece more, the end of the sentence.
        if sum(sizes) == words and 0 <= count - len(sizes) <= 1 and len(sizes) <= words:
            return np.repeat(np.arange(len(sizes)), sizes)
        return np.arange(words) if count == words + 1 else None


@compiled
def _rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The same as `table[rows]`, which Numba takes several times as long to compile."""
    taken = np.empty((len(rows), table.shape[1]))
    for j in range(len(rows)):
        for i in range(table.shape[1]):
            taken[j, i] = table[rows[j], i]
    return taken


@compiled
def _ibm3_direct(
    model: Model3, t: np.ndarray, source: np.ndarray, tokens: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    scores = np.empty(len(offsets) - 1)
    for row in range(len(scores)):
        scores[row] = log_probability(model, source, _rows(t, tokens[offsets[row] : offsets[row + 1]]))
    return scores


@compiled
def _ibm3_inverse(model: Model3, t: np.ndarray, ids: np.ndarray, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    scores = np.empty(len(offsets) - 1)
    for row in range(len(scores)):
        start, end = offsets[row], offsets[row + 1]
        pair_t = np.empty((len(t), end - start + 1))
        for j in range(len(t)):
            pair_t[j, 0] = t[j, NULL]
            for at in range(start, end):
                pair_t[j, at - start + 1] = t[j, tokens[at]]
        scores[row] = log_probability(model, ids[start:end], pair_t)
    return scores


@compiled
def _link(strengths: np.ndarray, tokens: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each hypothesis the strength of its links, and the target position of each source word."""
    totals, positions = np.zeros(len(offsets) - 1), np.full((len(offsets) - 1, strengths.shape[1]), -1)
    for row in range(len(totals)):
        pair_strengths = _rows(strengths, tokens[offsets[row] : offsets[row + 1]])
        for position, word in enumerate(link_competitively(pair_strengths)):
            if word >= 0:
                totals[row] += pair_strengths[position, word]
                positions[row, word] = position
    return totals, positions

"""The first pass: a log-linear model over phrase translations, and its N-best lists."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ...indexer.language.corpus import Ragged, runs
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.threads import map_threads
from ..first_pass import MAX_BEAM
from ..segment import Hypothesis
from ..word_links.hashing import find, run_keys
from .paths import distinct_paths
from .phrases import LONGEST, SCORES
from .search import MOST_DISTANCE, Limits, Options, phrase_lm_scores, search
from .tables import Tables

# benchmarks/phrase_based_weights.py fits them. The order is that of the columns of features.
DEFAULT_WEIGHTS = {
    "phrase_direct": 0.63,
    "phrase_inverse": 0.76,
    "word_direct": 0.15,
    "word_inverse": 0.30,
    "fertility": 0.53,
    "rarity": -2.22,
    "words": 2.75,
    "phrases": -1.66,
    "copies": -6.16,
    "lm": 1.39,
    "jumps": -0.57,
}
_WORDS, _PHRASES, _COPIES, _LM, _JUMPS = range(len(SCORES), len(DEFAULT_WEIGHTS))
_DEFAULT_SIZE = 100
_DEFAULT_LIMITS = {"zh": 6, "ja": 8, "ko": 8}  # by source language; those of the paper, and 4 for the others
# These limits make a long source cost quality and not memory.
_MOST_CANDIDATES = 200_000  # scored in the search for one source
_MOST_WORDS = 300_000  # the hypotheses in a list, times the length of its source


class Derivations(NamedTuple):
    """A list as arrays, before anything is written out."""

    words: Ragged  # word -1 - k is copies[k]
    copies: list[str]
    features: np.ndarray
    options: Ragged  # of each hypothesis, in target order
    spans: np.ndarray  # each option's source span
    lengths: np.ndarray  # each option's number of target words
    links: np.ndarray  # each option's word alignment, as in a `PhraseTable`


@dataclass(frozen=True)
class PhraseDecoder:
    tables: Tables
    weights: Mapping[str, float]
    size: int
    mvn: int
    mvd: int
    width: int = 200
    effort: int = 1500

    @classmethod
    def configured(cls, tables: Tables, settings: Mapping[str, Any], **overrides: int | None) -> Self:
        """A decoder from the stored value of the property `settings`. Any entry may be absent."""
        limit = _DEFAULT_LIMITS.get(tables.conventions.source_language, 4)
        chosen = {"size": _DEFAULT_SIZE, "mvn": limit, "mvd": limit, "weights": {}, **settings}
        chosen |= {name: value for name, value in overrides.items() if value is not None}
        for name, least, most in (("size", 1, MAX_BEAM), ("mvn", 0, MOST_DISTANCE), ("mvd", 0, MOST_DISTANCE)):
            if type(chosen[name]) is not int or not least <= chosen[name] <= most:
                raise InputError(f"{name} is {chosen[name]!r}; give a whole number from {least} to {most:,}")
        weights = chosen["weights"]
        if not isinstance(weights, Mapping) or not all(
            name in DEFAULT_WEIGHTS and type(value) in (int, float) and abs(value) < 1e9
            for name, value in weights.items()
        ):
            raise InputError(f"the weights of first_pass must be numbers for {', '.join(DEFAULT_WEIGHTS)}; tune again")
        return cls(tables, DEFAULT_WEIGHTS | dict(weights), chosen["size"], chosen["mvn"], chosen["mvd"])

    @property
    def settings(self) -> dict[str, Any]:
        return {"size": self.size, "mvn": self.mvn, "mvd": self.mvd, "weights": dict(self.weights)}

    @property
    def vector(self) -> np.ndarray:
        return np.array([self.weights[name] for name in DEFAULT_WEIGHTS], np.float64)

    def with_vector(self, vector: np.ndarray) -> Self:
        return replace(self, weights={n: float(f"{w:.5g}") for n, w in zip(DEFAULT_WEIGHTS, vector, strict=True)})

    def decode(self, sources: Sequence[str]) -> list[list[Hypothesis]]:
        return map_threads(self._hypotheses, sources)

    def derive(self, source: str) -> Derivations:
        conventions, vector = self.tables.conventions, self.vector
        # If preprocessing drops every token, the source is copied.
        tokens = conventions.source.cased_words(source) or ["".join(source.split())]
        copies = tokens if "case" in conventions.restore else list(map(str.lower, tokens))
        options, features, links = self.options(list(map(str.lower, tokens)))
        effort = max(min(self.effort, _MOST_CANDIDATES // len(tokens)), 1)
        limits = Limits(self.mvn, self.mvd, min(self.width, effort), effort)
        lattice = search(self.tables.lm, options, vector[_LM], vector[_JUMPS], limits)
        arcs = distinct_paths(lattice, options, max(min(self.size, _MOST_WORDS // len(tokens)), 1))

        used = Ragged(lattice.options[arcs.values], arcs.offsets)
        totals = np.add.reduceat(features[used.values], used.offsets[:-1])
        totals[:, _LM], totals[:, _JUMPS] = arcs.sums(lattice.lm[arcs.values]), arcs.sums(lattice.jumps[arcs.values])
        phrases = Ragged(options.words, options.word_offsets)
        words = phrases.take(used.values)
        sentences = Ragged(words.values, words.offsets[used.offsets])
        return Derivations(sentences, copies, totals, used, options.spans, phrases.lengths, links)

    def options(self, words: list[str]) -> tuple[Options, np.ndarray, np.ndarray]:
        """The ways to translate each span, with their features and links. A word that has none is copied."""
        table, vector = self.tables.phrases, self.vector
        places = find(table.keys, run_keys(self.tables.source_words.ids(words), LONGEST).ravel())
        in_table = np.flatnonzero(places >= 0)
        firsts = table.offsets[places[in_table]]
        counts = table.offsets[places[in_table] + 1] - firsts
        rows = runs(firsts, counts)
        unknown = np.flatnonzero(places[::LONGEST] < 0)
        first_use = {words[at]: at for at in unknown[::-1].tolist()}
        copies = np.array([-1 - first_use[words[at]] for at in unknown.tolist()], np.int32)

        spans = np.concatenate([np.repeat(in_table, counts), LONGEST * unknown])
        lengths = table.lengths[rows].astype(np.int64)
        phrases = Ragged.from_lengths(
            np.concatenate([self.tables.target_text.values[runs(table.starts[rows], lengths)], copies]),
            np.concatenate([lengths, np.ones(len(unknown), np.int64)]),
        )
        links = np.concatenate([table.links[rows], np.ones(len(unknown), np.int64)])
        features = np.zeros((len(spans), len(vector)))
        features[: len(rows), : len(SCORES)] = table.scores[rows]
        features[:, _WORDS], features[:, _PHRASES], features[len(rows) :, _COPIES] = phrases.lengths, 1, 1
        scores = (features * vector).sum(axis=1)
        estimates = scores + vector[_LM] * phrase_lm_scores(self.tables.lm, phrases.values, phrases.offsets)

        order = np.lexsort((-estimates, spans))
        spans, phrases = spans[order], phrases.take(order)
        offsets = spans.searchsorted(np.arange(len(places) + 1))
        options = Options(offsets, spans, phrases.values, phrases.offsets, scores[order], estimates[order])
        return options, features[order], links[order]

    def _hypotheses(self, source: str) -> list[Hypothesis]:
        derivations = self.derive(source)
        written = self.tables.postprocessor.write(derivations.words, derivations.copies)
        # Rounding must not put ties out of order.
        scores = np.minimum.accumulate((derivations.features * self.vector).sum(axis=1))
        found: dict[str, Hypothesis] = {}
        for (text, words), score, values, (segmentation, alignment) in zip(
            written, scores.tolist(), derivations.features.tolist(), _structures(derivations), strict=True
        ):
            if text not in found:
                features, pieces = dict(zip(DEFAULT_WEIGHTS, values, strict=True)), " ".join(words)
                found[text] = Hypothesis(
                    text, score, features, segmentation, alignment, pieces=None if pieces == text else pieces
                )
        return list(found.values())


def _structures(derivations: Derivations) -> Iterator[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """Each hypothesis' segmentation and alignment. They share their parts, which keeps long lists small."""
    used = derivations.options
    lengths = derivations.lengths[used.values]
    positions = np.cumsum(lengths) - lengths - derivations.words.offsets[used.owners]
    placed, inverse = np.unique(positions * len(derivations.spans) + used.values, return_inverse=True)
    positions, options = np.divmod(placed, len(derivations.spans))
    starts, extras = np.divmod(derivations.spans[options], LONGEST)
    ends = positions + derivations.lengths[options] - 1
    sources = zip(starts.tolist(), (starts + extras).tolist(), strict=True)
    segments = list(zip(sources, zip(positions.tolist(), ends.tolist(), strict=True), strict=True))

    owners, bits = np.nonzero(derivations.links[options, None] >> np.arange(LONGEST * LONGEST) & 1)
    linked = (starts[owners] + bits % LONGEST).tolist(), (positions[owners] + bits // LONGEST).tolist()
    pairs = list(zip(*linked, strict=True))
    links = [pairs[start:end] for start, end in pairwise(owners.searchsorted(np.arange(len(placed) + 1)).tolist())]
    parts = inverse.tolist()
    for start, end in pairwise(used.offsets.tolist()):
        path = parts[start:end]
        yield tuple(map(segments.__getitem__, path)), tuple(chain.from_iterable(map(links.__getitem__, path)))

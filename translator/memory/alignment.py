"""Which sentences of a translation render which of its source.

As in Moore's aligner (2002), lengths and order give a first alignment, whose sure pairs train a word model for the
next. People skip, join, split and move sentences, and a wrong pair would be given out as a person's translation. So
each sentence is judged by a model that has not seen it, and only links with a high posterior probability are kept.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...indexer.language.corpus import SPECIAL_WORDS, UNKNOWN, Ragged, numbering
from ...indexer.language.tokenizer import is_word, tokenize
from ...indexer.runtime.compiled import compiled
from ..dictionary import Dictionary
from ..dictionary.links import is_content_word
from ..facts.negation import has_negation
from .units import joined
from .words import WordModel

Text = Sequence[str]  # its sentences

# The sentences that a step takes from each side, and how often that is done.
_STEPS = np.array([(1, 1), (2, 1), (1, 2), (1, 0), (0, 1)])
_LOG_PRIORS = np.log([0.86, 0.02, 0.03, 0.06, 0.03])
_ROUNDS, _FOLDS = 3, 3
_ENOUGH = 200  # pairs of sentences to learn from; with fewer, any two words that met would seem to belong together
_LOOKED_UP, _SENSES = 1000, 12  # words in the dictionary, and senses of each
_ENTRY = 3  # sentences that a sense counts as
_DENIED = 3.0  # log odds against a link where only one side denies something
_STEM = 6  # letters
_LITERAL = 0.6  # the share of a translation's words that render words of its source
_COPY = 200.0  # the lift of a word that both sides have
_SPREAD, _CHANCE_SPREAD = 0.3, 0.8  # of the log of the ratio of lengths, for translations and for any two sentences
_SURE = 0.9  # a posterior probability
_DOUBTFUL, _MOVED = -2.0, 6.0  # log odds: those that rule a link out, and those that it needs against the order


@dataclass(frozen=True)
class _Side:
    sentences: Text
    words: Ragged
    lengths: np.ndarray
    denials: np.ndarray  # 1 for a sentence that denies something


def align(pairs: Sequence[tuple[Text, Text]], dictionary: Dictionary) -> list[list[tuple[str, str]]]:
    """For each pair, the sentences that surely translate each other. Two in a row may stand for one."""
    if all(len(source) == len(target) == 1 for source, target in pairs):
        return [[(joined(source), joined(target))] for source, target in pairs]
    ids = numbering(SPECIAL_WORDS)

    def side(sentences: Text, language: str) -> _Side:
        words = [list(filter(is_word, tokenize(sentence))) for sentence in sentences]
        numbered = Ragged.from_rows([[ids[word[:_STEM]] for word in row] for row in words])
        lengths = np.array([len(sentence.strip()) for sentence in sentences])
        return _Side(sentences, numbered, lengths, np.array([has_negation(row, language) for row in words], int))

    sides = [(side(source, dictionary.source), side(target, dictionary.target)) for source, target in pairs]
    ratios = [np.log((target.lengths.sum() + 1) / (source.lengths.sum() + 1)) for source, target in sides]
    # A few pairs with skipped sentences would say little about the languages.
    ratio, entries = np.median([*ratios, *[0] * 5]), _entries([source for source, _ in pairs], dictionary, ids)
    models = [WordModel.of(entries, len(ids))] * _FOLDS
    links: list[list[tuple[slice, slice]]] = []
    for turn in range(_ROUNDS):
        if turn:
            taught = {
                (source.sentences[rows.start].strip(), target.sentences[columns.start].strip()): (
                    source.words[rows.start],
                    target.words[columns.start],
                )
                for (source, target), found in zip(sides, links, strict=True)
                for rows, columns in found
                if rows.stop - rows.start == columns.stop - columns.start == 1
            }
            if len(taught) < _ENOUGH:
                break
            folds = [(_fold(sentence), words) for (sentence, _), words in taught.items()]
            models = [
                WordModel.of(entries + [w for fold, w in folds if fold != held], len(ids)) for held in range(_FOLDS)
            ]
        links = [list(_links(source, target, models, ratio)) for source, target in sides]
    return [
        [(joined(source[rows]), joined(target[columns])) for rows, columns in found]
        for (source, target), found in zip(pairs, links, strict=True)
    ]


def _entries(
    sources: Sequence[Text], dictionary: Dictionary, ids: Mapping[str, int]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The dictionary's senses as pairs to learn from, which a small memory has too few of."""
    words = dict.fromkeys(word for source in sources for sentence in source for word in tokenize(sentence))
    entries = []
    for word in islice((word for word in words if is_content_word(word, dictionary.source)), _LOOKED_UP):
        stems = dict.fromkeys(sense.word.lower()[:_STEM] for sense in dictionary.translations(word)[:_SENSES])
        # A word whose senses are in no translation is known to have been left out.
        numbers = [ids[stem] for stem in stems if stem in ids] or [UNKNOWN] * bool(stems)
        entries += _ENTRY * [(np.array([ids[word[:_STEM]]], np.int32), np.array([n], np.int32)) for n in numbers]
    return entries


def _fold(sentence: str) -> int:
    return zlib.crc32(sentence.strip().encode(errors="replace")) % _FOLDS


def _links(source: _Side, target: _Side, models: Sequence[WordModel], ratio: float) -> Iterator[tuple[slice, slice]]:
    if len(source.sentences) == len(target.sentences) == 1:
        yield slice(0, 1), slice(0, 1)
        return
    if not source.sentences or not target.sentences:
        return
    odds = _log_odds(*_lifts(source, target, models), *(side.words.offsets for side in (source, target)))
    for step, (rows, columns) in enumerate(_STEPS[:3].tolist()):
        given, written = _runs(source.lengths, rows), _runs(target.lengths, columns)
        differs = (_runs(source.denials, rows) > 0)[:, None] != (_runs(target.denials, columns) > 0)
        away = np.log(written / given[:, None]) - ratio
        spread = np.hypot(_SPREAD, 2 / given)[:, None]  # a short sentence's length says little
        fit = np.exp((away / _CHANCE_SPREAD) ** 2 / 2 - (away / spread) ** 2 / 2) * _CHANCE_SPREAD / spread
        odds[step, : len(given), : len(written)] += np.log(np.clip(fit, 0.02, 3)) - _DENIED * differs
    free = odds[0].copy()
    for step, row, column in np.argwhere((_posteriors(odds) > _SURE) & (odds > _DOUBTFUL)).tolist():
        link = slice(row, row + _STEPS[step, 0]), slice(column, column + _STEPS[step, 1])
        free[link[0]] = free[:, link[1]] = -np.inf
        yield link
    is_best = (odds[0] == odds[0].max(axis=0)) & (odds[0] == odds[0].max(axis=1)[:, None])
    for row, column in np.argwhere(is_best & (free > _MOVED)).tolist():
        # Half of a sentence that was split, or of two that were joined, is no translation of the whole.
        joins = odds[1, max(row - 1, 0) : row + 1, column], odds[2, row, max(column - 1, 0) : column + 1]
        if free[row, column] > max(map(max, joins)):
            yield slice(row, row + 1), slice(column, column + 1)


def _runs(values: np.ndarray, count: int) -> np.ndarray:
    """The sums of each one or two in a row."""
    return values if count == 1 else values[:-1] + values[1:]


def _lifts(source: _Side, target: _Side, models: Sequence[WordModel]) -> tuple[np.ndarray, np.ndarray]:
    folds = source.words.spread(np.array([_fold(sentence) for sentence in source.sentences]))
    given, (written, places) = source.words.values, np.unique(target.words.values, return_inverse=True)
    lifts = np.empty((2, len(given), len(written)), np.float32)
    for fold, model in enumerate(models):
        lifts[:, folds == fold] = model.lifts(given[folds == fold], written)
    # Only for a word that the model cannot judge, as "die" and "in" are words of many languages.
    lifts[(given[:, None] == written) & (lifts == 1)] = _COPY
    return lifts[0][:, places], lifts[1][:, places]


@compiled
def _log_odds(forward: np.ndarray, backward: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each step that links sentences, and where it starts, the log odds of their words against chance."""
    odds = np.full((3, len(rows) - 1, len(columns) - 1), -np.inf)
    for step in range(3):
        for row in range(len(rows) - _STEPS[step, 0]):
            for column in range(len(columns) - _STEPS[step, 1]):
                top, bottom = rows[row], rows[row + _STEPS[step, 0]]
                left, right = columns[column], columns[column + _STEPS[step, 1]]
                total = 0.0
                if top < bottom and left < right:
                    for at in range(left, right):
                        total += np.log(_LITERAL * forward[top:bottom, at].mean() + 1 - _LITERAL)
                    for at in range(top, bottom):
                        total += np.log(_LITERAL * backward[at, left:right].mean() + 1 - _LITERAL)
                odds[step, row, column] = total / 2
    return odds


@compiled
def _posteriors(odds: np.ndarray) -> np.ndarray:
    """The probability of each link among all alignments that keep the order, by the forward-backward algorithm."""
    rows, columns = odds.shape[1:]
    before, after = np.full((rows + 3, columns + 3), -np.inf), np.full((rows + 3, columns + 3), -np.inf)
    weights = np.zeros((len(_STEPS), rows + 1, columns + 1))
    weights[:3, :rows, :columns] = odds
    before[0, 0] = after[rows, columns] = 0
    for row in range(rows + 1):
        for column in range(columns + 1):
            last, final = rows - row, columns - column
            for step in range(len(_STEPS)):
                down, across = _STEPS[step]
                reached = before[row, column] + _LOG_PRIORS[step] + weights[step, row, column]
                before[row + down, column + across] = np.logaddexp(before[row + down, column + across], reached)
                left = after[last + down, final + across] + _LOG_PRIORS[step] + weights[step, last, final]
                after[last, final] = np.logaddexp(after[last, final], left)
    shares = np.zeros(odds.shape)
    for step in range(3):
        down, across = _STEPS[step]
        for row in range(rows):
            for column in range(columns):
                through = before[row, column] + after[row + down, column + across] - after[0, 0]
                shares[step, row, column] = np.exp(through + _LOG_PRIORS[step] + odds[step, row, column])
    return shares

"""Learning a model's tables from parallel text."""

from collections.abc import Sequence

from ...indexer.language.corpus import Ragged, number_words
from ...indexer.language.kneser_ney import count_ngrams, estimate
from ...indexer.runtime.progress import log
from ...indexer.runtime.threads import map_threads
from ..word_links.lexicon import Lexicon
from ..word_links.linking import association
from .alignment import Direction, align
from .compounds import count_parts
from .phrases import build_table
from .preprocessing import MARKS, Preprocessor
from .restoration import learn_restoration
from .rules import BLOCK_SHAPES, WORD_SHAPES, learn_rules
from .search import LM_ORDER
from .spacing import learn_spacing
from .tables import Conventions, Tables
from .vocabulary import Vocabulary

LONGEST_SENTENCE = 80  # tokens, as in Hitschler and Riezler
_WIDEST_RATIO = 9
_LEAST_T = 1e-4
_LEAST_ASSOCIATION = 6.6  # G² for p = 0.01

Sentences = Sequence[list[str]]


def learn_tables(
    source_side: Preprocessor,
    target_side: Preprocessor,
    pairs: Sequence[tuple[str, ...]],
    kinds: list[int],
    restored: list[str] | None,
) -> Tables | None:
    """None if no pair can be aligned. `restored` is None where the text is to decide what is restored."""
    source_lines, target_lines = zip(*pairs, strict=True)
    texts = list(map(target_side.normalise, target_lines))
    sources, targets = list(map(source_side.cased_words, source_lines)), list(map(target_side.split, texts))
    restored = _what_to_restore(sources, targets) if restored is None else restored
    conventions = Conventions(
        source_side.language,
        target_side.language,
        source_side.digits,
        restored,
        "case" in restored and 2 * sum(text.lstrip()[:1].isupper() for text in texts) > len(texts),
        count_parts(sources) if source_side.language == "de" else {},
        learn_spacing(list(zip(texts, targets, strict=True))),
    )
    words = zip(map(conventions.source.select, sources), map(conventions.target.select, targets), strict=True)
    usable = [pair for pair in words if _can_be_aligned(*map(len, pair))]
    return _learn(conventions, usable, _as_written(targets, restored), kinds) if usable else None


def _learn(
    conventions: Conventions, pairs: Sequence[tuple[list[str], list[str]]], written: Sentences, kinds: list[int]
) -> Tables:
    (source_words, source), (target_words, target) = (_numbered(side) for side in zip(*pairs, strict=True))
    log.info(f"Aligning {len(pairs):,} sentence pairs.")
    directions = [(source, target, len(source_words)), (target, source, len(target_words))]
    direct, inverse = map_threads(lambda sides: Direction.train(*sides), directions)
    associations = association(direct.grid)
    flags = align(direct.grid, direct.links, inverse.links, associations)
    log.info("Extracting phrases and reordering rules.")
    spellings, spelling_lm, choices = learn_restoration(written, target_words, "punctuation" in conventions.restore)
    return Tables(
        conventions=conventions,
        source_words=source_words,
        target_words=target_words,
        source_text=source,
        target_text=target,
        direct_t1=Lexicon(direct.grid.keys, direct.t1).above(_LEAST_T),
        inverse_t1=Lexicon(inverse.grid.keys, inverse.t1).above(_LEAST_T),
        direct_t3=Lexicon(direct.grid.keys, direct.t3).above(_LEAST_T),
        inverse_t3=Lexicon(inverse.grid.keys, inverse.t3).above(_LEAST_T),
        direct_model3=direct.model3,
        inverse_model3=inverse.model3,
        association=Lexicon(direct.grid.keys, associations).above(_LEAST_ASSOCIATION),
        word_rules=learn_rules(direct.grid, flags, WORD_SHAPES),
        block_rules=learn_rules(direct.grid, flags, BLOCK_SHAPES),
        phrases=build_table(direct, inverse, flags, kinds),
        lm=estimate(count_ngrams(target, len(target_words), LM_ORDER)).trie,
        spellings=spellings,
        spelling_lm=spelling_lm,
        spelling_choices=choices,
    )


def _numbered(sentences: Sentences) -> tuple[Vocabulary, Ragged]:
    words, text = number_words(map(str.lower, sentence) for sentence in sentences)
    return Vocabulary(words), text


def _can_be_aligned(*lengths: int) -> bool:
    return min(lengths) > 0 and max(lengths) <= min(LONGEST_SENTENCE, _WIDEST_RATIO * min(lengths))


def _has_capitals(sentence: list[str]) -> bool:
    return any(token != token.lower() for token in sentence)


def _what_to_restore(sources: Sentences, targets: Sentences) -> list[str]:
    """Case if the target has any to speak of, and punctuation if only the target has it, as with speech."""
    marked = [sum(not MARKS.isdisjoint(sentence) for sentence in side) / len(side) for side in (sources, targets)]
    cased = sum(map(_has_capitals, targets)) / len(targets)
    return ["case"] * (cased > 0.05) + ["punctuation"] * (marked[0] < 0.05 and marked[1] > 0.5)


def _as_written(targets: Sentences, restored: Sequence[str]) -> Sentences:
    """The sentences that restoration learns from."""
    if "case" not in restored:
        return [list(map(str.lower, sentence)) for sentence in (targets if restored else targets[:1])]
    # Where most lines have capitals, the others were lower-cased, and would teach the wrong thing.
    cased = list(filter(_has_capitals, targets))
    return cased if 2 * len(cased) > len(targets) else targets

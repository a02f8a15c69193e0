"""The nouns of a source, each with its senses and with the one that the model chose."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import regex

from ...indexer.language.frequencies import zipf
from ..dictionary import Sense
from ..dictionary.links import WORD, entry_of
from ..facts.numerals import fold
from ..features.evidence import Evidence
from ..features.vocabulary import links_in
from ..text.capitals import word_classes
from .lexicon import open_words
from .rewriting import Request, Term, with_terms

_SENSES = 20  # of a word, at most
_LISTED = 12  # hypotheses that are looked through for a word
_NOUN_TAGS = ("NN", "NP", "NE", "")  # in English and German, and for a language that the tagger lacks
_TOKEN = regex.compile(r"\w+|\S")
_VOWEL = regex.compile(r"(?i)[aeiouàâéèêîôœ]")
_ELIDING = ("ca", "en", "fr", "it")  # languages whose articles depend on the sound that follows


@dataclass(frozen=True)
class Noun:
    evidence: Evidence
    span: Term  # with the source's word
    senses: list[Sense]  # the likeliest first
    used: str  # the one that the decoder's best has, if any

    def request(self, word: str, strays: Collection[str] = ()) -> Request:
        """For a sentence with this sense. A rough one has it in place of the model's word, or of one of `strays`."""
        first, singular = self.evidence.first_text, not any(s.inflected for s in self.senses if s.word == word)
        term = self.span._replace(word=word, is_singular=singular)
        elides = self.evidence.target in _ELIDING
        places = [
            found.span()
            for found in WORD.finditer(first)
            if (found[0].lower() in strays or (self.used and _occurs(self.used, found[0])))
            and (not elides or bool(_VOWEL.match(found[0])) == bool(_VOWEL.match(word)))
        ]
        rough = [with_terms(first, [Term(start, end, word)]) for start, end in places]
        return Request(self.evidence.source, [term], rough[:2])


def find_nouns(evidence: Evidence) -> list[Noun]:
    """The words and phrases of the source that are nouns here, unless the model took them for something else."""
    source, target, nouns = evidence.source, evidence.target, []
    tokens = list(_TOKEN.finditer(source))
    classes = word_classes([token[0].lower() for token in tokens], evidence.source_language or "")
    tags = {token.start(): tag for token, tag in zip(tokens, classes, strict=True)}
    # The tagger can take a noun for a verb, but no verb follows an article.
    tags |= {
        token.start(): "NN" for token, pair in zip(tokens[1:], pairwise(classes), strict=True) if _is_nominal(*pair)
    }
    heads = [word for word in open_words(evidence) if tags.get(word.start, "")[:2] in _NOUN_TAGS]
    compounds = [(a, b) for a, b in pairwise(heads) if source[a.end : b.start] in " -"]
    ends, units = {head.end for head in heads}, links_in(evidence).units
    phrases = [Term(u.start, u.end, source[u.start : u.end]) for u in units if len(u.words) > 1 and u.end in ends]
    bound = {word for pair in compounds for word in pair if tags.get(word.start)}
    modifiers = {first for first, _ in compounds}
    written = set(WORD.findall(evidence.first_text.lower()))
    for span in (*heads, *phrases):
        senses = entry_of(evidence.dictionary, span.word.lower()).senses
        occurring = (sense for sense in senses if _occurs(sense.word, evidence.first_text))
        used = max(occurring, key=lambda sense: sense.word.lower() in written, default=None)
        senses = [sense for sense in senses if sense.noun is not False]
        # The model cannot write a sentence around half a compound, unless its own word shows where that goes.
        if span in modifiers and used and used.word.lower() not in written:
            continue
        if senses and (used.noun is not False if used else span not in bound):
            senses.sort(key=lambda sense: -sense.weight * (2 + zipf(sense.word, target)))
            nouns.append(Noun(evidence, span, senses[:_SENSES], used.word if used else ""))
    return nouns


def _is_nominal(previous: str, tag: str) -> bool:
    return previous in ("AT0", "DPS") and tag in ("VVB", "VVI", "VVZ")


def share_with(word: str, evidence: Evidence) -> float:
    """The share of the hypotheses that have a word."""
    texts = evidence.texts[:_LISTED]
    return sum(_occurs(word, text) for text in texts) / len(texts) if word else 0.0


def _occurs(word: str, text: str) -> bool:
    """In any form, or as a part of a compound if it is long enough to tell."""
    word, text = fold(word), fold(text)
    if len(word) > 3:
        return word[: max(len(word) - 2, 4)] in text
    return any(other.startswith(word) and len(other) <= len(word) + 2 for other in WORD.findall(text))

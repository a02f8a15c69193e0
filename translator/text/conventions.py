"""What taking a text apart depends on, beside the text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import regex

from ...indexer.language import language_code
from ...indexer.language.frequencies import zipf
from ...indexer.language.identification import identify
from .vocabulary import Vocabulary

_UNSPACED = ("ja", "zh", "th", "lo", "km", "my")


@dataclass(frozen=True)
class Conventions:
    source: str | None  # a language tag such as pt-BR, or None if unknown
    target: str
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    is_kept: Callable[[str], bool] = lambda _: False  # whether text in the target language has this very phrase
    kept_terms: regex.Pattern[str] | None = None  # those of the glossary
    recall: Callable[[str], str] | None = None  # a person's translation of a plain text; empty for none
    separators: Mapping[str, str] = field(default_factory=dict)  # what people put between the fields of a title


def space_of(language: str) -> str:
    """What a language puts between sentences."""
    return "" if language_code(language) in _UNSPACED else " "


def language_for(text: str, given: str | None) -> str:
    """The bare code of the given language, or else a guess."""
    if given:
        return language_code(given)
    # A title is too short for the identifier alone, and most titles of unknown language are in English.
    words = text.lower().split()
    return max((identify(text.lower())[0], "en"), key=lambda code: sum(zipf(word, code) for word in words))

"""Guessing the language of a source, for users who did not name it."""

from collections.abc import Iterable
from functools import cache
from statistics import fmean
from typing import Any

from .frequencies import zipf
from .idf import has_frequencies
from .tokenizer import tokenize

SURE_ENOUGH = 0.5  # the probability from which a guess at the language of a whole text is acted on
_PLAINLY_ENGLISH = 5.2  # the mean Zipf frequency of words in English; running text in no other language comes near
_ORDINARY = 3.0  # and that which a language is credited with where its frequencies are unknown


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code, _ in identifier.rank("") if len(code) == 2])
    return identifier


def identify(text: str) -> tuple[str, float]:
    """A language code and its probability."""
    return _identifier().classify(text)


def language_of_captions(captions: Iterable[str]) -> str:
    """English, unless the identifier is sure of another language in which the words are also more common."""
    words = [word for caption in captions for word in tokenize(caption[:500]) if word[0].isalpha()]

    def commonness(language: str) -> float:
        return fmean(zipf(word, language) for word in words) if has_frequencies(language) else _ORDINARY

    if not words or commonness("en") > _PLAINLY_ENGLISH:
        return "en"
    guess, probability = identify(" ".join(words))
    return guess if probability >= SURE_ENOUGH and commonness(guess) > max(commonness("en"), _ORDINARY - 1) else "en"

"""Word weights: idf(w) in the formulas of Hitschler and Riezler, section 3."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ..runtime.cache import cached_answer
from ..runtime.errors import InputError
from ..runtime.files import PathLike, numbered_lines
from .tokenizer import is_word, tokenize

Weigh = Callable[[Sequence[str]], np.ndarray]  # the IDF of each word

# wordfreq counts these in dictionary words, which are not our tokens.
_OTHER_UNITS = ("zh", "ja", "ko")


def inverse_document_frequency(frequencies: np.ndarray, documents: int) -> np.ndarray:
    """ln(N / max(df, 1))."""
    return np.log(max(documents, 1) / np.maximum(frequencies, 1))


def idf_from_text(path: PathLike) -> Weigh:
    """IDF over the non-blank lines of a file of general text."""
    frequencies: Counter[str] = Counter()
    documents = 0
    for _, line in numbered_lines(path):
        if types := set(tokenize(line)):
            frequencies.update(types)
            documents += 1
    if documents < 2:
        raise InputError(f"{path}: too little text for IDF; give general text with a sentence per line")
    return lambda words: inverse_document_frequency(np.array([frequencies[word] for word in words]), documents)


@cache
def has_frequencies(language: str) -> bool:
    def languages() -> list[str]:
        import wordfreq

        return list(wordfreq.available_languages())

    return language not in _OTHER_UNITS and language in cached_answer("wordfreq", "languages", languages)


def general_idf(words: Sequence[str], language: str) -> np.ndarray | None:
    """IDF estimated from wordfreq's probabilities, or None for a language that it does not serve.

    A word of probability p is in about 20p of all 20-word sentences, hence -ln(20p).
    """
    import wordfreq

    if not has_frequencies(language):
        return None
    probabilities = np.array([wordfreq.word_frequency(word, language, minimum=1e-8) for word in words])
    return np.where(list(map(is_word, words)), np.maximum(-np.log(20 * probabilities), 0.05), 0.1)

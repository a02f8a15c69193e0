"""The one tokenizer, for captions, hypotheses and sources alike."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import regex

# Stored in every index. Any change to the tokens of any text needs a new version.
VERSION = 1

# Scripts written without spaces get a token per character: n-grams then stand in for words,
# and no dictionary is needed.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--{UNSPACED}]"
_TOKEN = regex.compile(rf"(?V1)(?:{_LETTER}|(?<=\d)[.,](?=\d)){{1,100}}|[^\s\p{{Cc}}\p{{Cf}}]\p{{M}}{{0,10}}")
_PLAIN = str.maketrans({"’": "'", "\u00ad": None})


def split_cased(text: str) -> list[str]:
    """Runs of letters and digits, and every other character on its own, in NFC."""
    if text.isascii() and text.isalnum() and len(text) <= 100:
        return [text]
    return _TOKEN.findall(unicodedata.normalize("NFC", text).translate(_PLAIN))


# Text repeats its space-separated chunks so often that looking them up beats matching them again.
split_chunk: Callable[[str], list[str]] = lru_cache(maxsize=1 << 17)(split_cased)


def tokenize(text: str) -> list[str]:
    """The tokens of `split_cased`, lower-cased."""
    return list(chain.from_iterable(map(split_chunk, text.lower().split())))


def is_word(token: str) -> bool:
    """False for punctuation and symbols."""
    return token[0].isalnum()

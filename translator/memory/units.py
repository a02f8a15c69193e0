"""The sentences, fields and words that the memory works in, and when two count as the same."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from ...indexer.language.tokenizer import UNSPACED, split_cased
from ..text.cuts import BULLET, FIELD_END, sentence_ends

TOKEN = regex.compile(rf"(?V1)(?:[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]|(?<=\d)[.,](?=\d))+|\S")

# Cutting too often does no harm here, since alignment can join two pieces again.
_HIDDEN_END = regex.compile(r"(?<=[\w%)] ?[.!?])(?=\p{Lu}\p{Ll})")
_EMOJI = r"[[\p{Extended_Pictographic}\p{Emoji_Modifier}\u200d\ufe0f]--[©®™]]"
_OPENING = regex.compile(rf"(?V1)(?:[\s・]|{_EMOJI}|{BULLET.pattern})*+")
_CLOSING = regex.compile(rf"(?V1r)(?:\s|{_EMOJI})*+")
_KEYWORD_END = regex.compile(r"[,;] ")
_HEADED = regex.compile(r"([^:.]+): (\p{Lu}[^:]+)")
_LONGEST_FIELD, _LONGEST_KEYWORD = 6, 3  # words


def key_of(text: str) -> str:
    """Equal for texts that differ only in their spaces and in the shape of an apostrophe."""
    return " ".join(split_cased(text))


def lines_of(text: str) -> list[str]:
    return [line for line in map(_trimmed, regex.split(r"[\r\n](?![ \t]*\p{Ll})", text)) if line]


def sentences_of(line: str, language: str | None) -> list[str]:
    """Each keeps the space after it, so that they add up to the line."""
    ends = {*sentence_ends(regex.sub(r"\s", " ", line), language), *(end.start() for end in _HIDDEN_END.finditer(line))}
    sentences: list[str] = []
    for start, end in pairwise([0, *sorted(ends)]):
        piece = line[start:end]
        if sentences and (piece.lstrip()[:1].islower() or not any(map(str.isalpha, piece))):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return sentences


def joined(sentences: Sequence[str]) -> str:
    return _trimmed("".join(sentences))


def is_headed(sentence: str) -> bool:
    return bool(_HEADED.fullmatch(sentence))


def fields_of(source: str, target: str) -> Iterator[tuple[str, str]]:
    """Headings and what follows them, the fields of titles, or keywords, where both sides have as many."""
    if (given := _HEADED.fullmatch(source)) and (written := _HEADED.fullmatch(target)):
        yield from zip(given.groups(), written.groups(), strict=True)
        return
    for separator, least, longest in (FIELD_END, 2, _LONGEST_FIELD), (_KEYWORD_END, 3, _LONGEST_KEYWORD):
        sources, targets = separator.split(source), separator.split(target)
        are_short = all(0 < len(field.split()) <= longest for field in sources) and not source.endswith(".")
        if are_short and len(sources) == len(targets) >= least:
            yield from zip(map(str.strip, sources), map(str.strip, targets), strict=True)
            return


def _trimmed(text: str) -> str:
    """Without bullets and emoji at its edges, which stay in place when a text is translated."""
    return text[_OPENING.match(text).end() : _CLOSING.match(text).start()]

"""The words that stand in for protected spans while a sentence is translated."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product

import regex

from ...indexer.language.tokenizer import UNSPACED
from ..segment import Hypothesis
from .protected import spans_in

_IN_WORD = rf"[\w--{UNSPACED}]"
_SMALL_WORD = regex.compile(r"\b\p{Ll}{3,}\b")
_MARK = regex.compile(r"(?<=\d)[.,'’\s](?=\d)")
_TAG = regex.compile(r"<[/!?A-Za-z]|&#?\w+;")


def word_masks(text: str) -> Iterator[str]:
    """Models copy what looks like an acronym, give it an article as they would a noun, and no feature knows it."""
    spelled = ("".join(letters) for size in count(1) for letters in product("ZQVJWK", repeat=size))
    taken = text.upper()
    return (mask for letters in spelled if (mask := f"{letters}X") not in taken)


def number_masks(text: str) -> Iterator[str]:
    """For quantities, so that a unit or a plural after them is still understood."""
    return (mask for value in count(731, 37) if (mask := str(value)) not in text)


def _digits_of_marked(text: str) -> list[str]:
    """Of the numbers that have marks. Models garble those while they convert them."""
    return [_MARK.sub("", number) for number in regex.findall(r"(?<!\d)\d++(?:[.,]\d++)+", text)]


@dataclass(frozen=True)
class Part:
    """A clean sentence, which is translated as a segment of its own."""

    text: str
    masks: tuple[str, ...] = ()  # as they stand in `text`; a code is its own mask
    ordered: tuple[str, ...] = ()  # those that may not change places
    forbidden: str = ""  # characters that a translation may not have, such as the commas between keywords
    is_term: bool = False  # a keyword, or a field of a title that has only a word or two
    is_keyword: bool = False
    known: str = ""  # a person's translation, with which it needs no model

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        """Finds the masks, in either case, as a phrase-based model may change that."""
        groups = (regex.escape(mask) for mask in sorted(set(self.masks), key=len, reverse=True))
        edges = rf"(?<!{_IN_WORD}|\d[.,](?=\d))(?:{'|'.join(groups) or '(?!)'})(?!{_IN_WORD}|(?<=\d)[.,]\d)"
        return regex.compile(edges, regex.V1 | regex.IGNORECASE)

    def keeps(self, translation: str) -> bool:
        """Whether a translation has each mask as often as the part, and nothing that would pass for markup."""
        if self.known:
            return translation == self.known
        is_unsafe = set(self.forbidden) & set(translation) or _TAG.search(translation) or spans_in(translation)
        if is_unsafe and translation != self.text:
            return False
        if not self.masks:
            return True
        found = [match[0].upper() for match in self.pattern.finditer(translation)]
        in_order = tuple(mask for mask in found if mask in self.ordered) == self.ordered
        return in_order and sorted(found) == sorted(mask.upper() for mask in self.masks)

    def usable(self, hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
        """Those that keep the masks, and if any does so, that translate the part and keep the digits of 1,250.5.

        The tail of a term's list is the best in another case, with an article or split in two, or the term itself.
        Weights that were fitted on sentences prefer those, so they are left out.
        """
        kept = [hypothesis for hypothesis in hypotheses if self.keeps(hypothesis.text)]
        kept = [hypothesis for hypothesis in kept if not self._is_copy(hypothesis.text)] or kept
        if numbers := _digits_of_marked(self.text):
            kept = [entry for entry in kept if all(n in _MARK.sub("", entry.text) for n in numbers)] or kept
        if not self.is_term or not kept:
            return kept
        distinct = {kept[0].text.lower(): kept[0]}
        most = max(len(kept[0].text.split()), len(self.masks) + 1)
        for hypothesis in kept:
            if len(hypothesis.text.split()) <= most and hypothesis.text.lower() != self.text.lower():
                distinct.setdefault(hypothesis.text.lower(), hypothesis)
        return list(distinct.values())

    def _is_copy(self, translation: str) -> bool:
        """Whether it has nearly all the words in small letters, which are no names. Models pass odd titles through."""
        words = set(_SMALL_WORD.findall(self.text[0].lower() + self.text[1:]))
        # Two loanwords may be all that a right translation needs, and German gives them capitals.
        found = _SMALL_WORD.findall(
            translation.lower() if len(words) > 2 else translation[:1].lower() + translation[1:]
        )
        return len(words) > 1 and len(words.intersection(found)) > 0.8 * len(words)

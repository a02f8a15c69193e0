"""Lists for the parts of layouts in which no hypothesis damages a mask, whatever the first pass returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from ..segment import Hypothesis
from .combinations import combined
from .inline import Clues
from .layout import Layout
from .masks import Part, word_masks

Decode = Callable[[Sequence[str]], Sequence[Sequence[Hypothesis]]]

_CLUES = 3  # translations of an auxiliary text
_WORDS = regex.compile(r"\w(?:.*\w)?")


class Decoded(NamedTuple):
    lists: Mapping[Part, Sequence[Hypothesis]]
    clues: Clues


def decode_layouts(layouts: Sequence[Layout], decode: Decode) -> Decoded:
    """A part whose hypotheses all fail is tried with other masks, and then as the stretches between its masks."""
    parts = list(dict.fromkeys(part for layout in layouts for part in layout.parts if not part.known))
    auxiliaries = [text for layout in layouts for text in layout.auxiliaries]
    found = _decoded([*(part.text for part in parts), *auxiliaries], decode)
    lists = {part: part.usable(found[part.text]) for part in parts}
    clues = {text: [hypothesis.text for hypothesis in found[text][:_CLUES]] for text in auxiliaries}

    others = {part: _other_masks(part) for part in parts if part.masks and not lists[part]}
    retried = _decoded((_renamed(part, part.text, names) for part, names in others.items()), decode)
    for part, names in others.items():
        other = Part(_renamed(part, part.text, names), tuple(names.values()))
        back = {new: old for old, new in names.items()}
        lists[part] = part.usable(replace(h, text=_renamed(other, h.text, back)) for h in retried[other.text])

    # A plain caption for which the first pass has nothing stays empty. A part of something larger is copied.
    inside = {part for layout in layouts for part in layout.parts if part.text != layout.source.strip()}
    failed = [part for part in parts if not lists[part] and (part.masks or found[part.text] or part in inside)]
    found |= _decoded((words for part in failed for words in _stretches(part) if words not in found), decode)
    return Decoded(lists | {part: [_stitched(part, found)] for part in failed}, clues)


def _decoded(texts: Iterable[str], decode: Decode) -> dict[str, Sequence[Hypothesis]]:
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, decode(distinct), strict=True)) if distinct else {}


def _other_masks(part: Part) -> dict[str, str]:
    return dict(zip(dict.fromkeys(map(str.upper, part.masks)), word_masks(part.text), strict=False))


def _renamed(part: Part, text: str, names: Mapping[str, str]) -> str:
    return part.pattern.sub(lambda match: names.get(match[0].upper(), match[0]), text)


def _stretches(part: Part) -> list[str]:
    found = (_WORDS.search(between) for between in part.pattern.split(part.text))
    return [match[0] for match in found if match and any(map(str.isalpha, match[0]))]


def _stitched(part: Part, found: Mapping[str, Sequence[Hypothesis]]) -> Hypothesis:
    """The stretches translated one by one, with the masks where they were. One that fails even so is copied."""
    used: list[Hypothesis] = []

    def translated(match: regex.Match[str]) -> str:
        alone = Part(match[0], forbidden=part.forbidden)
        for hypothesis in alone.usable(found.get(match[0], ())):
            if hypothesis.text.strip(" .") and not part.pattern.search(hypothesis.text):
                used.append(hypothesis)
                return hypothesis.text.strip(" .")
        return match[0]

    between = (_WORDS.sub(translated, stretch) for stretch in part.pattern.split(part.text))
    text = "".join(a + b for a, b in zip(between, [*part.pattern.findall(part.text), ""], strict=True))
    return combined([[hypothesis] for hypothesis in used], (0,) * len(used), text if part.keeps(text) else part.text)

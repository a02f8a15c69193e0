"""Changing words of a translation in place."""

from collections.abc import Sequence

import regex

from .forms import in_form_of
from .pairs import Memory
from .renderings import Renderings, Span
from .terms import Found

Edit = tuple[Span, str]
NO_EDIT: Edit = (0, 0), ""


def edited(text: str, edits: Sequence[Edit]) -> str:
    """Empty if two edits overlap."""
    done, is_capital = len(text), text[:1].isupper()
    for (start, end), words in sorted((edit for edit in edits if edit != NO_EDIT), reverse=True):
        if end > done:
            return ""
        rest = text[end:] if words else text[end:].lstrip(", -" if text[:start][-1:] in ("", " ") else "")
        text, done = text[:start] + words + rest, start
    text = regex.sub(r"[, ]+(?=[.!?]$)", "", text) if any(not words and span[1] for span, words in edits) else text
    return text[:1].upper() + text[1:] if is_capital else text


def substituted(source: str, text: str, terms: Sequence[Found], memory: Memory) -> tuple[str, list[Found]]:
    """A translation with terms in place of its own words for them, and the terms that had such a place."""
    renderings = Renderings(source, text, memory) if terms else None
    places = [(found, place) for found in terms if renderings and (place := renderings.of(found[:2]))]
    edits = []
    for found, place in places:
        old, new = text[slice(*place)], found.term.targets[0]
        is_adjective = old.islower() and new.islower() and not found.is_inflected and " " not in old + new
        edits.append((place, in_form_of(old, new, memory.dictionary.target) if is_adjective else new))
    changed = edited(text, edits)
    return (changed, [found for found, _ in places]) if changed else (text, [])

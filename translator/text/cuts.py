"""Cutting a text into what is translated on its own: sentences, headings and keywords."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from ...indexer.language import language_code
from ...indexer.language.frequencies import zipf
from .atoms import ATOM, Atoms, Kind
from .casing import in_capitals, looks_like_title
from .conventions import language_for

_ORDINAL_END = regex.compile(r"(?r)(?<![\d.,])(?<!\. )\d{1,2}\.\s*$")  # "im 19. Jahrhundert", but not "Nr. 14."
_WRITE_ORDINALS_WITH_A_DOT = ("cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "no", "pl", "sk", "sl", "tr")
_LONGEST = 600  # characters
_SPAN, _ORNAMENT, _BREAK = "\ue000", "\ue001", "\ue002"  # how atoms look while the cuts are found
_LINE_END = regex.compile(
    rf"{_BREAK}|[\r\n](?![ \t]*\n?[ \t]*\p{{Ll}})"
)  # a small letter only continues a wrapped line
# A full stop whose space was lost, or an emoji in place of one.
_HIDDEN_END = regex.compile(
    r"(?<=\p{Ll}{3}[.!?]|\)\.)(?=\p{Lu}\p{Ll})"
    rf"|(?<=\p{{Ll}} ?)(?=[{_ORNAMENT} ]{{1,9}}(?<={_ORNAMENT} )\p{{Lu}}\p{{Ll}})"
)
FIELD_END = regex.compile(r" [-–—|•·]{1,2} |: ")
_KEYWORD_END = regex.compile(r"(?<!\d)[,;|，、；]|[,;|，、；](?!\d)")
_LEADING_SPAN = regex.compile(rf"{_SPAN}(?::| [-–—|]) ")
_TRAILING_SPANS = regex.compile(rf"(?r)(?: {_SPAN}){{2,}}")
BULLET = regex.compile(r"(?:[-–—*•·|>+]+|\d{1,2}[.)])(?=\s)|•")


class Stretch(NamedTuple):
    text: str
    role: str = "between"  # or "sentence"; "opening", the first of a line; "keyword"


def stretches(text: str, atoms: Atoms, language: str | None) -> Iterator[Stretch]:
    """Stretches that add up to `text`. Those that are to be translated start and end with what belongs to them."""
    places = [at for at, character in enumerate(text) if not atoms.is_tag(character)]
    looks = {Kind.ORNAMENT: _ORNAMENT, Kind.BREAK: _BREAK, None: ""}
    view = "".join(looks.get(atoms.kind(text[at]), _SPAN) or text[at] for at in places)
    done = 0
    for start, end, role in (piece for cut in _cuts(view, language) for piece in _shortened(view, *cut)):
        start, end = _trimmed(view, start, end, lambda at: atoms.kind(text[places[at]]) is Kind.ADDRESS)
        if any(map(str.isalpha, view[start:end])):
            first, last = _with_tags(text, places[start], places[end - 1] + 1, atoms)
            yield Stretch(text[done:first])
            yield Stretch(text[first:last], role)
            done = last
    yield Stretch(text[done:])


def sentence_ends(line: str, language: str | None) -> list[int]:
    """The last is the line's length. Models drop all but one sentence of several."""
    import sentencex

    code, ends, end = language_code(language) if language else "en", [], 0
    for piece in sentencex.segment(code, line):
        if (start := line.find(piece.strip(), end)) >= 0 and piece.strip():
            end = start + len(piece.strip())
            ordinal = code in _WRITE_ORDINALS_WITH_A_DOT and _ORDINAL_END.search(line, max(end - 8, 0), end)
            unspaced = line[end - 1] == "." and not line[end : end + 1].isspace()
            if not ordinal and not unspaced and line[end:].strip():
                ends.append(end)
    return [*ends, len(line)]


def _cuts(view: str, language: str | None) -> Iterator[tuple[int, int, str]]:
    for start, end in _between(_LINE_END, view, 0, len(view)):
        start = _trimmed(view, start, end, lambda _: False)[0] if BULLET.match(view[start:end].lstrip()) else start
        line = view[start:end]
        if not any(map(str.isalpha, line)):
            continue
        if _is_keyword_list(line, language):
            yield from ((*span, "keyword") for span in _between(_KEYWORD_END, view, start, end))
            continue
        plain = regex.sub(rf"[\s{_ORNAMENT}]", " ", line).replace(_SPAN, "X")
        ends = {0, *sentence_ends(plain, language), *(match.start() for match in _HIDDEN_END.finditer(line))}
        # Capitals in a later sentence are meant, as in "Gift of Rose Carpenter", unless the whole line is a title.
        is_title = len(ends) > 2 and looks_like_title(line, language)
        for first, last in pairwise(sorted(ends)):
            role = "opening" if first == 0 or is_title else "sentence"
            yield from ((*span, role) for span in _headings(view, start + first, start + last, language))


def _shortened(view: str, start: int, end: int, role: str) -> Iterator[tuple[int, int, str]]:
    """Placing masks and tags takes time with the square of a sentence's length, so an endless one is cut."""
    while end - start > _LONGEST:
        cut = next((at + 1 for pause in (", ", " ") if (at := view.rfind(pause, start + 1, start + _LONGEST)) > 0), 0)
        yield start, cut or start + _LONGEST, role
        start = cut or start + _LONGEST
    yield start, end, role


def _headings(view: str, start: int, end: int, language: str | None) -> Iterator[tuple[int, int]]:
    """The fields of a title, or a dateline and what follows it. Models drop such fields."""
    fields = list(_between(FIELD_END, view, start, end))
    is_title = len(fields) > 1 and looks_like_title(view[start:end], language)
    for number, (first, last) in enumerate(fields):
        field = view[first:last]
        if not (is_title or in_capitals(field) or (number and field.isupper())):
            yield first, end
            return
        yield first, last


def _between(separator: regex.Pattern[str], view: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in separator.finditer(view, start, end):
        yield start, match.start()
        start = match.end()
    yield start, end


def _is_keyword_list(line: str, language: str | None) -> bool:
    """Three or more items of a word or two, none of which goes on from the one before, as "and a dog" does."""
    items = [item.split() for item in _KEYWORD_END.split(line) if item.strip()]
    # Only a list of single words may end as a sentence does.
    inner = line.rstrip(". ") if all(len(item) == 1 for item in items) else line
    if len(items) < 3 or regex.search(r"[.!?。](?:\s|$)", inner):
        return False
    if max(map(len, items)) > 4 or sum(map(len, items)) > 2 * len(items) or len(line) > 30 * len(items):
        return False
    code = language_for(line, language)
    return sum(len(item) > 1 and zipf(item[0], code) > 6.5 for item in items) <= len(items) // 5


def _trimmed(view: str, start: int, end: int, is_address: Callable[[int], bool]) -> tuple[int, int]:
    """Without the spaces, bullets and ornaments at its edges, and the spans there that its grammar does not need."""
    while start < end:
        if view[start].isspace() or view[start] == _ORNAMENT:
            start += 1
        elif margin := BULLET.match(view, start, end) or _LEADING_SPAN.match(view, start, end):
            start = margin.end()
        else:
            break
    while start < end:
        before = view[max(start, end - 4) : end - 1]
        if view[end - 1].isspace() or view[end - 1] == _ORNAMENT:
            end -= 1
        elif view[end - 1] == _SPAN and regex.search(r"(?:[.!?:]| [-–—|]) $", before):
            end -= 1 if before[-2] in ".!?" else 3
        elif (run := _TRAILING_SPANS.match(view, start, end)) and all(map(is_address, range(run.start() + 1, end, 2))):
            end = run.start()
        else:
            break
    return start, end


def _with_tags(text: str, start: int, end: int, atoms: Atoms) -> tuple[int, int]:
    """Widened to the tags at its edges whose partners are inside it."""
    opened = closed = 0
    for kind in map(atoms.kind, ATOM.findall(text, start, end)):
        if kind is Kind.OPEN:
            opened += 1
        elif kind is Kind.CLOSE:
            opened, closed = max(opened - 1, 0), closed + (not opened)
    while closed and start and atoms.kind(text[start - 1]) is Kind.OPEN:
        start, closed = start - 1, closed - 1
    while opened and end < len(text) and atoms.kind(text[end]) is Kind.CLOSE:
        end, opened = end + 1, opened - 1
    return start, end

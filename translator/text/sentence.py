"""One sentence: made clean for the model, and dressed again in what was set aside."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex

from ...indexer.language import language_code
from .atoms import ATOM, Atoms, Kind
from .casing import Style, capital_runs, lower_runs, restore_case, sentence_case, style_of, upper
from .conventions import Conventions
from .cuts import Stretch
from .inline import Clues, Mark, auxiliaries, place
from .masks import Part, number_masks, word_masks
from .numbers import localise_numbers
from .protected import readable

_DEEPEST = 30  # elements inside each other; those below stay where their parent is
_GLUED = regex.compile(r"(?V1)[\p{L}\p{N}\p{M}_--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}]")


@dataclass(frozen=True)
class Sentence:
    original: str  # with its atoms
    part: Part
    hidden: Sequence[tuple[str, str]]  # each mask, with the atoms and letters that it stands for
    marks: Sequence[Mark]
    style: Style

    @property
    def auxiliaries(self) -> Iterator[str]:
        return auxiliaries(self.part.text, self.marks)

    def dress(self, translation: str, clues: Clues, atoms: Atoms, conventions: Conventions, alone: bool) -> str:
        """The translation with its capitals, numbers and atoms. `alone` is for a source that is just this part."""
        source, target = self.part.text, conventions.target
        if not self.part.keeps(translation):
            return self.original
        text = self.part.known or self._restyled(translation.strip(), conventions, alone)
        if not self.marks and not self.hidden:
            return text
        pieces, done, in_capitals = [], 0, 0
        for at, mark, opens in place(source, self.marks, text, clues, self.part.pattern):
            pieces += [upper(text[done:at], language_code(target)) if in_capitals else text[done:at]]
            pieces += [mark.opening if opens else mark.closing]
            done, in_capitals = at, in_capitals + mark.capitals * (1 if opens else -1)
        waiting: dict[str, list[str]] = {}
        for mask, content in self.hidden:
            waiting.setdefault(mask.upper(), []).append(content)
        dressed = self.part.pattern.sub(lambda match: waiting[match[0].upper()].pop(0), "".join(pieces) + text[done:])
        return ATOM.sub(lambda match: _set_off(match, atoms), dressed)

    def _restyled(self, text: str, conventions: Conventions, alone: bool) -> str:
        source, target = self.part.text, conventions.target
        # The items of a list start alike, unless the model writes no capitals at all.
        if source[0].isupper() and text and not (alone or text.islower()):
            text = restore_case(text, Style.LABEL, target)
        if self.part.is_keyword and not source.endswith("."):
            text = text.rstrip(".。")
        localised = localise_numbers(text, source, conventions.source, target)
        cased = restore_case(localised, self.style, target) if localised and not alone else localised
        return cased if self.part.keeps(cased) else text


def recalled(original: str, atoms: Atoms, recall: Callable[[str], str], plain: Callable[[str], str]) -> Sentence | None:
    """The text as one sentence, if a person has translated it. Only its inline tags are then set aside."""
    kinds = list(map(atoms.kind, ATOM.findall(original)))
    depths = list(accumulate((kind is Kind.OPEN) - (kind is Kind.CLOSE) for kind in kinds))
    spelled = {atom: plain(atom) for atom in ATOM.findall(original) if not atoms.is_tag(atom)}
    if (depths and (min(depths) < 0 or depths[-1])) or any(map(ATOM.search, spelled.values())):
        return None
    text, tags, _ = _undress(ATOM.sub(lambda match: spelled.get(match[0], match[0]), original), atoms)
    if not (known := recall(text)) or ATOM.search(known):
        return None
    return Sentence(original, Part(text, known=known), [], _marks(tags, atoms, len(text)), Style.SENTENCE)


def clean(stretch: Stretch, atoms: Atoms, conventions: Conventions, plain: Callable[[str], str]) -> Sentence:
    """`plain` gives the text that an atom stands for."""
    text, tags, hidden = _undress(stretch.text, atoms)
    language, vocabulary = conventions.source, conventions.vocabulary
    style = style_of(text, language, vocabulary)
    if style is Style.TITLE and stretch.role == "sentence":
        style = Style.SENTENCE
    runs = list(capital_runs(text, language)) if style is Style.SENTENCE else []
    runs = [(start, end) for start, end in runs if not any(start < at < end for at, _ in tags)]
    text = lower_runs(sentence_case(text, style, language, vocabulary), runs, language, vocabulary)

    shown = "".join([text, *map(plain, ATOM.findall(text))])
    words, numbers = word_masks(shown), number_masks(shown)
    masks: dict[int, str] = {}
    for at, content in hidden.items():
        kind = atoms.kind(content) if len(content) == 1 else Kind.WORD
        # A code is shown as it is only where it can be found again, and told from the rest.
        alone = kind is Kind.CODE and plain(content).upper() not in text.upper()
        masks[at] = plain(content) if alone else next(numbers if kind in (Kind.QUANTITY, Kind.CODE) else words)
    pieces = [masks.get(at, character) for at, character in enumerate(readable(text, conventions))]
    offsets = [0, *accumulate(map(len, pieces))]
    ordered = [masks[at] for at, content in hidden.items() if Kind.POSITIONAL in map(atoms.kind, content)]
    is_keyword = stretch.role == "keyword"
    is_term = is_keyword or (style is not Style.SENTENCE and len(text.split()) <= 2)
    if style is Style.SENTENCE and text[0].isupper() and pieces[0].islower():
        style = Style.LABEL  # for a first capital that the model cannot read
    forbidden = "".join(character for character in ",;|，、；" if character not in text) if is_keyword else ""
    marks = _marks([(offsets[at], tag) for at, tag in tags], atoms, offsets[-1])
    for start, end in runs:
        _insert(Mark(offsets[start], offsets[end], capitals=True), marks)
    part = Part("".join(pieces), tuple(masks.values()), tuple(ordered), forbidden, is_term, is_keyword)
    return Sentence(stretch.text, part, [(masks[at], content) for at, content in hidden.items()], marks, style)


def _undress(text: str, atoms: Atoms) -> tuple[str, list[tuple[int, str]], Mapping[int, str]]:
    """The text with single spaces and no tags; where the tags were; and by position, what is to be masked.

    Spans that touch each other or a word are masked together, since a mask must be a word of its own.
    """
    if not ATOM.search(text):
        return " ".join(text.split()), [], {}
    kept: list[str] = []
    tags, hidden = [], dict[int, str]()
    for character in text:
        if atoms.is_tag(character):
            tags.append((len(kept), character))
        elif character.isspace():
            kept += [" "] if kept and kept[-1] != " " else []
        elif len(kept) - 1 in hidden and (atoms.kind(character) or _GLUED.match(character)):
            if atoms.kind(kept[-1]) is Kind.ORNAMENT and not atoms.kind(character):
                kept += [" ", character]
            else:
                hidden[len(kept) - 1] += character
        elif atoms.kind(character):
            glued = ""
            if atoms.kind(character) is Kind.ORNAMENT and kept and _GLUED.match(kept[-1]):
                kept.append(" ")
            while kept and _GLUED.match(kept[-1]):
                glued = kept.pop() + glued
            tags = [(min(at, len(kept)), tag) for at, tag in tags] if glued else tags
            hidden[len(kept)] = glued + character
            kept.append(character)
        else:
            kept.append(character)
    return "".join(kept), tags, hidden


def _marks(tags: Sequence[tuple[int, str]], atoms: Atoms, length: int) -> list[Mark]:
    """The tree of elements. One that opened in an earlier sentence holds all that comes before its end."""
    root = Mark(0, length)
    path, skipped = [root], 0
    for at, tag in tags:
        if atoms.kind(tag) is Kind.OPEN and len(path) > _DEEPEST:
            path[-1].opening, skipped = path[-1].opening + tag, skipped + 1
        elif atoms.kind(tag) is Kind.OPEN:
            path[-1].children.append(mark := Mark(at, length, opening=tag))
            path.append(mark)
        elif skipped:
            path[-1].closing, skipped = path[-1].closing + tag, skipped - 1
        elif len(path) > 1:
            mark = path.pop()
            mark.end, mark.closing = at, mark.closing + tag
        elif len(root.children) == 1 and not (only := root.children[0]).opening and only.end == at:
            only.closing += tag
        else:
            root.children = [Mark(0, at, closing=tag, children=root.children)]
    return root.children


def _insert(leaf: Mark, marks: list[Mark]) -> None:
    parent = next((mark for mark in marks if mark.start <= leaf.start and leaf.end <= mark.end), None)
    if parent:
        _insert(leaf, parent.children)
    else:
        marks.append(leaf)


def _set_off(match: regex.Match[str], atoms: Atoms) -> str:
    """With spaces around an address where the translation would run into it."""
    if atoms.kind(match[0]) is not Kind.ADDRESS:
        return match[0]
    text = match.string
    before = regex.match(r"[\w.+/&-]", text[match.start() - 1 : match.start()])
    after = regex.match(r"[.,;:!?]*[\w/=&%#@+~-]", text, pos=match.end())
    return " " * bool(before) + match[0] + " " * bool(after)

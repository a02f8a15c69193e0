"""A source taken apart, and put together again in another language."""

import html
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .atoms import ATOM, Atoms, Kind
from .conventions import Conventions, space_of
from .cuts import Stretch, stretches
from .inline import Clues
from .markup import Attribute, Escaping, read_source
from .masks import Part
from .numbers import localise_numbers
from .protected import set_aside_words
from .sentence import Sentence, clean, recalled

_JOINED = 3  # sentences or fields


@dataclass(frozen=True)
class _Flow:
    """The running text of a source, or of an attribute. Its strings are kept, with the atoms in them."""

    pieces: Sequence[str | Sentence]
    escaping: Escaping


@dataclass(frozen=True)
class Layout:
    source: str
    _conventions: Conventions
    _atoms: Atoms = field(default_factory=Atoms)
    _flows: dict[int, _Flow] = field(default_factory=dict)  # by the id of their attribute, and 0 for the body
    _dressed: dict[tuple[int, str], str] = field(default_factory=dict)  # the wholes of a list share most sentences

    @cached_property
    def parts(self) -> list[Part]:
        """Each distinct one, those of the running text first."""
        return list(dict.fromkeys(sentence.part for sentence in self._sentences()))

    @cached_property
    def auxiliaries(self) -> list[str]:
        """Texts whose translations show where inline tags belong."""
        return list(dict.fromkeys(text for sentence in self._sentences() for text in sentence.auxiliaries))

    def assemble(self, translations: Sequence[str], clues: Clues) -> str:
        """The whole, from a translation of each part. One that damages a mask gives way to the source's own words."""
        return self._write(self._flows[0], dict(zip(self.parts, translations, strict=True)), clues)

    def _sentences(self) -> Iterator[Sentence]:
        return (piece for flow in self._flows.values() for piece in flow.pieces if isinstance(piece, Sentence))

    def _read(self, key: int, text: str, escaping: Escaping) -> None:
        atoms, conventions = self._atoms, self._conventions
        text = set_aside_words(text, atoms, conventions, escaping)

        def plain(atom: str) -> str:
            written = "".join(piece for piece in atoms[atom].content if isinstance(piece, str))
            return html.unescape(written) if escaping.entities else written

        self._flows[key] = _Flow(list(self._pieces(list(stretches(text, atoms, conventions.source)), plain)), escaping)
        for atom in ATOM.findall(text):
            for attribute in atoms[atom].content:
                if isinstance(attribute, Attribute):
                    self._read(id(attribute), attribute.text, attribute.escaping)

    def _pieces(self, cut: Sequence[Stretch], plain: Callable[[str], str]) -> Iterator[str | Sentence]:
        """`cut` has something between any two sentences. Those that a person translated together stay together."""
        breaks, at = [not _is_within_line(stretch.text, self._atoms) for stretch in cut], 1
        yield cut[0].text
        while at < len(cut):
            for end in _ends(breaks, at):
                if known := self._recalled("".join(stretch.text for stretch in cut[at:end]), plain):
                    yield known
                    break
            else:
                end = at + 1
                yield from self._new(cut[at], plain)
            yield cut[end].text
            at = end + 1

    def _new(self, stretch: Stretch, plain: Callable[[str], str]) -> Iterator[str | Sentence]:
        """A sentence that a person has translated may come under a heading of its own: "Lid: Do not wash." """
        heading, colon, rest = stretch.text.rpartition(": ")
        if heading[-1:].isalpha() and rest[:1].isupper() and (known := self._recalled(rest, plain)):
            opening = self._recalled(heading, plain)
            yield opening or clean(stretch._replace(text=heading), self._atoms, self._conventions, plain)
            yield from (colon, known)
        else:
            yield clean(stretch, self._atoms, self._conventions, plain)

    def _recalled(self, text: str, plain: Callable[[str], str]) -> Sentence | None:
        recall = self._conventions.recall
        return recalled(text, self._atoms, recall, plain) if recall else None

    def _write(self, flow: _Flow, chosen: Mapping[Part, str], clues: Clues) -> str:
        conventions, texts = self._conventions, []
        for at, piece in enumerate(flow.pieces):
            if isinstance(piece, Sentence):
                alone = piece.part.text == self.source.strip()
                if (key := (id(piece), chosen[piece.part])) not in self._dressed:
                    self._dressed[key] = piece.dress(chosen[piece.part], clues, self._atoms, conventions, alone)
                texts.append(self._dressed[key])
            elif piece in ("", " ") and 0 < at < len(flow.pieces) - 1:
                texts.append(space_of(conventions.target))
            elif piece in conventions.separators and 0 < at < len(flow.pieces) - 1:
                texts.append(conventions.separators[piece])
            else:
                texts.append(localise_numbers(piece, piece, conventions.source, conventions.target))

        def written(atom: str) -> Iterator[str]:
            for piece in self._atoms[atom].content:
                if isinstance(piece, Attribute):
                    yield self._write(self._flows[id(piece)], chosen, clues)
                elif self._atoms.kind(atom) is Kind.QUANTITY:
                    yield localise_numbers(piece, piece, conventions.source, conventions.target, move_signs=False)
                else:
                    yield piece

        return ATOM.sub(lambda match: "".join(written(match[0])), flow.escaping("".join(texts)))


def _is_within_line(text: str, atoms: Atoms) -> bool:
    return "\n" not in text and Kind.BREAK not in map(atoms.kind, ATOM.findall(text))


def _ends(breaks: Sequence[bool], start: int) -> Iterator[int]:
    """Where a run of sentences may end, the longest first: with its line if it opens one, and after a few."""
    reach = len(breaks) if start == 1 or breaks[start - 1] else min(start + 2 * _JOINED, len(breaks))
    last = next(at for at in range(start + 1, reach, 2) if breaks[at] or at + 2 >= reach)
    yield last
    yield from reversed(range(start + 1, min(last, start + 2 * _JOINED), 2))


def take_apart(source: str, conventions: Conventions) -> Layout:
    layout = Layout(source, conventions)
    layout._read(0, *read_source(source.strip(), layout._atoms))
    return layout

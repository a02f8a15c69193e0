"""A word's translations, gathered from several dictionaries and weighed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..text.capitals import CAPITALISE_NOUNS
from .lemmas import lemmas
from .pairs import Link, PairFile, Part
from .terms import plain

_BRIDGE = 1.5  # times the weights of a bridge's two pairs, which are 0.5 each if one entry has them
_PART_UNKNOWN = 0.6
_PARTS_DIFFER = 0.1
_THROUGH_LEMMA = 0.8


@dataclass(frozen=True)
class Sense:
    """A translation, as it is written inside a sentence."""

    word: str
    weight: float  # in (0, 1]: how well the pair is attested
    noun: bool | None  # None where no entry says
    inflected: bool = False  # whether it translates the lemma of the word that was looked up


@dataclass(frozen=True)
class Direction:
    """A file of pairs, read from its headwords or towards them."""

    pairs: PairFile
    inverse: bool = False


Step = Sequence[Direction]  # all that lead from one language to another


class Dictionary:
    """Translations from one language into another. Threads may share it, and it is false when it is empty.

    A bridge is two steps, through a third language. Every pair of a `trusted` dictionary has the full weight.
    """

    def __init__(
        self,
        source: str,
        target: str,
        direct: Step = (),
        bridges: Sequence[tuple[Step, Step]] = (),
        trusted: bool = False,
    ) -> None:
        self.source, self.target = source, target
        self._direct, self._bridges, self._trusted = direct, bridges, trusted

    def __bool__(self) -> bool:
        return bool(self._direct or self._bridges)

    def translations(self, word: str) -> list[Sense]:
        """Those of a word or a short phrase and of its lemma, best first. Case is ignored."""
        word = plain(word.encode(errors="replace").decode()).lower()
        if not self or not word:
            return []
        senses = {sense.word: sense for sense in self._senses(word, inflected=False)}
        for lemma in lemmas(word, self.source):
            for sense in self._senses(lemma, inflected=True):
                if sense.word not in senses or sense.weight > senses[sense.word].weight:
                    senses[sense.word] = sense
        return sorted(senses.values(), key=lambda sense: -sense.weight)

    def genders(self, word: str) -> set[str]:
        """Those that any entry gives a singular noun of the target language: "masc", "fem" or "neut"."""
        ways = [*self._direct, *(way for _, second in self._bridges for way in second)]
        return {gender for way in ways for gender in way.pairs.genders(word, not way.inverse)}

    def _senses(self, word: str, inflected: bool) -> Iterator[Sense]:
        by_part: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        direct, bridged = _links(self._direct, word), list(self._bridged(word))
        if self.target not in CAPITALISE_NOUNS:
            # Bridges also lead to names that are spelled like the word, such as the constellation "Grue".
            words = {link.word for link in (*direct, *bridged)}
            bridged = [link for link in bridged if not link.word[0].isupper() or link.word.lower() not in words]
        for link in (*direct, *bridged):
            by_part[link.word][link.part] += link.evidence
        for translation, parts in sorted(by_part.items(), key=lambda item: -sum(item[1].values())):
            weight = 1.0 if self._trusted else _weight(sum(parts.values()))
            parts.pop(Part.UNKNOWN, None)
            noun = 2 * parts.get(Part.NOUN, 0) >= sum(parts.values()) if parts else None
            yield Sense(translation, weight * (_THROUGH_LEMMA if inflected else 1), noun, inflected)

    def _bridged(self, word: str) -> Iterator[Link]:
        """One link for each word of a third language that joins `word` to a translation."""
        for first, second in self._bridges:
            best: dict[tuple[str, str], Link] = {}
            for middle in _links(first, word):
                for end in _links(second, middle.word):
                    evidence = _BRIDGE * _agreement(middle, end) * _weight(middle.evidence) * _weight(end.evidence)
                    route = middle.word.lower(), end.word
                    if route not in best or evidence > best[route].evidence:
                        best[route] = Link(end.word, end.part or middle.part, evidence)
            # Synonyms in one language tend to share their other senses, so each further one adds less.
            seen: Counter[str] = Counter()
            for link in sorted(best.values(), key=lambda link: -link.evidence):
                seen[link.word] += 1
                yield link._replace(evidence=link.evidence / seen[link.word])


def _agreement(first: Link, second: Link) -> float:
    if Part.UNKNOWN in (first.part, second.part):
        return _PART_UNKNOWN
    return 1 if first.part == second.part else _PARTS_DIFFER


def _links(step: Step, word: str) -> list[Link]:
    evidence: dict[tuple[str, int], float] = defaultdict(float)
    for way in step:
        for link in way.pairs.links(word, way.inverse):
            evidence[link.word, link.part] += link.evidence
    return [Link(*key, total) for key, total in evidence.items()]


def _weight(evidence: float) -> float:
    return evidence / (1 + evidence)

"""Segments as the parts that are translated for them, each with its list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..indexer.captions.markup import is_html
from ..indexer.runtime.errors import InputError
from ..indexer.stores.collection import Collection
from .first_pass import ScoringPass
from .first_pass.passes import FirstPasses
from .memory.lists import PeoplesWording
from .memory.opening import Precedents
from .proposals import Proposer
from .rerank.translation import Translation
from .rerank.whole import whole_translation
from .segment import Hypothesis, Segment, best_first
from .text import Conventions, Part, Vocabulary, decode_layouts, take_apart
from .text.given_lists import plain_source
from .text.spelling import with_lacking_capitals


@dataclass(frozen=True)
class Parted:
    """A segment, ready for the reranker."""

    segment: Segment
    parts: Sequence[Segment]
    assemble: Callable[[Sequence[str]], str] | None = None  # None where the segment is its own only part

    @classmethod
    def undivided(cls, segment: Segment) -> "Parted":
        return cls(segment, [_with_plain_source(segment)])

    @classmethod
    def remembered(cls, segment: Segment, precedents: Precedents, collection: Collection) -> "Parted | None":
        """For a text that a person has translated as a whole, no model is even loaded."""
        is_plain = precedents.memory and not is_html(segment.source)
        text = is_plain and precedents.recall(segment.scene.picture, collection, segment.source)
        return cls.undivided(_known(segment, text)) if text else None

    def join(self, translations: Sequence[Translation]) -> Translation:
        if self.assemble is None:
            return translations[0]
        return whole_translation(self.segment, translations, self.assemble)


def decode_in_parts(
    segments: Sequence[Segment],
    passes: FirstPasses,
    collection: Collection,
    proposer: Proposer | None,
    precedents: Precedents,
    repairs: bool,
) -> list[Parted]:
    """The segments share their language. With `repairs`, the memory adds hypotheses for sentences that it lacks."""
    language = segments[0].language
    first_pass, faults = passes.for_language(language), dict[str, str]()
    vocabulary = getattr(first_pass, "vocabulary", None)
    vocabulary = vocabulary if isinstance(vocabulary, Vocabulary) else Vocabulary()
    memory, glossary = precedents

    def is_kept(phrase: str) -> bool:
        return not glossary.terms.find(phrase) and collection.has_phrase(phrase)

    conventions = Conventions(language, passes.target, vocabulary, is_kept, glossary.kept, None, memory.separators)

    def decode(texts: Sequence[str]) -> list[list[Hypothesis]]:
        lists = []
        for text, entries in zip(texts, passes.decode(texts, language), strict=True):
            try:
                ranked = best_first(entries, text)
                lists.append([replace(h, text=with_lacking_capitals(h.text, text, conventions)) for h in ranked])
            except InputError as error:
                faults[text] = str(error)
                lists.append([])
        return lists

    recalls = [partial(precedents.recall, s.scene.picture, collection) if memory else None for s in segments]
    layouts = [take_apart(s.source, replace(conventions, recall=r)) for s, r in zip(segments, recalls, strict=True)]
    lists, clues = decode_layouts(layouts, decode)
    pairs = [(segment, part) for segment, layout in zip(segments, layouts, strict=True) for part in layout.parts]
    listed = _listed(pairs, lists, PeoplesWording(memory, first_pass, decode, glossary), proposer, repairs)
    waiting, parted = iter(listed), []
    for segment, layout in zip(segments, layouts, strict=True):
        parts, assemble = [next(waiting) for _ in layout.parts], partial(layout.assemble, clues=clues)
        if fault := next(filter(None, (faults.get(part.source) for part in parts)), None):
            parted.append(Parted.undivided(Segment(hypotheses=(), fault=fault)))
        elif not parts:
            parted.append(Parted(segment, [replace(segment, hypotheses=[Hypothesis(assemble([]), 0.0)], plain="")]))
        elif _needs_no_assembly(segment, parts, assemble):
            parted.append(Parted(segment, parts))
        else:
            parted.append(Parted(_with_plain_source(segment), parts, assemble))
    return parted


def _listed(
    pairs: Sequence[tuple[Segment, Part]],
    lists: Mapping[Part, Sequence[Hypothesis]],
    wording: PeoplesWording,
    proposer: Proposer | None,
    repairs: bool,
) -> list[Segment]:
    """Each part as a segment. The glossary has the first say, so that proposals build on its terms, and the last."""
    memory, glossary, first_pass = wording.memory, wording.glossary, wording.first_pass
    if glossary.terms:
        filled = {part: entries for part, entries in lists.items() if entries}
        lists = {**lists, **dict(zip(filled, wording.with_glossary(list(filled.items())), strict=True))}
    listed = [replace(segment, source=part.text, hypotheses=lists.get(part)) for segment, part in pairs]
    new = {at: part for at, (_, part) in enumerate(pairs) if not part.known}
    # A keyword has no sentence to tell a near miss from the word that is meant.
    extended = [at for at, part in new.items() if not part.is_keyword]
    if proposer and extended and isinstance(first_pass, ScoringPass):
        for at, segment in zip(extended, proposer.extend([listed[at] for at in extended], first_pass), strict=True):
            listed[at] = replace(segment, hypotheses=new[at].usable(segment.hypotheses or ()))
    if memory and repairs:
        given = {at: (part, entries) for at, part in new.items() if (entries := listed[at].hypotheses)}
        for at, entries in zip(given, wording.proposed(list(given.values())), strict=True):
            listed[at] = replace(listed[at], hypotheses=entries)
    for at, part in new.items() if glossary.terms else ():
        listed[at] = replace(listed[at], hypotheses=glossary.obeying(part.text, listed[at].hypotheses or ()))
    return [_known(s, part.known) if part.known else s for s, (_, part) in zip(listed, pairs, strict=True)]


def _known(segment: Segment, text: str) -> Segment:
    return replace(segment, hypotheses=[Hypothesis(text, 0.0)], is_remembered=True)


def _with_plain_source(segment: Segment) -> Segment:
    return replace(segment, plain=plain_source(segment.source, segment.language))


def _needs_no_assembly(segment: Segment, parts: Sequence[Segment], assemble: Callable[[Sequence[str]], str]) -> bool:
    if len(parts) > 1 or parts[0].source != segment.source.strip():
        return False
    return all(assemble([entry.text]) == entry.text for entry in parts[0].hypotheses or ())

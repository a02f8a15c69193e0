"""Segments as the parts that are translated for them, each with its list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..indexer.runtime.errors import InputError
from ..indexer.stores.collection import Collection
from .first_pass import ScoringPass
from .first_pass.passes import FirstPasses
from .proposals import Proposer
from .rerank.translation import Translation
from .rerank.whole import whole_translation
from .segment import Hypothesis, Segment, best_first
from .text import Conventions, Vocabulary, decode_layouts, take_apart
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

    def join(self, translations: Sequence[Translation]) -> Translation:
        if self.assemble is None:
            return translations[0]
        return whole_translation(self.segment, translations, self.assemble)


def decode_in_parts(
    segments: Sequence[Segment], passes: FirstPasses, collection: Collection, proposer: Proposer | None
) -> list[Parted]:
    """The segments share their language."""
    language = segments[0].language
    first_pass, faults = passes.for_language(language), dict[str, str]()
    vocabulary = getattr(first_pass, "vocabulary", None)
    vocabulary = vocabulary if isinstance(vocabulary, Vocabulary) else Vocabulary()
    conventions = Conventions(language, passes.target, vocabulary, collection.has_phrase)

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

    layouts = [take_apart(segment.source, conventions) for segment in segments]
    lists, clues = decode_layouts(layouts, decode)
    pairs = [(segment, part) for segment, layout in zip(segments, layouts, strict=True) for part in layout.parts]
    listed = [replace(segment, source=part.text, hypotheses=lists[part]) for segment, part in pairs]
    # A keyword has no sentence to tell a near miss from the word that is meant.
    extended = [at for at, (_, part) in enumerate(pairs) if not part.is_keyword]
    if proposer and extended and isinstance(first_pass, ScoringPass):
        proposed = proposer.extend([listed[at] for at in extended], first_pass)
        for at, segment in zip(extended, proposed, strict=True):
            listed[at] = replace(segment, hypotheses=pairs[at][1].usable(segment.hypotheses or ()))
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


def _with_plain_source(segment: Segment) -> Segment:
    return replace(segment, plain=plain_source(segment.source, segment.language))


def _needs_no_assembly(segment: Segment, parts: Sequence[Segment], assemble: Callable[[Sequence[str]], str]) -> bool:
    if len(parts) > 1 or parts[0].source != segment.source.strip():
        return False
    return all(assemble([entry.text]) == entry.text for entry in parts[0].hypotheses or ())

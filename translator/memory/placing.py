"""Having the model write sentences around people's terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import regex

from ..dictionary.links import is_content_word
from ..features.decoder import PROPOSAL_COST
from ..first_pass import FirstPass, ScoringPass
from ..proposals import rewriting
from ..proposals.rewriting import Request, Rewriter, with_terms
from ..segment import Hypothesis, best_first
from ..text.masks import Part, word_masks
from .edits import edited, substituted
from .forms import inflections
from .pairs import Memory
from .terms import Found, has_term

PER_LETTER = 1.2  # nats that the model may charge for a term which it has hardly seen

Listed = tuple[Part, Sequence[Hypothesis]]
Decode = Callable[[Sequence[str]], Sequence[Sequence[Hypothesis]]]


@dataclass(frozen=True)
class TermPlacer:
    memory: Memory  # which tells where a translation has its own word for a term
    first_pass: FirstPass
    decode: Decode

    def insisting(self, listed: Sequence[Listed], wanted: Sequence[Sequence[Found]]) -> list[Sequence[Hypothesis]]:
        """The lists, with one more hypothesis where none has all the terms."""
        lists = [entries for _, entries in listed]
        stubborn = [at for at, found in enumerate(wanted) if all(self.lacking(found, e.text) for e in lists[at])]
        requests = self._masked([(listed[at][0].text, wanted[at]) for at in stubborn])
        for at, request, entry in zip(stubborn, requests, self._written(requests), strict=True):
            lists[at] = extended(listed[at][0], lists[at], [_excused(entry, lists[at][0], request)] if entry else [])
        return lists

    def around(
        self, listed: Sequence[Listed], wanted: Sequence[Sequence[Found]], bases: Sequence[str]
    ) -> list[list[Hypothesis]]:
        """For each part, sentences around the terms that its base translation lacks."""
        requests = [
            list(self._requests(part, base, self.lacking(found, base)))
            for (part, _), found, base in zip(listed, wanted, bases, strict=True)
        ]
        written = iter(self._written([request for some in requests for request in some]))
        return [
            [_excused(entry, entries[0], request) for request in some if (entry := next(written))]
            for (_, entries), some in zip(listed, requests, strict=True)
        ]

    def has(self, text: str, found: Found) -> bool:
        return has_term(text, found.term, self.memory.dictionary.target)

    def lacking(self, wanted: Sequence[Found], text: str) -> list[Found]:
        return [found for found in wanted if not self.has(text, found)]

    def _requests(self, part: Part, text: str, terms: Sequence[Found]) -> Iterator[Request]:
        """To mend a translation, and where that leaves terms out, to write the sentence anew."""
        rough, placed = substituted(part.text, text, terms, self.memory)
        if placed:
            yield Request(part.text, self._for_rewriting(part.text, placed), [rough], anew=False)
        if len(placed) < len(terms):
            yield Request(part.text, self._for_rewriting(part.text, terms))

    def _for_rewriting(self, source: str, terms: Sequence[Found]) -> list[rewriting.Term]:
        """Those that are likeliest to need an ending come first."""
        language, target, given = self.memory.dictionary.source, self.memory.dictionary.target, []
        for start, end, term, is_inflected in terms:
            word, following = term.targets[0], regex.match(r" (\p{L}+)", source, pos=end)
            may_qualify = bool(following and is_content_word(following[1].lower(), language))
            forms = inflections(word, target, may_qualify) if is_inflected or may_qualify else []
            is_singular = not is_inflected and not any(map(str.islower, forms))
            given.append(rewriting.Term(start, end, word, is_singular, forms, doubts_case=True))
        return sorted(given, key=lambda term: (term.is_singular, any(map(str.islower, term.forms))))

    def _written(self, requests: Sequence[Request]) -> list[Hypothesis | None]:
        if isinstance(self.first_pass, ScoringPass):
            written = Rewriter(self.first_pass, self.memory.dictionary).write(requests)
        else:
            written = [None] * len(requests)
        unscored = (Hypothesis(request.rough[0], 0.0) if request.rough else None for request in requests)
        return [entry or rough for entry, rough in zip(written, unscored, strict=True)]

    def _masked(self, wanted: Sequence[tuple[str, Sequence[Found]]]) -> list[Request]:
        """The model is shown masks for the terms, which it copies where it would garble or drop the words."""
        masks = [list(zip(word_masks(source), found, strict=False)) for source, found in wanted]
        masked = [
            with_terms(source, [rewriting.Term(found.start, found.end, mask) for mask, found in some])
            for (source, _), some in zip(wanted, masks, strict=True)
        ]
        requests = []
        for (source, found), some, entries in zip(wanted, masks, self.decode(masked) if masked else (), strict=True):
            words = {mask: span.term.targets[0] for mask, span in some}
            part = Part(source, tuple(words))
            texts = (entry.text for entry in entries if sorted(part.pattern.findall(entry.text)) == sorted(words))
            rough = [edited(text, [(m.span(), words[m[0]]) for m in part.pattern.finditer(text)]) for text in texts]
            requests.append(Request(source, self._for_rewriting(source, found), rough[:2], anew=False))
        return requests


def log_probability(entry: Hypothesis) -> float:
    return entry.features.get("LogProb", entry.score)


def lead(entry: Hypothesis, other: Hypothesis) -> float:
    return log_probability(entry) - log_probability(other)


def marked(entry: Hypothesis, marks: Mapping[str, float]) -> Hypothesis:
    return replace(entry, features={**entry.features, **marks})


def _excused(entry: Hypothesis, best: Hypothesis, request: Request) -> Hypothesis:
    """The model's charge for the terms is waived, but not that for any harm to the rest of the sentence."""
    allowed = PER_LETTER * sum(len(term.word) for term in request.terms)
    return marked(entry, {PROPOSAL_COST: min(max(lead(best, entry), 0), allowed)})


def extended(part: Part, entries: Sequence[Hypothesis], proposals: Sequence[Hypothesis]) -> list[Hypothesis]:
    """None ranks above the model's best, and one that the list has already only gives it its marks."""
    best, listed = entries[0], list(entries)
    for proposal in (proposal for proposal in proposals if part.keeps(proposal.text)):
        at = next((at for at, entry in enumerate(listed) if entry.text == proposal.text), None)
        if at is None:
            odds = {"LogProb": best.features["LogProb"]} if "LogProb" in best.features else {}
            listed.append(Hypothesis(proposal.text, min(proposal.score, best.score), {**odds, **proposal.features}))
        else:
            marks = {name: value for name, value in proposal.features.items() if at or name != PROPOSAL_COST}
            listed[at] = replace(listed[at], features={**marks, **listed[at].features})
    return best_first(listed, part.text)

"""Hypotheses that the decoder missed: its own sentences with words from a dictionary and from the collection.

A word is proposed only as the translation of a word of the source, so nothing gets in just because the picture shows
it. The reranker then chooses among all hypotheses.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...indexer.runtime.networks import on_each_core
from ..dictionary import Dictionary
from ..dictionary.links import WORD, Entry, Links, entry_of, is_content_word
from ..features.decoder import PROPOSAL_COST, PROPOSAL_EDITS, PROPOSAL_FEATURES, PROPOSAL_GAIN, PROPOSAL_WORD
from ..features.evidence import Evidence
from ..first_pass import ScoringPass
from ..rerank.reranker import Reranker
from ..retrieval.word_lists import WordList
from ..segment import Hypothesis, Segment, best_first
from .editing import Draft, Editor
from .lexicon import guessed_senses, open_words
from .missed_nouns import requests_for_missed_nouns
from .nouns import find_nouns
from .rewriting import Rewriter
from .senses import Offer, SenseFinder

_DRAFTS = (6, 3, 2, 2)  # in each round of editing


@dataclass(frozen=True)
class Proposer:
    reranker: Reranker

    def extend(self, segments: Sequence[Segment], first_pass: ScoringPass) -> list[Segment]:
        """The same segments, which share their language, with longer lists. The decoder's best stays the first."""
        listed = {at: evidence for at, evidence in enumerate(self.reranker.evidence(segments)) if len(evidence.words)}
        found = list(listed.values())
        if found and self._dictionary(found[0]):
            found = self._with_nouns(found, Rewriter(first_pass, found[0].dictionary))
        extended = dict(zip(listed, self._with_edits(found, first_pass), strict=True))
        return [extended[at].segment if at in extended else segment for at, segment in enumerate(segments)]

    def _dictionary(self, evidence: Evidence) -> Dictionary:
        """Weights that were tuned without a dictionary could not judge its words."""
        return evidence.dictionary if self.reranker.consults_dictionary else Dictionary("", "")

    def _with_nouns(self, segments: Sequence[Evidence], rewriter: Rewriter) -> list[Evidence]:
        """The model writes sentences around the sense that the picture shows, and around nouns that it missed."""
        device, nouns = self.reranker.encoders.device, [find_nouns(evidence) for evidence in segments]

        def look(at: int) -> tuple[SenseFinder | None, list[Offer]]:
            finder = SenseFinder.of(segments[at])
            return finder, finder.offers(nouns[at]) if finder else []

        seen, missed = on_each_core(look, range(len(segments)), device), list(map(requests_for_missed_nouns, nouns))
        written = iter(rewriter.write([offer.request for _, offers in seen for offer in offers]))
        senses = [[(next(written), offer) for offer in offers] for _, offers in seen]
        written = iter(rewriter.write([request for requests in missed for request in requests]))
        words = [[next(written) for _ in requests] for requests in missed]

        def extended(at: int) -> Evidence:
            evidence, finder = segments[at], seen[at][0]
            usable = [(entry, offer) for entry, offer in senses[at] if entry and _keeps_facts(evidence, entry.text)]
            marked = [_marked(entry, {PROPOSAL_WORD: 1}) for entry in words[at] if entry]
            proposals = [*(finder.proposals(usable) if finder else ()), *marked]
            return _extended(evidence, [_with_cost(entry, evidence.words.hypotheses[0]) for entry in proposals])

        return on_each_core(extended, range(len(segments)), device)

    def _with_edits(self, segments: Sequence[Evidence], first_pass: ScoringPass) -> list[Evidence]:
        """The reranker's favourite is edited, and so on for as long as an edit becomes the favourite."""
        segments, links = list(segments), list(map(self._links, segments))
        edited: dict[int, Hypothesis | None] = dict.fromkeys(range(len(segments)))
        for count in _DRAFTS:
            favourites = zip(edited, self.reranker.favourites([segments[at] for at in edited]), strict=True)
            bases = {at: base for at, base in favourites if base != edited[at]}
            drafts = {at: self._drafts(segments[at], links[at], base, count) for at, base in bases.items()}
            if not (edited := {at: base for at, base in bases.items() if drafts[at]}):
                break
            scored = iter(
                first_pass.score([(segments[at].segment.source, d.text) for at in edited for d in drafts[at]])
            )
            for at in edited:
                proposals = [_edited(entry, bases[at], draft.gain) for draft in drafts[at] if (entry := next(scored))]
                segments[at] = _extended(segments[at], proposals)
        return segments

    def _drafts(self, evidence: Evidence, links: Links, base: Hypothesis, count: int) -> list[Draft]:
        """An edit inherits the marks of a sense or a word, so it must keep that word."""
        gained = set(WORD.findall(base.text)).difference(WORD.findall(evidence.first_text))
        kept = [word for word in gained if PROPOSAL_COST in base.features and is_content_word(word, evidence.target)]
        return Editor(evidence, links, base.text, self._dictionary(evidence)).drafts(count, kept)

    def _links(self, evidence: Evidence) -> Links:
        dictionary = self._dictionary(evidence)
        words = (term.word.lower() for term in open_words(evidence) if evidence.collection.manifest.captions)
        lacking = [word for word in words if not entry_of(dictionary, word).senses]
        guessed = dict(zip(lacking, guessed_senses(evidence, lacking), strict=True)) if lacking else {}

        def look_up(phrase: str) -> Entry:
            return Entry(guessed[phrase], evidence.target) if phrase in guessed else entry_of(dictionary, phrase)

        return Links(evidence.source, evidence.source_language or "", look_up)


def _keeps_facts(evidence: Evidence, text: str) -> bool:
    return not evidence.checker.lost([evidence.first_text, text])


def _marked(hypothesis: Hypothesis, marks: Mapping[str, float]) -> Hypothesis:
    return replace(hypothesis, features={**hypothesis.features, **marks})


def _with_cost(proposal: Hypothesis, best: Hypothesis) -> Hypothesis:
    cost = best.features.get("LogProb", 0) - proposal.features.get("LogProb", 0)
    return _marked(proposal, {PROPOSAL_COST: max(cost, 0)})


def _edited(hypothesis: Hypothesis, base: Hypothesis, gain: float) -> Hypothesis:
    """With the marks of the hypothesis that it is one more edit of."""
    marks = Counter({name: base.features[name] for name in PROPOSAL_FEATURES if name in base.features})
    marks.update({PROPOSAL_EDITS: 1, PROPOSAL_GAIN: gain})
    return _marked(hypothesis, marks)


def _extended(evidence: Evidence, proposals: Sequence[Hypothesis]) -> Evidence:
    """A proposal that the list has already only gives it its features. None ranks above the decoder's best."""
    if not proposals:
        return evidence
    segment = evidence.segment
    entries = list(segment.hypotheses or ())
    for proposal in (proposal for proposal in proposals if _keeps_facts(evidence, proposal.text)):
        at = next((at for at, entry in enumerate(entries) if entry.text == proposal.text), None)
        if at is None:
            entries.append(replace(proposal, score=min(proposal.score, entries[0].score)))
        elif at:
            entries[at] = replace(entries[at], features={**proposal.features, **entries[at].features})
    entries = best_first(entries, segment.source)
    words = WordList.of(entries, evidence.collection)
    return replace(evidence, segment=replace(segment, hypotheses=entries), words=words)

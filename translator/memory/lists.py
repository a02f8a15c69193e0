"""Hypotheses with people's wording: repaired matches, and the model's sentences around their terms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from ..dictionary.links import links_of
from ..features import DECODER_PREFIX
from ..features.decoder import NEAR_MATCH, PROPOSAL_COST
from ..first_pass import ScoringPass
from ..segment import Hypothesis
from ..text.masks import Part
from .edits import substituted
from .glossary import Glossary
from .placing import PER_LETTER, Listed, TermPlacer, extended, lead, log_probability, marked
from .repair import Repair
from .terms import Found, apart

TERMS = "MemoryTerms"  # how many of the terms that the pairs teach a hypothesis has, by how consistent people were
# Chosen on the development set of benchmarks/memory.py. Tuning may set others.
WEIGHTS = {DECODER_PREFIX + NEAR_MATCH: 30.0, DECODER_PREFIX + TERMS: 12.0}

_RENDERS = 0.4  # the strength of a dictionary's link
_LABEL = 16  # words; in a shorter label, terms weigh more in proportion

# In nats:
_MISFIT = 4.0  # that a repaired match may be less likely than it was for its own source
_SHIFT = 1.0  # that it may fit the source less well than with the old small words


@dataclass(frozen=True)
class PeoplesWording(TermPlacer):
    """Each step takes parts with their lists, none of them empty, and gives new lists."""

    glossary: Glossary

    def proposed(self, listed: Sequence[Listed]) -> list[Sequence[Hypothesis]]:
        """With the memory's hypotheses, and its feature for all."""
        repairs = [
            [
                Repair(part.text, *match, entries[0].text, self.memory, self.glossary.terms, part.masks)
                for match in self.memory.near(part.text)
            ]
            for part, entries in listed
        ]
        near, wanted = self._repaired(listed, repairs), [self._learnt_terms(part) for part, _ in listed]
        around = self.around(listed, wanted, [entries[0].text for _, entries in listed])
        longer = []
        for (part, entries), some, *proposals in zip(listed, repairs, near, around, strict=True):
            # The old translation is a caption of the index too, and draws the reranker towards its words.
            fresh = [entry for entry in entries if not any(repair.carries_over(entry.text) for repair in some)]
            longer.append((part, extended(part, fresh, list(chain.from_iterable(proposals)))))
        weights = [_term_weight(part.text) for part, _ in listed]
        lists = self.insisting(longer, [found * (weight > 1) for found, weight in zip(wanted, weights, strict=True)])
        return [
            [marked(e, {TERMS: weight * sum(f.term.share for f in found if self.has(e.text, f))}) for e in entries]
            for entries, found, weight in zip(lists, wanted, weights, strict=True)
        ]

    def with_glossary(self, listed: Sequence[Listed]) -> list[Sequence[Hypothesis]]:
        """With hypotheses that have the glossary's terms. A person's sentence that only lacks them is the one base."""
        wanted = [self.glossary.terms.find(part.text) for part, _ in listed]
        known = [self.memory.exact(part.text) for part, _ in listed]
        bases = [
            wordings[0].text if wordings else entries[0].text
            for wordings, (_, entries) in zip(known, listed, strict=True)
        ]
        lists: list[Sequence[Hypothesis]] = []
        for (part, entries), around, wordings in zip(listed, self.around(listed, wanted, bases), known, strict=True):
            revised = [marked(entry, {NEAR_MATCH: 1}) for entry in around[:1] if wordings and part.keeps(entry.text)]
            lists.append(revised or extended(part, entries, around))
        lists = self.insisting([(part, entries) for (part, _), entries in zip(listed, lists, strict=True)], wanted)
        return [self.glossary.obeying(part.text, entries) for (part, _), entries in zip(listed, lists, strict=True)]

    def _learnt_terms(self, part: Part) -> list[Found]:
        """Not a compound that also renders another word of this source, which would then be there twice."""
        given, links = self.glossary.terms.find(part.text), links_of(part.text, self.memory.dictionary)

        def is_alone(found: Found) -> bool:
            strengths = links.to_words(found.term.targets[0].split()).max(axis=0)
            others = (word for word, strength in zip(links.words, strengths, strict=True) if strength >= _RENDERS)
            return all(found.start <= word.start() < found.end or word[0] in found.term.source for word in others)

        return apart([*given, *filter(is_alone, self.memory.terms.find(part.text))])[len(given) :]

    def _repaired(self, listed: Sequence[Listed], repairs: Sequence[Sequence[Repair]]) -> list[list[Hypothesis]]:
        """The model charges much for a person's style, but as much for the old source as for the new.

        So that charge is waived, and what is left of it shows whether the repair fits.
        """
        mended = [(at, r, texts) for at, some in enumerate(repairs) for r in some if (texts := self._mended(r))]
        scores, chosen = self._scores((repair.source, text) for _, repair, texts in mended for text in texts), []
        for at, repair, texts in mended:
            entries = (scores.get((repair.source, text)) or Hypothesis(text, listed[at][1][0].score) for text in texts)
            entry = max(entries, key=log_probability)
            chosen.append((at, repair, entry, [(repair.match.source, repair.match.text), (repair.foil, entry.text)]))
        scores = self._scores(pair for *_, pairs in chosen for pair in pairs)
        found: list[list[Hypothesis]] = [[] for _ in listed]
        for at, repair, entry, pairs in chosen:
            old, foil = map(scores.get, pairs)
            new_letters = sum(map(len, set(entry.text.split()).difference(repair.match.text.split())))
            misfit = max(lead(old, entry) - PER_LETTER * new_letters, 0) if old else 0
            if misfit <= _MISFIT and (lead(foil, entry) <= _SHIFT if foil else repair.foil == repair.source):
                cost = max(lead(listed[at][1][0], entry) - misfit, 0)
                found[at].append(marked(entry, {NEAR_MATCH: repair.likeness, PROPOSAL_COST: cost}))
        return found

    def _mended(self, repair: Repair) -> list[str]:
        """A match from before the glossary gets its terms."""
        found = self.glossary.terms.find(repair.source)
        return [substituted(repair.source, text, self.lacking(found, text), self.memory)[0] for text in repair.texts()]

    def _scores(self, pairs: Iterable[tuple[str, str]]) -> Mapping[tuple[str, str], Hypothesis | None]:
        if not (pairs := list(dict.fromkeys(pairs))) or not isinstance(self.first_pass, ScoringPass):
            return {}
        return dict(zip(pairs, self.first_pass.score(pairs), strict=True))


def _term_weight(source: str) -> float:
    """A label gives the model no context to go by, and is where a shop's names for things matter most."""
    return 1 if source.endswith((".", "!", "?")) else max(_LABEL / len(source.split()), 1)

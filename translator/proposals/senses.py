"""A dictionary's other translations of a noun, where the picture disagrees with the model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import NamedTuple, Self

from ...indexer.language.frequencies import zipf
from ...indexer.language.tokenizer import tokenize
from ..features.decoder import PROPOSAL_ODDS, PROPOSAL_SENSE
from ..features.evidence import Evidence
from ..features.gender import Gender, is_feminine_of, pictured
from ..features.sight import Sight, is_related, left_untranslated, sight_of, substitution, text_fit
from ..features.vocabulary import links_in
from ..segment import Hypothesis
from .nouns import Noun, share_with
from .rewriting import Request, forms_of

_LISTED = 12  # hypotheses of the decoder that are held against the picture
_SENSES, _FEW_SENSES = 16, 6  # of a word that are, in a doubtful and in a convincing translation
_TRIED, _OFFERS = 5, 2  # senses of a segment that are tried in a rough sentence, and that the model then writes
_LISTED_WEIGHT = 0.3  # of a word that only the decoder's list vouches for
_LISTED_SENSE = 0.9  # a strength that no mere compound has
_CONTENT_WORD = 5.3  # the Zipf frequency below which a word has a meaning of its own
# Cosines with the picture:
_UNKNOWN = 0.03  # stands for that of the model's word, where the dictionary has none of its words
_SHOWN = 0.075  # of a word for something in the picture
_CONVINCING = 0.125  # of a translation whose words are looked at again only if they lost something
_LOST = 0.02  # what a word may lose in translation
# Log-odds that a sense is the right one:
_WORTH_TRYING = -2.6  # for the word alone
_WORTH_WRITING = -1.3  # with a rough sentence
_WORTH_PROPOSING = -0.6
_PER_USED_FIT = -17
_PER_GAIN, _PER_REGAINED = 20, 60  # for the cosine that the sentence gains, and again for what of it the model had lost


def odds_of_sense(fit: float, used_fit: float, sentence_fit: float, weight: float, support: float) -> float:
    """A logistic regression on the development sets of benchmarks/senses.py.

    The fits are the cosines of the sense, of the model's word and of its sentence. `weight` is the dictionary's for the
    sense, and `support` is the share of the decoder's list that has it, less the share that has the model's word.
    """
    return 53 * fit + _PER_USED_FIT * used_fit - 5.5 * sentence_fit + 2.8 * weight + 0.7 * support - 6.7


class Offer(NamedTuple):
    request: Request
    odds: float = 0.0
    blind: bool = False  # whether the model's word was unknown when the odds were worked out


@dataclass(frozen=True)
class SenseFinder:
    """Offers words for one segment, and then judges the sentences that are written with them."""

    evidence: Evidence
    sight: Sight
    sentence_fit: float  # of the decoder's best
    lost: float  # how much better the source fits, which is the plainest sign of a wrong sense

    @classmethod
    def of(cls, evidence: Evidence) -> Self | None:
        """None without a picture that may be the segment's own."""
        if (sight := sight_of(evidence)) and is_related(evidence, sight):
            (fit,) = sight.cosines([evidence.first_text])
            return cls(evidence, sight, fit, text_fit(evidence, sight) - fit)
        return None

    def offers(self, nouns: Sequence[Noun]) -> list[Offer]:
        tried = nlargest(_TRIED, self._for_picture(nouns), key=lambda offer: offer.odds)
        best = nlargest(_OFFERS, ((self._promise(offer), offer) for offer in tried), key=lambda pair: pair[0])
        return [*self._for_gender(nouns), *(offer for promise, offer in best if promise >= _WORTH_WRITING)]

    def proposals(self, written: Sequence[tuple[Hypothesis, Offer]]) -> list[Hypothesis]:
        """The one sentence that the picture settles on, if any."""
        seen = [(entry, self._odds(entry.text, offer)) for entry, offer in written]
        judged = [(odds + self._gain(entry.text), entry) for entry, odds in (*seen, *self._from_list())]
        odds, best = max(judged, key=lambda pair: pair[0], default=(-math.inf, None))
        marks = {PROPOSAL_SENSE: 1, PROPOSAL_ODDS: odds}
        return [replace(best, features={**best.features, **marks})] if best and odds >= _WORTH_PROPOSING else []

    @property
    def _least_odds(self) -> float:
        """Of a word that may yet be proposed, if its sentence regains what was lost."""
        return _WORTH_TRYING - _PER_REGAINED * self._regainable

    @property
    def _regainable(self) -> float:
        """A convincing translation fits worse than its source only because the tower likes English best."""
        return min(self.lost, 0) if self.sentence_fit >= _CONVINCING else self.lost

    def _promise(self, offer: Offer) -> float:
        """The odds that a sense is likely to end with. A rough sentence tells that for far less than writing one."""
        rough = offer.request.rough
        return offer.odds + (self._gain(rough[0]) if rough else _WORTH_WRITING - _WORTH_TRYING)

    def _odds(self, text: str, offer: Offer) -> float:
        """The written sentence shows which word of the model's the sense replaces. It must not merely be added."""
        if not offer.blind:
            return offer.odds
        changed = substitution(self.evidence, text)
        return offer.odds + _PER_USED_FIT * (self.sight.cosines(changed[1]).max() - _UNKNOWN) if changed else -math.inf

    def _gain(self, text: str) -> float:
        """What a whole sentence adds to the odds of its word. One that fits worse, or leaves more English, is out."""
        evidence, gain = self.evidence, self.sight.cosines([text])[0] - self.sentence_fit
        translated = left_untranslated(evidence, text) <= left_untranslated(evidence, evidence.first_text)
        return _PER_GAIN * gain + _PER_REGAINED * min(gain, self._regainable) if gain > 0 and translated else -math.inf

    def _from_list(self) -> Iterator[tuple[Hypothesis, float]]:
        """The decoder's own other readings, which need no dictionary."""
        evidence, sight = self.evidence, self.sight
        for entry in evidence.words.hypotheses[:_LISTED] if self.sentence_fit < _CONVINCING else ():
            if changed := substitution(evidence, entry.text):
                (fit, new), (used_fit, old) = (max(zip(sight.cosines(words), words, strict=True)) for words in changed)
                support = share_with(new, evidence) - share_with(old, evidence)
                odds = odds_of_sense(fit, used_fit, self.sentence_fit, _LISTED_WEIGHT, support)
                if fit > used_fit and odds >= self._least_odds and self._is_real(new):
                    yield entry, odds

    def _is_real(self, word: str) -> bool:
        """The tower is as pleased with a copy of the source's word, or one that the model made up from it."""
        evidence = self.evidence
        is_known = zipf(word, evidence.target) or links_in(evidence).to_units([word]).max(initial=0) >= _LISTED_SENSE
        return bool(is_known) and word not in tokenize(evidence.source)

    def _for_gender(self, nouns: Sequence[Noun]) -> Iterator[Offer]:
        for noun in nouns:
            for word in (sense.word for sense in noun.senses) if noun.used else ():
                shift = is_feminine_of(word, noun.used, self.evidence.target) - is_feminine_of(
                    noun.used, word, self.evidence.target
                )
                if shift and pictured(self.evidence) is Gender(shift):
                    yield Offer(noun.request(word))
                    break

    def _for_picture(self, nouns: Sequence[Noun]) -> Iterator[Offer]:
        sight = self.sight
        convincing = self.sentence_fit >= _CONVINCING and self.lost < 2 * _LOST
        for noun in nouns:
            # A sense that is spelled like the source word would only borrow that word's fit.
            spelling = noun.span.word.lower() if noun.used else ""
            others = [s for s in noun.senses if s.word.lower() != spelling and self._is_other(s.word, noun.used)]
            if not (others := others[: _FEW_SENSES if convincing else _SENSES]):
                continue
            used_fit = sight.cosines([noun.used])[0] if noun.used else _UNKNOWN
            if convincing and sight.cosines([noun.span.word])[0] < max(used_fit + _LOST, _SHOWN):
                continue
            agreement = share_with(noun.used, self.evidence)
            for fit, sense in zip(sight.cosines([sense.word for sense in others]), others, strict=True):
                support = share_with(sense.word, self.evidence) - agreement
                odds = odds_of_sense(fit, used_fit, self.sentence_fit, sense.weight, support)
                if odds >= self._least_odds and not left_untranslated(self.evidence, sense.word):
                    yield Offer(noun.request(sense.word), odds, blind=not noun.used)

    def _is_other(self, word: str, used: str) -> bool:
        """Not the model's word again. Nor a kind of it, or a compound that borrows its fit from another word there."""
        lowered, written = word.lower(), set(tokenize(self.evidence.first_text)) - {used.lower()}
        borrows = any(
            lowered.startswith(other) and zipf(other, self.evidence.target) < _CONTENT_WORD for other in written
        )
        return not used or not (borrows or lowered.endswith(used.lower()) or self._is_variant(word, used))

    def _is_variant(self, word: str, used: str) -> bool:
        """Whether it is the model's word again, in another form or gender."""
        pairs = [(word, used), (used, word)] if used else []
        return any(
            a.lower() in forms_of(b, self.evidence.target) or is_feminine_of(a, b, self.evidence.target)
            for a, b in pairs
        )

"""A dictionary's word for a noun that the model copied, made up, mistook or translated word by word."""

from collections.abc import Iterator, Sequence

from ...indexer.language.frequencies import is_foreign, zipf
from ...indexer.language.tokenizer import tokenize
from ..dictionary.links import WORD, is_content_word
from ..features.vocabulary import links_in
from ..text.capitals import CAPITALISE_NOUNS
from .nouns import Noun
from .rewriting import Request

_SOUND = 0.45  # the weight from which a sense is trusted without a picture
_RENDERED = 0.5  # the strength from which a word is taken to translate another
_LOAN_WORD = 3.3  # the Zipf frequency from which a copied word may be a right translation
_CLEARLY_CLOSER = 0.1  # in the sentence encoder's similarity
_NEAR = 0.3  # as a share of the sentence
_ALIKE = 3  # first letters; a made-up word mostly starts as its source word does
_SHORT = 8  # words; so short a source is quickly translated again
_MOST = 3  # for a segment


def requests_for_missed_nouns(nouns: Sequence[Noun]) -> list[Request]:
    missed = sorted(filter(_is_missed, nouns), key=lambda noun: -noun.senses[0].weight)
    return [request for noun in missed for request in _requests(noun)][:_MOST]


def _is_missed(noun: Noun) -> bool:
    links = links_in(noun.evidence)
    strengths = links.to_units(WORD.findall(noun.evidence.first_text)).max(axis=0, initial=0)
    # A word of a phrase is rendered if the phrase is.
    holding = [unit.start <= noun.span.start and noun.span.end <= unit.end for unit in links.units]
    return bool(strengths[holding].max(initial=0) < _RENDERED)


def _requests(noun: Noun) -> Iterator[Request]:
    """A dictionary lacks many good words, so a real word of the model's gives way only to a clearly closer one."""
    evidence, misfits = noun.evidence, _misfits(noun)
    is_short = len(evidence.source.split()) <= _SHORT
    senses = [sense.word for sense in noun.senses[: 2 if is_short else 1] if sense.weight >= _SOUND]
    if not senses or (not misfits and WORD.fullmatch(noun.span.word)):
        return
    written = [word for word in WORD.findall(evidence.first_text) if _is_real(word, noun)]
    wanted, *vectors = evidence.encoders.sentences.word_vectors([noun.span.word, *senses, *written])
    least = max((vector @ wanted + _CLEARLY_CLOSER for vector in vectors[len(senses) :]), default=-1)
    is_garbled = any(not _is_real(word, noun) for word in misfits)
    for sense, vector in zip(senses, vectors, strict=False):
        if is_garbled or vector @ wanted >= least:
            request = noun.request(sense, [word.lower() for word in misfits])
            yield request._replace(anew=is_short or not request.rough)


def _is_real(word: str, noun: Noun) -> bool:
    """Whether it is a content word that the target language or the collection has, and no copy."""
    evidence, word = noun.evidence, word.lower()
    is_unusual = zipf(word, evidence.target) < _LOAN_WORD or is_foreign(
        word, evidence.source_language or "", evidence.target
    )
    is_copy = is_unusual and word in tokenize(evidence.source)
    is_listed = zipf(word, evidence.target) > 0 and not is_copy
    return is_content_word(word, evidence.target) and (is_listed or word in evidence.collection.word_ids)


def _misfits(noun: Noun) -> list[str]:
    """The word that the model may have written for the noun, if any: one near its place that translates nothing."""
    evidence, span = noun.evidence, noun.span
    first, links, distances = evidence.first_text, links_in(evidence), {}
    for found in WORD.finditer(first):
        word = found[0]
        has_capital = word.istitle() and (
            found.start() or evidence.dictionary.genders(word) or not _is_real(word, noun)
        )
        may_be_noun = has_capital or word == span.word or evidence.target not in CAPITALISE_NOUNS
        is_loose = is_content_word(word, evidence.target) and links.to_words([word]).max(initial=0) < _RENDERED
        if may_be_noun and is_loose and word not in evidence.checker.names.words:
            is_alike = word[:_ALIKE].lower() == span.word[:_ALIKE].lower()
            distances[word] = 0 if is_alike else abs(found.start() / len(first) - span.start / len(evidence.source))
    return sorted((word for word in distances if distances[word] <= _NEAR), key=distances.__getitem__)[:1]

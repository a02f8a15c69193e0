"""Whether a text denies or reverses something. One small word can turn a warning into its opposite."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ...indexer.language.tokenizer import tokenize

# As the tokenizer gives them, so "don" is what is left of "don't".
_NEGATIONS = {
    "da": "ikke ingen intet aldrig uden",
    "de": "nicht nichts nie niemals niemand ohne kein keine keinen keinem keiner keines weder",
    "en": "not no never none nothing nobody without cannot neither don doesn didn isn aren wasn weren shouldn",
    "es": "no nunca nada nadie sin ningún ninguna",
    "fr": "ne pas non jamais rien aucun aucune sans",
    "it": "non mai niente nessun nessuno nessuna senza",
    "nl": "niet niets nooit niemand geen zonder",
    "pl": "nie nigdy bez",
    "pt": "não nunca nada ninguém sem nenhum nenhuma",
    "ru": "не нет никогда без",
    "sv": "inte ej ingen inget inga aldrig utan",
}
_OPPOSITES = {
    "de": "über:unter vor:nach vor:hinter mehr:weniger links:rechts oben:unten innen:außen mindestens:höchstens",
    "en": "over:under above:below before:after more:less left:right inside:outside minimum:maximum",
    "es": "sobre:bajo antes:después más:menos izquierda:derecha dentro:fuera",
    "fr": "sur:sous dessus:dessous avant:après devant:derrière plus:moins gauche:droite",
    "it": "sopra:sotto prima:dopo più:meno sinistra:destra dentro:fuori",
    "nl": "boven:onder voor:na meer:minder links:rechts binnen:buiten",
    "pt": "sobre:sob antes:depois mais:menos esquerda:direita dentro:fora",
}


def has_negation(tokens: Iterable[str], language: str) -> bool:
    return not set(_NEGATIONS.get(language, "").split()).isdisjoint(tokens)


def flipped(source: str, language: str, texts: Iterable[str], target: str) -> list[int]:
    """The texts that deny something where the source and the first text do not, or the other way round."""
    first, *others = (has_negation(tokenize(text), target) for text in texts)
    if language not in _NEGATIONS or first != has_negation(tokenize(source), language):
        return []
    return [row for row, denies in enumerate(others, 1) if denies != first]


def opposed(texts: Sequence[str], tokens: Iterable[str] | None, target: str) -> list[int]:
    """The texts that have a word's opposite in place of the first text's word. `tokens` are those of them all."""
    words = set(tokenize(" ".join(texts)) if tokens is None else tokens)
    pairs = [pair for entry in _OPPOSITES.get(target, "").split() if words.issuperset(pair := entry.split(":"))]
    counts = [Counter(tokenize(text)) for text in texts] if pairs else []
    return [
        row
        for row, count in enumerate(counts)
        if any((count[one] - counts[0][one]) * (count[other] - counts[0][other]) < 0 for one, other in pairs)
    ]

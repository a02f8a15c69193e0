"""Whether a text denies something. One small word can turn a warning into its opposite."""

from collections.abc import Iterable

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


def has_negation(tokens: Iterable[str], language: str) -> bool:
    return not set(_NEGATIONS.get(language, "").split()).isdisjoint(tokens)


def flipped(source: str, language: str, texts: Iterable[str], target: str) -> list[int]:
    """The texts that deny something where the source and the first text do not, or the other way round."""
    first, *others = (has_negation(tokenize(text), target) for text in texts)
    if language not in _NEGATIONS or first != has_negation(tokenize(source), language):
        return []
    return [row for row, denies in enumerate(others, 1) if denies != first]

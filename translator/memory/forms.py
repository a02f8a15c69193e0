"""Endings for a term of the target language."""

from ...indexer.language.frequencies import zipf
from ..dictionary.lemmas import roots
from ..proposals.rewriting import forms_of
from ..text.capitals import word_readings

_HEAD = 4  # letters, at least
_FAMILIAR = 3.0  # a Zipf frequency


def inflections(term: str, language: str, may_qualify: bool) -> list[str]:
    """Forms that word lists lack. A compound takes those of its last part, and a phrase those of any of its words.

    A colour that was learnt as a noun is an adjective before a noun: "Marineblau", but "marineblaue Schürzen".
    """
    if len(words := term.split()) > 1:
        by_word = [[word, *inflections(word, language, False)] for word in words]
        changed = [[*words[:at], form, *words[at + 1 :]] for at, some in enumerate(by_word) for form in some[1:]]
        plurals = [[some[min(at, len(some) - 1)] for some in by_word] for at in (1, 2)]
        return list(dict.fromkeys(map(" ".join, changed + plurals)))
    cuts = (at for at in range(len(term) - _HEAD + 1) if zipf(term[at:].lower(), language) >= _FAMILIAR)
    if (cut := next(cuts, None)) is None:
        return []
    head = term[cut:].casefold()  # as word lists have it
    forms = [term + form[len(head) :] for form in forms_of(head, language)[1:] if form.startswith(head)]
    return [form.lower() for form in forms] if may_qualify and _is_adjective(term[cut:], language) else forms


def _is_adjective(word: str, language: str) -> bool:
    return any(tag.startswith("ADJ") for tag, _ in word_readings(word, language)[:2])


def in_form_of(old: str, new: str, language: str) -> str:
    """`new` with the ending that sets `old` apart from its dictionary form."""
    lemma = min(roots(old.lower(), language), key=len)
    ending = old[len(lemma) :] if old.lower().startswith(lemma) else ""
    base = min(roots(new.lower(), language), key=len)
    stem = new[: len(base)] if new.lower().startswith(base) else new
    return stem + (ending[1:] if ending[:1] == stem[-1:] else ending)

"""Whether articles and adjectives agree with their nouns, and how to make them. A dictionary tells a noun's gender."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

from ...indexer.language.frequencies import zipf
from ..dictionary import Dictionary
from ..dictionary.lemmas import lemmas
from ..text.capitals import CAPITALISE_NOUNS, word_classes

# A family is the forms of one determiner, and a form has what it can stand before: m, f, n, or p for a plural.
# In German the ending of an adjective follows. A capital letter means that the noun takes no ending.
_LIKE_EIN = "{0}:Mer,Nes {0}e:Fe{1} {0}en:men{1} {0}em:men,nen {0}er:Fen{1} {0}es:men,nen"
_FAMILIES = {
    "de": [
        _LIKE_EIN.format("ein", ""),
        *(_LIKE_EIN.format(stem, ",pen") for stem in ("kein", "mein", "dein", "sein", "ihr", "unser")),
        "der:Me,Fen,pen die:Fe,pen das:Ne den:men,pen dem:men,nen des:men,nen",
        "dieser:Me,Fen,pen diese:Fe,pen dieses:men,ne,nen diesen:men,pen diesem:men,nen",
        "im:men,nen in_der:Fen in_den:men,pen",
        "am:men,nen an_der:Fen an_den:men,pen",
        "vom:men,nen von_der:Fen von_den:pen",
        "beim:men,nen bei_der:Fen bei_den:pen",
        "zum:men,nen zur:Fen zu_den:pen",
        "ins:Ne in_die:Fe,pen in_den:men,pen",
        *(f"{count}:pe,pen" for count in ("paar", "einige", "mehrere", "viele", "zwei", "drei", "vier", "fünf")),
    ],
    "fr": ["un:m une:f", "le:m la:f", "du:m de_la:f", "au:m à_la:f", "ce:m cette:f", "son:m,f sa:f"],
    "es": ["un:m,f una:f", "el:m,f la:f", "este:m esta:f"],
    "pt": ["um:m uma:f", "do:m da:f", "no:m na:f", "este:m esta:f"],
    "it": ["un:m uno:m una:f", "il:m lo:m la:f", "del:m della:f", "nel:m nella:f", "sul:m sulla:f"],
    "nl": ["de:m,f,p het:n"],
}
_TOKEN = regex.compile(r"[\p{L}\d]+(?:-[\p{L}\d]+)*|\S")
_ENDING = regex.compile(r"(?<=\p{Ll}{3})e[nmrs]?$")
_UNCHANGING = ("und", "oder", ",", "sehr", "rosa", "lila", "orange")  # among adjectives
_PLURAL_ALIKE = ("er", "el", "en", "lein")  # as in "die Mädchen"
_OF_SINGULARS = ("n", "s")  # the endings that a singular noun may have, as in "dem Löwen"
_FUNCTION_WORD = 6.1  # a Zipf frequency
_LONGEST_PHRASE = 6  # words after the determiner
_SHORTEST_HEAD = 4  # letters of the last part of a compound

Uses = Sequence[tuple[str, str]]  # of a determiner: a kind of noun, and the ending of an adjective before it


class _Phrase(NamedTuple):
    determiner: regex.Match[str]
    family: Mapping[str, Uses]
    adjectives: Sequence[regex.Match[str]]
    noun: regex.Match[str]
    kinds: str  # that the noun may be of, in the letters of _FAMILIES; empty if unknown


def disagreements(text: str, dictionary: Dictionary) -> int:
    """The nouns whose determiner or adjectives cannot be right."""
    return sum(bool(phrase.kinds) and not _agrees(phrase) for phrase in _phrases(text, dictionary))


def in_agreement(text: str, position: int, dictionary: Dictionary, doubted: bool = False) -> list[str]:
    """The text as it is if the noun at `position` agrees, and else with each determiner that may suit that noun.

    A determiner that was written for another noun is `doubted`, as "der" also suits a feminine one, in another case.
    """
    phrase = next((p for p in _phrases(text, dictionary) if p.noun.start() <= position < p.noun.end()), None)
    if phrase is None or (_agrees(phrase) and not doubted):
        return [text]
    uses = ((form, *use) for form, uses in phrase.family.items() for use in uses)
    fitting = ((form, ending) for form, kind, ending in uses if kind in phrase.kinds or not phrase.kinds)
    return list(dict.fromkeys(_reworded(text, phrase, form, ending) for form, ending in fitting))


def _agrees(phrase: _Phrase) -> bool:
    form = phrase.determiner[0].lower()
    endings = {found[0] for word in phrase.adjectives if (found := _ENDING.search(word[0]))}
    return any(kind in phrase.kinds and endings <= {ending} for kind, ending in phrase.family[form])


def _reworded(text: str, phrase: _Phrase, form: str, ending: str) -> str:
    for word in reversed(phrase.adjectives):
        text = text[: word.start()] + _ENDING.sub(ending, word[0]) + text[word.end() :]
    start, end = phrase.determiner.span()
    return text[:start] + (form.capitalize() if text[start].isupper() else form) + text[end:]


def _phrases(text: str, dictionary: Dictionary) -> Iterator[_Phrase]:
    determiners, tokens = _determiners(dictionary.target), list(_TOKEN.finditer(text))
    for at, token in enumerate(tokens):
        if family := determiners.get(token[0].lower()) or (not at and _opening_adjective(tokens, dictionary.target)):
            following = tokens[at + 1 : at + 1 + _LONGEST_PHRASE]
            if dictionary.target not in CAPITALISE_NOUNS:
                kinds = [_kinds(word[0].lower(), dictionary) for word in following[:2]]
                if kinds:  # the noun may be the second word, after an adjective
                    yield _Phrase(token, family, (), following[0], "".join(kinds) if kinds[0] else "")
            elif not (at and tokens[at - 1][0] == "," and token[0].startswith("d")):  # a relative pronoun
                yield from _german_phrase(token, family, following, dictionary)


def _opening_adjective(tokens: Sequence[regex.Match[str]], language: str) -> dict[str, Uses]:
    """A German title has no article, and its first adjective tells the gender in that one's stead."""
    words = [token[0].lower() for token in tokens[:2]]
    found = regex.fullmatch(r"(\p{L}{3,})e[rs]?", words[0]) if language == "de" else None
    if not found or words[0] in _UNCHANGING or word_classes(words, language)[0] != "ADJ(A)":
        return {}
    stem = found[1]
    return {f"{stem}er": [("M", "er")], f"{stem}e": [("F", "e"), ("p", "e")], f"{stem}es": [("N", "es")]}


def _german_phrase(
    determiner: regex.Match[str],
    family: Mapping[str, Uses],
    following: Sequence[regex.Match[str]],
    dictionary: Dictionary,
) -> Iterator[_Phrase]:
    adjectives: list[regex.Match[str]] = []
    for at, word in enumerate(following):
        if _is_noun(word[0]):
            # Of two nouns the first may be a measure, as in "eine Gruppe Kinder", or a loose part of a compound.
            nouns = list(takewhile(lambda noun: _is_noun(noun[0]), following[at:]))
            kinds = [_kinds(noun[0].rpartition("-")[2], dictionary) for noun in (word, nouns[-1])]
            yield _Phrase(determiner, family, adjectives, nouns[-1], "".join(kinds) if all(kinds) else "")
            return
        if word[0] in _UNCHANGING:
            if word[0] in _UNCHANGING[:3] and not adjectives:  # "eine, die"
                return
        elif _ENDING.search(word[0]) and zipf(word[0], "de") < _FUNCTION_WORD:
            adjectives.append(word)
        else:
            return


def _is_noun(word: str) -> bool:
    return word.rpartition("-")[2][:1].isupper()


@lru_cache(maxsize=1 << 14)
def _kinds(noun: str, dictionary: Dictionary) -> str:
    """A German compound is of the kind of its last part."""

    def genders(word: str) -> str:
        return "".join(gender[0] for gender in dictionary.genders(word))

    if dictionary.target not in CAPITALISE_NOUNS:
        return genders(noun)
    for head in (noun[start:].capitalize() for start in (0, *range(3, len(noun) - _SHORTEST_HEAD + 1))):
        plain, inflected = genders(head), "".join(genders(lemma.capitalize()) for lemma in lemmas(head.lower(), "de"))
        if plain or inflected:
            is_plural = bool(inflected) or (plain != "f" and head.endswith(_PLURAL_ALIKE))
            return plain + plain.upper() + inflected * head.endswith(_OF_SINGULARS) + "p" * is_plural
    return ""


@lru_cache
def _determiners(language: str) -> dict[str, dict[str, Uses]]:
    """The family of each determiner."""
    families: list[dict[str, Uses]] = [
        {
            form.replace("_", " "): [(use[0], use[1:]) for use in uses.split(",")]
            for form, uses in (entry.split(":") for entry in family.split())
        }
        for family in _FAMILIES.get(language, ())
    ]
    return {form: family for family in families for form in family}

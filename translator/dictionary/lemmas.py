"""The dictionary forms of inflected words."""

from functools import lru_cache


def lemmas(phrase: str, language: str) -> list[str]:
    """The lower-case `phrase` with one of its words in the dictionary form, wherever that differs."""
    import simplemma

    words = phrase.split()
    try:
        found = [
            " ".join([*words[:at], simplemma.lemmatize(spelling, language, low_memory=True).lower(), *words[at + 1 :]])
            for at, word in enumerate(words)
            for spelling in (word, word.capitalize())  # German "Bänke" is known only with its capital
        ]
    except ValueError:  # a language that simplemma lacks
        return []
    return [lemma for lemma in dict.fromkeys(found) if lemma != phrase]


@lru_cache(maxsize=1 << 16)
def roots(word: str, language: str) -> tuple[str, ...]:
    """A lower-case word and its dictionary forms."""
    return word, *lemmas(word, language)

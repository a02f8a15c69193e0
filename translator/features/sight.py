"""What the picture itself says about a hypothesis, through a text tower that reads the target language.

The constants are cosines of SigLIP 2. An unrelated short text has about 0.05 with a picture, a vague one 0.065, and
one that names what it shows 0.09 or more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...indexer.language.frequencies import is_foreign, zipf
from ...indexer.language.tokenizer import tokenize
from ..dictionary.links import is_content_word
from ..facts.numerals import fold
from .evidence import Evidence
from .text_tower import TextTower

_DOUBTFUL, _SPREAD = 0.08, 0.02  # the cosine at which a text is as likely to fit as not, and how fast that changes
_TELLING = 5.5  # the Zipf frequency below which a word tells something
_RELATED = {2: 0.03, 4: 0.09}  # the least cosine of a text with its own picture, by the number of its telling words
_CLEAR = 0.03  # the lead in cosine that counts although the decoder has a preference
_DECIDED = 0.03  # the share of its say that the picture then has
_TORN = 200  # how fast that say goes as the decoder's margin grows
_PLACEHOLDERS = ("no image available", "image coming soon", "placeholder image icon", "a plain blank background")
_PLACEHOLDER = 0.11


@dataclass(frozen=True)
class Sight:
    """A picture that texts can be held against."""

    tower: TextTower
    vector: np.ndarray

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        return self.tower.encode(texts) @ self.vector


def sight_of(evidence: Evidence) -> Sight | None:
    """None without a picture that the tower can read, and for a placeholder."""
    tower, vector = evidence.encoders.reader, evidence.picture.vector if evidence.picture else None
    if tower is None or vector is None:
        return None
    placeholders = tower.encode(_PLACEHOLDERS)
    if len(vector) != placeholders.shape[1]:
        return None
    vector = vector / (np.linalg.norm(vector) or 1)
    return Sight(tower, vector) if (placeholders @ vector).max() < _PLACEHOLDER else None


def text_fit(evidence: Evidence, sight: Sight) -> float:
    """How well the picture fits the segment at all. The source may say it better than the decoder's best."""
    return float(sight.cosines([text for text in (evidence.first_text, evidence.source) if text] or [""]).max())


def is_related(evidence: Evidence, sight: Sight) -> bool:
    """Whether it may be the segment's own picture. The more a source says, the better that fits it."""
    language = evidence.source_language or ""
    telling = sum(word.isalpha() and zipf(word, language) < _TELLING for word in tokenize(evidence.source))
    return bool(text_fit(evidence, sight) >= np.interp(telling, list(_RELATED), list(_RELATED.values())))


def left_untranslated(evidence: Evidence, text: str) -> set[str]:
    """Words of the source in `text`. The tower likes English best, so they would pass for a better fit."""
    languages = evidence.source_language or "", evidence.collection.manifest.language
    return {
        word for word in set(tokenize(text)).intersection(tokenize(evidence.source)) if is_foreign(word, *languages)
    }


def substitution(evidence: Evidence, text: str) -> tuple[list[str], list[str]] | None:
    """The content words that `text` has in place of others of the decoder's best, and those others.

    None if it only adds, drops, inflects or reorders words, or leaves other words untranslated.
    """
    first, language = evidence.first_text, evidence.collection.manifest.language
    new, old = ([w for w in tokenize(one) if is_content_word(w, language)] for one in (text, first))
    gained, lost = (
        [word for word in words if not any(_share_stem(word, other) for other in others)]
        for words, others in ((new, old), (old, new))
    )
    same_language = left_untranslated(evidence, text) == left_untranslated(evidence, first)
    return (gained, lost) if gained and lost and same_language else None


def _share_stem(word: str, other: str) -> bool:
    shorter, longer = sorted(map(fold, (word, other)), key=len)
    return longer.startswith(shorter[: max(len(shorter) - 2, 4)]) and len(longer) - len(shorter) <= 4


def picture_reading(evidence: Evidence) -> np.ndarray:
    """How much likelier than the decoder's best a hypothesis is to fit the picture, if it reads a word otherwise.

    Saying more about the picture earns nothing. The likelihood levels off on both sides, so the picture is silent
    where it fits neither text, as a wrong one does, and where it fits both. It decides a tie, and otherwise needs
    a clear lead.
    """
    values = np.zeros(len(evidence.words))
    rows = [row for row, text in enumerate(evidence.texts) if substitution(evidence, text)]
    if rows and (sight := sight_of(evidence)):
        cosines = sight.cosines([evidence.first_text, *(evidence.texts[row] for row in rows)])
        fits = 1 / (1 + np.exp((_DOUBTFUL - cosines) / _SPREAD))
        is_clear = (np.abs(cosines[1:] - cosines[0]) >= _CLEAR) & is_related(evidence, sight)
        say = np.exp(_TORN * evidence.words.margins[rows]) + _DECIDED * is_clear
        values[rows] = (fits[1:] - fits[0]) * say
    return values

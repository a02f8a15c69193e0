"""What travels through the pipeline: a segment, with its hypotheses and its picture."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..indexer.captions.records import MAX_CAPTION
from ..indexer.runtime.errors import InputError
from .markers import without_markers

if TYPE_CHECKING:
    from ..indexer.pictures.picture import Picture
    from ..indexer.pictures.source import Image
    from ..indexer.stores.collection import Neighbours

Span = tuple[int, int]  # the first and the last position

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Hypothesis:
    """Positions in `segmentation` and `alignment` count the decoder's own pieces, from 0."""

    text: str
    score: float  # higher is better, whatever the decoder's convention
    features: Mapping[str, float] = field(default_factory=dict)
    segmentation: tuple[tuple[Span, Span], ...] = ()  # source span, target span
    alignment: tuple[tuple[int, int], ...] = ()  # source position, target position
    word_scores: tuple[float, ...] = ()
    pieces: str | None = None  # the text as the decoder wrote it, where that is not `text`


@dataclass(frozen=True)
class Scene:
    """A segment's picture, and where it stands among those of the index."""

    picture: "Picture | None" = None
    barred: Sequence[int] = ()  # the ids of the images that are this picture, unless they may be pivots
    neighbours: "Neighbours | None" = None  # None without a vector


@dataclass(frozen=True)
class Segment:
    """One caption to translate. The pipeline fills in what is left out."""

    source: str = ""
    image: "Image" = None  # a name, a path, a file's bytes or a vector
    hypotheses: Sequence[Hypothesis] | None = None  # None asks the first pass for them
    language: str | None = None  # of the source, with its script and region if it has any
    scene: Scene = Scene()
    fault: str | None = None  # why its caption, list or picture could not be used
    plain: str | None = None  # the source without its markup and title case, where it has any
    is_remembered: bool = False  # its one hypothesis is a person's translation
    unplaced: Callable[[str], Sequence[str]] | None = None  # the glossary's terms that a translation lacks


def check_source(source: str, place: str) -> str:
    if not isinstance(source, str) or len(source) > MAX_CAPTION or _SURROGATE.search(source):
        raise InputError(f"{place}: must be text of at most {MAX_CAPTION:,} characters")
    return unicodedata.normalize("NFC", source)


def best_first(entries: Iterable[Hypothesis | tuple[str, float]], source: str = "") -> list[Hypothesis]:
    """A list from hypotheses, or from texts with scores where higher is better, without the decoder's markers."""
    try:
        hypotheses = [entry if isinstance(entry, Hypothesis) else Hypothesis(*entry) for entry in entries]
        if all(isinstance(hypothesis.text, str) and math.isfinite(hypothesis.score) for hypothesis in hypotheses):
            texts = [without_markers(hypothesis.text, source) for hypothesis in hypotheses]
            cleaned = (
                h if h.text == text else replace(h, text=text) for h, text in zip(hypotheses, texts, strict=True)
            )
            return sorted(cleaned, key=lambda hypothesis: -hypothesis.score)
    except TypeError:
        pass
    raise InputError("a hypothesis is no text with a score, or its score is not finite; leave it out")

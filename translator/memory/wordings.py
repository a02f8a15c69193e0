"""The ways that people have translated each text, sentence and field of their pairs, and the choice among them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import orjson

from ...indexer.captions.records import Caption, content_id
from ...indexer.pictures.picture import Picture
from ...indexer.runtime.cache import cached_arrays
from ...indexer.stores.collection import Collection
from ...indexer.stores.records import id_array
from ..dictionary import Dictionary
from .alignment import align
from .units import FIELD_END, fields_of, is_headed, key_of, lines_of, sentences_of

_STRAY = 0.2  # an aligned wording that is so much rarer than the commonest is taken for a slip
_PICTURES = 50  # of each wording, that are compared with the caption's


@dataclass
class Wording:
    """One way that people have translated a text."""

    source: str
    text: str
    count: int = 0
    corrections: int = 0
    is_whole: bool = False  # some pair has it as it stands, so it does not rest on alignment
    images: dict[tuple[str, bool], None] = field(default_factory=dict)  # each with whether it is a correction's

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """A corrected cell also has sentences that were left alone. Those that no other pair has were changed."""
        return bool(self.corrections), self.corrections == self.count, self.count


class Gathered(NamedTuple):
    wordings: Mapping[str, list[Wording]]  # by the key of their source, in the order of their ranks
    smallest: list[Wording]  # the best for each sentence, or for its fields if it has any
    separators: Mapping[str, str]  # what people put between fields, by what the source has there


def gather(pairs: Sequence[Caption], dictionary: Dictionary) -> Gathered:
    pairs = sorted(pair for pair in pairs if not _is_untranslated(pair))
    found, smallest = defaultdict[str, dict[str, Wording]](dict), dict[str, None]()
    separators = defaultdict[str, Counter[str]](Counter)
    for pair, sentences in zip(pairs, _aligned(pairs, dictionary), strict=True):
        units = {(pair.source, pair.text): None, **dict.fromkeys(_lines(pair))}
        for source, text in sentences:
            # Headings often come in another order, so each goes by its own count, and must have a partner.
            if is_headed(source) and ":" not in text and (source, text) not in units:
                continue
            fields = list(fields_of(source, text))
            units |= dict.fromkeys(fields if fields and is_headed(source) else [(source, text), *fields])
            smallest |= dict.fromkeys(key_of(given) for given, _ in fields or [(source, text)])
            for given, written in zip(FIELD_END.findall(source), FIELD_END.findall(text), strict=False):
                separators[given][written] += bool(fields)
        for at, (source, text) in enumerate(units):
            wording = found[key_of(source)].setdefault(key_of(text), Wording(source, text))
            wording.count, wording.corrections = wording.count + 1, wording.corrections + pair.corrected
            wording.is_whole |= not at
            wording.images[pair.image, pair.corrected] = None
    wordings = {key: _credible(list(some.values())) for key, some in found.items()}
    usual = {given: written.most_common(1)[0][0] for given, written in separators.items() if written.total()}
    return Gathered(wordings, [wordings[key][0] for key in smallest], usual)


def _is_untranslated(pair: Caption) -> bool:
    """Exports repeat the source where nobody has translated it yet. A name is the same in both languages."""
    return not pair.corrected and pair.source == pair.text and sum(map(str.islower, pair.source.split())) > 1


def _aligned(pairs: Sequence[Caption], dictionary: Dictionary) -> list[list[tuple[str, str]]]:
    """From the cache, which has it for as long as the texts are the same."""
    if not (texts := list(dict.fromkeys((pair.source, pair.text) for pair in pairs))):
        return []

    def sentences(text: str, language: str) -> list[str]:
        return [sentence for line in lines_of(text) for sentence in sentences_of(f"{line} ", language)]

    def compute() -> list[np.ndarray]:
        cut = [(sentences(source, dictionary.source), sentences(text, dictionary.target)) for source, text in texts]
        return [np.frombuffer(orjson.dumps(align(cut, dictionary)), np.uint8)]

    basis = version("caption-pivots"), dictionary.source, dictionary.target, bool(dictionary), texts
    (data,) = cached_arrays("memories", hashlib.sha256(orjson.dumps(basis)).hexdigest(), ["json"], compute)
    aligned = dict(zip(texts, orjson.loads(data.data), strict=True))
    return [aligned[pair.source, pair.text] for pair in pairs]


def _lines(pair: Caption) -> Iterator[tuple[str, str]]:
    """The paragraphs and list items of a correction, which was made from a translation with the same ones."""
    sources, targets = lines_of(pair.source), lines_of(pair.text)
    if len(sources) == len(targets) and (pair.corrected or len(sources) == 1):
        yield from zip(sources, targets, strict=True)


def _credible(wordings: list[Wording]) -> list[Wording]:
    most = max(wording.count for wording in wordings)
    kept = (w for w in wordings if w.is_whole or w.corrections or w.count >= _STRAY * most)
    return sorted(kept, key=lambda wording: wording.rank, reverse=True)


def choose(wordings: Sequence[Wording], picture: Picture | None, collection: Collection) -> Wording:
    """A correction wins, then the nearest picture, then the commonest. `wordings` are in the order of their ranks."""
    corrected = bool(wordings[0].corrections)
    rivals = [wording for wording in wordings if bool(wording.corrections) == corrected]
    if len(rivals) == 1 or not picture:
        return rivals[0]
    names = [[name for name, kind in wording.images if name and kind == corrected] for wording in rivals]
    distances = {picture.name: -1.0}
    if picture.vector is not None:
        ids = id_array({content_id(name) for some in names for name in some[:_PICTURES]})
        for other in (group.picture for group in collection.picture_groups(ids)):
            if other and other.vector is not None:
                distances.setdefault(other.name, float(np.linalg.norm(other.vector - picture.vector)))
    nearest = [min((distances.get(name, np.inf) for name in some), default=np.inf) for some in names]
    return rivals[int(np.argmin(nearest))]

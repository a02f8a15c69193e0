"""Finding pivots: the three retrieval models of Hitschler and Riezler (sections 3.2 to 3.4)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ...indexer.language.corpus import UNKNOWN
from ...indexer.language.idf import Weigh
from ...indexer.pictures.picture import Picture
from ...indexer.retrieval import best_captions, nearest_images
from ...indexer.runtime.errors import InputError
from ...indexer.stores.collection import NO_MATCHES, CaptionQuery, Matches, Scope
from ...indexer.stores.interface import Store
from ...indexer.stores.records import id_array
from ...indexer.stores.statistics import Statistics
from ..segment import Scene
from .word_lists import WordList


class Basis(Enum):
    """What pivots are found by: the paper's TXT, CNN and HCA."""

    TEXT = auto()
    PICTURE = auto()
    CATEGORIES = auto()


@dataclass(frozen=True)
class Retrieval:
    kn: int = 0  # hypotheses whose words make the query; 0 for all
    km: int = 100  # pivots
    kr: int = 0  # hypotheses to choose among; 0 for all
    neighbours: int = 100  # nearest images whose captions count; 0 for all
    cutoff: float | None = None  # the distance d below which an image counts; None for any

    def __post_init__(self) -> None:
        for name, least in (("kn", 0), ("km", 1), ("kr", 0), ("neighbours", 0)):
            value = getattr(self, name)
            if type(value) is not int or not least <= value <= 10**9:
                raise InputError(f"{name} is {value!r}; give a whole number of at least {least}")
        if self.cutoff is not None and not (isinstance(self.cutoff, int | float) and self.cutoff >= 0):
            raise InputError(f"cutoff is {self.cutoff!r}; give a distance of at least 0")

    @property
    def radius(self) -> float:
        return math.inf if self.cutoff is None else self.cutoff


@dataclass(frozen=True)
class Pivots:
    matches: Matches
    basis: Basis
    fallback: str | None = None  # why that is not the basis that was asked for
    uncounted: Mapping[str, float] = field(
        default_factory=dict
    )  # the IDF of the list's words that edits may have added


NO_PIVOTS = Pivots(NO_MATCHES, Basis.TEXT)

Probe = tuple[WordList, Scene]  # what retrieval knows of a segment


@dataclass(frozen=True)
class PivotFinder:
    store: Store
    weigh: Weigh | None = None  # in place of the collection's IDF
    own_captions: bool = False
    _weighed: dict[Statistics, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def idf(self) -> np.ndarray:
        """For each word of the statistics."""
        statistics = self.store.collection.statistics
        if not self.weigh:
            return statistics.idf
        if (idf := self._weighed.get(statistics)) is None:
            self._weighed.clear()
            self._weighed[statistics] = idf = self.weigh(statistics.words)
        return idf

    def scenes(self, pictures: Sequence[Picture | None], reach: Retrieval | None) -> list[Scene]:
        """With `reach`, each picture that has a vector gets its neighbours."""
        collection = self.store.collection
        given = {at: picture for at, picture in enumerate(pictures) if picture}
        barred = {} if self.own_captions else dict(zip(given, collection.same_pictures([*given.values()]), strict=True))
        vectors = {at: picture.vector for at, picture in given.items() if picture.vector is not None}
        near = {}
        if reach and collection.manifest.vectors:
            unwanted = [barred.get(at, ()) for at in vectors]
            found = nearest_images(collection, list(vectors.values()), unwanted, reach.neighbours, reach.radius)
            near = dict(zip(vectors, found, strict=True))
        return [Scene(picture, barred.get(at, ()), near.get(at)) for at, picture in enumerate(pictures)]

    def find(self, basis: Basis, probes: Sequence[Probe], settings: Retrieval) -> list[Pivots]:
        """The k_m best captions on that basis, or by text for a segment where it finds none."""
        scopes = [_scope(basis, scene, settings) for _, scene in probes]
        uncounted = self.uncounted([words for words, _ in probes])
        queries = {
            at: self.query(words.first(settings.kn), uncounted, scope)
            for at, ((words, _), scope) in enumerate(zip(probes, scopes, strict=True))
            if isinstance(scope, Scope)
        }
        answers = zip(queries, best_captions(self.store.collection, list(queries.values()), settings.km), strict=True)
        found = {
            at: Pivots(matches, basis, None, uncounted) for at, matches in answers if matches or basis is Basis.TEXT
        }
        if lacking := [at for at in range(len(probes)) if at not in found]:
            by_text = self.find(Basis.TEXT, [probes[at] for at in lacking], settings)
            for at, pivots in zip(lacking, by_text, strict=True):
                found[at] = replace(pivots, fallback=self._why_none(scopes[at]))
        return [found[at] for at in range(len(probes))]

    def uncounted(self, lists: Sequence[WordList]) -> dict[str, float]:
        """The IDF of those words of the lists that a caption may have although the statistics do not."""
        collection = self.store.collection
        if not collection.has_uncounted_words:
            return {}
        words = list({each.types[at] for each in lists for at in np.flatnonzero(each.type_ids == UNKNOWN).tolist()})
        return dict(zip(words, (self.weigh or collection.uncounted_idf)(words).tolist(), strict=True)) if words else {}

    def query(self, words: WordList, uncounted: Mapping[str, float], scope: Scope) -> CaptionQuery:
        """Each word weighs count(w) · idf(w), as in section 3.2."""
        weights = words.type_weights(self.idf, uncounted)
        usable = weights.nonzero()[0]
        return CaptionQuery([words.types[at] for at in usable.tolist()], weights[usable], scope)

    def _why_none(self, scope: Scope | str) -> str:
        if isinstance(scope, str):
            return scope
        unmatched = scope.categories and not len(self.store.collection.images_in(scope, 1))
        return "no picture with these categories" if unmatched else "no shared word"


def _scope(basis: Basis, scene: Scene, settings: Retrieval) -> Scope | str:
    """The pictures whose captions count, or the reason why none does."""
    if basis is Basis.TEXT:
        return Scope(barred=id_array(scene.barred))
    if scene.picture is None:
        return "no picture"
    if basis is Basis.CATEGORIES:
        categories = scene.picture.categories
        return (
            Scope(categories=categories, exact=True, barred=id_array(scene.barred)) if categories else "no categories"
        )
    if scene.neighbours is None:
        return "no vector"
    near = scene.neighbours.within(settings.neighbours, settings.radius)
    return Scope(near.images, near.distances) if len(near.images) else "no picture near enough"

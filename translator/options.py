"""What a reranker is made from, whatever it is then asked to translate."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..indexer.errors import InputError
from ..indexer.files import PathLike, Paths, as_paths
from ..indexer.images.encoder import ImageEncoder
from ..indexer.language import language_code
from ..indexer.language.idf import idf_from_text
from ..indexer.stores import locate
from ..indexer.stores.elastic.options import ElasticOptions
from .features.custom import ARPA_PREFIX, Function, custom_features
from .features.models import Models
from .pivot_finder import PivotFinder
from .reranker import Reranker
from .weights import DEFAULT_METHOD, PAPER_METHODS, Weights

_ARPA_WEIGHT = 0.1  # untuned, about that of each of the collection's own models


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of the same names on the command line."""

    index: PathLike
    method: str | None = None
    weights: Weights | PathLike | None = None
    kn: int | None = None
    km: int | None = None
    kr: int | None = None
    neighbours: int | None = None
    cutoff: float | None = None
    own_captions: bool = False
    idf: PathLike | None = None
    encoder: str | None = None
    sentence_encoder: str | None = None
    source_language: str | None = None
    feature: Sequence[str | Function] | None = None
    lm: Paths = None
    elastic: ElasticOptions | None = None

    @property
    def overrides(self) -> dict[str, Any]:
        """The retrieval settings that were given."""
        settings = {name: getattr(self, name) for name in ("kn", "km", "kr", "neighbours", "cutoff")}
        return {name: value for name, value in settings.items() if value is not None}

    def files(self) -> list[Path]:
        weights = None if isinstance(self.weights, Weights) else self.weights
        return as_paths([*filter(None, (weights, self.idf)), *as_paths(self.lm)])

    def reranker(self) -> Reranker:
        weights = self._weights().overridden(self.overrides)
        extra = custom_features(self.feature or (), as_paths(self.lm))
        if extra and weights.method in ("decoder", *PAPER_METHODS):
            raise InputError(f"the method {weights.method} takes no further features; use fast or full")
        untuned = {name: _ARPA_WEIGHT * name.startswith(ARPA_PREFIX) for name in extra}
        weights = weights.with_models(lambda model: model.adding(untuned))

        store = locate(self.index, self.elastic).open()
        collection = store.generation
        idf = idf_from_text(collection.words, self.idf) if self.idf else collection.arrays["idf"]
        name = self.encoder or collection.manifest.encoder
        encoder = ImageEncoder(name) if name and collection.manifest.vectors else None
        models = Models(self.sentence_encoder or weights.sentence_encoder, encoder)
        language = self.source_language and language_code(self.source_language)
        return Reranker(PivotFinder(store, idf, self.own_captions), weights, models, extra, language)

    def _weights(self) -> Weights:
        if self.weights is None:
            return Weights.default(self.method or DEFAULT_METHOD)
        weights = self.weights if isinstance(self.weights, Weights) else Weights.load(self.weights)
        if self.method and self.method != weights.method:
            raise InputError(
                f"the weights are for {weights.method}, not {self.method}; leave out --method or --weights"
            )
        return weights

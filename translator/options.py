"""What a Translator is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..indexer.runtime.files import PathLike, Paths
from ..indexer.stores.elastic.options import ElasticOptions
from .features.custom import Function
from .first_pass import FirstPass
from .rerank.weights import Weights


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of the same names on the command line."""

    index: PathLike | None = None
    elastic: ElasticOptions | None = None
    source_language: str | None = None
    target_language: str | None = None
    device: str | None = None
    # Pictures
    images: Paths = None
    fetch: bool = False
    fetch_private: bool = False
    vectors: PathLike | None = None
    instances: Paths = None
    detect: bool = False
    encoder: str | None = None
    # The first pass
    model: PathLike | FirstPass | None = None
    beam: int | None = None
    mvn: int | None = None
    mvd: int | None = None
    proposals: bool = True
    dictionary: Paths = None
    glossary: PathLike | None = None
    # Retrieval
    kn: int | None = None
    km: int | None = None
    kr: int | None = None
    neighbours: int | None = None
    cutoff: float | None = None
    own_captions: bool = False
    idf: PathLike | None = None
    # Reranking
    method: str | None = None
    weights: Weights | PathLike | None = None
    sentence_encoder: str | None = None
    bilingual: PathLike | None = None
    feature: Sequence[str | Function] | None = None
    lm: Paths = None

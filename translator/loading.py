"""Opening the files, the index and the trained model that `Options` name."""

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..indexer.language import language_code, language_tag
from ..indexer.language.idf import idf_from_text
from ..indexer.pictures.encoder import DEFAULT_ENCODER, ImageEncoder
from ..indexer.pictures.vector_file import VectorFile
from ..indexer.runtime.devices import checked_device
from ..indexer.runtime.errors import InputError
from ..indexer.runtime.files import as_paths
from ..indexer.runtime.sharing import shared
from ..indexer.stores import locate
from ..indexer.stores.interface import Store
from ..indexer.stores.manifest import Manifest
from .features.custom import ARPA_PREFIX, custom_features
from .features.encoders import Encoders
from .first_pass import is_phrase_model
from .options import Options
from .rerank.methods import DEFAULT_METHOD, METHODS, Method, method_name
from .rerank.reranker import Reranker
from .rerank.weights import Weights
from .retrieval.pivots import PivotFinder, Retrieval

if TYPE_CHECKING:
    from .phrase_based import PhraseDecoder, PhraseModel

_ARPA_WEIGHT = 0.1  # untuned, about that of each of the collection's own models


def retrieval_overrides(options: Options) -> dict[str, Any]:
    """The retrieval settings that were given."""
    settings = {field.name: getattr(options, field.name) for field in fields(Retrieval)}
    return {name: value for name, value in settings.items() if value is not None}


def reranker_files(options: Options) -> list[Path]:
    weights = None if isinstance(options.weights, Weights) else options.weights
    files = weights, options.idf, options.lm, options.dictionary, options.glossary
    return [path for paths in files for path in as_paths(paths)]


def open_reranker(options: Options, stored: VectorFile | None) -> Reranker:
    weights, device = _weights(options), checked_device(options.device)
    weights = replace(weights, retrieval=replace(weights.retrieval, **retrieval_overrides(options)))
    method, extra = METHODS[weights.method], custom_features(options.feature or (), as_paths(options.lm))
    if (extra or options.bilingual) and not method.flexible:
        raise InputError(f"the method {weights.method} takes no further features; use fast or full")
    untuned = {name: _ARPA_WEIGHT * name.startswith(ARPA_PREFIX) for name in extra}
    folder = options.bilingual or (options.model if is_phrase_model(options.model) else None)
    bilingual = _phrase_model(folder) if folder else None
    if bilingual and method.flexible:
        extra |= bilingual.features()
        untuned |= bilingual.default_weights() if options.weights is None else {}
    weights = weights.with_models(lambda model: model.adding(untuned))

    store = _store(options, method, bilingual)
    collection = store.collection
    idf = idf_from_text(options.idf) if options.idf else None
    # Without vectors in the index, the pictures' own vectors say whose they are, or else they are the default's.
    unindexed = stored.encoder if stored else DEFAULT_ENCODER
    name = options.encoder or (collection.manifest.encoder if collection.manifest.vectors else unindexed)
    image_encoder = shared(ImageEncoder, name, device) if name else None
    sentence_encoder = options.sentence_encoder or weights.sentence_encoder
    encoders = Encoders(sentence_encoder, image_encoder, device, as_paths(options.dictionary))
    return Reranker(PivotFinder(store, idf, options.own_captions), weights, encoders, extra)


def open_phrase_decoder(options: Options, weights: Weights) -> "PhraseDecoder | None":
    """The first pass of a `model` made by `pivots train`, with the settings that `weights` holds for it."""
    if is_phrase_model(options.model):
        return _phrase_model(options.model).decoder(weights.first_pass, options.beam, options.mvn, options.mvd)
    if (options.mvn, options.mvd) != (None, None):
        raise InputError("--mvn and --mvd are for a --model made by `pivots train`; leave them out")
    return None


def target_tag(options: Options, manifest: Manifest) -> str:
    """The index's language, with the script and region of `target_language` if that names any."""
    given = language_tag(options.target_language) if options.target_language else ""
    return given if "-" in given else manifest.tag


def _phrase_model(folder: object) -> "PhraseModel":
    from .phrase_based import open_model

    return open_model(Path(str(folder)))


def _weights(options: Options) -> Weights:
    if options.weights is None:
        return Weights.default(options.method or DEFAULT_METHOD)
    weights = options.weights if isinstance(options.weights, Weights) else Weights.load(options.weights)
    if options.method and method_name(options.method) != weights.method:
        raise InputError(f"the weights are for {weights.method}, not {options.method}; leave out --method or --weights")
    return weights


def _store(options: Options, method: Method, bilingual: "PhraseModel | None") -> Store:
    """Without an index, the target side of the parallel text is the collection; or else an empty one is."""
    target = options.target_language and language_code(options.target_language)
    if options.index or (method.requires and not bilingual):
        store = Store(locate(options.index, options.elastic))
    elif bilingual:
        store = bilingual.target_store()
    elif target:
        from ..indexer.stores.assembly import collection_of

        store = Store(collection_of([], [], target))
    else:
        raise InputError("no index is named; give --index, or --target-language to do without a collection")
    language = language_code(store.collection.manifest.language)
    if target and target != language:
        raise InputError(f"the captions are in {language}; leave out --target-language")
    if bilingual and (trained := language_code(bilingual.target_store().collection.manifest.language)) != language:
        folder = options.bilingual or options.model
        raise InputError(f"{folder}: is for {trained}, not {language}; give a matching --index")
    return store

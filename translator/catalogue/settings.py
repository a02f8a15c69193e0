"""Telling whether a finished row was done under the settings of this run."""

import hashlib
import os
import secrets
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import orjson

from ...indexer.runtime.files import file_digest
from ...indexer.runtime.networks import model_digest
from ..first_pass import is_phrase_model
from ..loading import reranker_files
from ..pipeline import Translator


def settings_digest(translator: Translator, source_language: str | None) -> str:
    """Of everything but the rows that a translation depends on. An index is the same one after edits."""
    options, reranker = translator.options, translator.reranker
    functions = [getattr(feature.compute, "__code__", None) for feature in reranker.extra.values()]
    code = [Path(function.co_filename) for function in functions if function]
    manifest = reranker.collection.manifest
    parts = [
        metadata.version("caption-pivots"),
        [manifest.tag, manifest.encoder, manifest.encoder_digest, *(entry.place for entry in manifest.inputs[:1])],
        asdict(reranker.weights),
        [source_language, options.beam, options.mvn, options.mvd, options.own_captions, options.proposals],
        [options.target_language, options.encoder],
        list(map(_model_identity, (options.model, options.bilingual, reranker.encoders.sentences.name))),
        [file_digest(path).hex() for path in (*reranker_files(options), *code) if path.is_file()],
    ]
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()


def _model_identity(model: object) -> str:
    if not isinstance(model, str | os.PathLike | None):
        return secrets.token_hex()  # nothing tells whether an object translates as it did in an earlier run
    if is_phrase_model(model):
        from ..phrase_based.folder import training_digest

        return training_digest(Path(str(model)))
    return model_digest(str(model)) or str(model)

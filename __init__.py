"""Translate image captions better by consulting the captions of similar pictures.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .indexer.build import copy as copy
    from .indexer.build import index as index
    from .indexer.build import info as info
    from .indexer.collection.tables import Columns as Columns
    from .indexer.edits import add as add
    from .indexer.edits import remove as remove
    from .indexer.errors import InputError as InputError
    from .indexer.errors import LeakError as LeakError
    from .indexer.errors import ModelError as ModelError
    from .indexer.errors import PivotsError as PivotsError
    from .indexer.errors import StoreError as StoreError
    from .indexer.stores.elastic.options import ElasticOptions as ElasticOptions
    from .translator.ablation import ablate as ablate
    from .translator.catalogue import translate_table as translate_table
    from .translator.evaluation import evaluate as evaluate
    from .translator.evaluation.table import score_table as score_table
    from .translator.features.evidence import Evidence as Evidence
    from .translator.kibana import kibana as kibana
    from .translator.nbest import Hypothesis as Hypothesis
    from .translator.nbest import read_nbest as read_nbest
    from .translator.phrase_based.training import train as train
    from .translator.search import search as search
    from .translator.translate import translate as translate
    from .translator.translation import Translation as Translation
    from .translator.translator import Translator as Translator
    from .translator.tuning import tune as tune
    from .translator.weights import Weights as Weights

_HOMES = {
    "index": "indexer.build",
    "copy": "indexer.build",
    "info": "indexer.build",
    "add": "indexer.edits",
    "remove": "indexer.edits",
    "Columns": "indexer.collection.tables",
    "InputError": "indexer.errors",
    "LeakError": "indexer.errors",
    "ModelError": "indexer.errors",
    "PivotsError": "indexer.errors",
    "StoreError": "indexer.errors",
    "ElasticOptions": "indexer.stores.elastic.options",
    "evaluate": "translator.evaluation",
    "ablate": "translator.ablation",
    "score_table": "translator.evaluation.table",
    "Evidence": "translator.features.evidence",
    "read_nbest": "translator.nbest",
    "translate": "translator.translate",
    "translate_table": "translator.catalogue",
    "Translator": "translator.translator",
    "Translation": "translator.translation",
    "Hypothesis": "translator.nbest",
    "train": "translator.phrase_based.training",
    "search": "translator.search",
    "kibana": "translator.kibana",
    "tune": "translator.tuning",
    "Weights": "translator.weights",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__

"""The ITC-irst system (Chen et al.): a trainable phrase-based first pass, and features that need parallel text."""

from .decoder import PhraseDecoder
from .model import PhraseModel, open_model

__all__ = ["PhraseDecoder", "PhraseModel", "open_model"]

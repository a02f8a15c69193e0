"""The features by name. Each is a function from a segment's `Evidence` to a number per hypothesis."""

from collections.abc import Callable

import numpy as np

from . import decoder, pivots
from .evidence import Evidence

FEATURES: dict[str, Callable[[Evidence], np.ndarray]] = {
    "decoder": decoder.decoder,
    "decoder_margin": decoder.decoder_margin,
    "relevance": pivots.relevance,
}

"""The features by name. Each is a function from a segment's `Evidence` to a number per hypothesis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from numpy.typing import ArrayLike

from ...indexer.stores.generation import LM_ORDERS
from . import adequacy, consensus, decoder, fluency, pivots, surface
from .evidence import Evidence

DECODER_PREFIX = "decoder:"


@dataclass(frozen=True)
class Feature:
    compute: Callable[[Evidence], ArrayLike]
    needs: str | None = None  # "source", "captions", "picture", or "tower": a picture and a text tower
    stage: int = 0  # from 1, it is spent on a shortlist, and so must judge each hypothesis on its own


FEATURES: dict[str, Feature] = {
    "decoder": Feature(decoder.decoder),
    "decoder_margin": Feature(decoder.decoder_margin),
    "proposal_edits": Feature(partial(decoder.decoder_feature, decoder.PROPOSAL_EDITS)),
    "proposal_gain": Feature(partial(decoder.decoder_feature, decoder.PROPOSAL_GAIN)),
    **{f"frequency_{n}": Feature(partial(consensus.ngram_frequency, n)) for n in (1, 2, 3, 4)},
    **{f"posterior_{n}": Feature(partial(consensus.ngram_posterior, n)) for n in (1, 2, 3, 4)},
    "length_posterior": Feature(consensus.length_posterior),
    "length": Feature(surface.length),
    "length_ratio": Feature(surface.length_ratio, "source"),
    "character_ratio": Feature(surface.character_ratio),
    "question": Feature(surface.question, "captions"),
    "punctuation": Feature(surface.punctuation),
    "repeated_words": Feature(surface.repeated_words, "captions"),
    "unknown_words": Feature(surface.unknown_words, "captions"),
    "copied_words": Feature(surface.copied_words, "source"),
    **{f"lm_{n}": Feature(partial(fluency.language_model, n), "captions") for n in LM_ORDERS},
    "relevance": Feature(pivots.relevance, "captions"),
    "pivot_model": Feature(pivots.pivot_model, "captions"),
    "picture_words": Feature(partial(pivots.picture_association, 1), "picture"),
    "picture_bigrams": Feature(partial(pivots.picture_association, 2), "picture"),
    "source_similarity": Feature(adequacy.source_similarity, "source", stage=1),
    "source_coverage": Feature(adequacy.source_coverage, "source", stage=1),
    "source_support": Feature(adequacy.source_support, "source", stage=1),
    "distortion": Feature(adequacy.distortion, "source", stage=1),
    "picture_similarity": Feature(adequacy.picture_similarity, "tower", stage=2),
}


def decoder_feature(name: str) -> Feature:
    return Feature(partial(decoder.decoder_feature, name.removeprefix(DECODER_PREFIX)))

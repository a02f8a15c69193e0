"""The features by name. Each is a function from a segment's `Evidence`, or a `Batch`, to a number per hypothesis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ...indexer.stores.statistics import LM_ORDERS
from . import adequacy, consensus, decoder, fluency, gender, pivots, sight, surface, vocabulary
from .evidence import Batch, Evidence

DECODER_PREFIX = "decoder:"


@dataclass(frozen=True)
class SegmentFeature:
    compute: Callable[[Evidence], ArrayLike]
    # "source", "captions", "picture" (one with neighbours), "tower" (that and a text tower), or "sight"
    # (any picture and a multilingual text tower).
    needs: str | None = None
    stage: int = 0  # from 1, it is spent on a shortlist, and so must judge each hypothesis on its own


@dataclass(frozen=True)
class BatchFeature:
    """One so cheap that a call per segment would be most of its cost. Its values count only where `needs` is met."""

    compute: Callable[[Batch], np.ndarray]
    needs: str | None = None
    stage = 0


Feature = SegmentFeature | BatchFeature

COUNTED: dict[str, Feature] = {
    "decoder": BatchFeature(decoder.decoder),
    "decoder_margin": BatchFeature(decoder.decoder_margin),
    "proposal_edits": BatchFeature(partial(decoder.decoder_feature, decoder.PROPOSAL_EDITS)),
    "proposal_gain": BatchFeature(partial(decoder.decoder_feature, decoder.PROPOSAL_GAIN)),
    "model_odds": BatchFeature(decoder.model_odds),
    "departure": BatchFeature(decoder.departure),
    **{f"frequency_{n}": BatchFeature(partial(consensus.ngram_frequency, n)) for n in (1, 2, 3, 4)},
    **{f"posterior_{n}": BatchFeature(partial(consensus.ngram_posterior, n)) for n in (1, 2, 3, 4)},
    "length_posterior": BatchFeature(consensus.length_posterior),
    "length": BatchFeature(surface.length),
    "length_ratio": BatchFeature(surface.length_ratio, "source"),
    "character_ratio": BatchFeature(surface.character_ratio),
    "question": BatchFeature(surface.question, "captions"),
    "punctuation": BatchFeature(surface.punctuation),
    "repeated_words": BatchFeature(surface.repeated_words, "captions"),
    "unknown_words": BatchFeature(surface.unknown_words, "captions"),
    "copied_words": BatchFeature(surface.copied_words, "source"),
    **{f"lm_{n}": BatchFeature(partial(fluency.language_model, n), "captions") for n in LM_ORDERS},
    "relevance": SegmentFeature(pivots.relevance, "captions"),
    "pivot_model": BatchFeature(pivots.pivot_model, "captions"),
    "picture_words": BatchFeature(partial(pivots.picture_association, 1), "picture"),
    "picture_bigrams": BatchFeature(partial(pivots.picture_association, 2), "picture"),
}
# These need word lists, a dictionary or a network.
FEATURES: dict[str, Feature] = COUNTED | {
    "proposal_sense": BatchFeature(partial(decoder.decoder_feature, decoder.PROPOSAL_SENSE)),
    "proposal_odds": BatchFeature(partial(decoder.decoder_feature, decoder.PROPOSAL_ODDS)),
    "proposal_word": BatchFeature(partial(decoder.decoder_feature, decoder.PROPOSAL_WORD)),
    "proposal_label": BatchFeature(decoder.proposal_label),
    "familiarity": BatchFeature(fluency.familiarity, "captions"),
    "unguided_departure": BatchFeature(fluency.unguided_departure),
    "unlisted_words": SegmentFeature(vocabulary.unlisted_words),
    "respelled_words": SegmentFeature(vocabulary.respelled_words),
    "foreign_words": SegmentFeature(vocabulary.foreign_words, "source"),
    "dictionary_coverage": SegmentFeature(vocabulary.dictionary_coverage, "source"),
    "dropped_words": SegmentFeature(vocabulary.dropped_words, "source"),
    "unsupported_words": SegmentFeature(vocabulary.unsupported_words, "source"),
    "disagreeing_nouns": SegmentFeature(vocabulary.disagreeing_nouns, "source"),
    "source_similarity": SegmentFeature(adequacy.source_similarity, "source", stage=1),
    "source_coverage": SegmentFeature(adequacy.source_coverage, "source", stage=1),
    "source_support": SegmentFeature(adequacy.source_support, "source", stage=1),
    "distortion": SegmentFeature(adequacy.distortion, "source", stage=1),
    "picture_similarity": SegmentFeature(adequacy.picture_similarity, "tower", stage=2),
    "picture_reading": SegmentFeature(sight.picture_reading, "sight", stage=2),
    "picture_gender": SegmentFeature(gender.picture_gender, "sight", stage=2),
}


def decoder_feature(name: str) -> Feature:
    return BatchFeature(partial(decoder.decoder_feature, name.removeprefix(DECODER_PREFIX)))

"""What the first pass thought of its hypotheses."""

import numpy as np

from .evidence import Evidence

# Features of the hypotheses that pivots propose. Saved lists carry them beside the decoder's own.
PROPOSAL_EDITS, PROPOSAL_GAIN = "ProposalEdits", "ProposalGain"


def decoder(evidence: Evidence) -> np.ndarray:
    """The decoder's total, d in the paper."""
    return evidence.words.scores


def decoder_margin(evidence: Evidence) -> np.ndarray:
    """How far a hypothesis is behind the best, whatever the scale of the scores and the length of the list."""
    return evidence.words.margins


def decoder_feature(name: str, evidence: Evidence) -> np.ndarray:
    """One of the decoder's own. A sparse feature is zero where it is absent."""
    return np.array([hypothesis.features.get(name, 0.0) for hypothesis in evidence.words.hypotheses])

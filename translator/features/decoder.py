"""What the first pass thought of its hypotheses."""

import numpy as np

from .evidence import Batch

# Features of the hypotheses that pivots propose. Saved lists carry them beside the decoder's own.
PROPOSAL_EDITS, PROPOSAL_GAIN = "ProposalEdits", "ProposalGain"
PROPOSAL_SENSE, PROPOSAL_ODDS = "ProposalSense", "ProposalOdds"  # the picture settled on it, and how surely
PROPOSAL_WORD = "ProposalWord"  # it has a dictionary's word for one that the model missed
PROPOSAL_COST = "ProposalCost"  # the nats that the model charged for such a sense or word
PROPOSAL_FEATURES = PROPOSAL_EDITS, PROPOSAL_GAIN, PROPOSAL_SENSE, PROPOSAL_ODDS, PROPOSAL_WORD, PROPOSAL_COST
NEAR_MATCH = "NearMatch"  # it is a person's translation of a similar sentence, repaired; and how similar

_NATS_PER_MARGIN = 0.8
_LABEL = 4  # words


def decoder(batch: Batch) -> np.ndarray:
    """The decoder's total, d in the paper."""
    return batch.words.scores


def decoder_margin(batch: Batch) -> np.ndarray:
    """How far a hypothesis is behind the best, whatever the scale of the scores and the length of the list."""
    return batch.words.margins


def model_odds(batch: Batch) -> np.ndarray:
    """The log of how much likelier than its best the model finds a hypothesis, which shows how sure the model is.

    It is the best judge of grammar that we have, but none of words that it has hardly seen, so their cost is left out.
    A list without probabilities is taken to be as close as lists usually are.
    """
    given = np.array([hypothesis.features.get("LogProb", np.nan) for hypothesis in batch.words.hypotheses])
    odds = given - given[batch.lists.spread(batch.lists.offsets[:-1])] + decoder_feature(PROPOSAL_COST, batch)
    return np.where(np.isfinite(batch.list_sums(odds)), odds, _NATS_PER_MARGIN * batch.words.margins)


def proposal_label(batch: Batch) -> np.ndarray:
    """A dictionary's word counts for more in a label than in a sentence, where the model has context to go by."""
    lengths = np.array([max(len(segment.source.split()), _LABEL) for segment in batch.segments])
    return decoder_feature(PROPOSAL_WORD, batch) * batch.lists.spread(_LABEL / lengths)


def departure(batch: Batch) -> np.ndarray:
    """1 for all but the decoder's best and its equals, so that a change needs a reason."""
    return (batch.words.margins < 0) | (decoder_feature(PROPOSAL_EDITS, batch) > 0)


def decoder_feature(name: str, batch: Batch) -> np.ndarray:
    """A feature that the decoder reported. A sparse feature is zero where it is absent."""
    return np.array([hypothesis.features.get(name, 0.0) for hypothesis in batch.words.hypotheses], np.float64)

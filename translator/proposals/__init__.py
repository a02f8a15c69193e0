"""Hypotheses that the decoder missed, made by putting the pivots' words into those that it found.

A word is proposed only as the translation of a word of the source that a hypothesis lacks, so nothing gets in
just because the picture shows it. The model then scores each proposal, and the reranker chooses among them all.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..facts import FactChecker
from ..features.decoder import PROPOSAL_EDITS, PROPOSAL_GAIN
from ..features.evidence import Evidence
from ..first_pass.neural import NeuralFirstPass
from ..nbest import Hypothesis
from ..ranking import FeatureTable, shortlist
from ..reranker import Reranker
from ..segments import Segment
from .editing import Proposal, best_edits
from .lexicon import build_lexicon

_BASES = 4
_PROPOSALS = 8


def with_proposals(segments: Sequence[Segment], reranker: Reranker, first_pass: NeuralFirstPass) -> list[Segment]:
    """The same segments with longer lists. The decoder's best stays the first."""
    drafts = [_propose(reranker, evidence) if len(evidence.words) else [] for evidence in reranker.gather(segments)]
    scored = iter(
        first_pass.score([(s.source, own.text) for s, texts in zip(segments, drafts, strict=True) for own in texts])
    )
    extended = []
    for segment, proposals in zip(segments, drafts, strict=True):
        added = [_marked(own, p, segment.hypotheses[0]) for p in proposals if (own := next(scored))]
        extended.append(replace(segment, hypotheses=sorted([*segment.hypotheses, *added], key=lambda h: -h.score)))
    return extended


def _propose(reranker: Reranker, evidence: Evidence) -> list[Proposal]:
    weights, (allowed, _) = reranker.model_for(evidence).stages[0].weights, reranker.admit(evidence)
    scores = FeatureTable(evidence, reranker.features(weights)).scores(weights, allowed)
    bases = [evidence.texts[row] for row in shortlist(evidence, allowed, scores, _BASES)]
    rows = evidence.pivots.matches.rows
    if evidence.neighbours:  # also captions that share no word with the list, as the right word may be in none of it
        rows = np.union1d(rows, evidence.collection.ragged("image_captions").take(evidence.neighbours.images).values)
    proposals = best_edits(evidence, build_lexicon(evidence, bases, rows), bases, 2 * _PROPOSALS)
    checker = FactChecker(evidence.collection, evidence.source_language)
    _, *lost = checker.lost(evidence.source, [evidence.texts[allowed[0]], *(own.text for own in proposals)])
    return [own for own, facts in zip(proposals, lost, strict=True) if not facts][:_PROPOSALS]


def _marked(scored: Hypothesis, proposal: Proposal, best: Hypothesis) -> Hypothesis:
    features = {**scored.features, PROPOSAL_EDITS: proposal.edits, PROPOSAL_GAIN: proposal.gain}
    return Hypothesis(scored.text, min(scored.score, best.score), features)

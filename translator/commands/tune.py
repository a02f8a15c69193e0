"""`pivots tune`: from a development set to a weights file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...indexer.pictures.picture import Picture
from ...indexer.runtime.errors import InputError, LeakError
from ...indexer.runtime.files import PathLike, Paths
from ...indexer.runtime.keywords import takes
from ...indexer.runtime.outputs import check_outputs
from ...indexer.runtime.progress import counted, log
from ...indexer.stores.collection import Collection
from ...indexer.stores.records import Mark, id_array, identity_keys
from ..evaluation.metrics import Metric
from ..evaluation.scorer import Scorer
from ..evaluation.significance import interval, resampled_scores
from ..loading import retrieval_overrides
from ..pipeline import Translator
from ..rerank.weights import LinearModel, Weights
from ..segment import Segment
from ..tuning.cascade import tune_cascade
from ..tuning.expected_score import OBJECTIVES
from ..tuning.stepwise import tune_stepwise, widest_reach
from .reading import AlignedFiles, input_files, read_segments


@dataclass(frozen=True, kw_only=True)
class TuneJob(AlignedFiles):
    ref: Paths = field()
    metric: str = "bleu"
    output: PathLike | None = None
    overwrite: bool = False


@takes(TuneJob)
def tune(job: TuneJob) -> Weights:
    """Fit a method to a development set. The keywords are the options of the command.

    The retrieval settings among them stay fixed. `weights`, or else the defaults, are the starting point.
    """
    metric, fixed = job.metric.lower(), retrieval_overrides(job)
    check_outputs([job.output], input_files(job), job.overwrite)
    if metric not in OBJECTIVES:
        raise InputError(f"cannot tune for {metric!r}; --metric takes {' or '.join(OBJECTIVES)}")
    translator = Translator.of(job)
    reranker, start, tuner = translator.reranker, translator.reranker.weights, translator.reranker.method.tuner
    segments, references = read_segments(job, translator)
    _refuse_leaks(reranker.collection, segments)
    if translator.phrase_decoder:
        from ..tuning.decoder import tune_decoder

        sources, scorer = [s.source for s in segments], Scorer(references, [metric], job.lowercase, job.tokenize)
        start = replace(
            start, first_pass=tune_decoder(translator.phrase_decoder, sources, scorer.first, OBJECTIVES[metric])
        )
    elif not tuner:
        raise InputError(f"the method {start.method} has nothing to tune; choose another --method")
    reach = widest_reach(start.retrieval, fixed) if tuner == "stepwise" else start.retrieval
    segments = with_lists(translator.reweighted(replace(start, retrieval=reach)), segments)
    usable = [at for at, s in enumerate(segments) if s.hypotheses and any(lines[at].strip() for lines in references)]
    if len(usable) < 2:
        raise InputError("fewer than two segments have both a list and a reference; check --ref and --nbest")
    segments = [segments[at] for at in usable]
    lists = [[hypothesis.text for hypothesis in segment.hypotheses or ()] for segment in segments]
    scorer = Scorer([[lines[at] for at in usable] for lines in references], [metric], job.lowercase, job.tokenize)
    scorer.check(str(job.nbest or "the translation"), [texts[0] for texts in lists])
    statistics = scorer.first.statistics(lists)

    firsts = np.array([rows[0] for rows in statistics])
    weights, choices = start, {"tuned": firsts}
    if tuner == "stepwise":
        weights, choices = tune_stepwise(reranker, segments, statistics, scorer.first, fixed)
    elif tuner == "cascade":
        weights, choices = tune_cascade(reranker, segments, statistics, OBJECTIVES[metric])
    encoder = reranker.encoders.sentences.name if reranker.method.runs_networks else None
    report = _report(scorer.first, firsts, choices)
    weights = replace(weights, sentence_encoder=encoder, first_pass=start.first_pass, tuning=report)
    if job.output:
        weights.save(job.output)
    return weights


def with_lists(translator: Translator, segments: Sequence[Segment]) -> list[Segment]:
    """The segments as the reranker gets them. Its choices are not wanted, so it runs only its first, cheap stage."""
    cheap = translator.reranker.weights.with_models(lambda model: LinearModel(model.stages[0].weights))
    translations = counted(translator.reweighted(cheap).run(segments), "Decoding", len(segments), "segments")
    return [translation.segment for translation in translations]


def _report(metric: Metric, decoder: np.ndarray, choices: dict[str, np.ndarray]) -> dict[str, Any]:
    """Log and return the scores of the statistics of each segment's choice."""
    scores = {name: float(metric.score(rows.sum(axis=0))) for name, rows in {"decoder": decoder, **choices}.items()}
    report = {"metric": metric.label, "signature": metric.signature, "segments": len(decoder), **scores}
    log.info(
        f"{metric.label} on {len(decoder):,} segments: decoder {scores['decoder']:.2f}, tuned {scores['tuned']:.2f}."
    )
    if "cross_validated" in choices:
        low, high = interval(resampled_scores(metric, choices["cross_validated"]) - resampled_scores(metric, decoder))
        report["gain_interval"] = [low, high]
        gain = scores["cross_validated"] - scores["decoder"]
        log.info(f"Cross-validated gain: {gain:+.2f} (95% interval {low:+.2f} to {high:+.2f}).")
        if low <= 0:
            log.warning("This set is too small to show a gain, or there is none; add segments before relying on it.")
    return report


def _refuse_leaks(collection: Collection, segments: Sequence[Segment]) -> None:
    pictures = list({s.image.name: s.image for s in segments if isinstance(s.image, Picture)}.values())
    leaks = {p.name: same[0] for p, same in zip(pictures, collection.same_pictures(pictures), strict=True) if same}
    if leaks:
        name, image = next(iter(leaks.items()))
        indexed = next((g.picture.name for g in collection.picture_groups(id_array([image])) if g.picture), name)
        copy = "" if name == indexed else f" (indexed as {indexed})"
        raise LeakError(
            f"{len(leaks):,} tuning pictures are in the index, such as {name}{copy}, so their captions would "
            "give away the references; rebuild it with `pivots index --exclude LIST`"
        )
    departed = set(collection.marks(Mark.DEPARTED).tolist())
    if counted_in := [picture.name for picture in pictures if departed.intersection(identity_keys(picture))]:
        raise LeakError(
            f"{len(counted_in):,} tuning pictures, such as {counted_in[0]}, were removed from the index, but its "
            "language models still hold their captions; run `pivots compact`"
        )

"""`pivots tune`: from a development set to a weights file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...indexer.errors import InputError, LeakError
from ...indexer.files import PathLike, Paths, as_paths, check_outputs
from ...indexer.progress import log
from ...indexer.stores.generation import Generation
from ..evaluation import by_segment
from ..evaluation.metrics import Normalisation, bleu
from ..inputs import Inputs
from ..reranker import Reranker
from ..segments import Segment
from ..weights import DEFAULT_METHOD, Weights
from .stepwise import StepwiseSearch, widest_reach


def tune(
    *,
    ref: Paths,
    method: str | None = None,
    lowercase: bool = False,
    tokenize: str = "13a",
    kn: int | None = None,
    km: int | None = None,
    kr: int | None = None,
    neighbours: int | None = None,
    cutoff: float | None = None,
    output: PathLike | None = None,
    **inputs: Any,
) -> Weights:
    """Fit a method to a development set. `inputs` are the fields of `Inputs`.

    Those of `kn` to `cutoff` that are given stay fixed.
    """
    given, references = Inputs(**inputs), as_paths(ref)
    check_outputs([output], [*given.files(), *references])
    settings = {"kn": kn, "km": km, "kr": kr, "neighbours": neighbours, "cutoff": cutoff}
    fixed = {name for name, value in settings.items() if value is not None}
    start = Weights.default(method or DEFAULT_METHOD).overridden(settings)
    if start.method == "decoder":
        raise InputError("the method decoder has nothing to tune; choose another --method")
    finder = given.finder()
    segments, lines = given.read(finder.store.generation.manifest, start.method, references)
    _refuse_leaks(finder.store.generation, segments)
    usable = [(s, own) for s, own in zip(segments, by_segment(lines), strict=True) if s.hypotheses and any(own)]
    if not usable:
        raise InputError("no segment has both a list and a reference; check --ref and --nbest")
    segments = [segment for segment, _ in usable]
    metric = bleu([own for _, own in usable], Normalisation(lowercase, tokenize))
    statistics = metric.statistics([[h.text for h in segment.hypotheses] for segment in segments])

    probes = Reranker(finder, start).probes(segments, widest_reach(start.retrieval, fixed))
    retrieval, q = StepwiseSearch(start.method, finder, probes, statistics, metric).run(start.retrieval, fixed)
    report: dict[str, Any] = {
        "metric": metric.label,
        "signature": metric.signature,
        "segments": len(segments),
    }
    weights = Weights(start.method, retrieval, {"decoder": 1.0, "relevance": q}, report)
    choices = [translation.choice for translation in Reranker(finder, weights).rerank(segments)]
    report["decoder"] = float(metric.score(np.sum([own[0] for own in statistics], axis=0)))
    report["tuned"] = float(
        metric.score(np.sum([own[at] for own, at in zip(statistics, choices, strict=True)], axis=0))
    )
    log.info(
        f"{metric.label} on {len(segments):,} segments: decoder {report['decoder']:.2f}, tuned {report['tuned']:.2f}."
    )
    if output:
        weights.save(output)
    return weights


def _refuse_leaks(collection: Generation, segments: Sequence[Segment]) -> None:
    leaks = {
        s.picture.name: collection.image_name(same[0])
        for s in segments
        if s.picture and len(same := collection.same_pictures(s.picture))
    }
    if leaks:
        name, indexed = next(iter(leaks.items()))
        copy = "" if name == indexed else f" (indexed as {indexed})"
        raise LeakError(
            f"{len(leaks):,} tuning pictures are in the index, such as {name}{copy}, so their captions would "
            "give away the references; rebuild it with `pivots index --exclude LIST`"
        )

"""`pivots translate`: from N-best lists to a line per segment."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import orjson

from ..indexer.errors import InputError
from ..indexer.files import PathLike, check_outputs, write_text
from ..indexer.progress import log, progress_bar
from .inputs import Inputs
from .pivot_finder import PivotFinder
from .reranker import Reranker
from .segments import Segment
from .translation import Translation
from .weights import DEFAULT_METHOD, Weights


def translate(
    *,
    method: str | None = None,
    weights: Weights | PathLike | None = None,
    kn: int | None = None,
    km: int | None = None,
    kr: int | None = None,
    neighbours: int | None = None,
    cutoff: float | None = None,
    own_captions: bool = False,
    output: PathLike | IO[str] | None = None,
    explain: PathLike | None = None,
    **inputs: Any,
) -> list[str]:
    """Choose a translation for each segment. `inputs` are the fields of `Inputs`.

    `weights` carries its own method and settings, which `kn` to `cutoff` override.
    """
    given = Inputs(**inputs)
    weights_file = None if isinstance(weights, Weights) else weights
    output_file = output if isinstance(output, str | os.PathLike) else None
    check_outputs([output_file, explain], [*given.files(), weights_file])
    model = choose_weights(method, weights).overridden(
        {"kn": kn, "km": km, "kr": kr, "neighbours": neighbours, "cutoff": cutoff}
    )
    reranker = Reranker(given.finder(own_captions), model)
    segments, _ = given.read(reranker.finder.store.generation.manifest, model.method)
    _report_overlap(reranker.finder, segments)

    texts = []
    with ExitStack() as stack:
        lines = stack.enter_context(write_text(output)) if isinstance(output, str | os.PathLike) else output
        records = stack.enter_context(write_text(explain)) if explain else None
        for position, translation in enumerate(_counted(reranker.rerank(segments), len(segments))):
            texts.append(translation.text)
            if lines:
                lines.write(re.sub(r"[\r\n]+", " ", translation.text) + "\n")
            if records:
                records.write(orjson.dumps({"id": position} | translation.explain()).decode() + "\n")
    return texts


def choose_weights(method: str | None, weights: Weights | PathLike | None) -> Weights:
    if weights is None:
        return Weights.default(method or DEFAULT_METHOD)
    model = weights if isinstance(weights, Weights) else Weights.load(weights)
    if method and method != model.method:
        raise InputError(f"the weights are for {model.method}, not {method}; leave out --method or --weights")
    return model


def _report_overlap(finder: PivotFinder, segments: Sequence[Segment]) -> None:
    pictures = {segment.picture for segment in segments if segment.picture}
    if pictures:
        known = sum(len(finder.store.generation.same_pictures(picture)) > 0 for picture in pictures)
        use = "may be pivots" if finder.own_captions else "are not their pivots"
        note = f"; their own captions {use}" if known else ""
        log.info(f"{known:,} of {len(pictures):,} pictures are in the index{note}.")


def _counted(translations: Iterable[Translation], total: int) -> Iterator[Translation]:
    """The same translations, with a progress bar and a summary."""
    changed, fallbacks = 0, Counter[str]()
    with progress_bar("Reranking", total, "segments") as bar:
        for translation in translations:
            changed += translation.changed
            fallbacks.update(filter(None, [translation.fallback]))
            bar.update()
            yield translation
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in fallbacks.most_common())
    note = f" {fallbacks.total():,} fell back to text pivots ({reasons})." if fallbacks else ""
    log.info(f"Changed {changed:,} of {total:,} translations.{note}")

"""`pivots translate`: from N-best lists to a line per segment."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import orjson

from ..indexer.files import PathLike, check_outputs, write_text
from ..indexer.progress import log, progress_bar
from .inputs import Inputs
from .nbest.writing import moses_lines
from .pivot_finder import PivotFinder
from .segments import Segment
from .translation import Translation


def translate(
    *,
    output: PathLike | IO[str] | None = None,
    explain: PathLike | None = None,
    nbest_out: PathLike | None = None,
    **inputs: Any,
) -> list[str]:
    """Choose a translation for each segment. `inputs` are the fields of `Inputs`."""
    given = Inputs(**inputs)
    output_file = output if isinstance(output, str | os.PathLike) else None
    check_outputs([output_file, explain, nbest_out], given.files())
    reranker = given.reranker()
    segments, _ = given.read(reranker)
    _report_overlap(reranker.finder, segments)
    for name in reranker.extra:
        if not reranker.weights.model.weights.get(name):
            log.warning(f"The feature {name} has no weight, so it changes nothing; `pivots tune` gives it one.")

    texts = []
    with ExitStack() as stack:
        lines = stack.enter_context(write_text(output)) if isinstance(output, str | os.PathLike) else output
        records, lists = (stack.enter_context(write_text(path)) if path else None for path in (explain, nbest_out))
        for position, translation in enumerate(_counted(reranker.rerank(segments), len(segments))):
            texts.append(translation.text)
            if lines:
                lines.write(re.sub(r"[\r\n]+", " ", translation.text) + "\n")
            if records:
                records.write(orjson.dumps({"id": position} | translation.explain()).decode() + "\n")
            if lists:
                lists.writelines(moses_lines(position, translation.reranked()))
    return texts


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

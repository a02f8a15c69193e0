"""What a run writes besides its translations."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import orjson

from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, as_paths
from ...indexer.runtime.outputs import write_output
from ...indexer.runtime.progress import log
from ..catalogue.rows import Record
from ..explain.account import Account, account_of
from ..formats.writing import moses_lines
from ..pipeline import Translator
from ..rerank.translation import Translation

SHOWN_PIVOTS = 10


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The options of the same names on the command line."""

    explain: PathLike | None = None
    nbest_out: PathLike | None = None
    report: PathLike | None = None
    run: str | None = None
    shown_pivots: int | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.shown_pivots is not None and self.shown_pivots < 1:
            raise InputError(f"--shown-pivots is {self.shown_pivots}; give a number of at least 1")
        if self.shown_pivots and not self.report and self.run is None:
            raise InputError("--ref and --shown-pivots go with --report or --run; add one of those")

    @property
    def files(self) -> list[PathLike | None]:
        return [self.explain, self.nbest_out, self.report]

    def for_language(self, language: str, languages: int) -> Self:
        explain, lists, report = (file and for_language(file, language, languages) for file in self.files)
        return replace(self, explain=explain, nbest_out=lists, report=report)


def for_language(path: PathLike, language: str, languages: int) -> Path:
    """The name of a file that is written once for each of the `languages` of a run."""
    if languages > 1 and "{language}" not in os.fspath(path):
        raise InputError(f"{path}: is written for each language; put {{language}} into its name")
    return Path(os.fspath(path).replace("{language}", language))


@contextmanager
def recording(
    outputs: Outputs,
    translator: Translator,
    mode: int,
    references: Sequence[Sequence[str]] = (),
    lowercase: bool = False,
    tokenize: str | None = None,
) -> Iterator[Record]:
    """Each output appears when the block ends without an error."""
    reranker, changed, fallbacks = translator.reranker, Counter[bool](), Counter[str]()
    with ExitStack() as stack:
        takers: list[Callable[[Account], None]] = []
        if outputs.run is not None:  # entered first, so that a cluster that fails at the end costs no other output
            from ..explain.kibana.runs import writing_run

            takers.append(stack.enter_context(writing_run(outputs.run, reranker.finder.store, reranker.weights.method)))
        if outputs.report:
            from ..evaluation.scorer import Scorer
            from ..explain.report import METRICS, reporting

            scorer = Scorer(references, METRICS, lowercase, tokenize) if references else None
            folders = as_paths(translator.options.images)
            takers.append(stack.enter_context(reporting(outputs.report, reranker, folders, scorer, mode)))
        explained = stack.enter_context(write_output(outputs.explain, mode)) if outputs.explain else None
        lists = stack.enter_context(write_output(outputs.nbest_out, mode)) if outputs.nbest_out else None

        def record(position: int, translation: Translation) -> None:
            changed[translation.changed] += 1
            fallbacks.update(filter(None, [translation.fallback]))
            if explained:
                print(orjson.dumps({"id": position} | translation.explain()).decode(), file=explained)
            if lists:
                lists.writelines(moses_lines(position, translation.reranked()))
            if takers:
                lines = [file[position] for file in references]
                account = account_of(position, translation, lines, outputs.shown_pivots or SHOWN_PIVOTS)
                for take in takers:
                    take(account)

        yield record
    reasons = ", ".join(f"{reason}: {number:,}" for reason, number in fallbacks.most_common())
    note = f" {fallbacks.total():,} fell back to text pivots ({reasons})." if fallbacks else ""
    if changed.total() > 1:
        log.info(f"Changed {changed[True]:,} of the decoder's {changed.total():,} translations.{note}")

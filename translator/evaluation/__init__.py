"""`pivots evaluate`: scores of systems against references."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...indexer.errors import InputError
from ...indexer.files import PathLike, Paths, as_paths
from ..segments import read_aligned
from .metrics import Normalisation, bleu


@dataclass(frozen=True)
class SystemScores:
    """Each mapping is keyed by lower-case metric name."""

    name: str
    scores: dict[str, float]
    p_values: dict[str, float]
    signatures: dict[str, str]


def evaluate(*systems: PathLike, ref: Paths, lowercase: bool = False, tokenize: str = "13a") -> list[SystemScores]:
    references = as_paths(ref)
    files = read_aligned([*references, *systems])
    metric = bleu(by_segment(files[: len(references)]), Normalisation(lowercase, tokenize))
    return [
        SystemScores(
            str(path),
            {"bleu": float(metric.score(metric.rows(lines).sum(0)))},
            {},
            {"bleu": metric.signature},
        )
        for path, lines in zip(systems, files[len(references) :], strict=True)
    ]


def by_segment(files: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each segment's references. A blank line is none, unless all are blank."""
    if not files or not any(line.strip() for lines in files for line in lines):
        raise InputError("there are no references; give --ref a file with a line per segment")
    return [[line for line in lines if line.strip()] or [""] for lines in zip(*files, strict=True)]

"""`--report`: one page, complete in itself, that shows why each translation was chosen."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from ....indexer.runtime.files import PathLike
from ....indexer.runtime.outputs import write_output
from ....indexer.runtime.progress import log
from ...evaluation.scorer import Scorer
from ...rerank.reranker import Reranker
from ..account import Account
from .entries import entry_of
from .thumbnails import Thumbnails

MAX_SEGMENTS = 5_000  # beyond which the pictures make a page too large to send or open
METRICS = ("bleu", "chrf")


@contextmanager
def reporting(
    path: PathLike, reranker: Reranker, folders: Sequence[Path], scorer: Scorer | None, mode: int
) -> Iterator[Callable[[Account], None]]:
    thumbnails = Thumbnails(folders)
    entries: list[dict[str, Any]] = []
    systems: dict[str, list[str]] = {"decoder": [], "chosen": []}
    fallbacks = Counter[str]()

    def take(account: Account) -> None:
        systems["decoder"].append(account.decoder)
        systems["chosen"].append(account.translation.text)
        fallbacks.update(filter(None, [account.translation.fallback]))
        if len(entries) < MAX_SEGMENTS:
            entries.append(entry_of(account, thumbnails))

    with write_output(path, mode) as file:
        yield take
        total = len(systems["chosen"])
        summary = {
            "method": reranker.weights.method,
            "language": reranker.collection.manifest.language,
            "segments": total,
            "changed": sum(before != after for before, after in zip(*systems.values(), strict=True)),
            "fallbacks": fallbacks.most_common(),
            "scores": _scores(scorer, systems) if scorer else [],
        }
        file.write(_page({"summary": summary, "segments": entries, "pictures": thumbnails.made()}))
    if total > len(entries):
        log.warning(f"{path} shows the first {len(entries):,} of {total:,} segments; --run and --explain hold all.")


def _scores(scorer: Scorer, systems: dict[str, list[str]]) -> list[dict[str, Any]]:
    scorer.check("the translation", systems["chosen"])
    before, after = scorer.compare(list(systems.items()))
    return [
        {
            "name": metric.label,
            "before": before.scores[key],
            "after": after.scores[key],
            "p": after.p_values[key],
            "signature": after.signatures[key],
        }
        for key, metric in scorer.metrics.items()
    ]


def _page(data: dict[str, Any]) -> str:
    """Users' text goes in as JSON with no `<`, and the page's policy lets only its own script run."""
    page, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    text = orjson.dumps(data).decode().replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, digest=digest, data=text)

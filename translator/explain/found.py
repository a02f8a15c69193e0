"""The result of a search, and the ways to print it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import regex

from ...indexer.pictures.detector import MODEL_LABELLED
from ...indexer.runtime.errors import InputError
from ..retrieval.hits import Hit


@dataclass(frozen=True)
class Found:
    hits: Sequence[Hit]
    _sent: Sequence[dict[str, Any]] | None = None

    @property
    def requests(self) -> Sequence[dict[str, Any]]:
        """The `index` and the `body` of each search that Elasticsearch was sent, in order."""
        if self._sent is None:
            raise InputError(
                "an index in a folder or in format 1 sends no requests; give a cluster's, after `pivots compact`"
            )
        return self._sent

    def console(self) -> str:
        """The requests for Kibana's console. A vector would fill screens if it were indented."""
        blocks = []
        for request in self.requests:
            lines = ",\n".join(f'  "{key}": {orjson.dumps(part).decode()}' for key, part in request["body"].items())
            blocks.append(f"GET /{request['index']}/_search\n{{\n{lines}\n}}")
        return "\n\n".join(blocks) or "# No request was needed."

    def table(self) -> str:
        """Columns that are empty throughout are left out."""
        from tabulate import tabulate

        rows = [
            {
                "Score": _number(hit.score),
                "Text": _number(hit.text_score),
                "Distance": _number(hit.distance),
                "Picture": _printable(hit.image or ""),
                "Caption": _printable(hit.caption),
                "Matched": " ".join(hit.matched),
                "Categories": _printable(", ".join(hit.categories))
                + f" ({MODEL_LABELLED})" * (hit.category_origin == MODEL_LABELLED),
            }
            for hit in self.hits
        ]
        if not rows:
            return "No caption matches."
        columns = {name: [row[name] for row in rows] for name in rows[0] if any(row[name] for row in rows)}
        return tabulate(columns, "keys", disable_numparse=True)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"


def _printable(text: str) -> str:
    """Without line breaks, and without the control characters that a terminal would obey."""
    return regex.sub(r"[\s\p{Cc}]+", " ", text)

"""What a run writes besides its translations."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from typing import Any, Self

import orjson

from ..indexer.files import PathLike, write_text
from ..indexer.progress import log
from .inputs import Inputs
from .nbest.writing import moses_lines
from .reranker import Reranker
from .translation import Translation

Record = Callable[[int, Translation], None]  # takes each segment's position and translation, in order


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The options of the same names on the command line."""

    explain: PathLike | None = None
    nbest_out: PathLike | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Moves its own fields out of `options`."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    def files(self) -> list[PathLike | None]:
        return [self.explain, self.nbest_out]

    @property
    def wanted(self) -> bool:
        return self != type(self)()

    @contextmanager
    def recording(self, given: Inputs, reranker: Reranker) -> Iterator[Record]:
        """Each output appears when the block ends without an error."""
        with ExitStack() as stack:
            recorders = [stack.enter_context(_summary())]
            if self.explain:
                recorders.append(stack.enter_context(_explanations(self.explain)))
            if self.nbest_out:
                recorders.append(stack.enter_context(_reranked_lists(self.nbest_out)))

            def record(position: int, translation: Translation) -> None:
                for recorder in recorders:
                    recorder(position, translation)

            yield record


@contextmanager
def _explanations(path: PathLike) -> Iterator[Record]:
    with write_text(path) as file:
        yield lambda position, own: print(orjson.dumps({"id": position} | own.explain()).decode(), file=file)


@contextmanager
def _reranked_lists(path: PathLike) -> Iterator[Record]:
    with write_text(path) as file:
        yield lambda position, own: file.writelines(moses_lines(position, own.reranked()))


@contextmanager
def _summary() -> Iterator[Record]:
    changed, fallbacks = Counter[bool](), Counter[str]()

    def count(_: int, translation: Translation) -> None:
        changed[translation.changed] += 1
        fallbacks.update(filter(None, [translation.fallback]))

    yield count
    reasons = ", ".join(f"{reason}: {number:,}" for reason, number in fallbacks.most_common())
    note = f" {fallbacks.total():,} fell back to text pivots ({reasons})." if fallbacks else ""
    if changed.total() > 1:
        log.info(f"Changed {changed[True]:,} of the decoder's {changed.total():,} translations.{note}")

"""What an index says about itself."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from ..language import language_tag, tokenizer
from ..runtime.errors import StoreError
from ..runtime.files import file_digest

FORMAT = 2

_REMEMBERED = 50  # edits


@dataclass(frozen=True)
class Input:
    """A file or folder that an index was built from. Moved or edited, it is still the same input."""

    role: str
    name: str
    place: str  # a hash of the full path, which readers of a shared index need not learn
    content: str | None

    @classmethod
    def of(cls, role: str, path: Path) -> Self:
        path = path.resolve()
        content = file_digest(path).hex() if path.is_file() else None
        return cls(role, path.name, hashlib.sha256(bytes(path)).hexdigest(), content)

    @classmethod
    def of_address(cls, address: str) -> Self:
        return cls("captions", address.rpartition("/")[2], hashlib.sha256(address.encode()).hexdigest(), None)

    def is_among(self, others: Iterable["Input"]) -> bool:
        return any(
            self.role == other.role
            and (self.place == other.place or (self.content is not None and self.content == other.content))
            for other in others
        )


@dataclass(frozen=True)
class Edit:
    """One `add` or `remove` that changed an index. Copies of the index share its id."""

    name: str  # of its file
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Manifest:
    language: str  # without script and region
    idf: str  # "wordfreq" or "captions"
    encoder: str | None  # None for vectors of unknown origin, and for no vectors
    encoder_digest: str | None  # for an encoder in a folder
    width: int  # 0 without vectors
    captions: int
    images: int
    vectors: int
    inputs: Sequence[Input]
    digest: str = ""  # of the captions and pictures, as they were when the statistics were counted
    format: int = FORMAT
    tokenizer: int = tokenizer.VERSION
    language_tag: str | None = None  # with script or region, where the captions have one
    words: int = 0  # in the statistics
    categorised: int = 0  # pictures
    excluded: int = 0  # hashes of pictures that are kept out
    edits: Sequence[Edit] = field(default_factory=list)  # the latest since it was built from files
    uncounted: int = 0  # captions and pictures that came, went or changed since the statistics were counted

    @property
    def tag(self) -> str:
        return self.language_tag or language_tag(self.language)

    @property
    def contents(self) -> str:
        return f"{self.captions:,} captions and {self.images:,} pictures ({self.vectors:,} with vectors)"

    def after(self, edit: Edit, changed: int) -> Self:
        return replace(self, edits=[*self.edits, edit][-_REMEMBERED:], uncounted=self.uncounted + changed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any], where: str) -> Self:
        versions = record.get("format"), record.get("tokenizer")
        if versions[0] not in range(1, FORMAT + 1) or versions[1] != tokenizer.VERSION:
            raise StoreError(
                f"{where}: has format {versions[0]} and tokenizer {versions[1]}, but this release reads "
                f"up to {FORMAT} and {tokenizer.VERSION}; upgrade caption-pivots"
            )
        try:
            values = {known.name: record[known.name] for known in fields(cls) if known.name in record}
            values["inputs"] = [Input(**entry) for entry in record["inputs"]]
            values["edits"] = [Edit(**entry) for entry in record.get("edits", ())]
            return cls(**values)
        except (KeyError, TypeError):
            raise StoreError(f"{where}: its manifest is damaged; rebuild it with --replace") from None

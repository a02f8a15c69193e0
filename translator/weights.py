"""Methods, their settings, and the weights file that holds both."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from typing import Any, Self

import orjson

from ..indexer.errors import InputError
from ..indexer.files import PathLike, read_json, write_text

FORMAT = 1
PAPER_METHODS = ("txt", "cnn", "hca")
METHODS = ("decoder", *PAPER_METHODS)
DEFAULT_METHOD = "cnn"


@dataclass(frozen=True)
class Retrieval:
    kn: int = 0  # hypotheses whose words make the query; 0 for all
    km: int = 100  # pivots
    kr: int = 0  # hypotheses to choose among; 0 for all
    neighbours: int = 100  # nearest images whose captions count; 0 for all
    cutoff: float | None = None  # the distance d below which an image counts; None for any

    def __post_init__(self) -> None:
        for name, least in (("kn", 0), ("km", 1), ("kr", 0), ("neighbours", 0)):
            value = getattr(self, name)
            if type(value) is not int or not least <= value <= 10**9:
                raise InputError(f"{name} is {value!r}; give a whole number of at least {least}")
        if self.cutoff is not None and not (isinstance(self.cutoff, int | float) and self.cutoff >= 0):
            raise InputError(f"cutoff is {self.cutoff!r}; give a distance of at least 0")

    @property
    def radius(self) -> float:
        return math.inf if self.cutoff is None else self.cutoff


@dataclass(frozen=True)
class Weights:
    """A linear model over named features, with the retrieval settings that it was tuned for."""

    method: str
    retrieval: Retrieval
    weights: Mapping[str, float]
    tuning: Mapping[str, Any] = field(default_factory=dict)  # how it was made, and on what index

    @classmethod
    def default(cls, method: str) -> Self:
        check_method(method)
        return cls.from_json(orjson.loads(files(__package__).joinpath(f"defaults/{method}.json").read_bytes()))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        record = read_json(path)
        try:
            return cls.from_json(record)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{path}: not a weights file; make one with `pivots tune`") from None

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        if record["format"] != FORMAT:
            raise InputError(f"has format {record['format']}, not {FORMAT}; upgrade caption-pivots")
        check_method(record["method"])
        return cls(
            record["method"],
            Retrieval(**record["retrieval"]),
            _numbers(record["weights"]),
            dict(record.get("tuning", {})),
        )

    def save(self, path: PathLike) -> None:
        with write_text(path) as file:
            print(
                orjson.dumps({"format": FORMAT, **asdict(self)}, option=orjson.OPT_INDENT_2).decode(),
                file=file,
            )

    def overridden(self, settings: Mapping[str, Any]) -> Self:
        """With those of the retrieval `settings` that are not None."""
        given = {name: value for name, value in settings.items() if value is not None}
        return replace(self, retrieval=replace(self.retrieval, **given))


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"no method {method!r}; choose among {', '.join(METHODS)}")


def _numbers(weights: Mapping[str, Any]) -> dict[str, float]:
    for name, value in weights.items():
        if type(value) not in (int, float):
            raise InputError(f"the weight of {name} is {value!r}; give a number")
    return dict(weights)

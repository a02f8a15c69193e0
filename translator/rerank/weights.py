"""A method's linear models and retrieval settings, and the weights file that holds them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from typing import Any, Self

import orjson

from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, read_json
from ...indexer.runtime.outputs import write_output
from ..retrieval.pivots import Retrieval
from .methods import method_name

FORMAT = 1
# What a segment lacks, by whether it has a source and a picture.
LACKS = {(True, True): "", (True, False): "picture", (False, True): "source", (False, False): "source and picture"}


@dataclass(frozen=True)
class Shortlist:
    """A cheaper linear model, whose best `keep` hypotheses go on."""

    keep: int
    weights: Mapping[str, float]


@dataclass(frozen=True)
class LinearModel:
    """A weight for each named feature, applied to what is left after the shortlists."""

    weights: Mapping[str, float]
    shortlists: Sequence[Shortlist] = ()

    @property
    def stages(self) -> list[Shortlist]:
        return [*self.shortlists, Shortlist(1, self.weights)]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.stages for name in stage.weights))

    def before_last_stage(self) -> "LinearModel":
        return LinearModel(self.shortlists[-1].weights, self.shortlists[:-1]) if self.shortlists else self

    def adding(self, weights: Mapping[str, float]) -> "LinearModel":
        """With `weights` for the features that it does not have yet."""
        return self._changed(lambda old: {**old, **{name: weights[name] for name in weights if name not in old}})

    def leaving_out(self, feature: str) -> "LinearModel":
        return self._changed(lambda old: {name: weight for name, weight in old.items() if name != feature})

    def _changed(self, change: Callable[[Mapping[str, float]], Mapping[str, float]]) -> "LinearModel":
        shortlists = tuple(Shortlist(stage.keep, change(stage.weights)) for stage in self.shortlists)
        return LinearModel(change(self.weights), shortlists)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        shortlists = tuple(
            Shortlist(_whole(stage["keep"]), _numbers(stage["weights"])) for stage in record.get("shortlists", ())
        )
        if any(type(stage.keep) is not int or stage.keep < 1 for stage in shortlists):
            raise InputError("a shortlist must keep a whole number of hypotheses, at least 1")
        return cls(_numbers(record["weights"]), shortlists)


@dataclass(frozen=True)
class Weights:
    """A method's linear model, with the retrieval settings that it was tuned for."""

    method: str
    retrieval: Retrieval
    model: LinearModel
    without: Mapping[str, LinearModel] = field(default_factory=dict)  # for segments that lack something; see LACKS
    sentence_encoder: str | None = None
    first_pass: Mapping[str, Any] = field(default_factory=dict)  # for a model made by `pivots train`
    tuning: Mapping[str, Any] = field(default_factory=dict)  # how it was made

    def model_for(self, has_source: bool, has_picture: bool) -> LinearModel:
        return self.without.get(LACKS[has_source, has_picture], self.model)

    @property
    def names(self) -> set[str]:
        return {name for model in (self.model, *self.without.values()) for name in model.names}

    def with_models(self, change: Callable[[LinearModel], LinearModel]) -> Self:
        return replace(self, model=change(self.model), without={k: change(m) for k, m in self.without.items()})

    @classmethod
    def default(cls, method: str) -> Self:
        return cls.from_json(
            orjson.loads(files(__package__).joinpath(f"defaults/{method_name(method)}.json").read_bytes())
        )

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
        if str(record["format"]) not in (str(FORMAT), f"{FORMAT}.0"):
            raise InputError(f"has format {record['format']}, not {FORMAT}; upgrade caption-pivots")
        encoder = record.get("sentence_encoder")
        return cls(
            method_name(record["method"]),
            Retrieval(
                **{key: value if key == "cutoff" else _whole(value) for key, value in record["retrieval"].items()}
            ),
            LinearModel.from_json(record),
            {lack: LinearModel.from_json(model) for lack, model in record.get("without", {}).items()},
            encoder and str(encoder),
            dict(record.get("first_pass", {})),
            dict(record.get("tuning", {})),
        )

    def save(self, path: PathLike) -> None:
        record = asdict(self)
        head = {"format": FORMAT, "method": record.pop("method"), "retrieval": record.pop("retrieval")}
        parts = head | record.pop("model") | record
        with write_output(path) as file:
            text = orjson.dumps({key: part for key, part in parts.items() if part}, option=orjson.OPT_INDENT_2)
            print(text.decode(), file=file)


def _whole(number: Any) -> Any:
    """Some programs write 15 as 15.0."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _numbers(weights: Mapping[str, Any]) -> dict[str, float]:
    for name, value in weights.items():
        if type(value) not in (int, float):
            raise InputError(f"the weight of {name} is {value!r}; give a number")
    return dict(weights)

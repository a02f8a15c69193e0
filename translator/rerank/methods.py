"""The methods, a row each. Nothing else looks at a method's name."""

from dataclasses import dataclass
from typing import Literal

from ...indexer.runtime.errors import InputError
from ..features import COUNTED, FEATURES
from ..retrieval.pivots import Basis


@dataclass(frozen=True)
class Method:
    retrieval: Basis | None  # what its pivots are found by
    features: tuple[str, ...]  # the built-in ones that tuning gives a weight
    tuner: Literal["stepwise", "cascade"] | None
    # It takes the user's features, does without a collection or a picture, and sets a wrong picture aside.
    flexible: bool = False
    checks_facts: bool = False
    proposes: bool = False

    @property
    def runs_networks(self) -> bool:
        return any(FEATURES[name].stage for name in self.features)

    @property
    def requires(self) -> Basis | None:
        """What it cannot do without."""
        return None if self.flexible else self.retrieval


_PAPER = ("decoder", "relevance")  # d + q·F of Hitschler and Riezler

METHODS = {
    "decoder": Method(None, (), None),
    "txt": Method(Basis.TEXT, _PAPER, "stepwise"),
    "cnn": Method(Basis.PICTURE, _PAPER, "stepwise"),
    "hca": Method(Basis.CATEGORIES, _PAPER, "stepwise"),
    "fast": Method(Basis.PICTURE, tuple(COUNTED), "cascade", flexible=True, checks_facts=True),
    "full": Method(Basis.PICTURE, tuple(FEATURES), "cascade", flexible=True, checks_facts=True, proposes=True),
}
DEFAULT_METHOD = "full"


def method_name(given: str) -> str:
    if (name := str(given).strip().lower()) not in METHODS:
        raise InputError(f"no method {given!r}; choose among {', '.join(METHODS)}")
    return name

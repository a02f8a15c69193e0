"""Letting several translators use one copy of each model."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Made = TypeVar("Made")

_SHARED = ContextVar[dict[Hashable, Any] | None]("shared", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    token = _SHARED.set({})
    try:
        yield
    finally:
        _SHARED.reset(token)


def shared(make: Callable[..., Made], *arguments: Hashable) -> Made:
    """`make(*arguments)`, which within a block of `sharing` is called only once."""
    made = _SHARED.get()
    if made is None:
        return make(*arguments)
    if (make, arguments) not in made:
        made[make, arguments] = make(*arguments)
    return made[make, arguments]

"""Where an index lives, and a reader that follows it from write to write."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..runtime.errors import StoreError
from .collection import Collection
from .manifest import Manifest
from .records import Change

if TYPE_CHECKING:
    from .embedded_search import EmbeddedCollection

Item = TypeVar("Item")

Check = Callable[[Manifest | None], None]
Plan = Callable[[Collection], Change]
Rebuild = Callable[[Collection], "EmbeddedCollection"]

_OPENINGS = 5


class Location(Protocol):
    """The place of an index, which need not exist yet. `str()` names it without any secret."""

    def manifest(self) -> Manifest | None:
        """None if there is no index. Raises ForeignTarget if the place is not ours."""

    def open(self, earlier: Collection | None = None) -> Collection:
        """The index as it is now. Whatever has not changed is taken from `earlier`."""

    def publish(self, collection: "EmbeddedCollection", check: Check | None = None) -> None:
        """Replace the whole index in a single step.

        `check` is given the manifest that is about to be replaced, and may raise Conflict to keep it.
        """

    def edit(self, plan: Plan) -> Manifest:
        """Make the change that `plan` works out from the records. It is asked again if the index is replaced."""

    def compact(self, rebuild: Rebuild) -> Manifest:
        """Replace the index by what `rebuild` makes of it, if it has edits or is outdated, and lose no edit."""

    def is_outdated(self) -> bool:
        """Whether it has an earlier format, or another layout than was asked for, so that it cannot be edited."""


class Conflict(StoreError):
    """The index is not the one that a writer meant to replace."""


class Superseded(StoreError):
    """What was being read has been replaced and deleted. Opening the index again helps."""


class ForeignTarget(StoreError):
    """The folder or index was not made by this tool, and is never written to."""


_PINNED: ContextVar[tuple["Store", Collection] | None] = ContextVar("pinned", default=None)


class Store:
    """A reader. It is safe to share between threads."""

    def __init__(self, source: Location | Collection) -> None:
        """A collection stays as it is."""
        self.location = None if isinstance(source, Collection) else source
        self._latest = source if isinstance(source, Collection) else _opened(source, None)

    @property
    def collection(self) -> Collection:
        """That of the `at_one_time` that is running here, or else the latest that any has seen."""
        pinned = _PINNED.get()
        return pinned[1] if pinned and pinned[0] is self else self._latest

    def at_one_time(self, work: Iterator[Item]) -> Iterator[Item]:
        """The items of a generator that sees every write before its start, and none after."""
        with self._renewed().pinned() as collection:
            context = copy_context()  # of the generator's own, as its consumer runs between the items
            context.run(_PINNED.set, (self, collection))
            while True:
                try:
                    item = context.run(next, work)
                except StopIteration:
                    return
                yield item

    def _renewed(self) -> Collection:
        if not self.location:
            return self._latest
        old, latest = self._latest.manifest, _opened(self.location, self._latest)
        new = latest.manifest
        encoders = {(manifest.encoder_digest or manifest.encoder, manifest.width) for manifest in (old, new)}
        if new.language != old.language or (old.width and new.width and len(encoders) > 1):
            raise StoreError(f"{self.location}: was rebuilt for another language or encoder; open it again")
        self._latest = latest
        return latest


def _opened(location: Location, earlier: Collection | None) -> Collection:
    """With its statistics at hand, since their source can go at any time."""
    for _ in range(_OPENINGS):
        try:
            collection = location.open(earlier)
            if collection.statistics:
                return collection
        except Superseded:
            continue
    raise StoreError(f"{location}: is rebuilt faster than it can be read; try again later")

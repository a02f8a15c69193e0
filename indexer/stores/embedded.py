"""The embedded store: a folder of files that never change, and a pointer to those that make the index."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..runtime.array_file import Arrays, map_arrays, save_arrays
from ..runtime.errors import StoreError
from ..runtime.files import atomic_write
from .collection import Collection
from .embedded_search import EmbeddedCollection, LiveSegment
from .interface import Check, ForeignTarget, Plan, Rebuild
from .manifest import FORMAT, Manifest
from .records import Change, Group, Mark, id_array
from .segment import Segment
from .statistics import Statistics

POINTER = "pivots-index.json"
LOCK = "pivots-index.lock"  # made first, so it also marks a folder whose first build did not finish
_STORED = re.compile(r"(segment|statistics|tombstones)-[0-9a-f]{16}\.arrays|generation-[0-9a-f]{16}")
_PARTIAL = re.compile(rf"\.({_STORED.pattern}|{POINTER})\.[0-9a-f]+\.part")

# Each edit's segment swallows the one before it while that is at most twice its size, so few are ever searched.
_SMALL = 1_000  # captions; no segment counts as smaller
_LARGE = 100_000  # nor is one merged that has more, which compaction sees to


class _Origin(NamedTuple):
    pointer: dict[str, Any]
    files: dict[str, Segment | Statistics]


@dataclass(frozen=True)
class Folder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def manifest(self) -> Manifest | None:
        pointer = self._pointer()
        return Manifest.from_json(pointer["manifest"], str(self)) if pointer else None

    def is_outdated(self) -> bool:
        return self._existing().format != FORMAT

    def _existing(self) -> Manifest:
        if manifest := self.manifest():
            return manifest
        raise StoreError(f"{self}: there is no index here; build one with `pivots index`")

    def open(self, earlier: Collection | None = None) -> EmbeddedCollection:
        """All files are mapped now, so they stay readable after they are removed, even with the whole folder."""
        known = _origin_of(earlier)
        while (pointer := self._pointer()) and pointer != known.pointer:
            try:
                return self._read(pointer, known.files)
            except (OSError, ValueError, EOFError, KeyError) as error:
                if self._pointer() == pointer:
                    raise StoreError(f"{self}: is damaged ({error}); build it again") from None
        if isinstance(earlier, EmbeddedCollection):
            return earlier
        self._existing()
        return self.open()

    def _read(self, pointer: dict[str, Any], known: dict[str, Any]) -> EmbeddedCollection:
        manifest = Manifest.from_json(pointer["manifest"], str(self))
        if manifest.format == 1:
            from .format_1 import collection_in

            paths = {name: self.path / pointer["generation"] / f"{name}.npy" for name in pointer["arrays"]}
            arrays = {name: np.asarray(np.load(path, "r", allow_pickle=False)) for name, path in paths.items()}
            return replace(collection_in(manifest, arrays), origin=_Origin(pointer, {}))
        kinds: dict[str, Any] = {pointer["statistics"]: Statistics} | dict.fromkeys(pointer["segments"], Segment)
        files = {name: known.get(name) or kind(map_arrays(self.path / name)) for name, kind in kinds.items()}
        dead = map_arrays(self.path / pointer["tombstones"])
        parts = [
            LiveSegment(files[name], dead[f"captions_{at}"], dead[f"images_{at}"])
            for at, name in enumerate(pointer["segments"])
        ]
        marks = {mark: dead[mark] for mark in Mark}
        return EmbeddedCollection(manifest, files[pointer["statistics"]], parts, marks, _Origin(pointer, files))

    def publish(self, collection: EmbeddedCollection, check: Check | None = None) -> None:
        with self._writing():
            if check:
                check(self.manifest())
            self._write(collection, None)

    def edit(self, plan: Plan) -> Manifest:
        self._existing()
        with self._writing():
            old = self.open()
            if not (change := plan(old)):
                return old.manifest
            self._write(new := _changed(old, change), old)
            return new.manifest

    def compact(self, rebuild: Rebuild) -> Manifest:
        self._existing()
        with self._writing():
            old = self.open()
            if (new := rebuild(old)) is not old:
                self._write(new, None)
            return new.manifest

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Hold the lock. What the pointer does not name is removed first, as it may fill the disk, and last."""
        from filelock import FileLock

        self._check_ours()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / LOCK).touch()
            with FileLock(self.path / f"{LOCK}.held"):
                self._sweep()
                try:
                    yield
                finally:
                    self._sweep()
        except OSError as error:
            reason = error.strerror or "the disk may be full"
            raise StoreError(f"{self}: cannot be written ({reason}); the previous index is unchanged") from None

    def _write(self, collection: EmbeddedCollection, old: EmbeddedCollection | None) -> None:
        """Files that `old` was read from are not written again."""
        names = {stored: name for name, stored in _origin_of(old).files.items()}

        def saved(kind: str, arrays: Arrays) -> str:
            save_arrays(self.path / (name := f"{kind}-{secrets.token_hex(8)}.arrays"), arrays)
            return name

        dead = {mark.value: collection.marks(mark) for mark in Mark}
        for at, part in enumerate(collection.parts):
            dead |= {f"captions_{at}": part.dead_captions, f"images_{at}": part.dead_images}
        pointer = {
            "manifest": collection.manifest.to_json(),
            "statistics": names.get(collection.statistics) or saved("statistics", collection.statistics.arrays),
            "segments": [names.get(p.segment) or saved("segment", p.segment.arrays) for p in collection.parts],
            "tombstones": saved("tombstones", dead),
        }
        _sync(self.path)
        with atomic_write(self.path / POINTER) as file:
            file.write(orjson.dumps(pointer, option=orjson.OPT_INDENT_2))
        _sync(self.path)

    def _sweep(self) -> None:
        with suppress(StoreError):  # the files of a damaged or later index are kept until it has been replaced
            kept = _named_in(self._pointer() or {}) if self.manifest() else []
            for entry in self.path.iterdir():
                if (_STORED.fullmatch(entry.name) and entry.name not in kept) or _PARTIAL.fullmatch(entry.name):
                    with suppress(OSError):
                        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def _check_ours(self) -> None:
        if self.path.is_dir():
            names = {entry.name for entry in self.path.iterdir()}
            if not names or names & {POINTER, LOCK}:
                return
        elif not self.path.exists():
            return
        raise ForeignTarget(f"{self}: exists and is not a pivots index; give --index a new or empty folder")

    def _pointer(self) -> dict[str, Any] | None:
        self._check_ours()
        try:
            pointer = orjson.loads((self.path / POINTER).read_bytes())
            if pointer["manifest"]["format"] > FORMAT or all(map(_STORED.fullmatch, _named_in(pointer))):
                return pointer
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            pass
        raise StoreError(f"{self.path / POINTER}: is damaged; rebuild the index with --replace")


def _named_in(pointer: dict[str, Any]) -> list[str]:
    if pointer["manifest"]["format"] == 1:
        return [pointer["generation"]]
    return [pointer["statistics"], pointer["tombstones"], *pointer["segments"]]


def _origin_of(collection: Collection | None) -> _Origin:
    origin = getattr(collection, "origin", None)
    return origin if isinstance(origin, _Origin) else _Origin({}, {})


def _changed(old: EmbeddedCollection, change: Change) -> EmbeddedCollection:
    images = id_array(group.key for group in change.before if group.picture)
    captions = id_array(key for group in change.before for key in group.captions)
    parts = [remaining for part in old.parts if len(remaining := part.without(images, captions))]
    groups: list[Group] = list(change.after)
    size = sum(len(group.captions) for group in groups)
    while groups and len(parts) > 1 and len(parts[-1]) <= min(2 * max(size, _SMALL), _LARGE):
        size += len(parts[-1])
        groups += parts.pop().groups()
    if groups:
        parts.append(LiveSegment(Segment.of(groups)))
    marks = {mark: np.unique(id_array(chain(old.marks(mark).tolist(), keys))) for mark, keys in change.marks.items()}
    return EmbeddedCollection.counted(change.noted_in(old.manifest), old.statistics, parts, marks)


def _sync(folder: Path) -> None:
    """Put a folder's entries on disk, so that a power cut cannot leave the pointer without its files."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

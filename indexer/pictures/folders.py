"""Finding picture files by name."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..captions.attached import pictures_in
from ..captions.picture_names import is_address
from ..runtime.errors import InputError
from .downloads import Downloads
from .matching import NameMatcher, is_foreign


class PictureFiles:
    """The pictures in the image folders, and those at addresses if they may be fetched."""

    def __init__(self, folders: Sequence[Path] = (), fetch: bool = False, fetch_private: bool = False) -> None:
        self.folders = folders
        self._downloads = Downloads(fetch_private) if fetch or fetch_private else None
        self._matcher = NameMatcher(self._names)

    def __bool__(self) -> bool:
        return bool(self.folders or self._downloads)

    def expect(self, names: Iterable[str]) -> None:
        """Given all the names of a run, two that lead to one file are known for ambiguous."""
        self._matcher.expect(names, self._as_named)

    def fetch(self, names: Iterable[str]) -> None:
        """Download several at a time what `find` would download one by one."""
        if self._downloads:
            self._downloads.get_all([name for name in dict.fromkeys(names) if self._is_remote(name)])

    def find(self, name: str) -> Path | None:
        """A name cannot lead out of its folder, and is refused if it could mean several files."""
        if self._downloads and self._is_remote(name):
            return self._downloads.get(name)
        return self._local(name)

    def _is_remote(self, name: str) -> bool:
        with suppress(InputError):  # an address itself is never ambiguous
            return is_address(name) and not self._local(name)
        return is_address(name)

    def _local(self, name: str) -> Path | None:
        if not self.folders:
            return None
        found = self._as_named(name) or self._as_named(self._matcher.match(name) or "")
        if len(found) > 1:
            raise InputError(f"{name}: is in more than one image folder; give their parent and longer names")
        return found.pop() if found else None

    def _as_named(self, name: str) -> set[Path]:
        """A leading slash stands for the folder, unless the name is the whole path of a file in it."""
        found, inside = set(), False
        for folder in self.folders if name and not is_address(name) else ():
            root = os.path.abspath(folder)  # noqa: PTH100 (links that the user made are not followed out)
            spellings = [
                form for text in (name, name.lstrip("/")) for form in (text, unicodedata.normalize("NFD", text))
            ]
            for spelling in dict.fromkeys(spellings):
                path = Path(os.path.normpath(Path(root, spelling)))
                if path.is_relative_to(root):
                    inside = True
                    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
                        found.add(path)
                        break
        if self.folders and name and not inside and not is_foreign(name):
            raise InputError(f"{name}: lies outside the image folder {self.folders[0]}; name it relative to --images")
        return found

    def _names(self) -> Iterator[str]:
        return (file.relative_to(folder).as_posix() for folder in self.folders for file in pictures_in(folder))

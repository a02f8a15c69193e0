"""Which of the pictures at hand is meant by an address, a path from another machine or a name without its ending."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote

from ..captions.picture_names import is_address
from ..runtime.errors import InputError
from ..runtime.images import has_picture_ending
from ..runtime.progress import some_of

_ROOT = re.compile(r"/|[A-Za-z]:/")


def is_foreign(name: str) -> bool:
    """Whether a name starts from somewhere else than the image folder."""
    return is_address(name) or bool(_ROOT.match(name))


class NameMatcher:
    """Of the pictures with the file name that is asked for, the one that has the most folders in common with it."""

    def __init__(self, listing: Callable[[], Iterable[str]]) -> None:
        self._listing = listing
        self._claims: dict[str, dict[str, int]] = defaultdict(dict)  # by picture: the paths that led there, how well

    def expect(self, names: Iterable[str], is_at_hand: Callable[[str], object]) -> None:
        """Note all the names of a run, since `red/1.jpg` and `blue/1.jpg` cannot both mean the one `1.jpg`."""
        foreign = list(filter(is_foreign, names))
        for name in () if all(map(is_at_hand, foreign)) else foreign:
            found, fit = self._best(name)
            if len(found) == 1:
                self._claims[found[0]][_path_of(name)] = fit

    def match(self, name: str) -> str | None:
        found, fit = self._best(name)
        if len(found) > 1:
            raise InputError(f"{name}: could be any of {some_of(found, 3)}; name one, or give --images its folder")
        if not found:
            return None
        claims, path = self._claims.get(found[0], {}), _path_of(name)
        if is_foreign(name) and (rivals := [other for other in claims if other != path and claims[other] >= fit]):
            raise InputError(
                f"{name}: {found[0]} could also be {rivals[0]}; keep pictures of one name in their folders"
            )
        return found[0]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        listed = defaultdict(list)
        for name in self._listing():
            listed[_stem(_parts(name)[-1])].append(name)
        return listed

    def _best(self, name: str) -> tuple[list[str], int]:
        if not name or (has_picture_ending(name) and not is_foreign(name)):
            return [], 0
        *folders, file = _parts(_path_of(name))
        fits = {}
        for candidate in self._by_stem.get(_stem(file), ()):
            *its_folders, its_file = _parts(candidate)
            if file in (its_file, _stem(its_file)) and (is_foreign(name) or its_folders == folders):
                pairs = zip(reversed(folders), reversed(its_folders), strict=False)
                fits[candidate] = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        best = max(fits.values(), default=0)
        return [candidate for candidate, fit in fits.items() if fit == best], best


def _path_of(name: str) -> str:
    """An address without its host and its query, which differ between copies of one picture."""
    if not is_address(name):
        return name
    return "/" + unquote(re.split("[?#]", name.partition("//")[2])[0].partition("/")[2])


def _parts(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).casefold().split("/")


def _stem(file: str) -> str:
    return posixpath.splitext(file)[0] if has_picture_ending(file) else file

"""Bilingual dictionaries: FreeDict's, fetched when first needed, or the user's."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from ...indexer.runtime.progress import log
from .freedict import FreeDict
from .lookup import Dictionary, Direction, Sense, Step
from .user_files import open_file

__all__ = ["Dictionaries", "Dictionary", "Sense", "open_dictionary"]

# FreeDict has large dictionaries between these and many other languages. Even its largest lack some everyday senses,
# and do not say which senses are common. Bridges supply both.
BRIDGE_LANGUAGES = "de", "en", "fi", "pl"


class Dictionaries:
    """Those of the user's files, or else FreeDict's, each opened on first use. Threads may share it."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self._files, self._lock = files, threading.Lock()
        self._opened: dict[tuple[str, str], Dictionary] = {}

    def between(self, source: str, target: str) -> Dictionary:
        with self._lock:
            if (source, target) not in self._opened:
                opened = open_dictionary(source, target, self._files) if source else Dictionary(source, target)
                self._opened[source, target] = opened
            return self._opened[source, target]


def open_dictionary(source: str, target: str, files: Sequence[Path] = ()) -> Dictionary:
    """The dictionary between two bare language codes: that of `files`, or else FreeDict's, which may be empty."""
    if files:
        return Dictionary(source, target, [open_file(Path(file), source, target) for file in files], trusted=True)
    if source == target:
        return Dictionary(source, target)
    with FreeDict() as freedict:
        direct = _step(freedict, source, target)
        bridges = [
            (_step(freedict, source, middle), _step(freedict, middle, target))
            for middle in BRIDGE_LANGUAGES
            if middle not in (source, target)
            and all(freedict.has(end, middle) or freedict.has(middle, end) for end in (source, target))
        ]
    dictionary = Dictionary(source, target, direct, list(filter(all, bridges)))
    if freedict.failure:
        log.log(
            logging.INFO if dictionary else logging.WARNING,
            "%s for %s to %s could be had (%s); --dictionary takes your own",
            *("Not every dictionary" if dictionary else "No dictionary", source, target, freedict.failure),
        )
    elif not dictionary:
        log.info("FreeDict has no dictionary for %s to %s; --dictionary takes your own", source, target)
    return dictionary


def _step(freedict: FreeDict, source: str, target: str) -> Step:
    files = (freedict.pairs(source, target), False), (freedict.pairs(target, source), True)
    return [Direction(pairs, inverse) for pairs, inverse in files if pairs]

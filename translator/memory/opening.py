"""The memory and the glossary for each source language, made on first use."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...indexer.captions.records import Caption
from ...indexer.language import language_code
from ...indexer.pictures.picture import Picture
from ...indexer.stores.collection import Collection
from ...indexer.stores.manifest import Manifest
from ..dictionary import Dictionary
from .edits import substituted
from .glossary import Glossary, GlossaryFile
from .pairs import Memory
from .terms import has_term
from .wordings import choose


class Precedents(NamedTuple):
    """What people have settled, for one source language."""

    memory: Memory
    glossary: Glossary

    def recall(self, picture: Picture | None, collection: Collection, source: str) -> str:
        """A person's translation of this very text. Empty for none, and for one that the glossary is to revise.

        One that has no place for a term stays as it is, since a flag is better than the model's sentence.
        """
        if not (wordings := self.memory.exact(source)):
            return ""
        obeying = [w for w in wordings if w.corrections or not self.glossary.unplaced(source, w.text)]
        if obeying:
            return choose(obeying, picture, collection).text
        text, target = wordings[0].text, self.memory.dictionary.target
        lacking = [found for found in self.glossary.terms.find(source) if not has_term(text, found.term, target)]
        return "" if substituted(source, text, lacking, self.memory)[1] else choose(wordings, picture, collection).text


class Memories:
    """It follows the edits of an index. Threads may share it."""

    def __init__(self, glossary: Path | None, target: str, dictionary: Callable[[str, str], Dictionary]) -> None:
        self._file, self._target, self._dictionary = glossary and GlossaryFile(glossary), target, dictionary
        self._lock = threading.RLock()
        self._manifest: Manifest | None = None
        self._pairs: list[Caption] = []
        self._opened: dict[str | None, Precedents] = {}

    def pairs(self, collection: Collection) -> list[Caption]:
        with self._lock:
            if collection.manifest != self._manifest:
                pairs = sorted(collection.translations())
                if pairs != self._pairs:
                    self._pairs, self._opened = pairs, {}
                self._manifest = collection.manifest
            return self._pairs

    def sole_language(self, collection: Collection) -> str | None:
        """That of the pairs' sources, if they all have the same."""
        languages = {pair.source_language for pair in self.pairs(collection)}
        return languages.pop() or None if len(languages) == 1 else None

    def of(self, collection: Collection, language: str | None) -> Precedents:
        """A pair whose source language was not named serves any."""
        with self._lock:
            pairs = self.pairs(collection)
            if language not in self._opened:
                codes = language_code(language) if language else "", language_code(self._target)
                pairs = [pair for pair in pairs if pair.source_language.partition("-")[0] in ("", codes[0])]
                glossary = self._file.between(language, self._target) if self._file and language else Glossary()
                dictionary = self._dictionary(*codes) if pairs or glossary.terms else Dictionary(*codes)
                self._opened[language] = Precedents(Memory(pairs, dictionary), glossary)
            return self._opened[language]

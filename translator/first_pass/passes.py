"""The first pass for each source language, loaded on first use, and the lists that it has lately made."""

import os
import threading
from collections.abc import Sequence

from cachetools import LRUCache

from ...indexer.runtime.errors import InputError, ModelError
from ...indexer.runtime.files import PathLike
from ...indexer.runtime.progress import log
from ...indexer.runtime.sharing import shared
from ..segment import Hypothesis
from . import MAX_BEAM, FirstPass
from .chain import FIRST_BEAM, ThroughEnglish
from .default_models import default_route
from .neural import ConvertedModel, NeuralFirstPass

_REMEMBERED = 100_000  # hypotheses


class FirstPasses:
    """Threads may share it."""

    def __init__(
        self, model: PathLike | FirstPass | None, target_language: str, beam: int | None, device: str | None = None
    ) -> None:
        if beam is not None and not 1 <= beam <= MAX_BEAM:
            raise InputError(f"--beam is {beam}; give a number from 1 to {MAX_BEAM:,}")
        if not isinstance(model, str | os.PathLike | FirstPass | None):
            raise InputError(f"model is a {type(model).__name__}; give a name, a folder or an object with `decode`")
        self._model, self.target, self._beam, self._device = model, target_language, beam, device
        self._converted = shared(dict[str, ConvertedModel])
        self._passes: dict[str | None, FirstPass] = {}
        self._lists: LRUCache = LRUCache(_REMEMBERED, lambda entries: min(len(entries) + 1, _REMEMBERED))
        self._lock = threading.RLock()

    @property
    def needs_language(self) -> bool:
        """Whether a wrong guess at the source language would give wrong translations."""
        if isinstance(self._model, str | os.PathLike | None):
            return not self._model or self._load(os.fspath(self._model)).needs_source_language
        return False

    def for_language(self, language: str | None) -> FirstPass:
        if not isinstance(self._model, str | os.PathLike | None):
            return self._model
        with self._lock:
            if language not in self._passes:
                if self._model:
                    model = self._load(os.fspath(self._model))
                    self._passes[language] = NeuralFirstPass(model, language, self.target, self._beam)
                else:
                    self._passes[language] = self._default(str(language))
            return self._passes[language]

    def decode(self, sources: Sequence[str], language: str | None) -> list[Sequence[Hypothesis | tuple[str, float]]]:
        """A list for each source. One that was decoded lately is not decoded again."""
        with self._lock:
            lists = {source: self._lists.get((language, source)) for source in sources}
        if new := [source for source, entries in lists.items() if entries is None]:
            decoded = list(map(list, self.for_language(language).decode(new)))
            if len(decoded) != len(new):
                raise ModelError(f"the model gave {len(decoded)} lists for {len(new)} sources; it must give one each")
            lists.update(zip(new, decoded, strict=True))
            with self._lock:
                self._lists.update(((language, source), lists[source]) for source in new)
        return [lists[source] or () for source in sources]

    def _default(self, language: str) -> FirstPass:
        route = default_route(language, self.target)
        models = " and, from English, ".join(f"{leg.model} ({leg.licence})" for leg in route)
        log.info(f"Translating {language} to {self.target} with {models}; --model chooses another.")
        try:
            loaded = [self._load(leg.model) for leg in route]
        except ModelError as error:
            fault = str(error).rpartition("; ")[0]  # its cure is for a model that the user named
            raise ModelError(f"{fault}; check the network, or name a model or its folder with --model") from error
        last = NeuralFirstPass(loaded[-1], route[-1].source, self.target, self._beam)
        if len(route) == 1:
            return last
        return ThroughEnglish(NeuralFirstPass(loaded[0], language, route[0].target, FIRST_BEAM), last)

    def _load(self, name: str) -> ConvertedModel:
        with self._lock:
            if name not in self._converted:
                self._converted[name] = ConvertedModel(name, self._device)
            return self._converted[name]

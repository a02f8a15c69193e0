import shutil
from types import SimpleNamespace

import pytest

from pivots import Hypothesis
from pivots.indexer.runtime.cache import cache_folder
from pivots.translator.first_pass.passes import FirstPasses


@pytest.fixture(autouse=True)
def forget():
    """Each test starts without finished rows in the cache, and can drop them again."""

    def forget():
        shutil.rmtree(cache_folder("catalogues"))

    forget()
    return forget


@pytest.fixture
def shouted(monkeypatch):
    """Puts capitals in the place of a model, and lists the captions that it is asked for."""
    asked = []

    def decode(sources):
        asked.extend(sources)
        return [[Hypothesis(source.upper(), 0)] for source in sources]

    monkeypatch.setattr(FirstPasses, "for_language", lambda *_: SimpleNamespace(decode=decode))
    return asked

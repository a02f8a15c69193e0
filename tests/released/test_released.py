"""What released versions stored must keep giving the results that it gave them. Never remake these archives."""

import json
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from samples import released_on_cluster, same_index, stored_captions

import pivots
from pivots.indexer.stores import locate

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def released(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "released")
    return tmp_path / "released"


@pytest.fixture
def old_index(released, target):
    """Call it to put the released index in place, on each store in turn."""

    def placed():
        if not target.startswith("http"):
            shutil.rmtree(target, ignore_errors=True)
            return str(shutil.copytree(released / "index", target))
        client = (connection := locate(target).connection).client
        for index in client.indices.get(index=f"{connection.name}-g*"):
            client.indices.delete(index=index)
        return released_on_cluster(target)

    return placed


def test_an_index_and_its_weights_before_and_after_the_first_write(released, park, old_index, write, tmp_path):
    expected, target = json.loads((released / "expected.json").read_text()), old_index()
    inputs = {"nbest": park.lists, "source": park.source, "image_list": park.images, "vectors": park.vectors}
    running = pivots.Translator(target, method="txt")
    pivots.copy(target, tmp_path / "copy")
    for stored_format in (1, 2):
        assert pivots.info(target)["format"] == stored_format
        assert same_index(target, tmp_path / "copy")
        assert list(map(list, stored_captions(target))) == expected["captions"]
        for method, translations in expected["translations"].items():
            assert pivots.translate(index=target, **inputs, weights=released / f"{method}.json") == translations
        assert pivots.search(index=target, categories=["bat"], image="tennis1.jpg").hits[0].image == "ball2.jpg"
        pivots.add(more := write("more.txt", "A cat."), target)
        assert running.rerank([("cat", 0)]).pivots()[0].caption == "A cat."
        pivots.remove(target, captions=more)
    assert not list(Path(target).glob("generation-*"))


def test_reading_writes_nothing(released):
    def files():
        return {path: path.stat().st_mtime_ns for path in released.rglob("*")}

    before = files()
    assert pivots.Translator(released / "index", method="fast").rerank([("A dog?", 0), ("A cat", -1)]).pivots()
    assert files() == before


def test_a_first_write_that_is_killed_leaves_one_format_or_the_other(old_index, killable, write):
    adding = {"captions": write("more.txt", "A cat."), "index": (target := old_index())}
    before, moments = stored_captions(target), random.Random(0)
    after, duration = sorted([*before, ("", "A cat.")]), killable("add", adding)[1]
    for _ in range(8):
        old_index()
        killable("add", adding, moments.uniform(0, duration))
        assert stored_captions(target) in (before, after)
        killable("add", adding)
        assert (stored_captions(target), pivots.info(target)["format"]) == (after, 2)


def test_an_index_is_never_unpickled(released):
    np.save(next(released.glob("index/*/idf.npy")), np.array([{}]))
    with pytest.raises(pivots.StoreError, match="is damaged"):
        pivots.info(released / "index")


def test_a_trained_model(released):
    translator = pivots.Translator(model=released / "model", method="decoder")
    assert translator.translate("Der Hund schläft.").text == "The dog sleeps."


def test_a_model_for_another_language_is_refused(released, write, tmp_path):
    pivots.index(write("de.txt", "Ein Hund."), tmp_path / "de", language="de")
    with pytest.raises(pivots.InputError, match="is for en, not de"):
        pivots.Translator(tmp_path / "de", model=released / "model")

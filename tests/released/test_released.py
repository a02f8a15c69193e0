"""What released versions stored must keep giving the results that it gave them. Never remake these archives."""

import json
import zipfile
from pathlib import Path

import pytest
from samples import same_arrays, stored_captions

import pivots

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def released(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "released")
    return tmp_path / "released"


def test_an_index_and_its_weights(released, park, target):
    expected = json.loads((released / "expected.json").read_text())
    pivots.copy(released / "index", target)
    assert same_arrays(released / "index", target)
    assert list(map(list, stored_captions(target))) == expected["captions"]
    inputs = {"nbest": park.lists, "source": park.source, "image_list": park.images, "vectors": park.vectors}
    for method, translations in expected["translations"].items():
        assert pivots.translate(index=target, **inputs, weights=released / f"{method}.json") == translations


def test_a_trained_model(released):
    translator = pivots.Translator(model=released / "model", method="decoder")
    assert translator.translate("Der Hund schläft.").text == "The dog sleeps."


def test_a_model_for_another_language_is_refused(released, write, tmp_path):
    pivots.index(write("de.txt", "Ein Hund."), tmp_path / "de", language="de")
    with pytest.raises(pivots.InputError, match="is for en, not de"):
        pivots.Translator(tmp_path / "de", model=released / "model")

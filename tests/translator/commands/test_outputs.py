"""What an output may replace."""

import os
from pathlib import Path

import pytest
from samples import RIGHT, as_options, noise_picture

import pivots
from pivots import InputError, StoreError
from pivots.indexer.runtime.cache import cache_folder

OPTIONS = ["output", "explain", "nbest_out", "report", "save_nbest"]


@pytest.fixture
def inputs(park):
    return park.indexed() | {"method": "cnn", "neighbours": 1}


@pytest.mark.parametrize("option", OPTIONS)
def test_some_files_are_not_replaced_even_when_asked(inputs, park, write, tmp_path, option):
    locked = write("locked.txt", "Mine.")
    locked.chmod(0o444)
    (tmp_path / "link.txt").symlink_to(park.source)
    pivots.copy(inputs["index"], tmp_path / "other")
    for path, message in [
        (tmp_path / "link.txt", "already an input"),
        (inputs["index"] / "pivots-index.json", "belongs to the index"),
        (max(filter(Path.is_file, (tmp_path / "other").rglob("*")), key=os.path.getsize), "belongs to the index"),
        (noise_picture(tmp_path / "a.jpg", 0).rename(tmp_path / "photo"), "is a picture"),
        (locked, "is read-only"),
    ]:
        before = path.read_bytes()
        with pytest.raises(InputError, match=message):
            pivots.translate(**inputs, **{option: path}, overwrite=True)
        assert path.read_bytes() == before


@pytest.mark.parametrize("option", OPTIONS)
def test_a_table_is_replaced_until_someone_changes_it(inputs, write, option):
    path = write("out.tsv", "")
    for _ in ("empty", "as it was left"):
        pivots.translate(**inputs, **{option: path})
    fresh = path.read_text()
    path.write_text(edited := f"BMW\n{fresh}")
    with pytest.raises(InputError, match=r"not as pivots left it.*--overwrite"):
        pivots.translate(**inputs, **{option: path})
    assert path.read_text() == edited
    pivots.translate(**inputs, **{option: path}, overwrite=True)
    assert path.read_text() == fresh


def test_a_catalogue_is_spared_under_any_name_and_other_text_is_replaced(inputs, write):
    catalogue = write("shop.jsonl", '{"translation": "Mine.", "translation_confidence": 0.5}\n')
    with pytest.raises(InputError, match="--overwrite"):
        pivots.translate(**inputs, explain=catalogue)
    earlier = write("out.txt", "From an earlier run.\n")
    pivots.translate(**inputs, output=earlier)
    assert "earlier" not in earlier.read_text()


def test_tune_and_kibana_spare_a_persons_file(inputs, park, write, run):
    notes = write("notes.csv", "Mine.")
    tune = ["tune", *as_options(inputs), "--ref", park.ref, "-o", notes]
    assert "--overwrite" in run(*tune, status=2).stderr
    with pytest.raises(InputError, match="add --replace"):
        pivots.kibana("index", output=notes)
    assert notes.read_text() == "Mine."
    run(*tune, "--overwrite")
    assert pivots.Weights.load(notes).method == "cnn"


def test_a_models_files_are_inputs(inputs, write):
    config = write("encoder/config.json", "{}")
    with pytest.raises(InputError, match="belongs to the index or model"):
        pivots.translate(**inputs, sentence_encoder=str(config.parent), output=config, overwrite=True)


def test_outputs_are_as_private_as_their_source(inputs, park, tmp_path):
    park.source.chmod(0o400)
    paths = {option: tmp_path / option for option in OPTIONS}
    assert pivots.translate(**inputs, **paths) == RIGHT
    assert {path.stat().st_mode & 0o777 for path in paths.values()} == {0o600}


def test_a_cache_that_cannot_be_written_is_named(write, monkeypatch):
    monkeypatch.setenv("PIVOTS_CACHE", str(write("file", "")))
    with pytest.raises(StoreError, match=r"the cache cannot be written.*PIVOTS_CACHE"):
        cache_folder("vectors")

"""`pivots train`, its folder, and the commands that take one."""

import json
import shutil

import numpy as np
import pytest

import pivots
from pivots.indexer.runtime.array_file import save_arrays
from pivots.translator.phrase_based import open_model
from pivots.translator.word_links.hashing import run_keys


def best(folder, source):
    return pivots.translate(caption=source, model=folder, method="decoder")[0]


def test_the_commands_train_tune_and_translate_without_an_index(run, write, corpus, pairs, tmp_path):
    sources, targets = ("\n".join(side) + "\n" for side in zip(*pairs[-40:], ("", ""), pairs[0], strict=True))
    dev, ref = write("dev.de", sources), write("dev.en", targets)
    assert "seems to be in 'de'" in run("train", "--source", corpus[0], "--target", corpus[1], "-o", "model").stderr
    tuned = tmp_path / "tuned.json"
    pivots.tune(model=tmp_path / "model", source=dev, ref=ref, method="fast", beam=10, mvd=5, output=tuned)
    record = json.loads(tuned.read_text())
    assert record["first_pass"]["mvd"] == 5
    assert {"cla", "decoder:jumps"} <= record["weights"].keys()
    assert run("translate", "--model", "model", "--source", dev, "--weights", tuned).stdout == targets


def test_bilingual_features_correct_another_decoders_list(folder):
    hypotheses = [("The fox has seen a ball.", -1.0), ("The dog has seen a ball.", -1.1)]
    translator = pivots.Translator(bilingual=folder, method="fast")
    for source, wanted in (("Fuchs", 0), ("Hund", 1)):
        assert translator.rerank(hypotheses, f"Der {source} hat einen Ball gesehen.").text == hypotheses[wanted][0]


def test_punctuation_is_restored_where_only_the_target_has_it(corpus, write, tmp_path):
    spoken = write("spoken.de", corpus[0].read_text().lower().replace(".", "").replace("!", ""))
    pivots.train(spoken, write("written.en", corpus[1].read_text().replace("!", ".")), tmp_path / "model", "de", "en")
    assert best(tmp_path / "model", "der hund hat einen ball gemalt in paris") == "The dog has painted a ball in Paris."


def test_one_pair_is_enough_and_only_replace_replaces_it(write, tmp_path):
    model, source = tmp_path / "model", write("de", "Zwei Hunde.\n\n")
    pivots.train(source, write("en", "Two dogs.\nStray.\n"), model, "de", "en", restore="none", digits=True)
    opened, user_file = open_model(model), write("model/weights.json", "mine")
    assert best(model, "Zwei Hunde.") == "2 dogs."
    with pytest.raises(pivots.InputError, match="--replace"):
        pivots.train(source, write("en", "Two hounds.\n"), model, "de", "en")
    pivots.train(source, tmp_path / "en", model, "de", "en", replace=True)
    assert pivots.translate(caption="Zwei Hunde.", model=model, method="fast") == ["Two hounds."]
    assert opened.decoder({}).decode(["Zwei Hunde."])[0][0].text == "2 dogs."
    assert user_file.read_text() == "mine"


def test_a_failed_write_leaves_the_old_model(folder, corpus, tmp_path, monkeypatch):
    copy = shutil.copytree(folder, tmp_path / "copy")

    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pivots.indexer.stores.embedded.save_arrays", full_disk)
    with pytest.raises(pivots.PivotsError, match="No space"):
        pivots.train(*corpus[::-1], copy, "en", "de", replace=True)
    assert best(copy, "Der Hund") == best(folder, "Der Hund")


@pytest.mark.parametrize("name", ["mine", "mine/notes.txt", "mine/notes.txt/model"])
def test_what_the_tool_did_not_make_is_never_replaced(corpus, write, tmp_path, name):
    notes = write("mine/notes.txt", "keep")
    with pytest.raises(pivots.InputError, match="new or empty folder"):
        pivots.train(*corpus, tmp_path / name, "de", "en", replace=True)
    assert list(notes.parent.iterdir()) == [notes]
    assert notes.read_text() == "keep"


@pytest.mark.parametrize(
    ("source", "target", "options", "message"),
    [
        ("a\nb\n", "a\n", {}, "has 2 lines but"),
        ("", "", {}, "a sentence per line"),
        ("a " * 90, "b " * 90, {}, "a sentence per line"),
        ("a", "b", {"alignments": "hmm"}, "--alignments has no 'hmm'"),
        ("a", "b", {"restore": "accents"}, "--restore has no 'accents'"),
        ("a", "b", {"digits": True, "source_language": "fi", "target_language": "ko"}, "--digits knows"),
        ("1", "b", {"source_language": None}, "--source-language"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(write, tmp_path, source, target, options, message):
    options = {"source_language": "de", "target_language": "en"} | options
    with pytest.raises(pivots.InputError, match=message):
        pivots.train(write("de", source), write("en", target), tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: (model / "pivots-model.json").unlink(), "pivots train"),
        (lambda model: (model / "pivots-model.json").write_text('{"format": 2}'), "upgrade"),
        (lambda model: (model / "pivots-model.json").write_text("[]"), "damaged"),
        (lambda model: shutil.rmtree(model / "tables"), "unfinished"),
        (lambda model: next(model.rglob("statistics-*")).write_bytes(b"{"), "damaged"),
        (lambda model: save_arrays(next(model.rglob("statistics-*")), {"words": np.zeros(1, np.uint8)}), "damaged"),
    ],
)
def test_a_damaged_model_is_refused(folder, tmp_path, damage, message):
    damage(shutil.copytree(folder, tmp_path / "copy"))
    with pytest.raises(pivots.InputError, match=message):
        open_model(tmp_path / "copy")


def test_stored_keys_are_splitmix64():
    """Its first output for seed 0. Models on disk depend on this never changing."""
    assert int(run_keys(np.zeros(1, np.int32), 1)[0, 0]) % 2**64 == 0xE220A8397B1DCDAF


def test_a_catalogue_starts_afresh_once_its_model_is_trained_again(write, tmp_path):
    model, table, output = tmp_path / "model", write("c.csv", "caption\nHunde\n"), tmp_path / "out.csv"
    pivots.index(write("captions.txt", "A cat.\n"), tmp_path / "index")
    for word in ("dogs", "hounds"):
        pivots.train(write("de", "Hunde\n"), write("en", f"{word}\n"), model, "de", "en", replace=True)
        pivots.translate_table(table, output, index=tmp_path / "index", model=model, method="decoder")
        assert f"Hunde,{word}," in output.read_text()

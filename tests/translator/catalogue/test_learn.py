import numpy as np
import pytest
from catalogues import column, edit, read, save

import pivots

OPTIONS = {"method": "decoder", "source_language": "en"}
MAY = ["Keeps tea hot.", "<p>Rinse first.</p><p>Dry well.</p>", "A tin mug.", "Fits any shelf."]


@pytest.fixture
def translate(tmp_path, write, target):
    pivots.index(write("german.txt", "Eine Tasse aus Ton.\n"), target, language="de")

    def translate(texts, name, **options):
        save(tmp_path / "export.csv", [{"text": text} for text in texts])
        pivots.translate_table(tmp_path / "export.csv", tmp_path / name, index=target, **OPTIONS, **options)
        return tmp_path / name

    return translate


def test_round_the_loop(translate, target, shouted):
    review = translate(MAY, "may.csv")
    corrections = "Hält Tee heiß.", "<p>Erst ausspülen.</p><p>Gut abtrocknen.</p>"
    edit(review, {at: {"translation": text} for at, text in enumerate(corrections)} | {2: {"translation_origin": "ok"}})
    translate(MAY, "may.csv")
    assert column(review, "translation")[:2] == list(corrections)
    assert [pair.origin for pair in pivots.learn(review, target)] == ["corrected", "corrected", "approved"]
    captions = pivots.info(target)["captions"]
    pivots.learn(review, target)
    assert pivots.info(target)["captions"] == captions == 4

    shouted.clear()
    june = read(translate([*MAY, "Keeps tea hot. Sold in pairs.", "<li>Dry well.</li>"], "june.csv"))
    assert [(row["translation"], row["translation_origin"]) for row in june] == [
        (corrections[0], "memory"),
        (corrections[1], "memory"),
        ("A TIN MUG.", "memory"),
        ("FITS ANY SHELF.", "model"),
        ("Hält Tee heiß. SOLD IN PAIRS.", "memory+model"),
        ("<li>Gut abtrocknen.</li>", "memory"),
    ]
    assert shouted == ["Sold in pairs."]


def test_the_latest_correction_beats_the_commonest_pair(translate, target, shouted, write):
    pairs = write("pairs.csv", "en,de\n" + "Keeps tea hot.,Hält den Tee warm.\n" * 3)
    pivots.add(pairs, target, columns=pivots.Columns("de", source="en"))
    for month, text in enumerate(["Hält Tee heiß.", "Tee bleibt heiß.", "Der Tee bleibt heiß."]):
        edit(review := translate(MAY[:1], f"{month}.csv"), {0: {"translation": text}})
        pivots.learn(review, target)
        assert column(translate(MAY[:1], f"after-{month}.csv"), "translation") == [text]


def test_a_changed_glossary_redoes_finished_rows(translate, shouted, write):
    for terms, flag in ("en,de\nmug,mug\n", ""), ("en,de\nmug,Becher\n", "BECHER"):
        (row,) = read(translate(["A tin mug."], "out.csv", glossary=write("terms.csv", terms)))
        assert ("BECHER" in row["translation"].upper()) == bool(flag)


def test_the_machines_rows_and_other_languages_are_not_learnt(translate, target, shouted, write, tmp_path):
    review = translate(MAY, "may.csv")
    assert pivots.learn(review, target) == []
    assert pivots.info(target)["captions"] == 1
    edit(review, {0: {"translation": "Hält Tee heiß."}})
    pivots.index(write("french.txt", "Une tasse.\n"), tmp_path / "french", language="fr")
    with pytest.raises(pivots.InputError, match="reviewed in de, not fr"):
        pivots.learn(review, tmp_path / "french")


def test_on_the_command_line(run, write, tmp_path):
    write("pairs.csv", "en,de\nA tin mug.,Ein Blechbecher.\n")
    write("export.csv", "text\nA tin mug.\n")
    run(
        "index",
        "pairs.csv",
        "--caption-column",
        "de",
        "--source-column",
        "en",
        "--source-language",
        "en",
        "--language",
        "de",
        "--index",
        "german",
    )
    options = "--index", "german", "--source-language", "en", "--method", "decoder"
    run("translate", "--table", "export.csv", "-o", "out.csv", "--glossary", write("terms.csv", "en\nAcme\n"), *options)
    assert column(tmp_path / "out.csv", "translation") == ["Ein Blechbecher."]
    edit(tmp_path / "out.csv", {0: {"translation": "Ein Becher aus Zinn."}})
    assert "1 corrected" in run("learn", "out.csv", "--index", "german").stderr
    assert run("translate", "A tin mug.", *options).stdout == "Ein Becher aus Zinn.\n"


def test_each_picture_keeps_its_own_correction(shouted, tmp_path, write):
    names, vectors = ["old", "bird", "site"], tmp_path / "v.npz"
    np.savez(vectors, names=names, vectors=np.eye(3, dtype=np.float32))
    index, options = tmp_path / "index", {"source_language": "en", "method": "fast", "vectors": vectors}
    pivots.index(write("german.csv", "image,caption\nold,Ein Haus\n"), index, language="de", vectors=vectors)
    export = write("export.csv", "image,caption\nbird,A crane\nsite,A crane\n")
    pivots.translate_table(export, tmp_path / "may.csv", index=index, **options)
    edit(tmp_path / "may.csv", {0: {"translation": "Ein Kranich"}, 1: {"translation": "Ein Kran"}})
    pivots.learn(tmp_path / "may.csv", index)
    assert pivots.info(index)["images"] == 1
    pivots.learn(tmp_path / "may.csv", index, vectors=vectors)
    pivots.translate_table(export, tmp_path / "june.csv", index=index, **options)
    assert column(tmp_path / "june.csv", "translation") == ["Ein Kranich", "Ein Kran"]

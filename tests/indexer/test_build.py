import logging

import numpy as np
import pytest
from samples import CAPTIONS, VECTORS, same_index, save_vectors, stored_captions

import pivots
from pivots import InputError, StoreError
from pivots.indexer import edit
from pivots.indexer.captions.records import Caption
from pivots.indexer.pictures.picture import Picture
from pivots.indexer.retrieval import best_captions
from pivots.indexer.stores import assembly, counting, locate
from pivots.indexer.stores import collection as collection_module
from pivots.indexer.stores.collection import CaptionQuery
from pivots.indexer.stores.interface import Store


def test_everything_reads_back_on_another_machine(park, target, tmp_path, monkeypatch):
    park.indexed(target)
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "elsewhere"))
    collection = locate(target).open()
    pictures = {name: collection.picture(name) for name in list(VECTORS)[:4]}
    assert stored_captions(target) == sorted(tuple(row.split(",")[:2]) for row in CAPTIONS.splitlines()[1:])
    assert all(np.array_equal(p.vector, np.float32(VECTORS[name])) for name, p in pictures.items())
    assert pictures["ball2.jpg"].categories == {"person", "bat"}
    assert (collection.manifest.encoder, collection.manifest.width) == ("toy", 3)


def test_the_store_and_the_order_of_rows_make_no_difference(park, target, write, tmp_path):
    header, *rows = CAPTIONS.splitlines()
    pivots.index(write("reversed.csv", "\n".join([header, *rows[::-1]])), target, vectors=park.vectors)
    assert same_index(target, park.indexed()["index"])


def test_excluded_pictures_leave_no_trace(park, write, tmp_path, caplog):
    kept = write("kept.csv", "\n".join(row for row in CAPTIONS.splitlines() if "ball2" not in row))
    options = {"vectors": park.vectors, "language": "la"}  # no general frequencies, so IDF is counted too
    with caplog.at_level(logging.INFO, "pivots"):
        pivots.index(park.captions, tmp_path / "a", exclude=write("list", "ball2.jpg\n\nother.jpg\n"), **options)
    pivots.index(kept, tmp_path / "b", **options)
    assert "lists 2 pictures and matched 1" in caplog.text
    assert same_index(tmp_path / "a", tmp_path / "b")


def test_only_other_inputs_need_replace(park, target, write):
    park.indexed(target)
    park.captions.write_text(CAPTIONS + ",An edit.,\n")
    pivots.index(park.captions, target, vectors=park.vectors)
    pivots.index(write("moved.csv", park.captions.read_bytes()), target, vectors=park.vectors)
    other = write("other.txt", "Something else")
    for captions, options in [([park.captions, other], {"vectors": park.vectors}), (park.captions, {})]:
        with pytest.raises(StoreError, match="--replace"):
            pivots.index(captions, target, **options)
    assert ("", "An edit.") in stored_captions(target)
    pivots.index(other, target, replace=True)
    assert stored_captions(target) == [("", "Something else")]


def test_a_batch_keeps_its_point_in_time_and_the_next_sees_every_write(park, target, write, monkeypatch):
    monkeypatch.setattr(edit, "STALE", 99)
    park.indexed(target)
    reader = Store(locate(target))

    def dogs():
        while True:
            (found,) = best_captions(reader.collection, [CaptionQuery(["dog"], np.ones(1))], 5)
            yield [caption.text for caption, _ in found.captions.records()]

    batch = reader.at_one_time(dogs())
    assert next(batch) == ["A dog runs."]
    pivots.add(write("more.txt", "A dog"), target)
    assert (next(reader.at_one_time(dogs())), next(batch)) == (["A dog", "A dog runs."], ["A dog runs."])
    pivots.index(write("other.txt", "The other dog"), target, replace=True)
    assert (next(reader.at_one_time(dogs())), next(batch)) == (["The other dog"], ["A dog runs."])
    pivots.index(write("other.txt", "The last dog"), target, replace=True)
    assert next(batch) == ["The last dog" if target.startswith("http") else "A dog runs."]


def test_a_reader_stops_when_the_encoder_or_the_language_changes(park, tmp_path):
    translator = pivots.Translator(target := park.indexed()["index"], method="txt")
    other = save_vectors(tmp_path / "other.npz", VECTORS, encoder="other")
    for change in ({"vectors": other}, {"vectors": park.vectors, "language": "de"}):
        pivots.index(park.captions, target, replace=True, **change)
        with pytest.raises(StoreError, match="another language or encoder"):
            translator.rerank([("A dog.", 0)])


def test_an_exclusion_lasts_until_replace(park, target, write, tmp_path):
    def names():
        return {image for image, _ in stored_captions(target)}

    unfiltered = park.indexed()["index"]
    pivots.index(park.captions, target, vectors=park.vectors, exclude=write("list", "ball2.jpg\n"))
    assert pivots.index(park.captions, target, vectors=park.vectors).excluded == ["ball2.jpg"]
    with pytest.raises(StoreError, match="keeps pictures out"):
        pivots.copy(unfiltered, target)
    pivots.add(write("more.csv", "image,caption\n,A cat.\nlater.jpg,A hat.\n"), target, exclude=write("l", "later.jpg"))
    pivots.add(write("again.csv", CAPTIONS + "later.jpg,A hat.,\n"), target, vectors=park.vectors)
    pivots.copy(target, tmp_path / "copy")
    assert pivots.add(park.captions, tmp_path / "copy", vectors=park.vectors).excluded == ["ball2.jpg"]
    assert names().isdisjoint(["ball2.jpg", "later.jpg"])
    pivots.index(park.captions, target, vectors=park.vectors, replace=True)
    assert "ball2.jpg" in names()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ein roter Stuhl steht am Fenster.\nZwei Tassen aus Porzellan.", "de"),
        ("Une chaise rouge près de la fenêtre.", "fr"),
        ("窓のそばに赤い椅子があります。", "ja"),
        ("Oak chair\nPorcelain mug\nLinen apron", "en"),
        ("Pizza\nSofa", "en"),
        ("4711\nx17 w3", "en"),
    ],
)
def test_the_language_is_that_of_the_captions(write, tmp_path, text, language):
    assert pivots.index(write("c.txt", text), tmp_path / "index").manifest.language == language


def test_the_statistics_know_how_words_are_cased_and_how_many_captions_have_them(write, tmp_path):
    text = "Rote Tasse, rote Kanne\nDie rote Tasse mit iPhone\nWo ist die Tasse?"
    pivots.index(write("c.txt", text), tmp_path / "index", language="de")
    statistics = locate(tmp_path / "index").open().statistics
    spellings = map(statistics.spelling, ["rote", "tasse", "iphone", "wo", "nie"])
    assert list(spellings) == ["rote", "Tasse", "iPhone", None, None]
    assert statistics.frequencies[statistics.ids_of(["rote", "tasse", "nie"])].tolist() == [2, 3, 0]
    assert statistics.question_starts.tolist() == statistics.ids_of(["wo"])


def test_the_statistics_are_bounded_and_every_word_is_still_found(write, tmp_path, monkeypatch):
    for module in (counting, collection_module):
        monkeypatch.setattr(module, "MAX_WORDS", 50)
    monkeypatch.setattr(counting, "MAX_TOKENS", 90)
    monkeypatch.setattr(assembly, "SEGMENT_MEMORY", 100_000)
    pivots.index(write("c.txt", "".join(f"A mug n{n}\n" for n in range(900))), tmp_path / "index", language="en")
    statistics = locate(tmp_path / "index").open().statistics
    assert (len(statistics.words), statistics.frequencies[statistics.word_ids["mug"]]) == (50, 900)
    assert len(statistics.language_model(5).trie.words) < 50 + 4 * 90
    rare = next(f"n{n}" for n in range(900) if f"n{n}" not in statistics.word_ids)
    assert [hit.caption for hit in pivots.search(rare, index=tmp_path / "index").hits] == [f"A mug {rare}"]


def test_translations_keep_their_source_and_are_found_by_it(target, write, tmp_path):
    pairs = [
        Caption("mole.jpg", "Maulwurf", "Mole", "en"),
        Caption("", "Muttermal", "Mole", "en", corrected=True),
        Caption("", "Maulwurf", "Taupe", "fr"),
    ]
    locate(target).publish(assembly.collection_of([*pairs, Caption("", "Maulwurf")], [Picture("mole.jpg")], "de"))
    pivots.add(write("more.csv", "image,caption\nmole.jpg,Ein Tier\n"), target)
    pivots.copy(target, tmp_path / "copy")
    for collection in (locate(place).open() for place in (target, tmp_path / "copy")):
        assert sorted(collection.translations()) == sorted(pairs)
        assert sorted(collection.translations(["Mole", "mole"])) == sorted(pairs[:2])
        assert (collection.has_phrase("Ein Tier"), collection.has_phrase("ein Tier")) == (True, False)


def test_a_wrong_image_folder_is_an_error(park, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="none of the 4 pictures"):
        pivots.index(park.captions, tmp_path / "index", images=tmp_path / "empty")
    assert not (tmp_path / "index").exists()


def test_no_index_is_an_error(target):
    with pytest.raises(StoreError, match="there is no index"):
        locate(target).open()

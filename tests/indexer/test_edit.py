import json
import shutil
from pathlib import Path

import pytest
from samples import CAPTIONS, VECTORS, noise_picture, records, same_index, save_vectors, stored_captions

import pivots
from pivots import InputError, StoreError
from pivots.indexer import edit
from pivots.indexer.pictures.encoder import ImageEncoder
from pivots.indexer.stores import locate

HEADER, *ROWS = CAPTIONS.splitlines(keepends=True)


@pytest.fixture
def fresh(park, write, tmp_path):
    """A new index of some rows. In Latin, for which IDF is counted in the captions."""

    def fresh(rows, target=tmp_path / "fresh", vectors=park.vectors):
        pivots.index(write("rows.csv", HEADER + "".join(rows)), target, vectors=vectors, language="la", replace=True)
        return target

    return fresh


@pytest.fixture
def uncompacted(monkeypatch):
    """These collections are so small that any edit would otherwise be followed by a compaction."""
    monkeypatch.setattr(edit, "STALE", 99)


def test_edits_give_the_records_of_a_fresh_build_and_compaction_its_statistics(
    park, target, fresh, write, tmp_path, uncompacted
):
    moved = save_vectors(tmp_path / "moved.npz", VECTORS | {"ball2.jpg": [0, 0, 7]}, encoder="toy")
    rewritten = "tennis1.jpg,A new caption.,ball\n"
    rows = [*ROWS[:3], rewritten, *ROWS[5:]]

    def table(name, rows):
        return write(name, HEADER + "".join(rows))

    steps = [
        (lambda: pivots.add(table("a.csv", ROWS[1:]), target, vectors=park.vectors), ROWS, park.vectors),
        (lambda: pivots.add(table("b.csv", [rewritten]), target, replace_captions=True), rows, park.vectors),
        (lambda: pivots.add(table("c.csv", ROWS[2:3]), target, vectors=moved), rows, moved),
        (lambda: pivots.remove(target, image_list=write("list", "ball1.jpg\n")), rows[2:], moved),
        (lambda: pivots.remove(target, captions=table("d.csv", ROWS[-2:])), rows[2:-2], moved),
    ]
    fresh(ROWS[:2], target)
    counted = locate(target).open().words
    for change, expected, vectors in steps:
        manifest, built = change().manifest, fresh(expected, vectors=vectors)
        assert records(target) == records(built)
        assert manifest.contents == locate(built).manifest().contents
        assert change().manifest == manifest
    assert locate(target).open().words == counted
    assert pivots.compact(target).manifest.digest == locate(built).manifest().digest
    assert same_index(target, built)


def test_statistics_follow_by_themselves_once_enough_has_changed(target, write):
    pivots.index(write("many.txt", "".join(f"a mug {n}\n" for n in range(100))), target)
    summaries = [pivots.add(write("more.txt", "".join(f"a jug {n} {m}\n" for m in range(5))), target) for n in range(3)]
    assert [summary.manifest.uncounted for summary in summaries] == [5, 10, 0]
    assert "jug" in locate(target).open().word_ids


def test_the_first_vectors_can_be_added_later(park, target, uncompacted):
    pivots.index(park.captions, target)
    assert pivots.add(park.captions, target, vectors=park.vectors).manifest.encoder == "toy"
    assert pivots.search(index=target, image="new-ball.jpg", vectors=park.vectors).hits[0].image == "ball1.jpg"


def test_a_rebuild_does_not_undo_edits_unasked(write, tmp_path):
    """Not even if it is given files of the same names."""
    target, batch = tmp_path / "index", write("batch.csv", "image,caption\na.jpg,One.\n")
    pivots.index(batch, target)
    pivots.add(write("batch.csv", "image,caption\nb.jpg,Two.\n"), target)
    with pytest.raises(StoreError, match=r"undo \(batch\.csv\).*--replace"):
        pivots.index(batch, target)
    pivots.add(fix := write("fix.csv", "image,caption\nb.jpg,Deux.\n"), target, replace_captions=True)
    with pytest.raises(StoreError, match="--replace"):
        pivots.index([batch, fix], target)
    assert stored_captions(target) == [("a.jpg", "One."), ("b.jpg", "Deux.")]


def test_a_backup_follows_its_index_but_does_not_undo_a_later_edit(park, target, write, tmp_path):
    park.indexed(target)
    for name in ("ball1.jpg", "ball2.jpg"):
        pivots.copy(target, tmp_path / "backup")
        pivots.remove(target, image_list=write("list", name))
    with pytest.raises(StoreError, match=r"undo \(list\)"):
        pivots.copy(tmp_path / "backup", target)
    assert len(stored_captions(target)) == 5


def test_entries_that_match_nothing_are_named_and_a_caption_needs_no_picture(park, target, write, caplog):
    park.indexed(target)
    lists = {"image_list": write("list", "ball1.jpg\nBALL2.JPG\n"), "captions": write("c.txt", "A racket.\nA hat.\n")}
    summary = pivots.remove(target, **lists)
    assert (summary.unmatched, summary.manifest.captions) == (["BALL2.JPG", "A hat."], 5)
    assert "'BALL2.JPG', 'A hat.'" in caplog.text
    assert ("tennis2.jpg", "A racket.") not in stored_captions(target)


def test_another_picture_of_the_same_name_takes_over_no_captions(target, write, tmp_path):
    def batch(folder, seed, caption):
        noise_picture(tmp_path / folder / "IMG_1.png", seed)
        vectors = save_vectors(tmp_path / "v.npz", {"IMG_1.png": [seed, 1]})
        return {
            "captions": write("c.csv", f"image,caption\nIMG_1.png,{caption}\n"),
            "vectors": vectors,
            "index": target,
        }

    pivots.index(**batch("may", 1, "A lake."), images=tmp_path / "may")
    for folder in (tmp_path / "june", None):
        with pytest.raises(InputError, match=r"same names \(IMG_1\.png\)"):
            pivots.add(**batch("june", 2, "A cake."), images=folder)
    pivots.add(**batch("may", 3, "A retouched lake."), images=tmp_path / "may")
    assert len(stored_captions(target)) == 2
    pivots.add(**batch("june", 2, "A cake."), images=tmp_path / "june", replace_captions=True)
    assert stored_captions(target) == [("IMG_1.png", "A cake.")]


def test_removed_means_gone(park, target, write, tmp_path, monkeypatch, uncompacted):
    """From a running reader at once, and from the disk and that reader's cache after compaction."""
    park.captions.write_text(CAPTIONS + "ball2.jpg,Zebulon swings a bat.,\n")
    park.indexed(target)
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "reader"))
    translator = pivots.Translator(target, method="cnn", vectors=park.vectors)

    def shown():
        found = translator.rerank([("Zebulon swings a bat.", 0)], image="new-ball.jpg").pivots()
        return str([*found, *pivots.search("zebulon", index=target, bm25=True).hits])

    def files_with_it():
        files = [*(tmp_path / "reader/indexes").rglob("*.arrays"), *Path(target).glob("*")]
        return [path for path in files if b"zebulon" in path.read_bytes().lower()]

    assert "Zebulon" in shown()
    pivots.remove(target, image_list=write("list", "ball2.jpg"))
    assert "Zebulon" not in shown()
    assert "ball2" not in shown()
    assert files_with_it()
    with monkeypatch.context() as patch:
        patch.setenv("PIVOTS_CACHE", str(tmp_path / "writer"))
        pivots.compact(target)
    assert "ball1" in shown()
    assert not files_with_it()


def test_tune_refuses_statistics_that_counted_its_pictures(park, target, write, uncompacted):
    park.captions.write_text(CAPTIONS + "new-ball.jpg,A boy swings the bat.,\n")
    inputs = park.indexed(target) | {"ref": park.ref, "method": "cnn"}
    pivots.remove(target, image_list=park.images)
    with pytest.raises(pivots.LeakError, match="pivots compact"):
        pivots.tune(**inputs)
    pivots.compact(target)
    assert pivots.tune(**inputs).method == "cnn"


def test_only_new_and_changed_pictures_are_encoded(write, tmp_path, monkeypatch):
    def table(count):
        return write(f"{count}.csv", "image,caption\n" + "".join(f"{n}.png,noise {n}\n" for n in range(count)))

    for seed in range(6):
        noise_picture(tmp_path / f"images/{seed}.png", seed)
    options = {"index": tmp_path / "index", "images": tmp_path / "images"}
    pivots.index(table(4), **options, encoder="resnet18")
    noise_picture(tmp_path / "images/0.png", 99)
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "another machine"))
    encoded, encode = [], ImageEncoder.encode
    monkeypatch.setattr(ImageEncoder, "encode", lambda self, images: encoded.extend(images) or encode(self, images))
    assert pivots.add(table(6), **options).manifest.vectors == 6
    assert len(encoded) == 3


def test_edits_that_would_spoil_the_index_are_refused(park, write, tmp_path):
    target = park.indexed()["index"]
    with pytest.raises(InputError, match="vectors of another"):
        pivots.add(park.captions, target, vectors=save_vectors(tmp_path / "other.npz", VECTORS, encoder="another"))
    with pytest.raises(InputError, match="would remove every caption"):
        pivots.remove(target, captions=park.captions)
    assert len(stored_captions(target)) == 8


def test_a_copy_there_and_back_needs_no_pictures(park, es_target, run, tmp_path, write):
    original = park.indexed()["index"]
    park.vectors.unlink()
    pivots.copy(original, es_target)
    run("copy", es_target, "--index", "back", PIVOTS_CACHE=str(tmp_path / "another machine"))
    assert same_index(original, tmp_path / "back")
    described = json.loads(run("info", "--index", "back", "--json").stdout)
    assert described == pivots.info(es_target)
    assert [described[name] for name in ("captions", "images", "encoder", "categorised")] == [8, 4, "toy", 4]
    shutil.rmtree(original)
    pivots.index(write("other.txt", "Other"), original)
    with pytest.raises(StoreError, match="--replace"):
        pivots.copy(es_target, original)


def test_from_the_command_line(park, run, write):
    park.indexed()
    assert "now has 9 captions" in run("add", write("more.txt", "More."), "--index", "index").stderr
    run("remove", "--image-list", write("list", "ball1.jpg"), "--index", "index")
    assert "is compact" in run("compact", "--index", "index").stderr
    assert "captions       7\n" in run("info", "--index", "index").stdout

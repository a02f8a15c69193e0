import errno
import json

import pytest
from samples import stored_captions

import pivots
from pivots import StoreError
from pivots.indexer.stores import embedded, locate
from pivots.indexer.stores.embedded import POINTER


@pytest.mark.parametrize("kind", ["folder", "file"])
def test_what_is_not_ours_is_never_replaced(park, write, tmp_path, kind):
    precious = write("place/thesis.txt" if kind == "folder" else "place", "precious")
    with pytest.raises(StoreError, match="not a pivots index"):
        pivots.index(park.captions, tmp_path / "place", replace=True)
    assert precious.read_text() == "precious"
    assert list((tmp_path / "place").rglob("*")) == [precious] * (kind == "folder")


def test_rebuilds_remove_old_generations_and_nothing_else(park, write):
    folder = park.indexed()["index"]
    notes = write("index/generation-notes/mine.txt", "kept")
    for _ in range(2):
        park.indexed()
    assert len(list(folder.glob("*.arrays"))) == 3
    assert notes.exists()


def test_a_failed_write_leaves_the_old_index(park, write, monkeypatch):
    folder = park.indexed()["index"]
    before, save = (stored_captions(folder), set(folder.iterdir())), embedded.save_arrays

    def filling(path, arrays):
        if path.name.startswith("tombstones"):
            raise OSError(errno.ENOSPC, "No space left on device")
        save(path, arrays)

    monkeypatch.setattr(embedded, "save_arrays", filling)
    with pytest.raises(StoreError, match="No space left"):
        pivots.index(write("other.txt", "Other"), folder, replace=True)
    with pytest.raises(StoreError, match="No space left"):
        pivots.add(write("other.txt", "Other"), folder)
    assert (stored_captions(folder), set(folder.iterdir())) == before


def test_an_edit_writes_no_large_file_and_segments_stay_few(write, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_SMALL", 1)
    folder = tmp_path / "index"
    pivots.index(write("many.txt", "".join(f"caption {n}\n" for n in range(2000))), folder)
    large = {path for path in folder.iterdir() if path.stat().st_size > 20_000}
    for n in range(64):
        pivots.add(write("more.txt", f"more {n}"), folder)
        assert len(list(folder.glob("segment-*"))) <= 7
    pivots.remove(folder, captions=write("gone.txt", "caption 7\nmore 0\n"))
    assert {path for path in folder.iterdir() if path.stat().st_size > 20_000} == large
    assert len(stored_captions(folder)) == 2062


def test_a_later_format_is_refused(park):
    pointer = park.indexed()["index"] / POINTER
    record = json.loads(pointer.read_text())
    record["manifest"]["format"] += 1
    pointer.write_text(json.dumps(record))
    with pytest.raises(StoreError, match="upgrade caption-pivots"):
        locate(pointer.parent).open()


@pytest.mark.parametrize("pattern", [POINTER, "segment-*", "tombstones-*"])
def test_damage_is_reported_and_a_rebuild_mends_it(park, pattern):
    folder = park.indexed()["index"]
    damaged = next(folder.glob(pattern))
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(StoreError, match="is damaged"):
        locate(folder).open()
    pivots.index(park.captions, folder, replace=True)
    assert len(stored_captions(folder)) == 8

import numpy as np
import pytest
from samples import same_index

from pivots.indexer.language import corpus, kneser_ney
from pivots.indexer.pictures import vector_file
from pivots.indexer.runtime import spill
from pivots.indexer.stores import segment, spool


@pytest.mark.parametrize("cache", ["writable", "unwritable"])
def test_an_index_built_in_pieces_on_disk_is_the_same(park, tmp_path, write, monkeypatch, cache):
    whole = park.indexed(tmp_path / "whole")["index"]
    if cache == "unwritable":
        monkeypatch.setenv("PIVOTS_CACHE", str(write("a-file", "") / "cache"))
    limits = [
        (spill, "IN_MEMORY"),
        (segment, "_BLOCK"),
        (spool, "ROWS"),
        (corpus, "_TEXTS"),
        (kneser_ney, "_SORTED"),
        (kneser_ney, "_CONTEXTS"),
        (vector_file, "_PIECE"),
    ]
    for module, limit in limits:
        monkeypatch.setattr(module, limit, 3)
    assert same_index(whole, park.indexed(tmp_path / "pieces")["index"])


def test_a_large_array_is_mapped_from_a_file(monkeypatch):
    monkeypatch.setattr(spill, "IN_MEMORY", 100)
    array = base = spill.spilled(np.full((10, 2), block) for block in range(3))
    while not isinstance(base, np.memmap):
        base = base.base
    assert array.tolist() == [[block] * 2 for block in range(3) for _ in range(10)]

"""The two pruned scans against plain NumPy, on collections large enough for them to prune."""

import numpy as np
import pytest

from pivots.indexer.captions.records import Caption, content_id
from pivots.indexer.language.corpus import Ragged, types_and_postings
from pivots.indexer.pictures.picture import Picture
from pivots.indexer.retrieval import best_captions, best_first, nearest_images
from pivots.indexer.runtime import threads
from pivots.indexer.stores import assembly, vector_scan
from pivots.indexer.stores.collection import CaptionQuery
from pivots.indexer.stores.text_scan import TextIndex

SHAPES = {
    "clusters": lambda random, size: (
        random.normal(size=(20, size[1]))[random.integers(20, size=size[0])] + random.normal(size=size) / 3
    ),
    "far from the origin": lambda random, size: 1000 + random.normal(size=size),
    "lengths of all sizes": lambda random, size: (
        random.normal(size=size) * 10.0 ** random.integers(-30, 13, (size[0], 1))
    ),
    "one coordinate or none": lambda random, size: (
        np.eye(size[1])[random.integers(size[1], size=size[0])] * random.integers(-1, 2, (size[0], 1))
    ),
    "near duplicates": lambda random, size: random.normal(size=size[1]) + random.normal(size=size) * 1e-5,
}


def vector_store(stored):
    """And the ids of its pictures, in the order of `stored`."""
    pictures = [Picture(str(row), vector=vector) for row, vector in enumerate(stored)]
    collection = assembly.collection_of([Caption(picture.name, "a") for picture in pictures], pictures, "la")
    return collection, [content_id(picture.name) for picture in pictures]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("width", "count", "cores"), [(1, 3, 1), (33, 40, 3), (768, 1, 2)])
def test_nearest_pictures(shape, width, count, cores, monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: cores)
    monkeypatch.setattr(vector_scan, "_QUERIES", 50)
    monkeypatch.setattr(vector_scan, "_BLOCK", 700)
    vectors = SHAPES[shape](np.random.default_rng(0), (2571, width)).astype(np.float32)
    stored, queries = vectors[:-70], vectors[-70:]
    monkeypatch.setattr(assembly, "SEGMENT_MEMORY", 1000 * (408 + 4 * width))
    store, ids = vector_store(stored)
    assert len(store.parts) == 3
    proposed, found = store.near_images(queries, count), nearest_images(store, queries, [()] * 70, count)
    for query, candidates, neighbours in zip(queries, proposed, found, strict=True):
        distances = dict(zip(ids, np.linalg.norm(stored - query.astype(np.float64), axis=1).tolist(), strict=True))
        assert min(map(distances.get, distances.keys() - candidates.images.tolist())) >= candidates.bound
        assert neighbours.distances == pytest.approx(sorted(distances.values())[:count], rel=1e-12, abs=1e-9)
        assert neighbours.distances == pytest.approx(
            list(map(distances.get, neighbours.images.tolist())), rel=1e-12, abs=0
        )


def test_the_bound_is_close_enough_to_need_no_second_scan():
    vectors = SHAPES["clusters"](np.random.default_rng(1), (5020, 64)).astype(np.float32)
    for candidates in vector_store(vectors[:-20])[0].near_images(vectors[-20:], 30):
        assert candidates.bound > np.sort(candidates.distances)[20]


@pytest.mark.parametrize("order", ["random", "best first"])
@pytest.mark.parametrize(("count", "sample_of"), [(1, 30_011), (30, 0), (700, 30_011)])
def test_best_captions(count, sample_of, order):
    random, words, size = np.random.default_rng(count), 400, 30_011
    lengths = random.choice([0, 1, 2, 5, 9, 14, 2000], size, p=[0.01, 0.01, 0.03, 0.3, 0.4, 0.249, 0.001])
    tokens = Ragged.from_lengths((words ** random.random(lengths.sum())).astype(np.int32), lengths)
    chosen = [np.unique((words ** random.random(terms)).astype(np.int32)) for terms in (60, 1, 3, 25, 2000)]
    queries = [(ids, np.log1p(ids) * random.integers(1, 50, len(ids))) for ids in chosen]

    def plain_scores(types, query):
        weights = np.bincount(*query, words)
        return np.bincount(types.owners, weights[types.values], size) / np.maximum(types.lengths, 1)

    if order == "best first":  # so that the first rows are no fair sample
        tokens = tokens.take(np.argsort(-plain_scores(types_and_postings(tokens, words)[0], queries[0])))
    types, postings = types_and_postings(tokens, words)
    barred = Ragged.joined([np.argsort(-plain_scores(types, query))[:3] for query in queries])
    dead, floors = np.arange(0, size, 7), np.zeros(len(queries))
    weights = np.concatenate([weights for _, weights in queries])
    rows, found = TextIndex(types, postings, dead).best(
        Ragged.joined(chosen), weights, barred, floors, count, sample_of
    )
    for at, query in enumerate(queries):
        scores = plain_scores(types, query)
        scores[barred[at]] = scores[dead] = 0
        assert rows[at].tolist() == np.flatnonzero(scores > floors[at]).tolist()
        assert Ragged(found, rows.offsets)[at] == pytest.approx(scores[rows[at]], rel=1e-12)
        assert len(rows[at]) >= min(count, np.count_nonzero(scores)) or (sample_of and order == "best first")
    assert floors[0] > 0


def test_a_floor_that_ends_too_high_is_noticed():
    """The captions with the lowest ids, which are taken for a fair sample, are the best."""
    texts = sorted((f"dog n{n}" for n in range(9000)), key=lambda text: content_id("", text, "0"))
    collection = assembly.collection_of([Caption("", text) for text in texts], [], "la")
    query = CaptionQuery(["dog", *(text.split()[1] for text in texts[:100])], np.ones(101))
    assert len(collection.matching_captions([query], 300)[0]) < 300
    assert [caption.text for caption, _ in best_captions(collection, [query], 300)[0].captions.records()] == texts[:300]


def test_the_order_is_by_rounded_key_and_then_by_id():
    random = np.random.default_rng(0)
    keys, ids = random.integers(0, 9, 500) + random.normal(size=500) * 1e-13, random.integers(0, 2**64, 500, np.uint64)
    assert best_first(keys, ids).tolist() == np.lexsort((ids, keys.round())).tolist()

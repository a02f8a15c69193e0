"""Retrieval from the embedded store, beside bm25s and beside faiss with SciPy."""

import numpy as np
from scipy import sparse

from pivots.indexer.retrieval import nearest_images
from pivots.indexer.runtime.threads import cores
from pivots.indexer.stores.collection import EVERYWHERE
from pivots.translator.retrieval.pivots import Basis, Retrieval

from .bench import ratio_row, side_by_side

REACH = Retrieval(km=300, neighbours=100)


def pivots_of(finder, method, lists, pictures):
    """As a batch finds them: under one point in time, with its own pictures barred."""

    def batch():
        scenes = finder.scenes(pictures, REACH if basis is Basis.PICTURE else None)
        yield from finder.find(basis, list(zip(lists, scenes, strict=True)), REACH)

    basis = {"txt": Basis.TEXT, "cnn": Basis.PICTURE}[method]
    return [pivots.matches for pivots in finder.store.at_one_time(batch())]


def terms_of(finder, words):
    """The words of a list that count, and their weights."""
    query = finder.query(words, {}, EVERYWHERE)
    return query.words, query.weights


def only_segment(finder):
    (part,) = finder.store.collection.parts
    return part.segment


def check_same(found, theirs):
    """A peer that computes our formula must get our scores, or the race is not the same."""
    for ours, scores in zip(found, theirs, strict=True):
        np.testing.assert_allclose(ours.scores, scores, rtol=1e-4)


def text_pivots(bench):
    import bm25s

    for size in ("coco", "flickr8k"):
        finder, lists = bench.finder(bench.index(size))
        collection, nothing = finder.store.collection, [None] * len(lists)
        tokens, peer = only_segment(finder).ragged("tokens"), bm25s.BM25(backend="numba")
        corpus = [tokens[row].tolist() for row in range(len(tokens))]
        peer.index(bm25s.tokenization.Tokenized(corpus, dict(collection.word_ids)), show_progress=False)
        queries = [terms_of(finder, words)[0] for words in lists]
        times = side_by_side(
            lambda: pivots_of(finder, "txt", lists, nothing),
            lambda: peer.retrieve(queries, k=REACH.km, n_threads=cores(), show_progress=False),
        )
        yield ratio_row(f"Text pivots, embedded, {size}", "bm25s", "queries", len(lists), times, 2 * (size == "coco"))


def image_pivots(bench):
    yield from _nearest_pictures(bench)
    for size in ("coco", "flickr8k"):
        finder, lists = bench.finder(bench.index(size))
        peer = _faiss_then_scipy(finder, lists, bench.pictures)
        times = side_by_side(lambda: pivots_of(finder, "cnn", lists, bench.pictures), peer)
        # float32 can swap the last neighbour for the next, which changes some of the later pivots.
        check_same(
            [found[:1] for found in pivots_of(finder, "cnn", lists[:50], bench.pictures[:50])],
            [scores[:1] for scores in peer()[:50]],
        )
        target = int(size == "coco")
        yield ratio_row(f"Image pivots, embedded, {size}", "faiss, SciPy", "queries", len(lists), times, target)


def _nearest_pictures(bench):
    finder, _ = bench.finder(bench.index("coco"))
    flat, vectors = _flat(only_segment(finder)), np.array([picture.vector for picture in bench.pictures])
    times = side_by_side(
        lambda: nearest_images(finder.store.collection, vectors, [()] * len(vectors), REACH.neighbours),
        lambda: flat.search(vectors, REACH.neighbours),
        rounds=9,
    )
    yield ratio_row("Nearest pictures, coco", "faiss flat", "queries", len(vectors), times, 1)


def _flat(segment):
    import faiss

    flat = faiss.IndexFlatL2(segment.arrays["vectors"].shape[1])
    flat.add(segment.arrays["vectors"])
    return flat


def _faiss_then_scipy(finder, lists, pictures):
    segment = only_segment(finder)
    flat, types = _flat(segment), segment.ragged("types")
    shares = sparse.csr_array((types.spread(1 / types.lengths), types.values, types.offsets))
    captions, vectors = segment.ragged("image_captions"), np.array([picture.vector for picture in pictures])

    def search():
        found = []
        for words, squares, images in zip(lists, *flat.search(vectors, REACH.neighbours), strict=True):
            query, near = np.zeros(shares.shape[1]), captions.take(images)
            query[words.type_ids] = words.type_weights(finder.idf)
            scores = shares[near.values] @ query * near.spread(np.exp(-np.sqrt(squares)))
            found.append(scores[np.argsort(-scores)[: REACH.km]])
        return found

    return search

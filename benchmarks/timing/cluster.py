"""Elasticsearch, beside what its documentation would lead a user to write. One server holds both indexes."""

from functools import partial

import numpy as np
from elasticsearch import Elasticsearch, helpers

import pivots
from pivots.indexer.language.tokenizer import tokenize
from pivots.indexer.retrieval import nearest_images
from pivots.indexer.stores import locate

from .bench import limit_row, ratio_row, seconds, side_by_side
from .embedded import REACH, check_same, pivots_of, terms_of

_QUERIES = 300
_KEYWORD = {"type": "keyword"}


def elasticsearch(bench):
    address, _, prefix = bench.cluster.rpartition("/")
    collection = locate(bench.index("coco")).open()
    bench.index("flickr8k", "elasticsearch")  # lets the JVM warm up before either is timed
    peer = Plain(Elasticsearch(address, request_timeout=600), f"{prefix}-plain")
    theirs = seconds(lambda: peer.load(collection))
    target, documents = bench.index("coco", "elasticsearch"), collection.manifest.captions + collection.manifest.images
    times = bench.built["coco", "elasticsearch"][0], theirs
    yield ratio_row("`index` into Elasticsearch, from the files", "`helpers.bulk`", "documents", documents, times, 2)
    yield from compare_queries(bench, target, peer)


def compare_queries(bench, target, peer):
    finder, lists = bench.finder(target)
    lists, pictures, nothing = lists[:_QUERIES], bench.pictures[:_QUERIES], [None] * _QUERIES
    terms = [list(zip(*terms_of(finder, words), strict=True)) for words in lists]
    found = {}
    times = side_by_side(
        lambda: found.update(ours=pivots_of(finder, "txt", lists, nothing)),
        lambda: found.update(theirs=[peer.captions(query) for query in terms]),
        rounds=3,
    )
    check_same(found["ours"], found["theirs"])
    yield ratio_row("Text pivots, Elasticsearch", "the exact query", "queries", _QUERIES, times, 4)
    times = side_by_side(
        lambda: found.update(ours=pivots_of(finder, "cnn", lists, pictures)),
        lambda: found.update(
            theirs=[peer.captions(query, peer.nearest(p.vector)) for query, p in zip(terms, pictures, strict=True)]
        ),
        rounds=3,
    )
    check_same([matches[:1] for matches in found["ours"]], [hits[:1] for hits in found["theirs"]])
    yield ratio_row("Image pivots, Elasticsearch", "flat kNN, weighted query", "queries", _QUERIES, times, 2)


class Plain:
    """An index with default settings and only the fields that the paper's formulas need."""

    def __init__(self, client, name):
        self.client, self.name = client, name

    def load(self, collection):
        vector = {"type": "dense_vector", "dims": collection.manifest.width, "similarity": "l2_norm"}
        fields = {"caption": {"type": "text"}, "types": _KEYWORD, "image": _KEYWORD, "size": {"type": "integer"}}
        fields["vector"] = vector | {"index_options": {"type": "flat"}}
        self.client.indices.create(index=self.name, mappings={"properties": fields}, settings={"number_of_replicas": 0})
        helpers.bulk(self.client, ({"_index": self.name, "_source": source} for source in self._documents(collection)))
        self.client.indices.refresh(index=self.name)

    def _documents(self, collection):
        for group in collection.pieces():
            for caption in group.captions.values():
                types = list(set(tokenize(caption.text)))
                yield {"caption": caption.text, "types": types, "size": len(types), "image": caption.image}
        for group in collection.pieces():
            yield {"image": group.picture.name, "vector": group.picture.vector.tolist()}

    def nearest(self, vector):
        knn = {"field": "vector", "query_vector": vector.tolist(), "k": REACH.neighbours}
        answer = self.client.search(
            index=self.name,
            knn=knn,
            size=REACH.neighbours,
            source=False,
            docvalue_fields=["image"],
            stored_fields="_none_",
        )
        return {hit["fields"]["image"][0]: np.sqrt(max(1 / hit["_score"] - 1, 0)) for hit in answer["hits"]["hits"]}

    def captions(self, terms, distances=None):
        clauses = [
            {"constant_score": {"filter": {"term": {"types": word}}, "boost": float(weight)}} for word, weight in terms
        ]
        matching = {"should": clauses, "minimum_should_match": 1}
        factors = [{"field_value_factor": {"field": "size", "modifier": "reciprocal"}}]
        if distances:
            matching["filter"] = {"terms": {"image": list(distances)}}
            factors += [
                {"filter": {"term": {"image": name}}, "weight": float(np.exp(-distance))}
                for name, distance in distances.items()
            ]
        query = {"function_score": {"query": {"bool": matching}, "functions": factors}}
        answer = self.client.search(
            index=self.name, query=query, size=REACH.km, source=["caption"], request_cache=False
        )
        return [hit["_score"] for hit in answer["hits"]["hits"]]


def approximate(bench, size="coco"):
    """Speed and recall against exact search on the same server, and BLEU with the default weights."""
    target, exact = bench.index(size, "approximate"), bench.index(size, "elasticsearch")
    yield limit_row(f"`index --approximate`, {size}", bench.built[size, "approximate"][0])
    jobs = [
        partial(pivots_of, finder, "cnn", lists[:_QUERIES], bench.pictures[:_QUERIES])
        for finder, lists in map(bench.finder, (target, exact))
    ]
    times, wanted = side_by_side(*jobs, rounds=1), 3 * (size == "large")
    yield ratio_row(f"Image pivots with `--approximate`, {size}", "exact", "queries", _QUERIES, times, wanted)
    yield from compare_recall(bench, target, bench.index(size), size)


def compare_recall(bench, target, exact, size):
    vectors = [picture.vector for picture in bench.pictures]
    collections, barred = [locate(place).open() for place in (target, exact)], [()] * len(vectors)
    for count in (30, 100):
        pairs = zip(*(nearest_images(collection, vectors, barred, count) for collection in collections), strict=True)
        recall = np.mean([np.isin(true.images, found.images).mean() for found, true in pairs])
        yield (
            f"Recall of the nearest {count}, {size}",
            f"{recall:.4f}",
            "",
            "",
            "0.98" + ", missed" * bool(recall < 0.98),
        )
    outputs = [bench.work / name for name in ("approximate.txt", "exact.txt")]
    for place, output in zip((target, exact), outputs, strict=True):
        output.unlink(missing_ok=True)
        pivots.translate(index=place, method="fast", output=output, **bench.inputs())
    scores = pivots.evaluate(*outputs, ref=bench.flickr / "test.en", lowercase=True, metrics=["bleu"])
    ours, theirs = (system.scores["bleu"] for system in scores)
    yield f"BLEU of `fast` with `--approximate`, {size}", f"{ours:.2f}", f"exact: {theirs:.2f}", "", ""

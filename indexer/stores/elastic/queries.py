"""Search requests, which use no scripts and stay under the lowest limits that a server has on clauses and terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..collection import CaptionQuery, Scope
from .documents import feature_name, key_term, set_key

Request = dict[str, Any]

MAX_HITS = 10_000
_MAX_TERMS = 65_536
_WEIGHTED_TERMS = 800
_IMAGE_BANDS = 16
_LOWEST_IMAGE_WEIGHT = 1e-12

# A sparse vector keeps 9 significant bits and rounds down, so true scores are up to 2**-8 higher.
SCORE_SLACK = 2.0**-8 + 2e-4


def best_request(query: Request, records: bool = True) -> Request:
    """The sort values of each hit are its score and its id."""
    request = {"query": query, "sort": ["_score", "id"], "_source": False, "stored_fields": "_none_"}
    return request | {"track_total_hits": False} | ({"docvalue_fields": ["record"]} if records else {})


def listing_request(kind: str, *filters: Request, vectors: bool = False) -> Request:
    """The documents of a kind, by id. Vectors come through `fields`, as later servers leave them out of `_source`."""
    request = best_request({"bool": {"filter": [{"term": {"kind": kind}}, *filters]}}) | {"sort": ["id"]}
    return _with_source(request) | {"fields": ["vector"]} if vectors else request


def readable(request: Request) -> Request:
    """The same request, with hits that a person can read."""
    return _with_source(request) | {"_source": ["caption", "image", "categories", "category_origin"]}


def _with_source(request: Request) -> Request:
    return {key: value for key, value in request.items() if key != "stored_fields"}


def any_key(keys: np.ndarray) -> Request:
    terms = list(map(key_term, keys.tolist()))
    clauses = [{"terms": {"keys": terms[at : at + _MAX_TERMS]}} for at in range(0, max(len(terms), 1), _MAX_TERMS)]
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses}}


def all_words(words: Sequence[str]) -> list[Request]:
    return [{"term": {"types": word}} for word in list(dict.fromkeys(words))[:_WEIGHTED_TERMS]]


def scope_filters(scope: Scope) -> list[Request]:
    filters = [] if scope.images is None else [any_key(scope.images)]
    if scope.exact:
        filters.append({"term": {"keys": key_term(set_key(scope.categories))}})
    else:
        filters += ({"term": {"categories": name}} for name in sorted(scope.categories))
    return filters + [{"bool": {"must_not": any_key(scope.barred)}}] * bool(len(scope.barred))


def bm25_query(text: str, scope: Scope) -> Request:
    return {"bool": {"must": {"match": {"caption": text}}, "filter": scope_filters(scope)}}


def nearest_query(vector: np.ndarray, count: int, scope: Scope, shortlist: np.ndarray | None = None) -> Request:
    """Among all pictures, or those of a `shortlist` and those without a sketch. A hit scores 1 / (1 + d²)."""
    filters = scope_filters(scope)
    if shortlist is not None:
        filters.append({"bool": {"should": [any_key(shortlist), {"term": {"sketched": False}}]}})
    return _knn("vector", vector.tolist(), count, count, filters)


def sketch_query(sketch: str, count: int, pictures: int, scope: Scope) -> Request:
    explored = min(max(2 * count, 800, pictures // 200), MAX_HITS)  # that the search of a graph keeps in view
    return _knn("sketch", sketch, count, explored, scope_filters(scope))


def _knn(field: str, vector: object, count: int, explored: int, filters: list[Request]) -> Request:
    knn = {"field": field, "query_vector": vector, "k": count, "num_candidates": explored}
    return {"knn": knn | ({"filter": filters} if filters else {})}


def caption_query(query: CaptionQuery) -> Request:
    """Scores each caption at no less than S / (1 + SCORE_SLACK), with distances taken from the nearest.

    `shares` holds 1 / (number of types) under each type, so boosted terms sum to the paper's S_TXT.
    """
    order, scope = np.argsort(-query.weights, kind="stable"), query.scope
    words, weights = [query.words[at] for at in order.tolist()], query.weights[order].tolist()
    clauses: list[Request] = [
        {"term": {"shares": {"value": feature_name(word), "boost": weight}}}
        for word, weight in zip(words[:_WEIGHTED_TERMS], weights, strict=False)
    ]
    # S is a mean, so any number of the remaining words together add no more than the heaviest of them.
    for at in range(_WEIGHTED_TERMS, len(words), _MAX_TERMS):
        clauses.append({"terms": {"types": words[at : at + _MAX_TERMS], "boost": weights[at]}})
    text: Request = {"should": clauses, "minimum_should_match": 1}
    if not scope.is_open:
        text["filter"] = scope_filters(scope)
    elif len(scope.barred):  # as a filter, it would keep the server from skipping
        text["must_not"] = any_key(scope.barred)
    if scope.images is None or scope.distances is None:
        return {"bool": text}
    return {
        "function_score": {
            "query": {"bool": text},
            "functions": _image_weights(scope.images, scope.distances - scope.distances.min()),
            "score_mode": "first",
            "boost_mode": "multiply",
        }
    }


def _image_weights(images: np.ndarray, distances: np.ndarray) -> list[Request]:
    """exp(-distance) for bands of images, each band at the weight of its nearest."""
    bands = (distances / max(distances.max(), 1e-9) * (_IMAGE_BANDS - 1)).astype(int)
    return [
        {
            "filter": any_key(images[bands == band]),
            "weight": max(float(np.exp(-distances[bands == band].min())), _LOWEST_IMAGE_WEIGHT),
        }
        for band in np.unique(bands)
    ]

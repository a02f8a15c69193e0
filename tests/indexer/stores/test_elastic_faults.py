"""Faults that a healthy server cannot be made to show, put into its real answers."""

import pytest
from elasticsearch import Elasticsearch
from samples import RIGHT, stored_captions

import pivots
from pivots import StoreError
from pivots.indexer.stores.elastic import connection


@pytest.fixture
def spoil(monkeypatch):
    """Make the next `times` answers of a client method pass through `change`."""
    monkeypatch.setattr(connection, "PAUSES", (0, 0))

    def spoil(method, change, times):
        real, turns = getattr(Elasticsearch, method), iter(range(times))

        def spoiled(self, **request):
            answer = real(self, **request)
            if next(turns, None) is not None:
                change(self, request, answer.body)
            return answer

        monkeypatch.setattr(Elasticsearch, method, spoiled)

    return spoil


@pytest.mark.parametrize(
    "fault",
    [
        {"timed_out": True},
        {"_shards": {"total": 2, "successful": 1, "failed": 1}},
        {"_shards": {"total": 2, "successful": 1, "failed": 0}},
        {"status": 429, "error": {"reason": "rejected"}},
    ],
)
def test_a_partial_search_is_asked_again_and_never_used(park, es_target, spoil, fault):
    inputs = park.indexed(es_target) | {"method": "cnn", "neighbours": 2}

    def partial(client, request, body):
        body["responses"][0].update(fault, hits={})

    spoil("msearch", partial, 2)
    assert pivots.translate(**inputs) == RIGHT
    spoil("msearch", partial, 3)
    with pytest.raises(StoreError, match="check the cluster's health"):
        pivots.translate(**inputs)


@pytest.mark.parametrize(("status", "message"), [(429, None), (400, "was refused"), (201, "documents were stored")])
def test_a_lost_document_is_sent_again_or_fails_the_build(park, es_target, spoil, write, status, message):
    park.indexed(es_target)

    def losing(client, request, body):
        client.delete(index=request["index"], id=request["operations"].split(b'"')[5].decode())
        if status != 201:
            body.update(
                errors=True, items=[{"index": {"status": status, "error": {"reason": "no"}}}, *body["items"][1:]]
            )

    spoil("bulk", losing, 1)
    if message:
        with pytest.raises(StoreError, match=message):
            pivots.index(write("other.txt", "Other"), es_target, replace=True)
    else:
        pivots.index(write("other.txt", "Other"), es_target, replace=True)
    assert len(stored_captions(es_target)) == (8 if message else 1)

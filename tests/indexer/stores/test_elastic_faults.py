"""Faults that a healthy server cannot be made to show, put into its real answers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import elasticsearch
import pytest
from elasticsearch import Elasticsearch
from samples import RIGHT, stored_captions

import pivots
from pivots import StoreError
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic import connection, staging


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


@pytest.mark.parametrize("method", ["get", "bulk", "count", "msearch", "open_point_in_time", "index"])
def test_a_dropped_connection_is_tried_again(park, es_target, spoil, method, write):
    def drop(*_):
        raise elasticsearch.ConnectionError("dropped")

    spoil(method, drop, 2)
    assert pivots.translate(**park.indexed(es_target), method="cnn", neighbours=2) == RIGHT
    spoil(method, drop, 2)
    assert pivots.add(write("more.txt", "A cat."), es_target).manifest.captions == 9


def test_a_full_disk_leaves_the_old_index_and_nothing_else(park, es_target, spoil, write, monkeypatch):
    park.indexed(es_target)
    direct, send = locate(es_target).connection, staging.send_documents

    def flooded(connection, index, *documents):
        """The block is the one that the server sets when a disk passes its flood stage."""
        direct.client.indices.put_settings(index=index, settings={"index.blocks.read_only_allow_delete": True})
        send(connection, index, *documents)

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="disk usage"):
        patch.setattr(staging, "send_documents", flooded)
        pivots.index(write("other.txt", "Other"), es_target, replace=True)
    assert len(stored_captions(es_target)) == 8
    assert len(direct.client.indices.get(index=f"{direct.name}*")) == 1


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (200, {"Content-Type": "text/html"}, "<h1>It works</h1>"),
        (404, {"Content-Type": "application/json"}, json.dumps({"error": {"type": "index_not_found_exception"}})),
        (406, {"Content-Type": "application/json"}, json.dumps({"error": "Content-Type header is not supported"})),
        (
            400,
            {"Content-Type": "application/json", "X-Elastic-Product": "Elasticsearch"},
            json.dumps({"error": {"type": "media_type_header_exception"}}),
        ),
    ],
)
def test_an_old_server_or_another_service_is_one_line(status, headers, body):
    class StandIn(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(StoreError, match=r"^[^\n]*Elasticsearch 8\.15 or later[^\n]*$"):
            pivots.info(f"http://127.0.0.1:{server.server_port}/captions")

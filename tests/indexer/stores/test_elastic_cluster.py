import threading
from functools import partial
from urllib.parse import quote

import elastic_server
import numpy as np
import pytest
from samples import RIGHT, released_on_cluster, rounded, save_vectors, stored_captions
from secure_cluster import PASSWORD, secure_cluster

import pivots
from pivots import ElasticOptions, StoreError


@pytest.fixture(scope="module")
def cluster(lacking):
    if reason := elastic_server.unavailable():
        lacking(reason)
    with secure_cluster() as node:
        yield node


def test_the_documented_privileges_are_enough(cluster, park, monkeypatch, tmp_path, write):
    target = f"{cluster.url}/team"
    for name, value in {"USER": "writer", "PASSWORD": PASSWORD, "CA": cluster.ca_file}.items():
        monkeypatch.setenv(f"PIVOTS_ES_{name}", value)
    for _ in range(3):
        inputs = park.indexed(target)

    assert len(cluster.admin.indices.get(index="team*")) == 2
    pivots.translate(**inputs, method="cnn", run="first")
    pivots.add(more := write("more.txt", "A cat."), target)
    pivots.remove(target, captions=more)
    pivots.compact(target)
    assert len(cluster.admin.indices.get(index="team-g*")) == 1
    old = released_on_cluster(f"{cluster.url}/team-old", cluster.admin)
    with pytest.raises(StoreError, match=r"lacks a privilege on other\*"):
        park.indexed(f"{cluster.url}/other")

    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "another machine"))
    monkeypatch.setenv("PIVOTS_ES_USER", "reader")
    assert pivots.translate(**inputs, method="cnn", neighbours=2) == RIGHT
    assert pivots.search("dog", index=target).hits[0].caption == "A dog runs."
    assert pivots.translate(**inputs | {"index": old}, method="cnn", neighbours=2) == RIGHT
    assert pivots.index(target, tmp_path / "read").manifest.captions == 8
    for write_to in (
        partial(pivots.index, more, replace=True),
        partial(pivots.add, more),
        partial(pivots.remove, captions=more),
    ):
        for place in (target, old):
            with pytest.raises(StoreError, match=r"lacks a privilege on team"):
                write_to(place)
    monkeypatch.setenv("PIVOTS_ES_PASSWORD", "wrong")
    assert len(stored_captions(target.replace("//", f"//reader:{quote(PASSWORD, safe='')}@"))) == 8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"password": "hunter2"}, "credentials were refused"),
        ({"api_key": "aHVudGVyMjpodW50ZXIy"}, "credentials were refused"),
        ({"ca_file": None}, "TLS failed.*--es-ca"),
    ],
)
def test_a_wrong_secret_or_certificate_is_one_line_without_the_secret(cluster, change, message):
    options = {"user": "reader", "password": PASSWORD, "ca_file": cluster.ca_file} | change
    with pytest.raises(StoreError, match=f"^[^\n]*{message}[^\n]*$") as refusal:
        stored_captions(f"{cluster.url}/team", ElasticOptions(**options))
    assert "hunter2" not in str(refusal.value)
    assert "aHVu" not in str(refusal.value)


def test_results_equal_the_embedded_stores_while_a_node_dies(cluster, write, tmp_path, monkeypatch):
    """The last test here, since the node stays down."""
    random, words = np.random.default_rng(0), [f"w{n}" for n in range(60)]

    def sentence():
        return " ".join(random.choice(words, 5))

    captions = write("c.tsv", "".join(f"{n % 500}.jpg\t{sentence()}\n" for n in range(2000)))
    vectors = save_vectors(tmp_path / "v.npz", {f"{n}.jpg": random.normal(size=8) for n in range(500)})
    target = f"https://127.0.0.1:{cluster.spare.port},{cluster.url.removeprefix('https://')}/team-spread"
    writer = ElasticOptions(user="writer", password=PASSWORD, ca_file=cluster.ca_file)
    pivots.index(captions, tmp_path / "index", vectors=vectors)
    pivots.copy(tmp_path / "index", target, elastic=writer.laid_out(shards=3, replicas=1))
    for place in (tmp_path / "index", target):
        pivots.add(write("more.txt", "w1 w2"), place, elastic=writer)
    assert cluster.admin.cluster.health(index="team-spread", wait_for_status="green")["active_shards"] == 6

    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "another machine"))
    reader = ElasticOptions(user="reader", password=PASSWORD, ca_file=cluster.ca_file)
    here, there = (pivots.Translator(place, method="cnn", elastic=reader) for place in (tmp_path / "index", target))
    for turn in range(40):
        if turn == 15:
            threading.Timer(0.01, cluster.spare.kill).start()
        segment = [(sentence(), -n) for n in range(5)], "", random.normal(size=8) if turn % 2 else None
        assert there.rerank(*segment).explain() == rounded(here.rerank(*segment).explain())
        if turn % 10 == 5:
            more = write("more.txt", sentence())
            for place in (tmp_path / "index", target):
                pivots.add(more, place, elastic=writer)
    assert cluster.admin.cluster.health(wait_for_nodes=1)["number_of_nodes"] == 1

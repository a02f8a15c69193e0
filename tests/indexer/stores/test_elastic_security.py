from urllib.parse import quote

import elastic_server
import pytest
from samples import RIGHT, stored_captions
from secure_cluster import PASSWORD, secure_node

import pivots
from pivots import ElasticOptions, StoreError


@pytest.fixture(scope="module")
def cluster(lacking):
    if reason := elastic_server.unavailable():
        lacking(reason)
    with secure_node() as node:
        yield node


def test_the_documented_privileges_are_enough(cluster, park, monkeypatch, tmp_path):
    target = f"{cluster.url}/team"
    for name, value in {"USER": "writer", "PASSWORD": PASSWORD, "CA": cluster.ca_file}.items():
        monkeypatch.setenv(f"PIVOTS_ES_{name}", value)
    for _ in range(3):
        inputs = park.indexed(target)

    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "another machine"))
    monkeypatch.setenv("PIVOTS_ES_USER", "reader")
    assert pivots.translate(**inputs, method="cnn", neighbours=2) == RIGHT
    with pytest.raises(StoreError, match=r"lacks a privilege on team\*"):
        park.indexed(target)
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

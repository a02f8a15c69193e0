import base64
import json

import numpy as np
import pytest
from samples import RIGHT, noise_picture, records, save_vectors, stored_captions

import pivots
from pivots import ElasticOptions, InputError, StoreError
from pivots.indexer.captions.records import content_id
from pivots.indexer.retrieval import nearest_images
from pivots.indexer.runtime.array_file import map_arrays
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic import alias, foreign


@pytest.fixture
def connection(es_target):
    return locate(es_target).connection


def indexes(connection):
    return sorted(connection.client.indices.get(index=f"{connection.name}*"))


def test_what_the_server_holds(park, es_target, connection):
    park.indexed(es_target)
    client, name = connection.client, connection.name
    (mapping,) = client.indices.get_mapping(index=name).values()
    vector = mapping["mappings"]["properties"]["vector"]
    assert (vector["type"], vector["dims"], vector["index_options"]) == ("dense_vector", 3, {"type": "flat"})
    query = {"bool": {"must": {"match": {"caption": "FIELD"}}, "filter": {"term": {"categories": "bat"}}}}
    (hit,) = client.search(index=name, query=query)["hits"]["hits"]
    assert (hit["_source"]["image"], hit["_source"]["caption"]) == (
        "ball2.jpg",
        "A child with a bat on a field.",
    )


@pytest.mark.parametrize("through", ["index", "alias", "two aliases"])
def test_what_is_not_ours_is_never_replaced(park, es_target, connection, through):
    client, name = connection.client, connection.name
    theirs = {"index": [name], "alias": [f"{name}-a"], "two aliases": [f"{name}-a", f"{name}-b"]}[through]
    for index in theirs:
        client.indices.create(index=index, aliases={} if index == name else {name: {}})
        client.index(index=index, id="manifest", document={"precious": True})
    with pytest.raises(StoreError, match="not a pivots index"):
        pivots.index(park.captions, es_target, replace=True)
    assert indexes(connection) == theirs


def test_rebuilds_keep_two_generations_and_spare_other_indexes(park, es_target, connection):
    connection.client.indices.create(index=f"{connection.name}-gallery")
    for _ in range(4):
        park.indexed(es_target)
    assert len(indexes(connection)) == 3
    assert f"{connection.name}-gallery" in indexes(connection)


def test_an_interrupted_build_leaves_the_old_index(park, es_target, connection, write, monkeypatch):
    park.indexed(es_target)
    before = stored_captions(es_target), indexes(connection)

    def interrupted(collection):
        raise KeyboardInterrupt
        yield

    monkeypatch.setattr(alias, "array_documents", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pivots.index(write("other.txt", "Other"), es_target, replace=True)
    assert (stored_captions(es_target), indexes(connection)) == before


def test_the_callers_own_client(park, connection):
    elastic = ElasticOptions(client=connection.client)
    pivots.index(park.captions, connection.name, elastic=elastic)
    assert len(stored_captions(connection.name, elastic)) == 8


def test_an_api_key_is_sent_but_never_shown(monkeypatch):
    monkeypatch.setenv("PIVOTS_ES_API_KEY", "c2VjcmV0\n")
    place = locate("http://127.0.0.1:1/captions")
    assert place.connection.client._headers["authorization"] == "ApiKey c2VjcmV0"
    assert "c2VjcmV0" not in repr(place) + repr(ElasticOptions(api_key="c2VjcmV0", password="c2VjcmV0"))


@pytest.mark.parametrize(
    "target",
    [
        "http://me:hunter2@127.0.0.1:port/captions",
        "http://me:hunter2/x@127.0.0.1:1/captions",
        "http://me:1#hunter2@127.0.0.1:1/captions",
        "http://me:hunter2@127.0.0.1:1",
        "http://me:hunter2@127.0.0.1:1/cap*",
        "me:hunter2@127.0.0.1:1/captions",
        "htps://me:hunter2@127.0.0.1:1/captions",
        "localhost:9200/captions",
    ],
)
def test_bad_addresses_are_refused_without_their_password(target):
    with pytest.raises(InputError) as refusal:
        locate(target)
    assert "hunter2" not in str(refusal.value)


def test_approximate_neighbours_are_nearly_the_exact_ones(es_target, tmp_path, write):
    random = np.random.default_rng(0)
    vectors = {f"{n}.jpg": random.normal(size=16) for n in range(2000)}
    files = {"captions": write("c.csv", "image,caption\n" + "".join(f"{name},A dog.\n" for name in vectors))}
    files["vectors"] = save_vectors(tmp_path / "v.npz", vectors)
    pivots.index(index=tmp_path / "exact", **files)
    pivots.copy(tmp_path / "exact", es_target, elastic=ElasticOptions(approximate=True))

    queries, barred = random.normal(size=(20, 16)).astype(np.float32), [[content_id("5.jpg")]] * 20
    found, true = (
        nearest_images(locate(target).open(), queries, barred, 30) for target in (es_target, tmp_path / "exact")
    )
    assert np.mean([np.isin(exact.images, near.images) for near, exact in zip(found, true, strict=True)]) >= 0.98
    assert [near.distances[0] for near in found] == pytest.approx([near.distances[0] for near in true], rel=1e-5)
    assert pivots.Translator(es_target, method="fast").rerank([("A dog.", 0), ("A cat.", 0)], "", queries[0]).pivots()


def test_sketches_spare_most_full_scans_and_lose_no_neighbour(es_target, tmp_path, write, sent):
    """Some pictures and queries are far outside the range that the sketches were fitted to."""
    random = np.random.default_rng(0)
    stored = random.normal(size=(1540, 8)) @ random.normal(size=(8, 64)) + 5
    stored[1500:] = stored[1500:] * 9 + 40 * random.integers(0, 2, (40, 1))
    queries = (stored[1470:1510] + random.normal(size=(40, 64)) / 9).astype(np.float32)
    vectors = save_vectors(tmp_path / "v.npz", {f"{n}.jpg": vector for n, vector in enumerate(stored)})
    for place in (es_target, tmp_path / "exact"):
        for write_to, rows in ((pivots.index, range(1500)), (pivots.add, range(1500, 1540))):
            write_to(write("c.tsv", "".join(f"{n}.jpg\tA dog.\n" for n in rows)), place, vectors=vectors)
    sent.clear()
    found, true = (nearest_images(locate(p).open(), queries, [()] * 40, 30) for p in (es_target, tmp_path / "exact"))
    assert [near.images.tolist() for near in found] == [near.images.tolist() for near in true]
    searches = [line.get("query", {}).get("knn", {}) for _, path, body in sent if path == "/_msearch" for line in body]
    assert 0 < sum(knn.get("field") == "vector" and "filter" not in knn for knn in searches) <= 12


def test_approximate_stays_until_exact_is_asked_for(park, es_target, connection, run, write):
    def kind():
        (mapping,) = connection.client.indices.get_mapping(index=connection.name).values()
        return mapping["mappings"]["properties"]["sketch"]["index_options"]["type"]

    building = "index", park.captions, "--vectors", park.vectors, "--index"
    run(*building, es_target, "--approximate")
    pivots.add(write("more.txt", "A cat."), es_target)
    assert kind() == "hnsw"
    pivots.compact(es_target, elastic=ElasticOptions(approximate=False))
    assert kind() == "flat"
    assert "--approximate is for Elasticsearch" in run(*building, "folder", "--approximate", status=2).stderr


@pytest.fixture
def sent(connection, monkeypatch):
    """The method, path and body of every request from now on."""
    requests, perform = [], type(connection.client).perform_request

    def watching(self, method, path, **rest):
        requests.append((method, path, rest.get("body")))
        return perform(self, method, path, **rest)

    monkeypatch.setattr(type(connection.client), "perform_request", watching)
    return requests


def test_a_reader_keeps_only_the_statistics_and_notices_if_they_are_damaged(park, es_target, tmp_path, monkeypatch):
    inputs = park.indexed(es_target) | {"method": "fast", "explain": tmp_path / "why.jsonl"}
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "reader"))
    pivots.translate(**inputs)
    (cached,), why = (tmp_path / "reader/indexes").rglob("*.*"), inputs["explain"].read_text()
    assert {"words", "lm5_words"} <= map_arrays(cached).keys()
    assert {"vectors", "tokens", "caption_text"}.isdisjoint(map_arrays(cached))
    data = cached.read_bytes()
    header = data[: data.index(b"\n") + 1]
    cached.unlink()
    cached.write_bytes(header.ljust(len(data), b"\0"))
    pivots.translate(**inputs)
    assert (inputs["explain"].read_text(), cached.read_bytes()) == (why, data)


def test_an_edit_sends_only_its_own_records(es_target, write, sent):
    pivots.index(write("many.tsv", "".join(f"{n % 50}.jpg\ta mug {n}\n" for n in range(200))), es_target)
    sent.clear()
    pivots.add(write("more.tsv", "7.jpg\ta jug\n"), es_target)
    pivots.remove(es_target, image_list=write("list", "8.jpg"))
    bulks = b"".join(body for _, path, body in sent if path.endswith("_bulk"))
    assert (bulks.count(b'{"index":{"_id":"caption'), bulks.count(b'{"index":'), bulks.count(b'{"delete":')) == (
        1,
        2,
        5,
    )


def test_nothing_is_sent_that_serverless_refuses(park, es_target, write, sent):
    assert pivots.translate(**park.indexed(es_target), method="cnn", neighbours=2, run="a") == RIGHT
    pivots.add(write("more.txt", "A cat."), es_target)
    pivots.compact(es_target)
    settings = [body["settings"] for _, _, body in sent if isinstance(body, dict) and "settings" in body]
    assert len(settings) >= 3
    assert all(each == {"index": {"refresh_interval": "-1"}} for each in settings)
    assert not [path for _, path, _ in sent if path.endswith(("_flush", "_forcemerge", "_settings"))]


def test_no_path_of_the_writer_is_shared(es_target, connection, tmp_path, write, monkeypatch):
    noise_picture(tmp_path / "photos/a.png", 0)
    write("my-encoder/config.json", "{}")
    vectors = save_vectors(tmp_path / "v.npz", {"a.png": [1, 2]}, encoder=str(tmp_path / "my-encoder"))
    options = {"images": tmp_path / "photos", "vectors": vectors}
    pivots.index(captions := write("c.csv", "image,caption\na.png,Noise.\n"), tmp_path / "index", **options)
    for publish in (
        lambda: pivots.copy(tmp_path / "index", es_target),
        lambda: pivots.index(captions, es_target, **options),
    ):
        publish()
        sources = [hit["_source"] for hit in connection.client.search(index=connection.name, size=99)["hits"]["hits"]]
        decoded = [base64.b64decode(source.get("record") or source.get("data", "")) for source in sources]
        assert tmp_path.name not in json.dumps(sources) + str(decoded)
    assert pivots.info(es_target)["encoder"] == str(tmp_path / "my-encoder")
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "another machine"))
    assert pivots.info(es_target)["encoder"] == "my-encoder"


def test_an_index_of_the_users_own_is_read_in_pages_and_never_written(
    es_target, connection, park, tmp_path, run, sent, monkeypatch
):
    client, name, address = connection.client, f"{connection.name}-shop", f"{es_target}-shop"
    client.indices.create(index=name, mappings={"properties": {"look": {"type": "dense_vector", "dims": 3}}})
    captions, pictures = records(park.indexed()["index"])
    for image in ("", *pictures):
        _, vector, labels = pictures.get(image, (None, None, ()))
        texts = [text for owner, text in captions if owner == image]
        fields = {"text": {"en": texts, "de": "Ein Bild"}, "media": [{"file": image}], "categories": list(labels)}
        client.index(index=name, document=fields | ({"look": vector} if vector else {}), refresh=True)
    client.index(index=name, document={"price": 3}, refresh=True)
    sent.clear()
    monkeypatch.setattr(foreign, "_PAGE", 2)
    columns = pivots.Columns("text.en", "media.file")
    pivots.index(address, tmp_path / "own", columns=columns, vector_column="look", encoder="toy")
    assert records(tmp_path / "own") == (captions, pictures)
    assert {path.rpartition("/")[2] for _, path, _ in sent} == {"_field_caps", "_pit", "_msearch"}

    names = "--caption-column", "text.en", "--image-column", "media.file"
    assert "8 captions and 4 pictures (0 with" in run("index", address, *names, "--index", es_target).stderr
    for source, options, message in [
        (address, {"columns": pivots.Columns("title")}, "no column 'title'"),
        (address, {"columns": columns, "vector_column": "absent"}, "no field 'absent'"),
        (address, {"columns": columns, "vector_column": "text.de"}, "not one row of numbers"),
        (f"{address}-absent", {}, "no index of this name"),
        (park.captions, {"vector_column": "look"}, "is for captions from http"),
    ]:
        with pytest.raises(InputError, match=message):
            pivots.index(source, tmp_path / "refused", **options)
    with pytest.raises(StoreError, match="not a pivots index"):
        pivots.index(address, address, columns=columns, replace=True)

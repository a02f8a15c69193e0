import pytest
from samples import stored_captions

import pivots
from pivots import ElasticOptions, InputError, StoreError
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic import alias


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

    def interrupted(generation):
        raise KeyboardInterrupt
        yield

    monkeypatch.setattr(alias, "image_documents", interrupted)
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

import json
import math
import re

import numpy as np
import pytest
from samples import noise_picture

import pivots
from pivots import InputError
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic import searcher


@pytest.fixture
def find(park, target):
    park.indexed(target)
    return lambda *text, **options: pivots.search(*text, index=target, **options).hits


def test_text_is_scored_as_pivots_are(find, write):
    general = write("general.txt", "a bat\na boy\nthe boy\nnothing\n")
    hits = find("Boy, bat! zebra", idf=general)
    boy, bat = math.log(2), math.log(4)
    assert [(hit.caption, hit.matched) for hit in hits[:2]] == [
        ("A boy swings a bat.", ["boy", "bat"]),
        ("The boy holds his bat.", ["boy", "bat"]),
    ]
    assert [hit.score for hit in hits[:3]] == pytest.approx([(boy + bat) / 5, (boy + bat) / 6, bat / 7])
    assert len(hits) == 6
    assert {hit.distance for hit in hits} == {None}
    assert find("zebra") == find("zebra", bm25=True) == []


@pytest.mark.parametrize("bm25", [False, True])
def test_a_picture_weighs_the_text_score(find, park, bm25):
    plain = {hit.caption: hit.score for hit in find("boy bat", bm25=bm25)}
    hits = find("boy bat", image="new-tennis.jpg", vectors=park.vectors, bm25=bm25)
    assert {hit.caption: hit.text_score for hit in hits} == pytest.approx(plain)
    assert [hit.score for hit in hits] == pytest.approx([h.text_score * math.exp(-h.distance) for h in hits])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert (hits[0].image, hits[0].distance) == ("tennis1.jpg", pytest.approx(0.2))
    assert find("boy bat", image="new-tennis.jpg", vectors=park.vectors, bm25=bm25, count=1) == hits[:1]
    assert find("bat", image="tennis1.jpg", cutoff=1, bm25=bm25) == []


def test_pictures_and_categories_alone_and_together(find, park, monkeypatch):
    monkeypatch.setattr(searcher, "MAX_HITS", 3)  # so that the categories come in pages
    assert [hit.image for hit in find(image="ball2.jpg", count=4)] == ["ball2.jpg", *["ball1.jpg"] * 2, "tennis1.jpg"]
    assert len(find(categories=["Person"])) == 7
    assert find(categories=["person"], exact=True) == find(categories=["bat", "racket"]) == []
    assert len(find(categories=["person", "bat"], exact=True)) == 3
    assert {hit.image for hit in find("boy", categories="bat")} == {"ball1.jpg"}
    assert {hit.image for hit in find(image="ball1.jpg", categories=["racket"], neighbours=1)} == {"tennis1.jpg"}
    alike = find(image="new-ball.jpg", vectors=park.vectors, instances=park.instances)
    assert {hit.image for hit in alike} == {"ball1.jpg", "ball2.jpg"}


def test_both_stores_give_the_textbook_bm25(find):
    captions = [re.findall(r"\w+", hit.caption.lower()) for hit in find("a the", count=99)]
    assert len(captions) == 8
    mean = np.mean(list(map(len, captions)))

    def score(caption, word):
        found, count = sum(word in tokens for tokens in captions), caption.count(word)
        return math.log(1 + (8.5 - found) / (found + 0.5)) * 2.2 * count / (count + 0.3 + 0.9 * len(caption) / mean)

    expected = sorted((sum(score(tokens, word) for word in ("a", "racket", "a")) for tokens in captions), reverse=True)
    assert [hit.score for hit in find("A racket, a!", bm25=True, count=5)] == pytest.approx(expected[:5], rel=1e-5)


def test_the_printed_requests_are_those_sent_and_only_read(park, es_target, monkeypatch):
    park.indexed(es_target)
    client, sent = locate(es_target).connection.client, []
    perform = type(client).perform_request

    def watching(self, method, path, **rest):
        sent.append((method, path, rest.get("body")))
        return perform(self, method, path, **rest)

    with monkeypatch.context() as patch:
        patch.setattr(type(client), "perform_request", watching)
        found = pivots.search('bat "} OR *', index=es_target, image="ball2.jpg", categories=["bat"])
    assert all(path == "/_msearch" or (method == "GET" and "/_doc/" in path) for method, path, _ in sent)
    blocks = [block.split("\n", 1) for block in found.console().split("\n\n")]
    assert [json.loads(body) for _, body in blocks] == [body[1] for _, _, body in sent if body]
    line, body = blocks[-1]
    answer = client.search(index=re.fullmatch("GET /(.*)/_search", line)[1], body=json.loads(body))
    assert [hit["_source"]["caption"] for hit in answer["hits"]["hits"]] == [hit.caption for hit in found.hits]


def test_a_picture_file_finds_its_copy(tmp_path, write):
    for seed in range(3):
        noise_picture(tmp_path / f"images/{seed}.png", seed)
    captions = write("c.csv", "image,caption\n0.png,zero\n1.png,one\n2.png,two\n")
    pivots.index(captions, tmp_path / "index", images=tmp_path / "images", encoder="resnet18")
    first = pivots.search(index=tmp_path / "index", image=noise_picture(tmp_path / "new.png", 1)).hits[0]
    assert (first.caption, first.distance, first.text_score) == ("one", 0, None)
    with pytest.raises(InputError, match=r"bad\.png: not a picture"):
        pivots.search(index=tmp_path / "index", image=write("bad.png", "text"))
    with pytest.raises(InputError, match="has no categories"):
        pivots.search(index=tmp_path / "index", categories=["cat"])


def test_the_command_prints_a_table_or_json(run, write, tmp_path):
    pivots.index(write("c.csv", 'caption\n"A \x1b[2Jred\nbat"\n'), tmp_path / "index")
    table = run("search", "bat", "--index", "index").stdout
    assert table.splitlines()[0].split() == ["Score", "Text", "Caption", "Matched"]
    assert "A [2Jred bat" in table
    (hit,) = json.loads(run("search", "bat", "--index", "index", "--json", "--bm25").stdout)
    assert (hit["caption"], hit["matched"], hit["image"]) == ("A \x1b[2Jred\nbat", ["bat"], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " "}, "nothing to search for"),
        ({"text": "bat", "count": 0}, "--count is 0"),
        ({"text": "bat", "exact": True}, "add --category"),
        ({"text": "bat", "cutoff": 1}, "add --image"),
        ({"text": "bat"}, "sends no requests"),
        ({"image": "ball1.jpg", "bm25": True}, "give some words"),
        ({"image": "absent.jpg"}, "neither a file nor a picture of the index"),
    ],
)
def test_bad_searches_are_refused(park, options, message):
    with pytest.raises(InputError, match=message):
        pivots.search(index=park.indexed()["index"], **options).console()

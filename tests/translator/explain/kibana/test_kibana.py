"""Against a real Elasticsearch. Kibana cannot be installed for the tests, so a stand-in takes its import call."""

import base64
import email
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from elastic_server import free_port
from samples import RIGHT, as_options

import pivots
from pivots import ElasticOptions, InputError, StoreError, mappings
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic.documents import picture_fields


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        (part,) = email.message_from_bytes(
            f"Content-Type: {self.headers['content-type']}\n\n".encode() + body
        ).get_payload()
        self.server.calls.append((self.path, self.headers, part))
        status, answer = self.server.answer
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.calls, server.answer = [], (200, {"success": True, "successCount": 12})
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def inputs(park, es_target):
    return park.indexed(es_target) | {"method": "cnn"}


def documents(target, query):
    connection = locate(target).connection
    answer = connection.client.search(index=f"{connection.name}-runs", q=query, sort=["segment", "rank"], size=500)
    return [hit["_source"] for hit in answer["hits"]["hits"]]


def test_one_query_leads_from_a_translation_to_its_pivots_and_features(inputs, es_target, park, run, tmp_path):
    pivots.tune(**inputs, ref=park.ref, output=tmp_path / "weights.json")
    run(
        "translate",
        *as_options(inputs),
        "--weights",
        "weights.json",
        "--run",
        "First try",
        "--ref",
        park.ref,
        "--explain",
        "why.jsonl",
    )
    why = json.loads((tmp_path / "why.jsonl").read_text().splitlines()[0])
    (segment,) = documents(es_target, "translation:bat")
    assert (segment["decoder"], segment["references"], segment["changed"]) == (RIGHT[1], RIGHT[:1], True)
    found = documents(es_target, f'run:"First try" AND segment:{segment["segment"]}')
    matches, features = ([document for document in found if document["kind"] == kind] for kind in ("match", "feature"))
    assert [{name: match[name] for name in why["pivots"][0]} for match in matches] == list(
        map(pytest.approx, why["pivots"])
    )
    assert "bat" in matches[0]["matched"]
    scores = [hypothesis["score"] for hypothesis in why["hypotheses"]]
    assert sum(feature["move"] for feature in features) == pytest.approx(scores[1] - scores[0])


def test_a_run_replaces_its_namesake_whole_or_not_at_all(inputs, es_target):
    for name, method in (("a", "cnn"), ("b", "cnn"), ("a", "txt")):
        pivots.translate(**inputs | {"method": method}, run=name)
    with pytest.raises(ZeroDivisionError):
        pivots.translate(**inputs, run="a", output=type("Failing", (), {"write": lambda *_: 1 / 0})())
    found = documents(es_target, "kind:segment")
    assert sorted((segment["run"], segment["method"]) for segment in found) == [("a", "txt")] * 2 + [("b", "cnn")] * 2
    connection = locate(es_target).connection
    assert len(connection.client.indices.get(index=f"{connection.name}-runs*")) == 2


def test_a_run_shows_nothing_that_was_removed_before_or_after_it_was_published(inputs, es_target, write):
    class Removing:
        def write(self, _):
            pivots.remove(es_target, captions=write("c.txt", "A racket."))

    pivots.translate(**inputs, run="a")
    assert "A racket." in str(documents(es_target, "*"))
    pivots.translate(**inputs, run="b", output=Removing())
    pivots.add(write("new.tsv", "new-ball.jpg\tA ball.\n"), es_target, vectors=inputs["vectors"])
    pivots.remove(es_target, image_list=write("list", "ball1.jpg\nnew-ball.jpg\n"))
    shown = str(documents(es_target, "*"))
    assert [word for word in ("A racket.", "ball1", "holds his", "new-ball", "ball2") if word in shown] == ["ball2"]
    assert len(documents(es_target, "kind:segment")) == 4


def test_an_unfinished_run_is_deleted_once_it_is_a_week_old(inputs, es_target):
    connection = locate(es_target).connection
    indices, alias = connection.client.indices, f"{connection.name}-runs"
    for key, days, aliases in (("abandoned", 8, {}), ("recent", 6, {}), ("published", 8, {alias: {}})):
        meta = {"pivots_runs": connection.name, "run": key, "started": time.time() - days * 24 * 3600}
        indices.create(index=f"{alias}-{key}", mappings={"_meta": meta}, aliases=aliases)
    pivots.translate(**inputs, run="a")
    left = indices.get(index=f"{alias}-*").values()
    assert sorted(state["mappings"]["_meta"]["run"] for state in left) == ["a", "published", "recent"]


def test_a_foreign_index_is_left_alone(inputs, es_target):
    connection = locate(es_target).connection
    connection.client.indices.create(index=f"{connection.name}-runs")
    with pytest.raises(StoreError, match="exists and holds no runs"):
        pivots.translate(**inputs, run="a")
    with pytest.raises(InputError, match="--run needs a name"):
        pivots.translate(**inputs, run="")
    with pytest.raises(StoreError, match="lacks the field"):
        pivots.kibana(es_target, f"http://127.0.0.1:{free_port()}")


def test_every_reference_resolves_and_every_panel_finds_data(inputs, es_target, tmp_path):
    pivots.translate(**inputs, run="a")
    pivots.kibana(es_target, output=tmp_path / "objects.ndjson", picture_url="https://example.org/p/")
    objects = {saved["id"]: saved for saved in map(json.loads, (tmp_path / "objects.ndjson").read_text().splitlines())}
    client, layout = locate(es_target).connection.client, mappings.load("kibana")
    assert len(objects) == len(layout["views"]) + len(layout["searches"]) + len(layout["charts"]) + 1

    def buckets(index, field, query="*"):
        answer = client.search(index=index, q=query, aggs={"values": {"terms": {"field": field}}}, size=0)
        return answer["aggregations"]["values"]["buckets"]

    for saved in objects.values():
        attributes = saved["attributes"]
        assert all(objects[other["id"]]["type"] == other["type"] for other in saved["references"])
        named = {other["name"]: objects[other["id"]] for other in saved["references"]}
        if saved["type"] == "index-pattern":
            ((field, shown),) = json.loads(attributes["fieldFormatMap"]).items()
            assert shown["params"]["urlTemplate"] == "https://example.org/p/{{rawValue}}"
            assert buckets(attributes["title"], field)
        elif saved["type"] == "dashboard":
            for panel in json.loads(attributes["panelsJSON"]):
                assert named[f"{panel['panelIndex']}:{panel['panelRefName']}"]["type"] == panel["type"]
            for key, control in json.loads(attributes["controlGroupInput"]["panelsJSON"]).items():
                view = named[f"controlGroup_{key}:optionsListDataView"]
                assert buckets(view["attributes"]["title"], control["explicitInput"]["fieldName"])
        else:
            source = json.loads(attributes["kibanaSavedObjectMeta"]["searchSourceJSON"])
            index = named[source["indexRefName"]]["attributes"]["title"]
            query = source["query"]["query"].replace(" and ", " AND ")  # KQL as a query string
            if saved["type"] == "search":
                answer = client.search(index=index, q=query, sort=[dict([pair]) for pair in attributes["sort"]])
                assert set(attributes["columns"]) <= answer["hits"]["hits"][0]["_source"].keys()
            else:
                assert buckets(index, json.loads(attributes["visState"])["aggs"][1]["params"]["field"], query)


def test_a_name_cannot_break_out_of_a_picture_address():
    assert picture_fields('a b/#1?"é.jpg', [], None)["picture"] == "a%20b/%231%3F%22%C3%A9.jpg"


def test_the_import_call(inputs, es_target, stand_in, run):
    address = stand_in.url.replace("//", "//me:hunter2@") + "/s/team/"
    done = run("kibana", "--index", es_target, "--url", address, "--replace")
    assert "There is no run yet" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    ((path, headers, part),) = stand_in.calls
    assert path == "/s/team/api/saved_objects/_import?overwrite=true"
    assert (headers["kbn-xsrf"], headers["authorization"]) == (
        "true",
        f"Basic {base64.b64encode(b'me:hunter2').decode()}",
    )
    assert (part.get_param("name", header="content-disposition"), part.get_filename()) == ("file", "pivots.ndjson")
    dashboard = json.loads(part.get_payload().splitlines()[-1])
    assert done.stdout == f"{stand_in.url}/s/team/app/dashboards#/view/{dashboard['id']}\n"


def test_failures_are_one_line_without_a_secret(inputs, es_target, stand_in):
    def refused(kind):
        return 200, {"success": False, "errors": [{"id": "x", "error": {"type": kind}}]}

    for answer, url, message in [
        (refused("conflict"), stand_in.url, "add --replace"),
        (refused("missing_references"), stand_in.url, "x: missing_references"),
        ((401, {}), stand_in.url, "refused this user"),
        ((302, ""), stand_in.url, "answered 302"),
        ((200, "a login page"), stand_in.url, "imported nothing"),
        ((422, {"message": "too\nnew"}), stand_in.url, "(too new)"),
        (None, f"http://127.0.0.1:{free_port()}", "no answer"),
        (None, "http://me:hunter2/x@127.0.0.1", "not a valid address"),
        (None, None, "--url"),
    ]:
        stand_in.answer = answer
        with pytest.raises(pivots.PivotsError, match=re.escape(message)) as raised:
            pivots.kibana(es_target, url, elastic=ElasticOptions(api_key="hunter2"))
        assert "hunter2" not in str(raised.value)
    assert [headers["authorization"] for _, headers, _ in stand_in.calls] == ["ApiKey hunter2"] * 6

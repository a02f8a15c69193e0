"""The saved objects that mappings/kibana.json describes, in the format of Kibana 8's exports."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import orjson

from .... import mappings
from ....indexer.stores.elastic.runs import runs_alias

Json = dict[str, Any]

# Stated, or Kibana would put the objects through the migrations of its earliest versions.
_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "visualization": "8.5.0", "dashboard": "8.9.0"}
_GRID_WIDTH = 48
_VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"


@dataclass(frozen=True)
class SavedObjects:
    name: str  # of the index
    picture_url: str  # ends in a slash
    layout: Json = field(default_factory=lambda: mappings.load("kibana"))

    def id_of(self, key: str) -> str:
        return f"pivots-{self.name}--{key}"

    def index_of(self, view: str) -> str:
        return runs_alias(self.name) if view == "runs" else self.name

    def fields(self) -> dict[str, set[str]]:
        """For each index, the fields that the objects name."""
        named: dict[str, set[str]] = defaultdict(lambda: {"picture"})
        for search in self.layout["searches"].values():
            named[search["view"]].update(search["where"], search["columns"], (name for name, _ in search["sort"]))
        for chart in self.layout["charts"].values():
            named[chart["view"]].update(chart["where"], [chart["buckets"]["params"]["field"]])
        named[self.layout["dashboard"]["view"]].update(self.layout["dashboard"]["controls"])
        return {self.index_of(view): names for view, names in named.items()}

    def ndjson(self) -> str:
        makers = {"views": self._view, "searches": self._search, "charts": self._chart}
        objects = [make(key, spec) for part, make in makers.items() for key, spec in self.layout[part].items()]
        return "".join(f"{_text(saved)}\n" for saved in [*objects, self._dashboard(self.layout["dashboard"])])

    def _view(self, key: str, view: Json) -> Json:
        """A data view. It has no time field, so that the time picker cannot hide an older run."""
        shown = {"urlTemplate": self.picture_url + "{{rawValue}}", "labelTemplate": "{{value}}"}
        attributes = {
            "title": self.index_of(key),
            "name": self._title(view),
            "allowNoIndex": True,
            "sourceFilters": _text([{"value": pattern} for pattern in view["hidden"]]),
            "fieldFormatMap": _text(
                {"picture": {"id": "url", "params": {"type": "img", "width": 120, "height": 90, **shown}}}
            ),
        }
        return self._object("index-pattern", key, attributes, [])

    def _search(self, key: str, search: Json) -> Json:
        attributes = {"columns": search["columns"], "sort": search["sort"], "rowHeight": -1}  # -1 fits the picture
        return self._over_view("search", key, search, attributes)

    def _chart(self, key: str, chart: Json) -> Json:
        count = {"id": "1", "enabled": True, "type": "count", "schema": "metric", "params": {}}
        aggregations = [count, {"id": "2", "enabled": True, **chart["buckets"]}]
        state = {"title": self._title(chart), "type": chart["type"], "params": chart["params"], "aggs": aggregations}
        attributes = {"visState": _text(state), "uiStateJSON": "{}", "version": 1}
        return self._over_view("visualization", key, chart, attributes)

    def _over_view(self, kind: str, key: str, panel: Json, attributes: Json) -> Json:
        query = " and ".join(f"{name}: {_text(value)}" for name, value in panel["where"].items())
        attributes |= {"title": self._title(panel), "description": "", **_source(query, indexRefName=_VIEW_REFERENCE)}
        return self._object(kind, key, attributes, [self._reference(_VIEW_REFERENCE, "index-pattern", panel["view"])])

    def _dashboard(self, dashboard: Json) -> Json:
        panels: list[Json] = []
        controls, references, top = {}, [], 0
        for row in dashboard["rows"]:
            width = _GRID_WIDTH // len(row["panels"])
            for column, key in enumerate(row["panels"]):
                kind = "search" if key in self.layout["searches"] else "visualization"
                place = {"x": column * width, "y": top, "w": width, "h": row["height"], "i": key}
                panel = {"type": kind, "gridData": place, "panelIndex": key, "panelRefName": f"panel_{key}"}
                panels.append(panel | {"embeddableConfig": {}})
                references.append(self._reference(f"{key}:panel_{key}", kind, key))
            top += row["height"]
        for order, name in enumerate(dashboard["controls"]):
            control = {"id": name, "fieldName": name, "title": name.capitalize(), "singleSelect": True}
            controls[name] = {"type": "optionsListControl", "order": order, "width": "medium", "explicitInput": control}
            slot = f"controlGroup_{name}:optionsListDataView"
            references.append(self._reference(slot, "index-pattern", dashboard["view"]))
        attributes = {
            "title": self._title(dashboard),
            "description": "Choose a run, and a segment to see its matches and features.",
            "panelsJSON": _text(panels),
            "optionsJSON": _text({"useMargins": True, "hidePanelTitles": False}),
            "controlGroupInput": {
                "controlStyle": "oneLine",
                "chainingSystem": "HIERARCHICAL",
                "panelsJSON": _text(controls),
                "ignoreParentSettingsJSON": "{}",
            },
            "timeRestore": False,
            "version": 1,
            **_source(""),
        }
        return self._object("dashboard", "dashboard", attributes, references)

    def _object(self, kind: str, key: str, attributes: Json, references: list[Json]) -> Json:
        versions = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": _VERSIONS[kind]}
        return {"type": kind, "id": self.id_of(key), "attributes": attributes, "references": references, **versions}

    def _reference(self, name: str, kind: str, key: str) -> Json:
        return {"name": name, "type": kind, "id": self.id_of(key)}

    def _title(self, spec: Json) -> str:
        return f"[{self.name}] {spec['title']}"


def _source(query: str, **more: str) -> Json:
    source = {"query": {"language": "kuery", "query": query}, "filter": [], **more}
    return {"kibanaSavedObjectMeta": {"searchSourceJSON": _text(source)}}


def _text(value: Any) -> str:
    """Kibana keeps most of an object's state as JSON inside a string."""
    return orjson.dumps(value).decode()

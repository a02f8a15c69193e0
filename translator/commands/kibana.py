"""`pivots kibana`: data views, saved searches and a dashboard for one index and its runs."""

from ...indexer.runtime.errors import InputError, StoreError
from ...indexer.runtime.files import PathLike
from ...indexer.runtime.outputs import check_outputs, write_output
from ...indexer.runtime.progress import log
from ...indexer.stores import locate
from ...indexer.stores.elastic.alias import Alias
from ...indexer.stores.elastic.connection import Connection
from ...indexer.stores.elastic.options import ElasticOptions
from ...indexer.stores.elastic.runs import runs_alias
from ..explain.kibana.objects import SavedObjects
from ..explain.kibana.server import Kibana, web_address

PICTURE_URL = "http://localhost:8000"  # where `python -m http.server` serves a folder


def kibana(
    index: PathLike,
    url: str | None = None,
    *,
    output: PathLike | None = None,
    picture_url: str | None = None,
    replace: bool = False,
    elastic: ElasticOptions | None = None,
) -> str | None:
    """Import the objects into the Kibana at `url` and return the dashboard's address; or write them to `output`."""
    if not url and not output:
        raise InputError("give Kibana's address with --url, or a file for the objects with -o")
    check_outputs([output], [], replace, "--replace")
    server = Kibana.at(url, elastic or ElasticOptions()) if url else None
    pictures = web_address(picture_url or PICTURE_URL, "--picture-url")
    if "@" in pictures.netloc:
        raise InputError("--picture-url is shown to all who use Kibana; leave out the user and password")
    location = locate(index, elastic)
    if not isinstance(location, Alias):
        raise InputError(f"{location}: Kibana cannot read a folder; give --index as http(s)://host:port/name")
    location.is_outdated()  # refuses an index that is absent or not ours
    objects = SavedObjects(location.connection.name, f"{pictures.geturl()}/")
    _check_fields(location.connection, objects)
    if output:
        with write_output(output) as file:
            file.write(objects.ndjson())
    if server is None:
        return None
    log.info(f"Installed {server.install(objects.ndjson(), replace)} objects. Pictures come from {objects.picture_url}")
    return f"{server.address}/app/dashboards#/view/{objects.id_of('dashboard')}"


def _check_fields(connection: Connection, objects: SavedObjects) -> None:
    """Kibana imports objects whatever fields they name, and fails only when they are opened."""
    for index, named in objects.fields().items():
        with connection.explained():
            known = connection.client.field_caps(index=index, fields="*", ignore_unavailable=True)
        if not known["indices"] and index == runs_alias(connection.name):
            log.warning(
                "There is no run yet, so the dashboard will be empty; `pivots translate --run NAME` writes one."
            )
        elif lacking := sorted(named - known["fields"].keys()):
            raise StoreError(f"{index}: lacks the field {lacking[0]!r}; write it again with this release")

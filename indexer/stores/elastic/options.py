"""How to reach a cluster and lay out an index on it."""

import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from ...runtime.files import PathLike

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

LAYOUT = "shards", "replicas", "approximate"


@dataclass(frozen=True)
class ElasticOptions:
    """Unset credentials come from PIVOTS_ES_API_KEY, PIVOTS_ES_USER, PIVOTS_ES_PASSWORD and PIVOTS_ES_CA.

    With a `client` of the caller's own, the index is given by its name alone.
    """

    api_key: str | None = field(default=None, repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: PathLike | None = None
    client: "Elasticsearch | None" = field(default=None, repr=False)
    # Unset, these stay as they were. A new index gets the server's defaults, as a rule one shard and one replica.
    shards: int | None = None
    replicas: int | None = None
    approximate: bool | None = None  # nearest pictures from a graph on the server; a new index is exact

    @property
    def ca(self) -> str | None:
        return os.fspath(self.ca_file) if self.ca_file else os.environ.get("PIVOTS_ES_CA") or None

    def laid_out(self, shards: int | None, replicas: int | None, approximate: bool | None = None) -> Self:
        return replace(self, shards=shards, replicas=replicas, approximate=approximate)

"""Elasticsearch mappings and Kibana's saved objects, shipped as JSON beside this file."""

import json
from importlib.resources import files
from typing import Any


def load(name: str) -> Any:
    """A fresh copy of `name`.json."""
    return json.loads(files(__package__).joinpath(f"{name}.json").read_text(encoding="utf-8"))

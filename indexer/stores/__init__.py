"""The two stores, behind the interface in `interface`."""

import os
import re
from pathlib import Path

from ..runtime.errors import InputError
from ..runtime.files import PathLike
from .elastic.options import ElasticOptions
from .interface import Location


def is_address(target: PathLike) -> bool:
    return bool(re.match(r"https?:/", os.fspath(target), re.IGNORECASE))


def locate(target: PathLike | None, elastic: ElasticOptions | None = None) -> Location:
    """The index at a folder, at `http(s)://host:port/name`, or of that name on the caller's own client."""
    if not target:
        raise InputError("no index is named; give --index a folder or http(s)://host:port/name")
    elastic = elastic or ElasticOptions()
    text = os.fspath(target)
    if elastic.client is not None or is_address(text):
        from .elastic.alias import Alias
        from .elastic.connection import connect

        return Alias(connect(text, elastic))
    if "://" in text or re.match(r"[^/\\]*(:\d+(/|$)|:[^/\\]*@)", text):
        raise InputError("--index looks like an address; write it as http(s)://host:port/name")
    if elastic.approximate:
        raise InputError("--approximate is for Elasticsearch; leave it out, as an index in a folder is always exact")
    from .embedded import Folder

    return Folder(Path(text))

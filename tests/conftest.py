import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import elastic_server
import pytest
import samples
from hypothesis import settings

import pivots
from pivots.indexer.runtime.cache import cache_folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """A new cache, but for what is slow to make and depends on a published model or dictionary alone."""
    cache = tmp_path_factory.mktemp("cache")
    for kind in ("word-vectors", "dictionaries"):
        (cache / kind).symlink_to(cache_folder(kind))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIVOTS_CACHE", str(cache))
        yield


@pytest.fixture(scope="session")
def lacking():
    """Call it with what a test needs and this machine lacks: a skip, but a failure in CI."""
    return lambda reason: pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data(lacking):
    folder = Path(os.environ.get("PIVOTS_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        lacking("the research data is absent; docs/development.md describes PIVOTS_DATA")
    return folder


@pytest.fixture(scope="session")
def server(lacking):
    if url := os.environ.get("PIVOTS_TEST_ES"):
        yield url
        return
    if reason := elastic_server.unavailable():
        lacking(reason)
    # So many search threads on so small a heap bring the clause limit down to its least, 1,024.
    with elastic_server.single_node({"thread_pool.search.size": 64}) as url:
        yield url


@pytest.fixture
def es_target(server):
    with elastic_server.scratch_prefix(server) as target:
        yield target


def _target(request, tmp_path_factory):
    if request.param == "embedded":
        yield str(tmp_path_factory.mktemp("store") / "index")
    else:
        with elastic_server.scratch_prefix(request.getfixturevalue("server")) as target:
            yield target


@pytest.fixture(params=["embedded", "elasticsearch"])
def target(request, tmp_path_factory):
    """A place for a new index, on each store in turn."""
    yield from _target(request, tmp_path_factory)


@pytest.fixture(scope="session", params=["embedded", "elasticsearch"])
def flickr_index(request, tmp_path_factory, data):
    for target in _target(request, tmp_path_factory):
        pivots.index(data / "flickr8k/captions_en.json", target, vectors=data / "flickr8k/siglip.npz")
        yield target


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(tmp_path):
    """The installed command, run outside the checkout."""

    def run(*arguments, status=0, **environment):
        command = [Path(sys.executable).with_name("pivots"), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | environment)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def park(tmp_path):
    """The small collection and lists of `samples.park`."""
    return samples.park(tmp_path)


@pytest.fixture
def killable(tmp_path, write):
    """Call it with a verb, its keywords, and the seconds after which to kill it. Gives its status and its time."""
    command = [sys.executable, ROOT / "tests/support/builder.py", write("warm-up.txt", "A dog."), tmp_path / "warm-up"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as builder:

        def call(verb, keywords, seconds=None):
            print(json.dumps([verb, keywords, seconds], default=str), file=builder.stdin, flush=True)
            status, lived = json.loads(builder.stdout.readline())
            assert status == 0 or (status == -signal.SIGKILL and seconds is not None)
            return status, lived

        yield call
        builder.stdin.close()

"""Elastic's minimal build, fetched through Maven and run on loopback. As a script, it serves until Ctrl-C."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import elasticsearch

VERSION = "8.19.21"
ARTIFACT = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}:zip"
# Elasticsearch refuses to run as root.
ACCOUNT = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def unavailable():
    """Why no server can be started, or None."""
    lacking = [tool for tool in ("mvn", "java") if not shutil.which(tool)]
    return f"no {' or '.join(lacking)} to start Elasticsearch with, and PIVOTS_TEST_ES is unset" if lacking else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _java_home():
    if home := os.environ.get("ES_JAVA_HOME") or os.environ.get("JAVA_HOME"):
        return home
    shown = subprocess.run(["java", "-XshowSettings:properties", "-version"], capture_output=True, text=True)
    return shown.stderr.split("java.home = ")[1].splitlines()[0]


class Node:
    def __init__(self, folder, heap="512m", port=None):
        fetch = [
            "mvn",
            "-B",
            "-q",
            "dependency:copy",
            f"-Dartifact={ARTIFACT}",
            f"-DoutputDirectory={folder}",
        ]
        subprocess.run(fetch, check=True, cwd=folder, stdin=subprocess.DEVNULL)
        with zipfile.ZipFile(folder / f"elasticsearch-{VERSION}.zip") as archive:
            archive.extractall(folder)
        self.home = folder / f"elasticsearch-{VERSION}"
        for program in (self.home / "bin").iterdir():
            program.chmod(0o755)
        (folder / "tmp").mkdir()
        self.port, self.transport_port = port or free_port(), free_port()
        self.environment = {
            "PATH": os.environ["PATH"],
            "ES_JAVA_HOME": _java_home(),
            "ES_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
            "ES_TMPDIR": str(folder / "tmp"),
        }
        self.process = None

    def start(self, settings):
        settings = {
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": self.transport_port,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            **settings,
        }
        lines = [f"{key}: {value}\n" for key, value in settings.items()]
        (self.home / "config/elasticsearch.yml").write_text("".join(lines))
        if ACCOUNT:
            for path in (self.home.parent, *self.home.parent.rglob("*")):
                shutil.chown(path, ACCOUNT["user"])
        with (self.home / "console.log").open("w") as log:
            self.process = subprocess.Popen(
                [self.home / "bin/elasticsearch"],
                cwd=self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **ACCOUNT,
            )

    def wait(self, client, nodes=1):
        deadline = time.monotonic() + 240
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(elasticsearch.ApiError, elasticsearch.TransportError):
                client.cluster.health(wait_for_nodes=nodes, wait_for_status="yellow", timeout="5s")
                return
            time.sleep(0.3)
        raise RuntimeError(f"Elasticsearch did not start:\n{(self.home / 'console.log').read_text()[-3000:]}")

    def kill(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@contextmanager
def new_node(**options):
    folder = Path(tempfile.mkdtemp(prefix="pivots-elasticsearch-"))
    node = None
    try:
        yield (node := Node(folder, **options))
    finally:
        if node:
            node.kill()
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def single_node(settings=None, **options):
    """The address of a server without security, whose data goes when it stops."""
    with new_node(**options) as node:
        node.start({"discovery.type": "single-node", "xpack.security.enabled": "false", **(settings or {})})
        url = f"http://127.0.0.1:{node.port}"
        node.wait(elasticsearch.Elasticsearch(url, max_retries=0))
        yield url


@contextmanager
def scratch_prefix(url):
    """An address to append index names to. What is made under it is deleted afterwards, and nothing else."""
    from pivots.indexer.stores import locate

    prefix = f"pivots-test-{secrets.token_hex(4)}"
    target = f"{url.rstrip('/')}/{prefix}"
    try:
        yield target
    finally:
        client = locate(target).connection.client
        for index in client.indices.get(index=f"{prefix}*", features="aliases"):
            client.indices.delete(index=index)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        single_node(heap="1g", port=int(sys.argv[1]) if sys.argv[1:] else None) as url,
    ):
        print(f"Elasticsearch {VERSION} is at {url}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()

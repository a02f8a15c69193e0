"""`--fetch`: pictures from their addresses, through the cache.

Whoever wrote the table chose the addresses. So each hop's host is resolved and judged here, and the connection goes to
the very address that was judged. One timer ends a hop however slowly the server talks.
"""

import hashlib
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from ..runtime.cache import cache_folder
from ..runtime.errors import first_line
from ..runtime.files import atomic_write
from ..runtime.images import UnreadablePicture, open_picture
from ..runtime.progress import counted

MAX_BYTES = 50_000_000
MAX_SECONDS = 30.0  # for a picture, with its redirects
_MAX_REDIRECTS = 5
_CONNECT_SECONDS = 10
_AT_ONCE = 8
_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")


class Downloads:
    """Threads may share it."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._faults: dict[str, str] = {}

    def get_all(self, addresses: Sequence[str]) -> None:
        """Those that failed before are tried again."""
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            list(counted(pool.map(self._store, addresses), "Fetching", len(addresses), "pictures"))
        finally:
            pool.shutdown(cancel_futures=True)

    def get(self, address: str) -> Path:
        if address not in self._faults:
            self._store(address)
        if fault := self._faults.get(address):
            raise UnreadablePicture(fault)
        return self._file(address)

    def _file(self, address: str) -> Path:
        # What was fetched from a private address must not reach a run that forbids them.
        folder = cache_folder("pictures", "private" if self._allow_private else "public")
        return folder / hashlib.sha256(address.encode(errors="replace")).hexdigest()

    def _store(self, address: str) -> None:
        if (path := self._file(address)).exists():
            return
        try:
            data = self._download(urljoin("https:", address))
            with open_picture(data):  # an error page is not kept
                self._faults.pop(address, None)
        except (OSError, HTTPException, ValueError, UnreadablePicture) as error:
            self._faults[address] = f"not fetched: {first_line(error)}"
            return
        with atomic_write(path) as file:
            file.write(data)

    def _download(self, address: str) -> bytes:
        deadline = time.monotonic() + MAX_SECONDS
        for _ in range(_MAX_REDIRECTS + 1):
            with self._request(address, deadline) as response:
                if response.status in (301, 302, 303, 307, 308) and (location := response.getheader("Location")):
                    address = urljoin(address, location)
                    continue
                if response.status != 200:
                    raise ValueError(f"the server answered {response.status}")
                if (response.length or 0) > MAX_BYTES or len(data := response.read(MAX_BYTES + 1)) > MAX_BYTES:
                    raise ValueError(f"more than {MAX_BYTES:,} bytes")
                if response.length:
                    raise ValueError("cut short")
                return data
        raise ValueError(f"more than {_MAX_REDIRECTS} redirects")

    @contextmanager
    def _request(self, address: str, deadline: float) -> Iterator[HTTPResponse]:
        url = urlsplit(address)
        if url.scheme not in _PORTS or not url.hostname:
            raise ValueError("not an http or https address")
        host, port = url.hostname, url.port or _PORTS[url.scheme]
        is_secure = url.scheme == "https"
        connection = HTTPSConnection(host, port, context=self._tls) if is_secure else HTTPConnection(host, port)
        with self._connect(host, port, deadline) as plain, _cut_off(plain, deadline), closing(connection):
            connection.sock = self._tls.wrap_socket(plain, server_hostname=host) if is_secure else plain
            target = quote((url.path or "/") + (url.query and f"?{url.query}"), "!$%&'()*+,/:;=?@[]")
            connection.request("GET", target, headers={"User-Agent": "caption-pivots", "Accept": "image/*"})
            with connection.getresponse() as response:
                yield response

    def _connect(self, host: str, port: int, deadline: float) -> socket.socket:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        if not self._allow_private and not all(is_public(ip_address(address)) for address in addresses):
            raise ValueError(f"{host} is a private address, which --fetch-private allows")
        fault: OSError = TimeoutError(f"took more than {MAX_SECONDS:g} seconds")
        for address in addresses:
            if (left := deadline - time.monotonic()) > 0:
                try:
                    return socket.create_connection((address, port), min(left, _CONNECT_SECONDS))
                except OSError as error:
                    fault = error
        raise fault

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Whether it is a host of the internet, and not this machine, its network or a cloud's metadata service."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


@contextmanager
def _cut_off(connected: socket.socket, deadline: float) -> Iterator[None]:
    def shut() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    connected.settimeout(None)
    with connected.dup() as twin:  # TLS takes over the socket that it wraps
        timer = threading.Timer(deadline - time.monotonic(), shut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() >= deadline:
                raise TimeoutError(f"took more than {MAX_SECONDS:g} seconds")

"""`--fetch`, against servers that the tests start on the loopback interface."""

import io
import ssl
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
import trustme
from PIL import Image
from tiny_encoder import tiny_encoder

import pivots
from pivots.indexer.pictures import downloads
from pivots.indexer.pictures.downloads import is_public
from pivots.indexer.pictures.folders import PictureFiles
from pivots.indexer.runtime.images import UnreadablePicture

Image.new("RGB", (8, 8)).save(_file := io.BytesIO(), "PNG")
PICTURE = _file.getvalue()
OK = b"HTTP/1.0 200 OK\r\n"
ANSWERS = {
    "/page": OK + b"\r\n<html>",
    "/gone": b"HTTP/1.0 404 Not Found\r\n\r\n",
    "/large": OK + b"Content-Length: 999999999\r\n\r\n",
    "/long": OK + b"\r\n" + PICTURE + bytes(2000),
    "/short": OK + b"Content-Length: 500\r\n\r\n" + PICTURE,
    "/loop": b"HTTP/1.0 302 Found\r\nLocation: /loop\r\n\r\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path.startswith("/to/"):
            self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {self.path[4:]}\r\n\r\n".encode())
        elif self.path == "/slow":
            with suppress(OSError):
                self.wfile.write(OK)
                while True:
                    self.wfile.write(b"x")
                    time.sleep(0.02)
        else:
            self.wfile.write(ANSWERS.get(self.path, OK + b"\r\n" + PICTURE))


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "cache"))
    with ExitStack() as stack:

        def serve(tls=None):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
            server.asked, server.url = [], f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve


def test_only_what_is_not_at_hand_is_fetched_and_only_once(serve, write, tmp_path):
    server, local = serve(), write("photos/here.png", PICTURE)
    addresses = [f"{server.url}/{path}" for path in ("grün.png?v=1", "here.png", "to//moved.png")]
    table = write("c.csv", "".join(f"{address},A dog.\n" for address in addresses))
    options = {"language": "en", "images": local.parent, "encoder": tiny_encoder(tmp_path / "vit")}
    assert (pivots.index(table, tmp_path / "index", **options).manifest.vectors, server.asked) == (1, [])
    for _ in ("fetched", "cached"):
        assert pivots.index(table, tmp_path / "index", **options, fetch_private=True).manifest.vectors == 3
    assert sorted(server.asked) == ["/gr%C3%BCn.png?v=1", "/moved.png", "/to//moved.png"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/page", "not a picture"),
        ("/gone", "answered 404"),
        ("/large", "more than 1,000 bytes"),
        ("/long", "more than 1,000 bytes"),
        ("/short", "cut short"),
        ("/loop", "more than 5 redirects"),
        ("/to/file://{picture}", "not an http or https address"),
        ("/slow", "took more than 0.3 seconds"),
    ],
)
def test_a_download_is_bounded_and_a_bad_one_is_not_kept(serve, write, tmp_path, monkeypatch, path, message):
    monkeypatch.setattr(downloads, "MAX_BYTES", 1000)
    monkeypatch.setattr(downloads, "MAX_SECONDS", 0.3 if path == "/slow" else 30)
    with pytest.raises(UnreadablePicture, match=message):
        PictureFiles(fetch_private=True).find(serve().url + path.format(picture=write("a.png", PICTURE)))
    assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]


def test_a_private_address_is_not_asked_even_if_it_is_cached(serve):
    server = serve()
    PictureFiles(fetch_private=True).find(f"{server.url}/a.png")
    translator = pivots.Translator(target_language="de", method="decoder", fetch=True)
    pictures = translator.find_pictures([f"{server.url}/a.png", f"http://localhost:{server.server_port}/a.png"])
    assert all("is a private address, which --fetch-private allows" in picture.fault for picture in pictures)
    assert len(server.asked) == 1


def test_a_redirect_is_judged_too(serve, monkeypatch):
    first, second, verdicts = serve(), serve(), iter([True, False])
    monkeypatch.setattr(downloads, "is_public", lambda _: next(verdicts))
    with pytest.raises(UnreadablePicture, match="private address"):
        PictureFiles(fetch=True).find(f"{first.url}/to/{second.url}/a.png")
    assert (len(first.asked), second.asked) == (1, [])


def test_https_checks_the_certificate(serve, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    address = f"{serve(tls).url}/a.png"
    with pytest.raises(UnreadablePicture, match="certificate"):
        PictureFiles(fetch_private=True).find(address)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert PictureFiles(fetch_private=True).find(address.removeprefix("https:")).read_bytes() == PICTURE


def test_which_addresses_are_public():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1"
    private += " fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 2002:a00:1:: 64:ff9b::a00:1"
    public = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"
    assert [text for text in f"{private} {public}".split() if is_public(ip_address(text))] == public.split()

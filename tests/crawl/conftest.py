"""A small web on loopback. Every address that these tests give the crawler leads to a server that they started."""

import os
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import fastwarc.warc
import polars as pl
import pytest
from warcio.archiveiterator import ArchiveIterator

import ingroup
from ingroup.demo.web import BACKGROUND, stock_sentences, training_documents


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.log.append((self.path, time.monotonic(), self.headers))
        answer = self.server.pages.get(self.path, self.server.fallback)
        with suppress(OSError):
            answer(self) if callable(answer) else self.send(answer)

    do_CONNECT = do_GET

    def send(self, body="", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.begin(status, Content_Length=len(body), **headers)
        self.wfile.write(body)

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content_Type": "text/html; charset=utf-8"} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`pages` maps a path, or a whole URL for a proxy, to HTML or to a function of the handler."""

    def __init__(self, context=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.bind(self.server_address)
        self.socket.listen(64)
        self.port = self.socket.getsockname()[1]
        self.socket = context.wrap_socket(self.socket, server_side=True) if context else self.socket
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self.port}"
        self.pages, self.log, self.connections = {}, [], 0
        self.fallback = lambda handler: handler.send(status=404)

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass

    @property
    def asked(self):
        return [path for path, _, _ in self.log if not path.endswith("/robots.txt")]


@pytest.fixture
def serve():
    servers = []

    def start(pages=(), context=None):
        servers.append(server := Server(context))
        server.pages.update(pages)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def looked_up(monkeypatch):
    """No proxy is inherited, and no DNS server is asked: every name is at 127.0.0.1."""
    aiohttp = pytest.importorskip("aiohttp")
    names = []

    class Resolver(aiohttp.ThreadedResolver):
        async def resolve(self, host, port=0, family=0):
            names.append(host)
            return [
                {"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
            ]

    monkeypatch.setattr("aiohttp.AsyncResolver.resolve", Resolver.resolve)
    monkeypatch.setattr("aiohttp.ThreadedResolver.resolve", Resolver.resolve)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    return names


@pytest.fixture(scope="session")
def model():
    return ingroup.train(training_documents(), background=BACKGROUND)


@pytest.fixture
def page():
    random = Random(0)

    def write(*links, militant=False):
        text = " ".join(random.sample(stock_sentences(["firm", "fervent"] if militant else ["cooking"], "web"), 10))
        return f"<html><body><p>{text}</p>" + "".join(f'<a href="{link}">more</a> ' for link in links)

    return write


@pytest.fixture
def output(tmp_path):
    return tmp_path / "found.warc.gz"


@pytest.fixture
def crawl(model, output):
    """Run a crawl, and give its sites and its pages' results, by name and by URL."""

    def run(*seeds, model=model, **options):
        sites = ingroup.find_sites(seeds, output, model, **{"delay": 0, "allow_private": True} | options)
        pages = pl.read_ndjson(output.with_name("found.pages.jsonl"), infer_schema_length=None)
        return {row["site"]: row for row in sites.to_dicts()}, {row["url"]: row for row in pages.to_dicts()}

    return run


@pytest.fixture
def archived(output):
    """The URLs of the archive's responses, once both warcio and FastWARC have checked every record's digests."""

    def read():
        with output.open("rb") as file:
            records = []
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                assert record.digest_checker.passed and record.rec_headers["WARC-Date"]
                records.append((record.rec_type, record.rec_headers["WARC-Target-URI"]))
        with output.open("rb") as file:
            sound = [record.verify_block_digest() for record in fastwarc.warc.ArchiveIterator(file, parse_http=False)]
        assert sound == [True] * len(records)
        return [url for kind, url in records if kind == "response"]

    return read

import gzip

import pytest

from ingroup.readers import Fields, archives, blocks, chunking, compression, read_all, streams


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in a fresh working folder, and give its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def read(write):
    """Write a file and read it."""
    return lambda name, content, **fields: read_all([write(name, content)], Fields(**fields))[0]


@pytest.fixture
def cut_finely(monkeypatch):
    """From this call on, cut files into chunks of about so many bytes."""

    def cut_finely(size):
        for module in (blocks, archives):
            monkeypatch.setattr(module, "BLOCK", size)
        for module in (streams, compression):
            monkeypatch.setattr(module, "PIECE", size)
        monkeypatch.setattr(chunking, "SMALL_FILE", 0)

    return cut_finely


@pytest.fixture
def record():
    """Make a WARC record."""

    def record(body, number=0, *, kind="response", headers="Content-Type: text/html", status=200, warc="", pack=False):
        body = body.encode() if isinstance(body, str) else body
        if kind == "response":
            body = f"HTTP/1.1 {status} OK\r\n{headers}\r\n\r\n".encode() + body
            headers = "Content-Type: application/http; msgtype=response"
        head = (
            f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:{number}>\r\nWARC-Date: 2020-01-02T03:04:05Z\r\n"
            f"WARC-Target-URI: http://www.moth.example/{number}\r\n{warc}{headers}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        whole = head.encode() + body + b"\r\n\r\n"
        return gzip.compress(whole, mtime=0) if pack else whole

    return record

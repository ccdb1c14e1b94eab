"""HTTP responses, as an archive or a saved file holds them and as a crawler gets them."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from ingroup.documents import SkipReason
from ingroup.readers.compression import decompressor_for, unpack
from ingroup.readers.limits import MAX_DOCUMENT
from ingroup.readers.pages import HTML_TYPES, MARKUP, Page, charset_of, html_as_utf8, media_type
from ingroup.readers.parser import parse
from ingroup.readers.streams import Pieces, Readable, Unreadable, extended, pieces_of

STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
INTERIM = re.compile(
    rb"(?:\s*+HTTP/[\d.]++ ++1\d\d[^\n]*+\n(?:[^\r\n][^\n]*+\n)*+(?=\s*+HTTP/))*+"
)  # as 103 Early Hints
BLANK_LINE = re.compile(rb"\n\r?\n")
HEADER = re.compile(r"\n(content-type|content-encoding|transfer-encoding)[ \t]*:[ \t]*([^\r\n]*)")
CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:;[^\n]*)?\r?\n")


def load_response(page: Page, response: bytes, content_type: str | None = None, *, truncated: bool = False) -> Page:
    """Fill a page from a response with its header, or from a bare body of the given type.

    A `truncated` response was cut short on purpose by whoever fetched it, so what there is of it counts.
    """
    response = response[INTERIM.match(response).end() :]  # type: ignore[union-attr]
    status = STATUS.match(response)
    blank = status and BLANK_LINE.search(response, status.end(), 1 << 18)
    if not status:
        return page.load(response, content_type)
    if not status[1].startswith(b"2"):
        page.reason = f"{SkipReason.NOT_A_PAGE}: HTTP {status[1].decode()}"
        return page
    end = blank.end() if blank else len(response)
    headers = dict(HEADER.findall(response[:end].decode("latin-1").lower()))
    body, content_type = response[end:], headers.pop("content-type", content_type)
    if headers and len(body) <= MAX_DOCUMENT and (content_type or "text/plain").startswith((*HTML_TYPES, "text/plain")):
        try:
            body = decode_body(body, ",".join(headers.values()), truncated)
        except Unreadable:
            claimed = ", ".join(headers.values())
            page.reason = f"{SkipReason.BROKEN_RECORD}: the body is not the {claimed} that it claims"
            return page
    return page.load(body, content_type)


def decode_body(body: bytes, codings: str, truncated: bool) -> bytes:
    """Undo chunking and compression. Some archivers have done so already and left the header as it was."""
    from fastwarc.stream_io import BrotliReader, ChunkedReader

    if "chunked" in codings and CHUNK_SIZE.match(body):
        body = read_body(decoded(ChunkedReader(io.BytesIO(body))), truncated)
    if decompressor_for(body):
        return read_body(unpack(iter([body])), truncated)
    if not body or MARKUP.match(body):
        return body
    if "br" in codings:
        return read_body(decoded(BrotliReader(io.BytesIO(body))), truncated)
    if "deflate" in codings:
        return read_body(deflated(body), truncated)
    if ("gzip" in codings or "zstd" in codings) and re.search(rb"[\0-\x08\x0e-\x1a]", body[:1024]):
        raise Unreadable
    return body


def decoded(reader: Readable) -> Pieces:
    try:
        yield from pieces_of(reader)
    except OSError as error:
        raise Unreadable from error


def deflated(body: bytes) -> Pieces:
    """Servers send "deflate" both with and without zlib's two-byte header."""
    wrapped = body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
    decompressor = zlib.decompressobj(15 if wrapped else -15)
    with suppress(zlib.error):
        yield decompressor.decompress(body, MAX_DOCUMENT + 1)
    if not decompressor.eof:
        raise Unreadable


def read_body(pieces: Pieces, truncated: bool) -> bytes:
    """A decoded body, up to just past the limit on size."""
    body, fault = extended(b"", pieces, MAX_DOCUMENT + 1)
    if fault and not (truncated and body):
        raise fault
    return body


def links_of(body: bytes, url: str, content_type: str | None) -> Iterator[str]:
    """The web addresses that a page links to, made absolute and without fragments."""
    if media_type(body, content_type) not in HTML_TYPES:
        return
    base, targets = parse("links", [html_as_utf8(body, charset_of(content_type))])[0] or ("", [])
    with suppress(ValueError):
        url = urljoin(url, base.strip())
    for target in targets:
        with suppress(ValueError):
            link = urldefrag(urljoin(url, target.strip())).url
            if link.lower().startswith(("http://", "https://")):
                yield link

"""Passing over a reply's faulty header lines, as a browser does. aiohttp would refuse the whole reply."""

import re
from asyncio import BaseProtocol
from typing import Any, TypeVar

from aiohttp.client_proto import ResponseHandler

from ingroup.readers.responses import BLANK_LINE

MAX_HEADER = 1 << 18  # bytes, as in Chromium
MAX_LINE, MAX_LINES = 8000, 120  # within aiohttp's limits
FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0-\x08\n-\x1f\x7f]*)")
NEEDED = re.compile(rb"(?i)content-(?:type|length|encoding)|transfer-encoding|connection|location|retry-after")
INTERIM = re.compile(rb"HTTP/[\d.]+ +1")
Protocol = TypeVar("Protocol", bound=BaseProtocol)


class HeaderFilter:
    """Stands before a connection's parser, and holds each reply's header back until it is whole."""

    def __init__(self, handler: ResponseHandler) -> None:
        self.expect, self.parse = handler.set_response_params, handler.data_received
        self.held: bytes | None = None  # None outside a header

    def set_response_params(self, **params: Any) -> None:
        self.held = b""
        self.expect(**params)

    def data_received(self, data: bytes) -> None:
        if self.held is None:
            self.parse(data)
            return
        data = (self.held + data).lstrip()
        is_http = data.startswith(b"HTTP/"[: len(data)])
        if is_http and (blank := BLANK_LINE.search(data)):
            self.held = b"" if INTERIM.match(data) else None
            self.parse(sound_lines(data[: blank.start()]))
            if body := data[blank.end() :]:
                self.data_received(body)
        elif is_http and len(data) <= MAX_HEADER:
            self.held = data
        else:
            self.held = None
            self.parse(data)


def with_header_filter(protocol: Protocol) -> Protocol:
    if isinstance(protocol, ResponseHandler):
        hooks = HeaderFilter(protocol)
        vars(protocol).update(set_response_params=hooks.set_response_params, data_received=hooks.data_received)
    return protocol


def sound_lines(header: bytes) -> bytes:
    """The status and the well-formed fields. Of very many, the later are kept only if the crawl needs them."""
    status, *lines = re.split(rb"\r*\n", re.sub(rb"\r?\n[ \t]+", b" ", header).rstrip())
    fields = [found.groups() for line in lines if len(line) < MAX_LINE and (found := FIELD.fullmatch(line))]
    fields = list(dict.fromkeys(fields))
    if len(fields) > MAX_LINES:
        fields = sorted(fields, key=lambda field: not NEEDED.fullmatch(field[0]))[:MAX_LINES]
    return b"\r\n".join([status, *map(b":".join, fields), b"", b""])

"""Reading the bodies of requests, within limits of size, time and memory."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import pyjson5
from starlette.requests import ClientDisconnect, Request

from ingroup.serve.limits import BODY_SECONDS, HELD_BODIES, SHORT_BYTES, STOP_SECONDS
from ingroup.serve.responses import RequestError, busy


class BodyReader:
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.held = 0  # bytes of the requests that are not yet answered
        self.deadlines: set[asyncio.Timeout] = set()

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytearray]:
        """The body counts as held until the block ends."""
        self.check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            await self.receive(request, body)
            yield body
        finally:
            self.held -= len(body)

    async def receive(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS) as deadline:
                self.deadlines.add(deadline)
                async for piece in request.stream():
                    body += piece
                    self.held += len(piece)
                    self.check_size(len(body))
        except (TimeoutError, ClientDisconnect):
            raise RequestError(408, "The body of the request did not arrive in time.") from None
        finally:
            self.deadlines.discard(deadline)

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise RequestError(413, f"The body is over {self.max_bytes:,} bytes. Send less, or raise --max-bytes.")
        if size > SHORT_BYTES and self.held > HELD_BODIES * self.max_bytes:
            raise busy()

    def hurry(self) -> None:
        """Shorten every open deadline, so that no slow client keeps the service from stopping."""
        latest = asyncio.get_running_loop().time() + STOP_SECONDS
        for deadline in self.deadlines:
            if not deadline.expired():
                deadline.reschedule(min(latest, deadline.when() or latest))


def parse_json(body: bytes | bytearray) -> Any:
    """Unlike orjson, this takes half an emoji, which is what JavaScript leaves when it shortens a text."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        place = f" (line {error.lineno}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise RequestError(400, f'The body is not JSON in UTF-8{place}. Send one such as {{"text": "..."}}.') from None


def parse_json5(body: bytes | bytearray) -> Any:
    """Google takes bare keys and single quotes. Perspective's sample request has them, and so do many programs."""
    with suppress(UnicodeDecodeError, pyjson5.Json5Exception):
        return pyjson5.decode(body.decode())
    return parse_json(body)

"""Google's batches: a multipart body, of which each part is a whole HTTP request."""

import re
import secrets
from collections.abc import Iterable
from email.parser import BytesParser
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

from starlette.responses import Response

from ingroup.serve.responses import RequestError

MOST_CALLS = 1000  # as at Google
POST = re.compile(rb"\s*+POST ([^\s?]++).*?\n\r?\n(.*)", re.DOTALL)


class Call(NamedTuple):
    content_id: str
    path: str  # empty unless it is a POST
    body: bytes


def split_batch(content_type: str, body: bytearray) -> list[Call]:
    if body.count(b"\n--") > MOST_CALLS + 1:
        raise RequestError(413, f"A batch holds at most {MOST_CALLS:,} requests.")
    message = BytesParser().parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    if not (calls := [part for part in message.walk() if part.get_content_type() == "application/http"]):
        raise RequestError(400, "A batch is multipart/mixed, with an application/http part for each request.")
    return [call_of(str(part.get("Content-ID", "")), part.get_payload(decode=True)) for part in calls]


def call_of(content_id: str, request: object) -> Call:
    post = POST.match(request) if isinstance(request, bytes) else None
    path, body = (unquote(post[1]), post[2]) if post else ("", b"")
    return Call(" ".join(content_id.split()).strip("<>"), path, body)


def join_batch(answers: Iterable[tuple[Call, Response]]) -> Response:
    boundary, parts = f"batch_{secrets.token_hex(16)}", []
    for call, response in answers:
        lines = [f"--{boundary}", "Content-Type: application/http", f"Content-ID: <response-{call.content_id}>", ""]
        lines += [f"HTTP/1.1 {response.status_code} {HTTPStatus(response.status_code).phrase}"]
        lines += ["Content-Type: application/json; charset=UTF-8", "", str(response.body, "utf-8"), ""]
        parts.append("\r\n".join(lines))
    return Response("".join(parts) + f"--{boundary}--\r\n", media_type=f"multipart/mixed; boundary={boundary}")

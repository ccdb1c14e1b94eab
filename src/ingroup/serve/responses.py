"""Answers and errors. Every error has the form of Google's, which Perspective's clients expect, and quotes no text."""

from typing import Any

import orjson
from starlette.responses import Response

STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    501: "UNIMPLEMENTED",
}
HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="ingroup"'}, 408: {"Connection": "close"}, 429: {"Retry-After": "1"}}


def json_response(content: Any, code: int = 200) -> Response:
    return Response(orjson.dumps(content), code, HEADERS.get(code), "application/json")


class RequestError(Exception):
    """A request that gets no score, with its HTTP status."""

    def __init__(self, code: int, message: str, *details: dict[str, Any]) -> None:
        self.code, self.message, self.details = code, message, details

    def response(self) -> Response:
        error = {"code": self.code, "message": self.message, "status": STATUSES.get(self.code, "INVALID_ARGUMENT")}
        return json_response({"error": error | ({"details": self.details} if self.details else {})}, self.code)


def busy() -> RequestError:
    return RequestError(429, "Too many requests are waiting. Try again in a moment.")

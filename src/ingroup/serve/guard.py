"""Around the app: who may be answered, the count of requests, and faults logged without their text."""

import time
import traceback
from collections.abc import Container
from dataclasses import dataclass

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingroup.listening import is_from_another_site, is_token, names_loopback
from ingroup.notices import log
from ingroup.serve.metrics import Metrics
from ingroup.serve.responses import RequestError

HEADERS = [
    (b"content-security-policy", b"default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]
PUBLIC = ("/health", "/docs", "/openapi.json", "/$discovery/rest")  # they tell nothing of the model or its use
ASSETS = "/docs/assets"


@dataclass
class Guard:
    app: ASGIApp
    token: str | None
    on_loopback: bool
    metrics: Metrics
    paths: Container[str]  # that are counted by name

    def refusal(self, request: Request) -> RequestError | None:
        path = request.scope["path"]
        if self.on_loopback and not names_loopback(request.headers):
            return RequestError(403, "This service answers only at 127.0.0.1 or localhost.")
        if path in PUBLIC or path.startswith(f"{ASSETS}/"):
            return None
        if self.token is None:
            foreign = is_from_another_site(request.headers)
            return RequestError(403, "This service takes no requests from other sites' pages.") if foreign else None
        if not any(is_token(offered, self.token) for offered in offered_tokens(request)):
            return RequestError(401, "Send this service's token, as `Authorization: Bearer TOKEN` or ?key=TOKEN.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, refusal = time.perf_counter(), self.refusal(Request(scope))
        path = scope["path"] if scope["path"] in self.paths else "other"

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
                self.metrics.count_request(path, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            await (refusal.response() if refusal else self.app)(scope, receive, send_guarded)
        except Exception as error:  # the app has answered it with a 500
            log_fault(error)


def offered_tokens(request: Request) -> list[str | None]:
    """The usual way, and the two in which Google's clients send a key."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    keys = request.query_params.get("key"), request.headers.get("x-goog-api-key")
    return [bearer.strip() if scheme.lower() == "bearer" else None, *keys]


def log_fault(error: Exception) -> None:
    """Log an error's type and traceback, but not its message, which could hold a user's text."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("A request failed with %s, at:\n%s", type(error).__name__, frames)

"""Letting in only those who were given a link, and nothing that a page of another site asks for."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingroup.listening import is_from_another_site, is_token, names_loopback

NO_TOKEN = "Open the whole address that `ingroup review` printed for you this time, with its token."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; "
        "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass
class Guard:
    """A reviewer's link carries their token once; after that a cookie does. The token alone says who they are."""

    apps: Mapping[str, ASGIApp]  # for each token
    local: bool = True  # whether the app listens on this machine alone

    def token_like(self, offered: str | None) -> str | None:
        return next((token for token in self.apps if is_token(offered, token)), None)

    def refusal(self, request: Request, launching: bool) -> str | None:
        if self.local and not names_loopback(request.headers):
            return "This app answers only at 127.0.0.1 or localhost."
        if is_from_another_site(request.headers) and (not launching or "origin" in request.headers):
            return "This app takes no requests from other sites."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, cookie = Request(scope), f"ingroup-{scope['server'][1]}"  # a host's cookies are shared among its ports
        launching = "token" in request.query_params  # then no cookie counts, which may be someone else's
        token = self.token_like(request.query_params["token"] if launching else request.cookies.get(cookie))
        refusal = self.refusal(request, launching)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if launching and token and not refusal:
                    headers.append("Set-Cookie", f"{cookie}={token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        app = self.apps[token] if token and not refusal else PlainTextResponse(refusal or NO_TOKEN, 403)
        await app(scope, receive, send_guarded)

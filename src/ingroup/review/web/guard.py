"""Letting in only the person who launched the app, and nothing that a page of another site asks for."""

from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingroup.listening import is_from_another_site, is_token, names_loopback

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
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
    """The launch address carries the token once; after that a cookie does."""

    app: ASGIApp
    token: str
    port: int

    @property
    def cookie(self) -> str:
        return f"ingroup-{self.port}"  # a host's cookies are shared among its ports

    def refusal(self, request: Request, launching: bool) -> str | None:
        if not names_loopback(request.headers):
            return f"This app answers only at 127.0.0.1:{self.port}."
        if is_from_another_site(request.headers) and (not launching or "origin" in request.headers):
            return "This app takes no requests from other sites."
        if not launching and not is_token(request.cookies.get(self.cookie), self.token):
            return "Open the whole address that `ingroup review` printed, with its token."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request = Request(scope)
        launching = is_token(request.query_params.get("token"), self.token)
        refusal = self.refusal(request, launching)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if launching and not refusal:
                    headers.append("Set-Cookie", f"{self.cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_guarded)

"""What the review app and the service share: the listening socket, and telling who may be answered."""

import ipaddress
import secrets
import socket
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp

from ingroup.errors import IngroupError

LOOPBACK = "127.0.0.1"


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """A listening socket. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise IngroupError(
            f"Cannot listen on port {port} of {host}: {error.strerror}. Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def quiet_config(app: ASGIApp, **settings: Any) -> uvicorn.Config:
    """Settings that log no request. Unlike httptools, h11 limits a header's size, and keeps the body of an upgrade."""
    settings |= {"http": "h11", "ws": "none", "lifespan": "off"}
    return uvicorn.Config(app, log_level="error", access_log=False, **settings)


def is_loopback(host: str) -> bool:
    """No name is looked up: whoever owns a name can point it at this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def names_loopback(headers: Headers) -> bool:
    """Whether a request's Host is this machine. Its port may be a tunnel's."""
    host = headers.get("host", "")
    name, _, port = host.rpartition(":")
    return is_loopback((name if port.isdigit() else host).strip("[]"))


def is_from_another_site(headers: Headers) -> bool:
    """Whether a browser made this request for a page that is not ours."""
    own = f"http://{headers.get('host')}"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") or headers.get("origin", own) != own


def is_token(offered: str | None, token: str) -> bool:
    return secrets.compare_digest((offered or "").encode(errors="replace"), token.encode())

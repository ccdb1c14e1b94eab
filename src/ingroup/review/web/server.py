"""Serving the app. Each reviewer has a port, since a browser keeps apart no two links that differ in less."""

import ipaddress
import secrets
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlencode

import uvicorn

from ingroup.errors import UsageError
from ingroup.listening import is_loopback, listen, quiet_config
from ingroup.review.team import Team
from ingroup.review.web.app import application
from ingroup.review.web.guard import Guard
from ingroup.review.web.state import AppState

LAST_PORT = 65535


@contextmanager
def listeners(host: str, port: int, count: int) -> Iterator[list[socket.socket]]:
    """On this port and the next ones; or, for port 0, on any that are free."""
    if port + count - 1 > LAST_PORT:
        raise UsageError(f"{count} reviewers need {count} ports from --port on, and the last is {LAST_PORT}.")
    with ExitStack() as stack:
        yield [stack.enter_context(listen(port and port + place, host)) for place in range(count)]


def origin(host: str, listener: socket.socket) -> str:
    """An address that stands for all of this machine's is no use in a link."""
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
    return f"http://{f'[{name}]' if ':' in name else name}:{port}"


def serve(team: Team, host: str, sockets: Sequence[socket.socket], ready: Callable[[dict[str, str]], None]) -> None:
    """Run until interrupted. `ready` is given each reviewer's link."""
    tokens = {name: secrets.token_urlsafe(24) for name in team.reviewers}
    apps = {token: application(AppState(team, name)) for name, token in tokens.items()}
    links = {}
    for (name, token), listener in zip(tokens.items(), sockets, strict=True):
        query = {"token": token} | ({"reviewer": name} if len(tokens) > 1 else {})  # the name is only for the eye
        links[name] = f"{origin(host, listener)}/?{urlencode(query)}"
    sys.setswitchinterval(0.001)  # a request waits less each time that the learner has the interpreter
    with team.working(), suppress(KeyboardInterrupt):
        ready(links)
        uvicorn.Server(quiet_config(Guard(apps, is_loopback(host)), timeout_graceful_shutdown=3)).run(list(sockets))

"""Running the service, from checking its address to finishing its last request."""

import gc
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import uvicorn

from ingroup.errors import UsageError
from ingroup.listening import is_loopback, listen, quiet_config
from ingroup.model.model import Model
from ingroup.serve.app import application
from ingroup.serve.limits import RequestLimits
from ingroup.serve.service import Service
from ingroup.serve.warm_up import warm_up

if sys.platform != "win32":
    import resource

IDLE_SECONDS = 75  # longer than proxies and clients keep a connection, so that none is closed as it is reused
LAST_SECONDS = 120  # after SIGTERM, for a client that never reads its answer


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    token: str | None

    def check(self) -> None:
        """Refuse an unsafe or busy address. Call it before the model is loaded, so that a mistake shows at once."""
        if not self.token and not is_loopback(self.host):
            raise UsageError(
                f"Other machines could reach --host {self.host}, so it needs a token. "
                "Set INGROUP_TOKEN to a long random string, which clients must then send."
            )
        if self.token and not self.token.isascii():
            raise UsageError("A token is sent in a header, so it can hold only ASCII characters.")
        listen(self.port, self.host).close()


class Server(uvicorn.Server):
    def __init__(self, service: Service, address: Address, ready: Callable[[str], None]) -> None:
        app = application(service, address.token, is_loopback(address.host))
        super().__init__(quiet_config(app, timeout_keep_alive=IDLE_SECONDS, timeout_graceful_shutdown=LAST_SECONDS))
        self.service, self.ready = service, ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            self.ready(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.bodies.hurry()
        await super().shutdown(sockets)


def run(model: Model, address: Address, limits: RequestLimits, ready: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. The port opens once the model is warm, and `ready` is then given the URL."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again when it has finished
    with suppress(KeyboardInterrupt):
        server = Server(Service(model, limits), address, ready)
        warm_up(model)
        tune_process()
        server.run([listen(address.port, address.host)])


def tune_process() -> None:
    gc.collect()
    gc.freeze()  # so that no request waits while the libraries' objects are searched
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # a post waits less each time that a long list has the interpreter
    if sys.platform != "win32":
        with suppress(ValueError, OSError):  # so that idle connections do not use up the 1,024 files that are usual
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

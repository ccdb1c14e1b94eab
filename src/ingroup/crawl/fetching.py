"""Single requests through Scrapy, with its unsafe defaults changed and every connection checked."""

import asyncio
import logging
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response
from yarl import URL

from ingroup.crawl.addresses import is_plainly_private, is_public, web_url
from ingroup.crawl.headers import with_header_filter
from ingroup.crawl.visits import Limits, Reply
from ingroup.errors import IngroupError, UsageError
from ingroup.readers.pages import HTML_TYPES, media_type

NAME = "ingroup"
USER_AGENT = f"{NAME}/{version('ingroup')} (research crawler)"
HEADERS = {"User-Agent": USER_AGENT, "Accept": "text/html,text/plain;q=0.8,*/*;q=0.1", "Accept-Encoding": "gzip"}
CONCURRENCY = 16
ROBOTS_BYTES = 512_000  # RFC 9309 asks that this much be read
PRIVATE = "a private address, which needs --allow-private"
PRINTABLE = bytes(range(32, 127))

SETTINGS = {
    "TWISTED_REACTOR_ENABLED": False,  # a reactor could run only once in a process
    # Out go the telnet console, remote control, cookies, redirects, meta refresh, retries and the referer.
    "EXTENSIONS_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS": dict.fromkeys(["data", "file", "ftp", "ftps", "s3"]),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_FAIL_ON_DATALOSS": False,
    # The frontier paces requests and `count_bytes` bounds them, so Scrapy holds none back.
    "CONCURRENT_REQUESTS": CONCURRENCY,
    "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_MAXSIZE": 0,
    "CONNECTION_KEEPALIVE_TIMEOUT": 15,
}

logging.getLogger("scrapy").addHandler(logging.NullHandler())

public_only: ContextVar[bool] = ContextVar("public_only", default=True)
"""Whether the request that is being made may connect only to the public internet."""


class GuardedLoop(asyncio.SelectorEventLoop):
    """Checks the very address that a socket is about to connect to, however a URL or a DNS answer led there."""

    async def sock_connect(self, sock: socket.socket, address: Any) -> None:
        if public_only.get() and not is_public(address[0]):
            raise PermissionError(PRIVATE)
        await super().sock_connect(sock, address)

    async def create_connection(self, protocol_factory: Any, *args: Any, **options: Any) -> Any:
        return await super().create_connection(lambda: with_header_filter(protocol_factory()), *args, **options)

    async def start_tls(self, transport: Any, protocol: Any, *args: Any, **options: Any) -> Any:
        return await super().start_tls(transport, with_header_filter(protocol), *args, **options)


class Unfetched(Exception):
    def __init__(self, fault: str, *, passing: bool = False) -> None:
        self.fault, self.passing = fault, passing


class Proxies:
    """The proxy that was given, or else those of the environment."""

    def __init__(self, explicit: str | None) -> None:
        self.explicit, found = explicit, {"all": explicit} if explicit else getproxies()
        proxies = {scheme: found.get(scheme, found.get("all")) for scheme in ("http", "https")}
        self.by_scheme = {scheme: checked_proxy(proxy) for scheme, proxy in proxies.items() if proxy}

    def for_url(self, url: str) -> str | None:
        parts = urlsplit(url)
        proxy = self.by_scheme.get(parts.scheme)
        return None if proxy and not self.explicit and proxy_bypass(parts.netloc) else proxy


def checked_proxy(proxy: str) -> str:
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not web_url(proxy):
        raise UsageError(
            f"The proxy {proxy.partition(':')[0]}://{proxy.partition('://')[2].rpartition('@')[2]} cannot be used. "
            "Give --proxy an HTTP proxy, as in http://host:port. SOCKS needs an HTTP proxy in front of it."
        )
    return proxy


class Fetcher:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.proxies = limits, Proxies(limits.proxy)
        self.crawler = Crawler(Idle, SETTINGS)
        self.crawler.signals.connect(check_type, signals.headers_received)
        self.crawler.signals.connect(count_bytes, signals.bytes_received)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        opened, closing = asyncio.Event(), asyncio.Event()
        engine = asyncio.create_task(self.crawler.crawl_async(opened=opened, closing=closing))
        engine.add_done_callback(lambda _: opened.set())
        await opened.wait()
        if engine.done():
            engine.result()
        try:
            yield
        finally:
            closing.set()
            await self.crawler.stop_async(mode="fast")
            await engine

    async def get(self, url: str, *, robots: bool = False) -> Reply:
        """One request, whatever its status. Raises `Unfetched` if there is no reply."""
        if not self.limits.allow_private and is_plainly_private(url):
            raise Unfetched(PRIVATE)
        proxy = self.proxies.for_url(url)
        public_only.set(not (self.limits.allow_private or proxy))
        meta = {"proxy": proxy, "download_timeout": self.limits.timeout, "verbatim_url": True, "pages_only": not robots}
        meta["room"] = size = ROBOTS_BYTES if robots else self.limits.max_bytes
        request, deadline = Request(url, headers=HEADERS, meta=meta), time.monotonic() + self.limits.timeout
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:  # a server can make a client fail in any number of ways
            raise explain(error) from error
        if proxy and response.status == 407:
            raise proxy_error("wants a name and password")
        return reply_of(request, response, size, late=time.monotonic() >= deadline)

    async def can_connect(self, origin: str) -> bool:
        """Whether a server that is reached with no proxy takes a connection. Nothing is asked of it."""
        public_only.set(not self.limits.allow_private)
        url = URL(origin)
        with suppress(OSError):
            async with asyncio.timeout(self.limits.timeout):
                for found in await aiohttp.ThreadedResolver().resolve(url.raw_host or "", family=socket.AF_UNSPEC):
                    with suppress(OSError):
                        (await asyncio.open_connection(found["host"], url.port))[1].close()
                        return True
        return False


class Idle(Spider):
    """Asks for nothing, and keeps Scrapy's engine open for the fetcher."""

    name = NAME
    opened: asyncio.Event
    closing: asyncio.Event

    async def start(self) -> AsyncIterator[Any]:
        self.opened.set()
        await self.closing.wait()
        return
        yield


def check_type(headers: Headers, request: Request) -> None:
    declared = (headers.get("Content-Type") or b"").decode("latin-1")
    if request.meta["pages_only"] and media_type(b"", declared) not in (*HTML_TYPES, "text/plain"):
        raise StopDownload(fail=False)


def count_bytes(data: bytes, request: Request) -> None:
    request.meta["room"] -= len(data)
    if request.meta["room"] < 0:
        raise StopDownload(fail=False)


def reply_of(request: Request, response: Response, size: int, *, late: bool) -> Reply:
    """The body comes out of its chunks, so the header that names them is set aside."""
    headers = [
        (quote(b"X-Crawler-" + name if name.lower() == b"transfer-encoding" else name), quote(value, PRINTABLE))
        for name, values in response.headers.items()
        for value in values
    ]
    causes = {"download_stopped": "length", "dataloss": "time" if late else "disconnect"}
    truncated = next((causes[flag] for flag in response.flags if flag in causes), None)
    address = None if request.meta["proxy"] else str(response.ip_address)
    protocol = response.protocol or "HTTP/1.1"
    return Reply(request.url, response.status, headers, response.body[:size], truncated, protocol, address)


def explain(error: Exception) -> Exception:
    """The words are our own, since a library's may hold the proxy's password."""
    cause = error.__cause__
    if isinstance(cause, aiohttp.ClientProxyConnectionError):
        return proxy_error("cannot be reached")
    if isinstance(cause, aiohttp.ClientHttpProxyError):
        if cause.status == 407:
            return proxy_error("wants a name and password")
        return Unfetched(f"the proxy answered HTTP {cause.status}")
    if isinstance(cause, aiohttp.ClientConnectorCertificateError):
        return Unfetched("its certificate is not trusted")
    if isinstance(cause, aiohttp.ClientConnectorError) and PRIVATE in str(cause.os_error):
        return Unfetched(PRIVATE)
    if isinstance(error, CannotResolveHostError):
        return Unfetched("its name was not found", passing=True)
    if isinstance(error, DownloadTimeoutError):
        return Unfetched("no reply in time")
    if isinstance(cause, aiohttp.ClientConnectorError):
        return Unfetched("no connection", passing=True)
    return Unfetched("a broken reply", passing=True)


def proxy_error(problem: str) -> IngroupError:
    return IngroupError(f"The proxy {problem}. Check --proxy, or http_proxy and https_proxy, and run this again.")

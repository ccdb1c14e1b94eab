"""What a crawl is made of: its limits, the links that wait, and each visit with its reply."""

import re
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Literal
from urllib.parse import urljoin

from ingroup.crawl.addresses import web_url
from ingroup.errors import UsageError
from ingroup.readers.responses import decode_body

REDIRECTS = (301, 302, 303, 307, 308)
BUSY = (429, 503)


@dataclass(frozen=True)
class Limits:
    max_pages: int = 1000
    max_host_pages: int = 500
    max_depth: int = 20
    max_bytes: int = 2_000_000
    delay: float = 1.0
    timeout: float = 20.0
    allow_private: bool = False
    proxy: str | None = None

    def __post_init__(self) -> None:
        least = {"max_pages": 1, "max_host_pages": 1, "max_depth": 0, "max_bytes": 1, "delay": 0, "timeout": 0.1}
        for name, bound in least.items():
            if not bound <= (value := vars(self)[name]) < float("inf"):
                raise UsageError(f"--{name.replace('_', '-')} takes a number of {bound} or more, not {value}.")


@dataclass(frozen=True)
class Link:
    url: str
    depth: int = 0  # links from a seed; a redirect is none
    promise: float = 0.0  # on the scale of the model's scores
    via: str | None = None  # the site that linked here
    redirects: int = 0
    guessed: bool = False  # a seed that came with no scheme, for which https is tried first


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: list[tuple[str, str]]
    body: bytes  # as sent, and so perhaps compressed
    truncated: str | None = None  # why the body is not whole, in WARC's words
    protocol: str = "HTTP/1.1"
    address: str | None = None

    def header(self, name: str) -> str | None:
        return next((value for key, value in reversed(self.headers) if key.lower() == name), None)

    def content(self) -> bytes:
        """The body, unpacked. Raises `Unreadable`."""
        coding = self.header("content-encoding")
        return decode_body(self.body, coding.lower(), bool(self.truncated)) if coding else self.body

    def location(self) -> str | None:
        """Where it redirects to, if it does and that is on the web."""
        location = self.header("location")
        try:
            return web_url(urljoin(self.url, location)) if location and self.status in REDIRECTS else None
        except ValueError:
            return None

    def retry_after(self, now: float) -> float | None:
        """How many seconds the server asks to be left alone for."""
        value = self.header("retry-after") or ""
        if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value):
            return min(float(value), 1e9)
        try:
            date = parsedate_tz(value)
            return max(mktime_tz(date) - now, 0) if date else None
        except (ValueError, OverflowError):
            return None


VisitKind = Literal["page", "robots", "retry", "refusal"]


@dataclass(frozen=True)
class Visit:
    """One step of a crawl. Its visits, in order, are all of its state.

    For the sake of `link`, the crawler fetched the page, fetched robots.txt, failed at either in a way that is worth
    a retry, or refused to ask.
    """

    kind: VisitKind
    link: Link
    time: float
    reply: Reply | None = None
    fault: str | None = None  # why there is no reply
    wait: float = 0.0  # seconds for which to leave the host alone

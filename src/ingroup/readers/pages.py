"""From the bytes of a page to its text and sections."""

import re
from dataclasses import dataclass
from struct import pack

from ingroup.documents import Section, SkipReason
from ingroup.readers.encodings import as_utf8, decode
from ingroup.readers.limits import MAX_DOCUMENT
from ingroup.readers.parser import parse

TOO_LARGE = f"{SkipReason.TOO_LARGE}: over {MAX_DOCUMENT // 10**6} MB"
HTML_TYPES = ("text/html", "application/xhtml+xml")
CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
MARKUP = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*<[a-zA-Z!?]")
LINE_END = re.compile("\r\n?")
HEADER_LINE = rb"[\w-]++:[^\n]*+\n(?:[ \t]++[^\s<][^\n]*+\n)*+"
SAVED_HEADER = re.compile(  # a status line and its header, or a header that declares HTML, perhaps under a stray line
    rb"\s*+(?:HTTP/\d[^\n]*+\n|(?:[^<\n]*+\n)??(?=(?:%b){0,50}?content-type: *text/html))(?:%b)*+"
    % (HEADER_LINE, HEADER_LINE),
    re.IGNORECASE,
)


@dataclass(slots=True)
class Page:
    """A document on its way to a row. It has `text`, or a `reason`, or `markup` that `extract` turns into either."""

    source: str = ""
    id: str | None = None
    url: str | None = None
    date: str | None = None
    label: str | None = None
    title: str | None = None
    markup: bytes | None = None
    text: bytes | None = None  # in UTF-8
    sections: bytes | None = None
    reason: str | None = None
    encoding: str | None = None  # as the user named it
    guessed: str | None = None  # the encoding, if it had to be guessed

    def load(self, body: bytes, content_type: str | None) -> "Page":
        """Take in a body of any type and encoding."""
        media, charset = media_type(body, content_type), charset_of(content_type)
        if media not in (*HTML_TYPES, "text/plain"):
            self.reason = f"{SkipReason.NOT_A_PAGE}: {media}"
        elif len(body) > MAX_DOCUMENT:
            self.reason = TOO_LARGE
        elif media == "text/plain":
            self.text = LINE_END.sub("\n", decode(self.as_utf8(body, charset), "utf-8")).rstrip().encode()
        else:
            if not charset and (header := SAVED_HEADER.match(body)):
                charset = charset_of(header[0].decode("latin-1"))
            self.load_html(self.as_utf8(body, charset, html=True))
        return self

    def as_utf8(self, body: bytes, charset: str | None, *, html: bool = False) -> bytes:
        content, encoding = as_utf8(body, charset, html=html, named=self.encoding)
        self.guessed = encoding.codec if encoding.guessed else None
        return content

    def load_html(self, html: bytes) -> "Page":
        """Take in HTML in UTF-8."""
        from ingroup.readers.markup import stripped

        if len(html) > MAX_DOCUMENT:
            self.reason = TOO_LARGE
            return self
        html = html.removeprefix(b"\xef\xbb\xbf")
        header = SAVED_HEADER.match(html)
        self.markup = stripped(html, header.end() if header else 0)
        if self.markup is None:
            self.reason = f"{SkipReason.TOO_COMPLEX}: too many tags, or nested too deeply"
        return self

    @property
    def size(self) -> int:
        """About how much memory it holds."""
        return 500 + len(self.markup or self.text or b"")


def media_type(body: bytes, content_type: str | None) -> str:
    """The declared type, or else the one that the first bytes suggest."""
    if media := (content_type or "").partition(";")[0].partition(",")[0].strip().lower():
        return media
    if MARKUP.match(body) or SAVED_HEADER.match(body) or b"<html" in body[:1024].lower():
        return "text/html"
    binary = body.startswith(b"%PDF") or (b"\0" in body[:1024] and not body.startswith((b"\xff\xfe", b"\xfe\xff")))
    return "application/octet-stream" if binary else "text/plain"


def charset_of(content_type: str | None) -> str | None:
    match = CHARSET.search(content_type or "")
    return match[1] if match else None


def html_as_utf8(body: bytes, charset: str | None) -> bytes:
    return as_utf8(body, charset, html=True)[0]


def extract(pages: list[Page]) -> None:
    """Give text and sections to the pages that hold markup. A title that a page already has is put before its own."""
    if not (waiting := [page for page in pages if page.markup is not None]):
        return
    from ingroup.readers.markup import page_text
    from ingroup.readers.simple_pages import balance_simple

    simple = [balance_simple(page.markup or b"") for page in waiting]
    others = iter(
        parse("balance", [page.markup or b"" for page, done in zip(waiting, simple, strict=True) if not done])
    )
    for page, parsed in zip(waiting, [done or next(others) for done in simple], strict=True):
        page.markup = None
        if parsed is None:
            page.reason = f"{SkipReason.TOO_COMPLEX}: it stalled the parser"
        else:
            title, keywords, body = parsed
            page.title = page.title or " ".join(title.split()) or None
            heading = "\n".join(filter(None, [page.title, " ".join(keywords.split())])).encode()
            page.text, sections = page_text(heading, body)
            page.sections = (title_section(len(heading)) or b"") + sections or None


def title_section(size: int) -> bytes | None:
    return pack("=3i", 0, size, Section.TITLE) if size else None

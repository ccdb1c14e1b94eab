"""Most pages, once stripped, have a few tags that are already balanced. They need not wait for the parser.

The patterns are a grammar of such pages. Whatever it does not cover goes to the parser.
"""

import re
from functools import lru_cache
from html import escape, unescape

from ingroup.readers.encodings import is_utf8

LARGEST = 1_000_000  # bytes; only the parser's process is limited in time and memory
TEXT, LITERAL, BLANK = rb"[^<]*+", rb"[^<\0]*+", rb"\s*+"
ATTRIBUTE = re.compile(rb'([\w:-]+)="([^"]*+)"')
ATTRIBUTES = rb'(?:\s++[\w:-]{2,}+(?:="[^"\0]*+")?)*+\s*+'
ENTITY = re.compile(rb"&(?!amp;|nbsp;)(?:#[xX][0-9a-fA-F]{1,40}|#\d{1,40}|\w{0,40});?")


def element(name: bytes, content: bytes, attributes: bytes = b"") -> bytes:
    return b"<(?i:%b)%b>%b</(?i:%b)>" % (name, attributes, content, name)


def mixed(between: bytes, *parts: bytes) -> bytes:
    """Any number of these parts, in any order, with `between` around each."""
    return b"%b(?:(?:%b)%b)*+" % (between, b"|".join(parts), between)


ICON = element(b"svg", mixed(TEXT, element(b"title", LITERAL, ATTRIBUTES)))
INLINE = mixed(TEXT, element(b"a", mixed(TEXT, ICON)), b"</a>", ICON, element(b"textarea", LITERAL, ATTRIBUTES))
TABLE = element(b"table", mixed(BLANK, element(b"tr", mixed(BLANK, element(b"td", INLINE), element(b"th", TEXT)))))
BODY = re.compile(mixed(INLINE, element(b"blockquote", INLINE), TABLE))
METAS = mixed(BLANK, b"<(?i:meta)%b/?>" % ATTRIBUTES)
HEAD = re.compile(b"(%b)(?:%b)?(%b)" % (METAS, element(b"title", b"(%b)" % LITERAL, ATTRIBUTES), METAS))


def balance_simple(html: bytes) -> tuple[str, str, bytes] | None:
    """What `parser_process.balance` gives, as far as `markup.flatten` can tell. None if the page is not simple."""
    head = HEAD.match(html) if len(html) <= LARGEST else None
    if not (head and BODY.fullmatch(html, head.end()) and is_utf8(html)):
        return None
    metas = [attributes_of(tag) for tag in re.findall(b"<(?i:meta)%b" % ATTRIBUTES, head[1] + head[3])]
    keywords = b" ".join(meta.get(b"content", b"") for meta in metas if meta.get(b"name", b"").lower() == b"keywords")
    body = with_plain_entities(html[head.end() :]).replace(b"\xc2\xa0", b"&nbsp;")
    return (
        unescape(with_plain_entities(head[2] or b"").decode()),
        unescape(with_plain_entities(keywords).decode()),
        body,
    )


def attributes_of(tag: bytes) -> dict[bytes, bytes]:
    return {name.lower(): value for name, value in reversed(ATTRIBUTE.findall(tag))}


def with_plain_entities(html: bytes) -> bytes:
    return ENTITY.sub(lambda entity: respelt(entity[0]), html)


@lru_cache(1024)
def respelt(entity: bytes) -> bytes:
    """As the parser writes it. It keeps the control characters that Python drops."""
    number = entity.strip(b"&#;").lower()
    text = unescape(entity.decode()) or chr(int(number[1:], 16) if number.startswith(b"x") else int(number))
    return escape(text, quote=False).encode()

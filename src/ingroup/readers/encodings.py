"""From bytes in any encoding to text."""

import codecs
from functools import cache
from typing import NamedTuple

from frostwork import encoding as browser

from ingroup.errors import UsageError
from ingroup.readers.blocks import Blocks
from ingroup.readers.limits import BLOCK
from ingroup.readers.streams import Pieces

CODECS = {"gbk": "gb18030", "replacement": "utf-8", "x-user-defined": "cp1252"}  # where Python means less by a name


class Encoding(NamedTuple):
    codec: str
    guessed: bool = False  # nothing declared it, and the bytes are not valid UTF-8


def declared_codec(content: bytes, declared: str | None, html: bool, named: str | None) -> str | None:
    """By a browser's order: the byte-order mark, the user's or a header's word, and in HTML a `meta` tag."""
    if named and not browser.resolve_label(named):
        return codec_named(named)
    marked = (browser.bom_encoding(content) or [None])[0]
    name = marked or browser.resolve_label(named or declared or "") or (html and browser.declared_encoding(content))
    return codec_named(name) if name else None


def detect(content: bytes, declared: str | None = None, *, html: bool = False, named: str | None = None) -> Encoding:
    """What is declared, or else UTF-8 if that is valid, or else the library's guess."""
    if codec := declared_codec(content, declared, html, named):
        return Encoding(codec)
    if is_utf8(content):
        return Encoding("utf-8")
    from resiliparse.parse.encoding import detect_encoding

    guess = browser.resolve_label(detect_encoding(content, 0, html5_compatible=False) or "")
    return Encoding(codec_named(guess or "utf-8"), guessed=True)


def is_utf8(content: bytes) -> bool:
    try:
        return content.isascii() or bool(content.decode())
    except UnicodeDecodeError:
        return False


def as_utf8(
    content: bytes, declared: str | None = None, *, html: bool = False, named: str | None = None
) -> tuple[bytes, Encoding]:
    """The content in UTF-8, in which a bad byte may be left for its reader to replace, and the encoding that it had."""
    codec, guessed = encoding = detect(content, declared, html=html, named=named)
    if guessed:
        return by_line(content, codec), encoding
    return content if codec == "utf-8" else content.decode(codec, "replace").encode(errors="replace"), encoding


def by_line(content: bytes, guess: str) -> bytes:
    """In UTF-8. The library uses a guess only for the lines that are not UTF-8, so a wrong one spoils no others."""
    from resiliparse.parse.encoding import bytes_to_str

    return "".join([bytes_to_str(line, "utf-8", "replace", [guess]) for line in content.splitlines(True)]).encode()


@cache
def codec_named(name: str) -> str:
    """Python's codec for a name that the web or Python gives an encoding."""
    if codec := browser.codec_name(name):
        return CODECS.get(codec, codec)
    try:
        b"\xff\0\0\0".decode(name, "replace")  # some codecs are not for text, or cannot pass a bad byte
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {name!r}. Name one such as utf-8, windows-1251 or gbk.") from None
    return codecs.lookup(name).name


def decode(content: bytes, declared: str | None = None) -> str:
    """Plain text from bytes."""
    return as_utf8(content, declared)[0].decode("utf-8-sig", "replace")


def transcode(pieces: Pieces, encoding: Encoding) -> Pieces:
    """The same text in UTF-8."""
    codec, lines = encoding.codec, Blocks(pieces)
    if encoding.guessed:
        yield from (by_line(lines.take(BLOCK) if block is None else block, codec) for block in lines)
        return
    try:
        yield from (text.encode(errors="replace") for text in codecs.iterdecode(pieces, codec, "replace"))
    except UnicodeError as error:  # as UTF-32 without a byte-order mark gives
        raise UsageError(f"The input is not in {codec} ({error}). Name another with --encoding.") from error

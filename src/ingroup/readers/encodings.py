"""From bytes in any encoding to text."""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from frostwork import encoding as browser

from ingroup.errors import UsageError
from ingroup.readers.blocks import Blocks, after_last_line
from ingroup.readers.limits import BLOCK
from ingroup.readers.streams import Pieces

CODECS = {"gbk": "gb18030", "replacement": "utf-8", "x-user-defined": "cp1252"}  # where Python means less by a name
ROW = re.compile(rb"(?:[^\n}]++|\}(?!,))*+(?:\n|\},|\Z)")  # a line, or an object of JSON that has no lines


class Encoding(NamedTuple):
    codec: str
    guessed: bool = False  # nothing declared it, and the bytes are not valid UTF-8

    def decode(self, content: bytes) -> str:
        """A guess is used only for the rows that are not valid UTF-8, so that a wrong one spoils no others."""
        if not self.guessed or self.codec == "utf-8":
            return content.decode(self.codec, "replace").removeprefix("\ufeff")
        from resiliparse.parse.encoding import bytes_to_str

        return "".join([bytes_to_str(row, "utf-8", "replace", [self.codec]) for row in ROW.findall(content)])

    def to_utf8(self, content: bytes) -> bytes:
        return content if self.codec == "utf-8" else self.decode(content).encode(errors="replace")

    def transcode(self, pieces: Pieces) -> Pieces:
        """The same text in UTF-8."""
        texts: Iterator[str]
        if self.guessed:
            rows = Blocks(pieces, after_last_row)
            texts = (self.decode(rows.take(BLOCK) if block is None else block) for block in rows)
        else:
            texts = codecs.iterdecode(pieces, self.codec, "replace")
        try:
            yield from (text.encode(errors="replace") for text in texts if text)
        except UnicodeError as error:  # as UTF-32 without a byte-order mark gives
            raise UsageError(f"The input is not in {self.codec} ({error}). Name another with --encoding.") from error


def after_last_row(buffer: bytes) -> int:
    return after_last_line(buffer) or (buffer.rfind(b"},") + 2 if b"}," in buffer else 0)


def detect(content: bytes, declared: str | None = None, *, html: bool = False, named: str | None = None) -> Encoding:
    """The encoding that a browser would choose, or that the user has `named`. Only in HTML does a `meta` tag count."""
    if named and not browser.resolve_label(named):
        return Encoding(codec_named(named))
    content, label = content if html else content.replace(b"<", b" "), named or declared or ""
    codec = codec_named(browser.detect_encoding(content, label))
    stated = codec in ("utf-8", "iso2022_jp") or browser.resolve_label(label) or browser.bom_encoding(content)
    return Encoding(codec) if stated or browser.declared_encoding(content) else Encoding(guess(content), guessed=True)


def guess(content: bytes) -> str:
    """Unlike a browser, Resiliparse can see UTF-8 despite a bad byte. It knows no emoji, so those are shortened."""
    from resiliparse.parse.encoding import detect_encoding

    name = detect_encoding(content.replace(b"\xf0\x9f", b"\xe2"), max_len=0, html5_compatible=False)
    return codec_named(browser.resolve_label(name or "") or "utf-8")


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


def encoding_of(content: bytes, declared: str | None = None, *, html: bool = False) -> str:
    return detect(content, declared, html=html).codec


def decode(content: bytes, declared: str | None = None) -> str:
    """Plain text from bytes."""
    return detect(content, declared).decode(content)

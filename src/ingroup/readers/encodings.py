"""From bytes in any encoding to text."""

import codecs

import frostwork

from ingroup.readers.streams import Pieces

# The web's names for encodings, where Python has another name or means less by it.
CODECS = {
    "Big5": "big5hkscs",
    "EUC-KR": "cp949",
    "GBK": "gb18030",
    "ISO-8859-8-I": "iso8859-8",
    "Shift_JIS": "cp932",
    "replacement": "utf-8",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "cp1252",
}


def encoding_of(content: bytes, declared: str | None = None, *, html: bool = False) -> str:
    """The codec that a browser would choose. Only in HTML does a `meta` tag count."""
    name = frostwork.detect_encoding(content if html else content.replace(b"<", b" "), declared)
    return CODECS.get(name, name).lower()


def decode(content: bytes, declared: str | None = None) -> str:
    """Plain text from bytes."""
    return content.decode(encoding_of(content, declared), "replace").removeprefix("\ufeff")


def transcode(pieces: Pieces, encoding: str) -> Pieces:
    """The same text in UTF-8."""
    return (text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))

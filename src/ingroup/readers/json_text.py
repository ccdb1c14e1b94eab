"""JSON as exports write it, which is not always as the standard has it."""

import json
import re
from typing import Any

import orjson

from ingroup.documents import SkipReason
from ingroup.readers.limits import MAX_STRUCTURE
from ingroup.readers.paths import Record

TOO_MANY_VALUES = f"{SkipReason.TOO_COMPLEX}: too many values in one row"
STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
SURROGATE = re.compile("[\ud800-\udfff]")
BYTE_ESCAPE = re.compile(r"\\(?:\\|x([0-9A-Fa-f]{2}))")
FILLER = b" \t\r\x1a\0"
NULS = re.compile(rb"\0+")


def is_too_complex(row: bytes) -> bool:
    """Whether it holds so many values that parsing it would take gigabytes."""
    return len(row) > MAX_STRUCTURE and len(STRING.sub(b'""', row)) > MAX_STRUCTURE


def with_standard_escapes(text: str) -> str:
    r"""Older versions of Telegram Desktop write `\x0B` for `\u000B`."""
    return BYTE_ESCAPE.sub(lambda match: rf"\u00{match[1]}" if match[1] else match[0], text)


def parsed(line: bytes) -> tuple[Record, bytes] | None:
    """A line's object and its strict JSON, or None if it is no object.

    Exports hold control characters, NaN and lone surrogates. The last become NUL, as polars makes some of them.
    """
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:
            text = with_standard_escapes(line.decode("utf-8-sig", "replace"))
            line = strict(json.loads(text, strict=False, parse_constant=lambda _: None))
            row = orjson.loads(line)
        except (ValueError, RecursionError):
            return None
    return (row, line) if isinstance(row, dict) else None


def objects_on(line: bytes) -> list[tuple[Record, bytes] | None]:
    """The objects on a line, with None for a broken one. NUL bytes, which a crash leaves in a file, part two lines."""
    if not (line := line.strip(FILLER)):
        return []
    if (found := parsed(line)) or b"\0" not in line:
        return [found]
    parts = [parsed(part) for part in NULS.split(line, 100) if part.strip(FILLER)]
    return parts if any(parts) else [None]


def strict(row: Any) -> bytes:
    try:
        return orjson.dumps(row)
    except orjson.JSONEncodeError:  # a lone surrogate, a number past 64 bits, or deep nesting
        return SURROGATE.sub(r"\\u0000", json.dumps(row, ensure_ascii=False)).encode()

"""JSON Lines: polars reads a whole block, and only a block that it refuses is gone through line by line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import orjson
import polars as pl

from ingroup.documents import SkipReason
from ingroup.native.jit import Array, kernel, trailing_zeros
from ingroup.native.simd import WINDOW, bytes_between, popcount
from ingroup.readers.blocks import blocks, count_lines
from ingroup.readers.encodings import decode
from ingroup.readers.fields import SKIPPED, Fields
from ingroup.readers.inputs import Source
from ingroup.readers.limits import HEAD, MAX_STRUCTURE
from ingroup.readers.pages import TOO_LARGE, Page
from ingroup.readers.rows import RawRows, rename_fields
from ingroup.readers.streams import Unreadable
from ingroup.readers.tasks import OpenFile, ReadTask, ready, skipped

MAX_NESTING = 1024  # orjson's limit; polars has none, and would overflow its stack
MAX_LINES = 100_000
TOO_MANY_VALUES = f"{SkipReason.TOO_COMPLEX}: too many values in one row"
STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
LEADING_ID = re.compile(rb'^\s*\{[^{]*?"id"\s*:\s*"?([^",}\\]+)[",}]')
SURROGATE = re.compile("[\ud800-\udfff]")


def first_rows(head: bytes) -> list[dict[str, Any]]:
    """The objects on the first lines."""
    lines = (repair_line(line) for line in head.split(b"\n", 200)[:200])
    return [orjson.loads(line) for line in lines if line]


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    source, line, offset = opened.source, 1, 0
    names = {name: None for row in first_rows(opened.head) for name in row if name != SKIPPED}
    field_map = fields.possible_field_map(names, source.name, skips=opened.format == "json")
    opened.note_fields(names)
    try:
        for block, left_out in blocks(opened.pieces):
            count = 1 if left_out else count_lines(block)
            if left_out:
                named = LEADING_ID.search(block)
                key = named[1].decode(errors="replace") if named else None
                yield ready(Page(f"{source.name}:{line}", id=key, reason=TOO_LARGE))
            elif opened.plain:
                yield LineRange(source, offset, block, field_map, line)
            else:
                yield partial(read_block, block, field_map, source.name, line)
            line, offset = line + count, offset + len(block) + left_out
    except Unreadable as fault:
        yield skipped(f"{source.name}:{line}", str(fault))


@dataclass(frozen=True)
class LineRange:
    """Whole lines of a plain file. Another process is sent only their place, and reads them itself."""

    source: Source
    offset: int
    block: bytes
    field_map: dict[str, str]
    line: int

    def __call__(self) -> Iterator[RawRows | Page]:
        return read_block(self.block, self.field_map, self.source.name, self.line)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (read_range, self.source, self.offset, len(self.block), self.field_map, self.line)


def read_range(
    source: Source, offset: int, size: int, field_map: dict[str, str], line: int
) -> Iterator[RawRows | Page]:
    with source.open() as file:
        file.seek(offset)
        block = file.read(size)
    return read_block(block, field_map, source.name, line)


def read_block(block: bytes, field_map: dict[str, str], name: str, line: int) -> Iterator[RawRows | Page]:
    """The rows of whole lines, the first of which has the number `line`."""
    if not block or block.isspace():
        return
    count, schema = count_lines(block) + (not block.endswith(b"\n")), dict.fromkeys(field_map.values(), pl.String)
    if count > MAX_LINES or (count > 1 and len(block) > MAX_STRUCTURE):
        middle = block.rfind(b"\n", 0, len(block) // 2) + 1 or block.find(b"\n") + 1
        yield from read_block(block[:middle], field_map, name, line)
        yield from read_block(block[middle:], field_map, name, line + block.count(b"\n", 0, middle))
    elif is_too_complex(block):
        yield Page(f"{name}:{line}", reason=TOO_MANY_VALUES)
    elif (frame := read_clean(block, count, schema)) is not None:
        present = {key: field for key, field in field_map.items() if field in frame}
        yield rename_fields(frame, present, f"{name}:", pl.int_range(line, line + count))
    else:
        yield from read_repaired(block, schema, field_map, name, line)


def is_too_complex(row: bytes) -> bool:
    """Whether it holds so many values that parsing it would take gigabytes."""
    return len(row) > MAX_STRUCTURE and len(STRING.sub(b'""', row)) > MAX_STRUCTURE


def read_repaired(
    block: bytes, schema: dict[str, Any], field_map: dict[str, str], name: str, line: int
) -> Iterator[RawRows]:
    numbered = enumerate(block.split(b"\n"), line)
    lines = {number: repair_line(text) for number, text in numbered if text.strip(b" \t\r\x1a")}
    if lines:
        frame = pl.read_ndjson(b"\n".join(text or b"{}" for text in lines.values()), schema=schema)
        reasons = [None if text else f"{SkipReason.BROKEN_ROW}: not a JSON object" for text in lines.values()]
        rows = rename_fields(frame, field_map, f"{name}:", pl.Series(list(lines)))
        yield rows.with_columns(reason=pl.coalesce(pl.Series(reasons, dtype=pl.String), pl.col("^reason$")))


def read_clean(block: bytes, count: int, schema: dict[str, Any]) -> pl.DataFrame | None:
    """The block's rows, if each line is one well-formed object."""
    if len(block) > MAX_NESTING and most_brackets(np.frombuffer(block, np.uint8)) > MAX_NESTING:
        return None
    try:
        frame = pl.read_ndjson(block, schema=narrowed(schema, block))
    except pl.exceptions.PolarsError:
        return None
    return frame if frame.height == count else None


def narrowed(schema: dict[str, Any], block: bytes) -> dict[str, Any]:
    """Without the fields that a large block cannot have. Looking for them in every row takes a quarter of the time."""
    if len(block) < HEAD:
        return schema
    seen, tail = key_endings(np.frombuffer(block, np.uint8)), block[-2 * WINDOW :]

    def is_possible(name: str) -> bool:
        ending = f'"{name}'.encode()[-2:]
        return not (name.isascii() and name.isidentifier()) or seen[ending[0], ending[1]] or ending + b'"' in tail

    return {name: kind for name, kind in schema.items() if is_possible(name)} or schema


@kernel
def key_endings(content: Array) -> Array:
    """bool (256, 256): the pairs of bytes in `content` before a quotation mark that a colon or white space follows."""
    seen = np.zeros((256, 256), np.bool_)
    for at in range(2, len(content) - WINDOW - 1, WINDOW):
        follows = bytes_between(content, at + 1, ord(":"), ord(":")) | bytes_between(content, at + 1, 0, ord(" "))
        closers = bytes_between(content, at, ord('"'), ord('"')) & follows
        while closers:
            place = at + np.int64(trailing_zeros(closers))
            seen[content[place - 2], content[place - 1]] = True
            closers &= closers - np.uint64(1)
    return seen


@kernel
def most_brackets(content: Array) -> int:
    """The most opening brackets on any one line of the bytes `content`, or a few more."""
    most = run = 0
    for at in range(0, len(content) - WINDOW, WINDOW):
        arrays = bytes_between(content, at, ord("["), ord("["))
        opened = popcount(arrays | bytes_between(content, at, ord("{"), ord("{")))
        most = max(most, run + opened)
        run = opened + run * (bytes_between(content, at, ord("\n"), ord("\n")) == 0)
    return most + WINDOW


def repair_line(line: bytes) -> bytes | None:
    """A line as strict JSON, or None if it is no object.

    Exports hold control characters, NaN and lone surrogates. The last become NUL, as polars makes some of them.
    """
    try:
        return line if isinstance(orjson.loads(line), dict) else None
    except orjson.JSONDecodeError:
        pass
    try:
        row = json.loads(decode(line), strict=False, parse_constant=lambda _: None)
        line = SURROGATE.sub(r"\\u0000", json.dumps(row, ensure_ascii=False)).encode()
        return line if isinstance(orjson.loads(line), dict) else None
    except (ValueError, RecursionError):
        return None

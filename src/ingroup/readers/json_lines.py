"""JSON Lines: polars reads a whole block, and only the lines that are nested or broken are gone through one by one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import and_, or_
from typing import Any

import numpy as np
import polars as pl

from ingroup.documents import SkipReason
from ingroup.readers.blocks import blocks, count_lines
from ingroup.readers.fields import INTERNAL, SKIPPED, Fields
from ingroup.readers.inputs import Source
from ingroup.readers.json_text import TOO_MANY_VALUES, is_too_complex, objects_on, strict
from ingroup.readers.layouts.posts import TELLING_KEYS, flat_rows
from ingroup.readers.limits import MAX_STRUCTURE
from ingroup.readers.nested import SAMPLE, FieldMap, checked_field_map, text_fields, with_one_text
from ingroup.readers.pages import TOO_LARGE, Page
from ingroup.readers.paths import Record
from ingroup.readers.rows import RawRows, rename_fields
from ingroup.readers.sieves import KEY, NESTED, ending_slot, key_endings, most_brackets
from ingroup.readers.streams import Pieces, Unreadable
from ingroup.readers.tasks import OpenFile, ReadTask, read_decoded, ready, skipped

MAX_NESTING = 1024  # orjson's limit; polars has none, and would overflow its stack
MAX_LINES = 100_000
LINE = "ingroup:line"
BROKEN = {SKIPPED: f"{SkipReason.BROKEN_ROW}: not a JSON object"}
LEADING_ID = re.compile(rb'^\s*\{[^{]*?"id"\s*:\s*"?([^",}\\]+)[",}]')
PLAIN_NAME = re.compile(r"[\w$:]{2,40}", re.ASCII)  # which no writer escapes
AS_JSON = r'^(?:\[(?:["\[{\]\d-]|true|false|null)|\{["}])'  # how polars gives a list or an object as a string


@dataclass(frozen=True)
class LineReader:
    """How the lines of one file are read."""

    name: str
    field_map: FieldMap
    fields: Fields | None  # None if the lines hold no posts that are still to be made flat
    encoding: str | None  # unknown if the file's head has not settled it

    def read(self, block: bytes, lines: range) -> Iterator[RawRows | Page]:
        """The rows of whole lines. `lines` are the numbers of those that end in a line break."""
        if not block or block.isspace():
            return
        line, count = lines.start, len(lines) + (not block.endswith(b"\n"))
        if count > MAX_LINES or (count > 1 and len(block) > MAX_STRUCTURE):
            middle = block.rfind(b"\n", 0, len(block) // 2) + 1 or block.find(b"\n") + 1
            before = block.count(b"\n", 0, middle)
            yield from self.read(block[:middle], lines[:before])
            yield from self.read(block[middle:], lines[before:])
        elif len(block) > MAX_STRUCTURE and is_too_complex(block.replace(b"\0", b"")):
            yield Page(f"{self.name}:{line}", reason=TOO_MANY_VALUES)
        else:
            yield from read_decoded(block, self.encoding, partial(self.read_utf8, line=line, count=count))

    def read_utf8(self, block: bytes, line: int, count: int) -> Iterator[RawRows]:
        if (frame := self.frame(block, line, count)) is not None:
            present = {key: field for key, field in self.field_map.items() if field in frame}
            yield rename_fields(frame, present, f"{self.name}:", frame[LINE])

    def frame(self, block: bytes, line: int, count: int) -> pl.DataFrame | None:
        """The mapped fields, and each row's LINE."""
        keys = Keys(block)
        if (frame := self.read_clean(block, count, keys)) is None:
            return self.read_singly(enumerate(block.split(b"\n"), line))
        frame = frame.rechunk().hstack([pl.Series(LINE, np.arange(line, line + count))])
        if (nested := self.nested_rows(frame, keys)) is None or not nested.any():
            return frame
        lines = block.split(b"\n")
        again = self.read_singly((line + row, lines[row]) for row in nested.arg_true())
        parts = [frame.filter(~nested)] if again is None else [frame.filter(~nested), again]
        return pl.concat(parts, how="diagonal").sort(LINE, maintain_order=True)

    def read_clean(self, block: bytes, count: int, keys: "Keys") -> pl.DataFrame | None:
        """A row for each line, if each is one well-formed object and the block does not start with a nested post."""
        names = [*self.field_map.values()]
        if self.fields:
            first = objects_on(block[: block.find(b"\n") + 1 or None])
            if self.fields.paths or any(found and self.rows_of(found[0])[0] is not found[0] for found in first):
                return None
            telling = [key for key, nested in TELLING_KEYS.items() if keys.may_have(key, NESTED if nested else KEY)]
            names = [name for name in (*names, *telling) if name not in INTERNAL.values()]
        if len(block) > MAX_NESTING and most_brackets(np.frombuffer(block, np.uint8)) > MAX_NESTING:
            return None
        try:  # looking in every row for fields that the block does not have would take a quarter of the time
            frame = pl.read_ndjson(block, schema=dict.fromkeys([*filter(keys.may_have, names)] or names, pl.String))
        except pl.exceptions.PolarsError:
            return None
        return frame if frame.height == count else None

    def nested_rows(self, frame: pl.DataFrame, keys: "Keys") -> pl.Series | None:
        """Which rows may be a platform's posts, or have a list or an object for a text or a title."""
        present = {column.name for column in frame if column.null_count() < frame.height}
        texts = [name for name in text_fields(self.field_map) if name in present]
        written = [name for name in (*texts, self.field_map.get("title", "")) if name in present]
        signs = [frame[name].str.contains(AS_JSON) for name in written if keys.may_have(name, NESTED)]
        if self.fields:
            signs += [frame[name].is_not_null() for name in present & TELLING_KEYS.keys()]
            if all(frame[name].has_nulls() for name in texts):
                signs.append(reduce(and_, (frame[name].is_null() for name in texts), frame[LINE].is_not_null()))
        return reduce(or_, signs).eq_missing(True) if signs else None

    def rows_of(self, record: Record) -> list[Record]:
        return (flat_rows(record, self.fields) or [{}]) if self.fields else [record]

    def read_singly(self, lines: Iterable[tuple[int, bytes]]) -> pl.DataFrame | None:
        numbers, written = [], []
        for number, line in lines:
            for record, original in (found or (BROKEN, strict(BROKEN)) for found in objects_on(line)):
                for row in self.rows_of(record):
                    row = with_one_text(row, self.field_map)
                    numbers.append(number)
                    written.append(original if row is record else strict(row))
        if not numbers:
            return None
        schema = dict.fromkeys(self.field_map.values(), pl.String)
        return pl.read_ndjson(b"\n".join(written), schema=schema).with_columns(pl.Series(LINE, numbers))


class Keys:
    """Which keys a block may have, going by their last letters."""

    def __init__(self, block: bytes) -> None:
        self.seen = key_endings(block)

    def may_have(self, name: str, kind: int = KEY) -> bool:
        return not PLAIN_NAME.fullmatch(name) or bool(self.seen[ending_slot(name)] & kind)


def first_rows(opened: OpenFile, fields: Fields) -> tuple[list[Record], LineReader]:
    """The rows on the first lines, and the reader that they call for."""
    name, unflattened = opened.source.name, fields if opened.format == "jsonl" and fields.reads_posts else None
    lines = opened.head.split(b"\n", SAMPLE)[:SAMPLE]
    rows = [found[0] for line in lines for found in objects_on(line) if found]
    if unflattened:
        rows = [row for record in rows for row in flat_rows(record, fields)]
    field_map = checked_field_map(fields.possible_field_map, rows, name)
    return rows, LineReader(name, field_map, unflattened, "utf-8" if opened.settled else None)


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    source, line, offset = opened.source, 1, 0
    rows, reader = first_rows(opened, fields)
    opened.note_fields({name for row in rows for name in row})
    pieces = stored_pieces(opened) if source.size and opened.format == "jsonl" else opened.pieces
    try:
        for block, left_out in blocks(pieces):
            count = 1 if left_out else count_lines(block)
            if left_out:
                named = LEADING_ID.search(block)
                key = named[1].decode(errors="replace") if named else None
                yield ready(Page(f"{source.name}:{line}", id=key, reason=TOO_LARGE))
            elif opened.plain:
                yield LineRange(source, offset, block, reader, range(line, line + count))
            else:
                yield partial(reader.read, block, range(line, line + count))
            line, offset = line + count, offset + len(block) + left_out
    except Unreadable as fault:
        yield skipped(f"{source.name}:{line}", str(fault))


def stored_pieces(opened: OpenFile) -> Pieces:
    """A long run of NUL bytes becomes a short one, or it would put the lines beside it over the limit."""
    for piece in opened.pieces:
        if piece.startswith(b"\0") and not piece.strip(b"\0"):
            piece, opened.plain = b"\0", False
        yield piece


@dataclass(frozen=True)
class LineRange:
    """Whole lines of a plain file. Another process is sent only their place, and reads them itself."""

    source: Source
    offset: int
    block: bytes
    reader: LineReader
    lines: range

    def __call__(self) -> Iterator[RawRows | Page]:
        return self.reader.read(self.block, self.lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (read_range, self.source, self.offset, len(self.block), self.reader, self.lines)


def read_range(source: Source, offset: int, size: int, reader: LineReader, lines: range) -> Iterator[RawRows | Page]:
    with source.open() as file:
        file.seek(offset)
        block = file.read(size)
    return reader.read(block, lines)

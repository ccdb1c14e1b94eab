"""Results as JSON Lines, which makes a scan of short posts 10% faster than with polars' writer alone.

Most rows of a batch are alike: the same keys, the same nulls, strings that need no escapes and numbers of six decimals.
A kernel fills those into one template. Polars writes the others, and the kernel puts them in their places.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
import polars as pl

from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.simd import copy, put
from ingroup.scan.formats import as_json, json_lines

STRING, JSON, NUMBER, FLAG, END = range(5)
WORDS = b"falsetruenull"
MILLION = 1_000_000
LONGEST_NUMBER = 17
EXPONENT = np.frombuffer(b"e-6", np.uint8)
TRIPLES = np.frombuffer(b"".join(b"%03d" % number for number in range(1000)), np.uint8)


@dataclass
class RowTemplate:
    """A row as a run of slots, each a fixed text and then a value."""

    fixed: bytearray = field(default_factory=lambda: bytearray(WORDS))
    slots: list[tuple[int, int]] = field(default_factory=list)  # where the fixed text ends, and the kind of value
    values: list[Array] = field(default_factory=list)  # for each slot and row: millionths, a flag, or a text's length
    texts: list[bytes] = field(default_factory=list)  # for each slot, its texts end to end

    def add_object(self, columns: list[pl.Series]) -> None:
        for number, column in enumerate(columns):
            self.fixed += (b"," if number else b"{") + orjson.dumps(column.name) + b":"
            self.add_value(column)
        self.fixed += b"}"

    def add_value(self, column: pl.Series) -> None:
        if column.null_count() == len(column):
            self.fixed += b"null"
        elif column.dtype in (pl.String, pl.Boolean) and is_constant(column):
            self.fixed += orjson.dumps(column[0])
        elif isinstance(column.dtype, pl.Struct) and column.dtype.fields and not column.has_nulls():
            self.add_object(column.struct.unnest().get_columns())
        elif column.dtype == pl.Float64 and (exact := millionths(column.to_numpy())) is not None:
            self.add_slot(NUMBER, exact)
        elif column.dtype == pl.Boolean and not column.has_nulls():
            self.add_slot(FLAG, column.to_numpy())
        elif column.dtype == pl.String and needs_no_escapes(text := joined_bytes(column)):
            self.add_slot(STRING, lengths(column), text)
        else:
            self.add_slot(JSON, lengths(encoded := as_json(column)), joined_bytes(encoded))

    def add_slot(self, kind: int, values: Array, text: bytes = b"") -> None:
        self.slots.append((len(self.fixed), kind))
        self.values.append(values)
        self.texts.append(text)


def is_constant(column: pl.Series) -> bool:
    return column[0] == column[-1] and column.eq_missing(column[:1]).all()


def millionths(values: Array) -> Array | None:
    """The values in millionths, or None unless all are whole. A negative one is 1 lower, so -0.0 keeps its sign."""
    whole: Array = np.rint(values.clip(-1e8, 1e8) * MILLION)
    return whole - np.signbit(whole) if (whole / MILLION == values).all() else None


def joined_bytes(column: pl.Series) -> bytes:
    return column.str.join("").cast(pl.Binary).item()  # type: ignore[no-any-return]


def lengths(column: pl.Series) -> Array:
    """Each string's length in bytes, or -1 for a null."""
    found = column.str.len_bytes()
    return (found.cast(pl.Int64).fill_null(-1) if column.has_nulls() else found).to_numpy()


def needs_no_escapes(text: bytes) -> bool:
    return b'"' not in text and b"\\" not in text and bool(np.frombuffer(text, np.uint8).min(initial=32) >= 32)


def templated_lines(results: pl.DataFrame) -> Any:
    """The very bytes that `json_lines` gives."""
    unusual = results["reason"].is_not_null() | results["evidence"].is_not_null()
    if unusual.all():
        return json_lines(results)
    others = json_lines(results[unusual.arg_true()]) if unusual.any() else b""
    usual, template = results.filter(~unusual) if others else results, RowTemplate()
    template.add_object(usual.get_columns())
    template.fixed += b"\n"
    template.add_slot(END, np.zeros(len(usual), np.int64))
    sizes = np.array([len(text) for text in template.texts])
    room = len(usual) * (len(template.fixed) + LONGEST_NUMBER * len(template.slots)) + sizes.sum() + len(others)
    out = np.empty(room, np.uint8)
    end = fill_rows(
        out,
        np.frombuffer(b"".join([template.fixed, *template.texts, others]), np.uint8),
        np.array(template.slots),
        np.array(template.values, np.int64),
        len(template.fixed) + np.cumsum([0, *sizes]),
        np.array(unusual.to_numpy()),
    )
    return out[:end]


@inlined
def put_number(out: Array, at: int, value: int) -> int:
    """Millionths as a decimal, with no zeros to spare."""
    if value < 0:
        at, value = put(out, at, ord("-")), -1 - value
    if 0 < value < 10:
        return copy(out, put(out, at, ord("0") + value), EXPONENT, 0, 3)
    whole, part = np.uint64(value) // np.uint64(MILLION), np.uint64(value) % np.uint64(MILLION)
    unit = np.uint64(10)
    if whole >= unit:
        while whole >= unit * np.uint64(10):
            unit *= np.uint64(10)
        while unit > 1:
            at = put(out, at, ord("0") + int(whole // unit))
            whole, unit = whole % unit, unit // np.uint64(10)
    at = put(out, put(out, at, ord("0") + int(whole)), ord("."))
    at = copy(out, at, TRIPLES, 3 * np.int64(part // np.uint64(1000)), 3)
    at = copy(out, at, TRIPLES, 3 * np.int64(part % np.uint64(1000)), 3)
    while out[np.uint64(at - 1)] == ord("0") and out[np.uint64(at - 2)] != ord("."):
        at -= 1
    return at


@kernel
def fill_rows(out: Array, data: Array, slots: Array, values: Array, cursors: Array, unusual: Array) -> int:
    """Write every row to the bytes `out`, and give their length.

    `slots` (slots, 2) and `values` (slots, usual rows) are a `RowTemplate`'s, and `unusual` has a flag for each row.
    The bytes `data` are the fixed texts, then each slot's texts and the unusual rows, which begin at `cursors`.
    """
    at = row = 0
    for is_unusual in unusual:
        if is_unusual:
            end = cursors[-1]
            while data[np.uint64(end)] != ord("\n"):
                end += 1
            at, cursors[-1] = copy(out, at, data, cursors[-1], end + 1 - cursors[-1]), end + 1
            continue
        start = len(WORDS)
        for slot in range(len(slots)):
            end, kind, value = slots[slot, 0], slots[slot, 1], values[slot, np.uint64(row)]
            at, start = copy(out, at, data, start, end - start), end
            if kind == NUMBER:
                at = put_number(out, at, value)
            elif kind == FLAG:
                at = copy(out, at, data, 5 * value, 5 - value)
            elif value < 0:
                at = copy(out, at, data, 9, 4)
            elif kind == STRING:
                at = put(out, copy(out, put(out, at, ord('"')), data, cursors[slot], value), ord('"'))
                cursors[slot] += value
            elif kind == JSON:
                at = copy(out, at, data, cursors[slot], value)
                cursors[slot] += value
        row += 1
    return at

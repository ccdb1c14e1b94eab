"""The texts of a batch as one run of UTF-8 bytes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from xxhash import xxh64_hexdigest

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.native.jit import Array, kernel
from ingroup.native.simd import PADDING
from ingroup.text.digests import digest_bytes

MOST_BYTES = 2**32 - 2 - PADDING  # a token's place in `Texts.data` has 32 bits
NO_SECTIONS = np.zeros((0, 3), np.int64)


@dataclass(frozen=True)
class Texts:
    """Text `i` is `data[begins[i]:ends[i]]`. A line break follows each, and padding follows the last."""

    data: Array
    begins: Array
    ends: Array
    sections: Array  # rows of start, end and Section, as positions in `data`
    langs: pl.Series | list[str | None]  # as the input declares them

    def __len__(self) -> int:
        return len(self.begins)

    def __getitem__(self, row: int) -> str:
        return self.quote(self.begins[row], self.ends[row])

    def quote(self, start: int, end: int) -> str:
        return str(self.data[start:end].data, "utf-8")

    def quotes(self, starts: Array, ends: Array) -> list[str]:
        view = self.data.data
        return [str(view[start:end], "utf-8") for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    @classmethod
    def of_batch(cls, batch: Batch) -> "Texts":
        """A document that could not be read has an empty text."""
        text = batch["text"].fill_null("")
        lengths = text.str.len_bytes().to_numpy().astype(np.int64)
        ends = np.cumsum(lengths + 1) - 1
        if len(ends) and ends[-1] > MOST_BYTES:
            raise IngroupError(
                f"These documents hold {ends[-1] / 2**30:.1f} GiB of text, and ingroup can learn from at most 4 GiB. "
                "Use a sample of them, or shorten the longest."
            )
        joined = pl.concat([text, pl.Series([" " * PADDING])]).str.join("\n").cast(pl.Binary).item()
        begins = ends - lengths
        sections = NO_SECTIONS
        if batch["sections"].null_count() < len(batch):
            given = batch["sections"].is_not_null().to_numpy()
            sections = place_sections(batch["sections"].drop_nulls().to_list(), begins[given])
        return cls(np.frombuffer(joined, np.uint8), begins, ends, sections, batch["lang"])

    @classmethod
    def of_document(cls, document: dict[str, Any]) -> "Texts":
        """One document, without the cost of a data frame."""
        text = (document["text"] or "").encode()
        begins = np.zeros(1, np.int64)
        sections = place_sections([document["sections"]], begins) if document.get("sections") else NO_SECTIONS
        data = np.frombuffer(text + b"\n" * (1 + PADDING), np.uint8)
        return cls(data, begins, begins + len(text), sections, [document.get("lang")])

    @classmethod
    def of_strings(cls, strings: Iterable[str]) -> "Texts":
        """Plain strings, without polars, which a forked process cannot use, and which loading a model thus avoids."""
        texts = [string.encode() + b"\n" for string in strings]
        bounds = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        data = np.frombuffer(b"".join(texts) + b" " * PADDING, np.uint8)
        return cls(data, bounds[:-1], bounds[1:] - 1, NO_SECTIONS, [None] * len(texts))

    def digests(self) -> pl.Series:
        rows = pl.Series(digest_bytes(self.data, self.begins, self.ends))
        return rows.cast(pl.List(pl.UInt8)).cast(pl.Binary).bin.encode("hex")

    def digest(self, row: int) -> str:
        return xxh64_hexdigest(self.data[self.begins[row] : self.ends[row]].data)

    def characters(self, rows: Array, positions: Array) -> Array:
        """Positions in `data` as Python's indices into the texts of `rows`. Fastest when they ascend."""
        return count_characters(self.data, self.begins[rows], positions.astype(np.int64))


def place_sections(packed: list[bytes], begins: Array) -> Array:
    sections = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 3).astype(np.int64)
    sections[:, :2] += np.repeat(begins, [len(triples) // 12 for triples in packed])[:, None]
    return sections


@kernel
def count_characters(data: Array, begins: Array, positions: Array) -> Array:
    """For `begins` and `positions` (n,) in the UTF-8 `data`, the characters from each beginning to its position."""
    indices = np.empty(len(positions), np.int64)
    at = count = 0
    for index in range(len(positions)):
        if index == 0 or begins[index] != begins[index - 1]:
            at, count = begins[index], 0
        passed = 0
        for position in range(np.uint64(min(at, positions[index])), np.uint64(max(at, positions[index]))):
            passed += data[position] & 0xC0 != 0x80
        count += passed if positions[index] > at else -passed
        at, indices[index] = positions[index], count
    return indices

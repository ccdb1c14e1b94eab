"""The receipt: an account of every document that a scan read."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import DAMAGE, SkipReason, without_details
from ingroup.files import File, OutputFile, read_stamp, temporary_beside
from ingroup.listing import first_few
from ingroup.readers.chunking import Guess
from ingroup.readers.inputs import RECEIPT_SUFFIX
from ingroup.readers.streams import REST_UNREAD

PLACES = 10  # how many damaged places a receipt names


@dataclass
class Receipt:
    """`read` = `scored` + `skipped`, and `reasons` counts the skipped by cause."""

    scored: int = 0
    flagged: int = 0
    quoted: int = 0
    reasons: dict[str, int] = field(default_factory=dict)
    damage: list[str] = field(default_factory=list)  # the first damaged places, each with its cause
    unread: list[str] = field(default_factory=list)  # every place after which a file could not be read
    empty: list[str] = field(default_factory=list)  # the files that have content, but gave no document
    last_read: str | None = None  # the last file that gave any, which is not empty even if a part of it is
    guessed: dict[str, Guess] = field(default_factory=dict)  # by encoding

    @property
    def skipped(self) -> int:
        return sum(self.reasons.values())

    @property
    def read(self) -> int:
        return self.scored + self.skipped

    @property
    def is_faulty(self) -> bool:
        """Whether an input was damaged, or held something other than documents. The exit code is then 3."""
        return bool(self.damage) or SkipReason.NO_DOCUMENTS in self.reasons

    @classmethod
    def of(cls, results: pl.DataFrame) -> "Receipt":
        reasons, sources = results["reason"], results["source"]
        receipt = cls(reasons.null_count(), int(results["flagged"].sum()), int(results["quoted"].sum()))
        for reason, count in reasons.drop_nulls().value_counts().iter_rows():
            kind = reason.partition(":")[0]
            receipt.reasons[kind] = receipt.reasons.get(kind, 0) + count
        if receipt.reasons:
            receipt.unread = sources.filter(reasons.str.ends_with(REST_UNREAD)).to_list()
        if not DAMAGE.isdisjoint(receipt.reasons):
            damaged = without_details(reasons).is_in(list(DAMAGE)).arg_true()[:PLACES]
            receipt.damage = [f"{sources[row]} ({reasons[row]})" for row in damaged]
        return receipt

    def add(self, other: "Receipt") -> None:
        self.scored += other.scored
        self.flagged += other.flagged
        self.quoted += other.quoted
        self.reasons = dict(sorted((Counter(self.reasons) + Counter(other.reasons)).items()))
        self.damage = (self.damage + other.damage)[:PLACES]
        self.unread = self.unread + other.unread
        filled = (self.last_read, other.last_read)
        self.empty = [name for name in dict.fromkeys(self.empty + other.empty) if name not in filled]
        self.last_read = other.last_read or self.last_read
        for name, guess in other.guessed.items():
            self.guessed.setdefault(name, Guess(documents=0, first=guess["first"]))["documents"] += guess["documents"]

    def lines(self) -> Iterator[str]:
        yield f"Read {self.read:,} = {self.scored:,} scored + {self.skipped:,} skipped."
        yield from (f"  {reason}: {count:,}" for reason, count in self.reasons.items())
        if self.damage:
            yield "The input is damaged. Each of these places has a skipped row:"
            yield from (f"  {place}" for place in self.damage)
        if more := sum(self.reasons.get(reason, 0) for reason in DAMAGE) - len(self.damage):
            yield f"  and {more:,} more"
        if self.unread:
            yield f"The rest of the file was not read after {first_few(self.unread)}."
        for name, guess in self.guessed.items():
            count, first = guess["documents"], guess["first"]
            yield f"Guessed the encoding {name} for {count:,}, first in {first}. --encoding overrides it."
        if self.empty:
            yield f"No documents were found in {first_few(self.empty)}."


def receipt_path(output: Path) -> Path:
    return output.with_name(output.name + RECEIPT_SUFFIX)


def load_receipt(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        receipt = json.loads(path.read_bytes())
        return receipt if isinstance(receipt, dict) and {"bytes", "card"} <= receipt.keys() else None
    return None


def read_receipt(path: File) -> dict[str, Any] | None:
    """The receipt saved beside an output. None if there is none, or if the output has since been changed."""
    receipt = load_receipt(receipt_path(output := Path(path)))
    return receipt if receipt and output.is_file() and receipt["bytes"] == output.stat().st_size else None


class ResultFiles:
    """A file of results and its receipt, which are replaced together. Unstamped, each may vouch for the other."""

    def __init__(self, path: Path, command: str, force: bool, vouching: bool = True) -> None:
        self.rows = OutputFile(path, command, force, matches_receipt if vouching else None)
        self.receipt = OutputFile(
            receipt_path(path), command, force, lambda file: not read_stamp(path) and bool(load_receipt(file))
        )

    def check(self, *inputs: Sequence[File | None]) -> None:
        self.rows.check(*inputs)
        self.receipt.check(*inputs)

    def commit(self, rows: Path, receipt: Receipt, provenance: Mapping[str, Any]) -> None:
        """Rename finished rows into place. At no moment does a receipt stand beside another's rows."""
        counts = {"read": receipt.read, "skipped": receipt.skipped, **vars(receipt), "bytes": rows.stat().st_size}
        del counts["last_read"]
        with temporary_beside(self.receipt.path) as temporary:
            temporary.write_bytes(json.dumps({**counts, **provenance}, indent=2).encode() + b"\n")
            self.check()
            self.receipt.path.unlink(missing_ok=True)
            replace(self.rows, force=True).commit(rows)
            self.receipt.commit(temporary)


def matches_receipt(path: Path) -> bool:
    return bool(read_receipt(path)) and path.stat().st_mtime_ns <= receipt_path(path).stat().st_mtime_ns

"""The receipt: an account of every document that a scan read."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import DAMAGE

SUFFIX = ".receipt.json"
PLACES = 10  # how many damaged places a receipt names


@dataclass
class Receipt:
    """`read` = `scored` + `skipped`, and `reasons` counts the skipped by cause."""

    scored: int = 0
    flagged: int = 0
    quoted: int = 0
    reasons: dict[str, int] = field(default_factory=dict)
    damage: list[str] = field(default_factory=list)  # the first damaged places, each with its cause

    @property
    def skipped(self) -> int:
        return sum(self.reasons.values())

    @property
    def read(self) -> int:
        return self.scored + self.skipped

    @classmethod
    def of(cls, results: pl.DataFrame) -> "Receipt":
        receipt = cls(results["reason"].null_count(), int(results["flagged"].sum()), int(results["quoted"].sum()))
        if receipt.scored < len(results):
            skipped = results["reason"].is_not_null()
            reasons, sources = results["reason"].filter(skipped), results["source"].filter(skipped)
            kinds = reasons.str.split(":").list.first()
            receipt.reasons = dict(kinds.value_counts().iter_rows())
            damaged = kinds.is_in(list(DAMAGE)).arg_true()[:PLACES]
            receipt.damage = [f"{sources[row]} ({reasons[row]})" for row in damaged]
        return receipt

    def add(self, other: "Receipt") -> None:
        self.scored += other.scored
        self.flagged += other.flagged
        self.quoted += other.quoted
        self.reasons = dict(sorted((Counter(self.reasons) + Counter(other.reasons)).items()))
        self.damage = (self.damage + other.damage)[:PLACES]

    def lines(self) -> Iterator[str]:
        yield f"Read {self.read:,} = {self.scored:,} scored + {self.skipped:,} skipped."
        yield from (f"  {reason}: {count:,}" for reason, count in self.reasons.items())
        if self.damage:
            yield "The input is damaged. Everything readable was kept, and each of these places has a skipped row:"
            yield from (f"  {place}" for place in self.damage)
        if more := sum(self.reasons.get(reason, 0) for reason in DAMAGE) - len(self.damage):
            yield f"  and {more:,} more"

    def to_json(self, about: Mapping[str, Any]) -> str:
        return json.dumps({"read": self.read, "skipped": self.skipped, **vars(self), **about}, indent=2) + "\n"


def receipt_path(output: Path) -> Path:
    return output.with_name(output.name + SUFFIX)


def read_receipt(path: str | PathLike[str]) -> dict[str, Any] | None:
    """The receipt saved beside an output. None if there is none, or if the output has since been changed."""
    try:
        receipt: dict[str, Any] = json.loads(receipt_path(Path(path)).read_bytes())
        return receipt if receipt["bytes"] == Path(path).stat().st_size else None
    except (OSError, ValueError, KeyError, TypeError):
        return None

"""The account of what was removed: a row of results for each document, or for archives the records themselves."""

import base64
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.filtering.marks import Mark
from ingroup.filtering.packing import compressor_for, packed
from ingroup.filtering.records import Records
from ingroup.filtering.related import RecordHeader
from ingroup.scan.formats import format_of, json_lines
from ingroup.scan.serializers import SERIALIZERS, blocks_to_parquet, opening

ORIGINAL = {"original": pl.String, "original_base64": pl.String}
SIGNAL = pl.col("evidence").list.first().struct.field("note").replace("", None)
FLAG = pl.concat_str(pl.lit("flagged"), pl.coalesce(SIGNAL, "label"), separator=": ", ignore_nulls=True)
REASON = pl.when("flagged").then(FLAG).otherwise(pl.lit("in one row with a flagged document"))
MOST_WAITING = 1000


class Removed:
    """Counts the documents that are left out."""

    wants_originals = False

    def __init__(self) -> None:
        self.count = 0
        self.damage: list[str] = []  # the places of what could not be copied, each with its cause

    def add(self, mark: Mark, original: bytes) -> None:
        """A flagged document, and the bytes that held it."""
        self.count += 1

    def add_unflagged(self, rows: list[dict[str, Any]], originals: list[bytes]) -> None:
        """Documents that go for another reason, each with the fields of a result that apply to it."""
        self.count += len(rows)


class RemovedRows(Removed):
    """Also writes them to `staged`, in the format that the name `target` asks for."""

    wants_originals = True

    def __init__(self, target: Path, staged: Path, no_results: pl.DataFrame) -> None:
        super().__init__()
        self.target, self.staged, self.schema = target, staged, no_results.schema
        self.waiting: list[tuple[Mark, bytes]] = []  # from one batch of results
        staged.write_bytes(self.opening())

    def add(self, mark: Mark, original: bytes) -> None:
        super().add(mark, original)
        if self.waiting and (self.waiting[0][0].results is not mark.results or len(self.waiting) == MOST_WAITING):
            self.flush()
        self.waiting.append((mark, original))

    def add_unflagged(self, rows: list[dict[str, Any]], originals: list[bytes]) -> None:
        super().add_unflagged(rows, originals)
        self.flush()
        self.write(pl.DataFrame(rows, self.schema), originals)

    def flush(self) -> None:
        if self.waiting:
            marks, originals = zip(*self.waiting, strict=True)
            self.write(marks[0].results[[mark.row for mark in marks]].with_columns(reason=REASON), list(originals))
            self.waiting = []

    def write(self, results: pl.DataFrame, originals: list[bytes]) -> None:
        with self.staged.open("ab") as file:
            file.write(self.serialize(results, originals))

    def opening(self) -> Any:
        return opening(format_of(self.target), pl.DataFrame(schema={**self.schema, **ORIGINAL}))

    def serialize(self, results: pl.DataFrame, originals: list[bytes]) -> Any:
        stored = pl.DataFrame(list(map(text_or_base64, originals)), ORIGINAL, orient="row")
        return SERIALIZERS[format_of(self.target)](results.hstack(stored))

    def save(self, path: Path) -> None:
        self.flush()
        if self.target.suffix.lower() == ".parquet":
            blocks_to_parquet(self.staged, path, self.count)
        else:
            shutil.move(self.staged, path)


class RemovedRecords(RemovedRows):
    """An archive of the removed records. After each document comes a `metadata` record with its row as JSON."""

    def opening(self) -> bytes:
        return b""

    def serialize(self, results: pl.DataFrame, originals: list[bytes]) -> bytes:
        records = []
        for row, original in enumerate(originals):
            stored = [b"".join(record.pieces) for record in Records(iter([original]))]
            records += [*stored, metadata_record(results.slice(row, 1), original)]
        return b"".join(piece for record in records for piece in packed([record], compressor_for(self.target)))


def metadata_record(result: pl.DataFrame, original: bytes) -> bytes:
    """It has the date of the record that it is about, so that the same input always gives the same bytes."""
    body, about = json_lines(result.drop("text")), " ".join(result["id"][0].split())
    fields = {
        "WARC-Type": "metadata",
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, about + result['source'][0]).urn}>",
        "WARC-Date": RecordHeader.parse(("", 0, 0), original.partition(b"\r\n\r\n")[0])["date"],
        "WARC-Refers-To": about,
        "Content-Type": "application/json",
        "Content-Length": len(body),
    }
    header = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{header}\r\n".encode() + body + b"\r\n\r\n"


def text_or_base64(original: bytes) -> tuple[str | None, str | None]:
    with suppress(UnicodeDecodeError):
        if b"\0" not in original:
            return original.decode() or None, None
    return None, base64.b64encode(original).decode()

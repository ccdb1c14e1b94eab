"""An output in the making. It survives a kill, and does not look like a result until it is whole.

A hidden folder beside the output holds the rows, to which each chunk's result is appended in order, and a journal. The
journal's first line is the scan's fingerprint, and each other line gives a result's length, checksum and counts.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isal.isal_zlib import crc32

from ingroup.files import locked, writing
from ingroup.scan.formats import format_of
from ingroup.scan.job import ChunkResult
from ingroup.scan.receipt import Receipt, ResultFiles
from ingroup.scan.serializers import blocks_to_parquet

CACHED = 16 << 20  # past this, written pages are handed back for reuse: fresh ones can cost a quarter of a scan


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder, self.journal, self.rows = folder, (folder / "journal").open("a+b"), (folder / "rows").open("a+b")
        self.count = 0  # of the results that it holds
        self.finished = False
        self.unchecked = self.rows.tell() > 0  # it holds an earlier run's work, which `resume` has yet to go through

    def resume(self, fingerprint: str | None) -> list[ChunkResult]:
        """Keep the results that an earlier run of this very scan wrote whole, and give their counts."""
        heading, restored, ends = f"{fingerprint}\n".encode(), [], (0, 0)
        self.journal.seek(0)
        self.rows.seek(0)
        if fingerprint and self.journal.readline() == heading:
            while result := self.check(self.journal.readline()):
                restored.append(result)
                ends = self.journal.tell(), self.rows.tell()
        for file, end in zip((self.journal, self.rows), ends, strict=True):
            if file.seek(0, os.SEEK_END) > end:  # ext4 flushes a file on closing if it was ever truncated to nothing
                file.truncate(file.seek(end))
        if not restored:
            self.journal.write(heading)
        self.count, self.unchecked = len(restored), False
        return restored

    def check(self, line: bytes) -> ChunkResult | None:
        """The result in a line of the journal, or None if its rows are not whole, as after a power cut."""
        try:
            entry = json.loads(line)
        except ValueError:
            return None
        whole = line.endswith(b"\n") and crc32(self.rows.read(entry["length"])) == entry["crc32"]
        return ChunkResult([], Receipt(**entry["receipt"]), entry["size"]) if whole else None

    def append(self, result: ChunkResult) -> None:
        length = checksum = 0
        for block in result.blocks:
            length += self.rows.write(block)
            checksum = crc32(block, checksum)
        self.rows.flush()
        if sys.platform == "linux" and self.rows.tell() > CACHED:
            os.posix_fadvise(self.rows.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        entry = {"length": length, "crc32": checksum, "size": result.size}
        self.journal.write(json.dumps(entry | {"receipt": vars(result.receipt)}).encode() + b"\n")
        self.journal.flush()
        self.count += 1

    def finish(self, files: ResultFiles, receipt: Receipt, provenance: dict[str, object]) -> None:
        self.rows.close()
        whole = self.folder / "rows"
        if format_of(files.rows.path) == ".parquet":
            blocks_to_parquet(whole, whole := self.folder / "table", receipt.read)
        files.commit(whole, receipt, provenance)
        self.finished = True

    def close(self, resumable: bool) -> None:
        """Its files stay behind only if they hold work that a later run can use."""
        for file in (self.rows, self.journal):
            with suppress(OSError):  # a full disk, which has been reported
                file.close()
        useful = self.unchecked or (resumable and self.count > 1 and not self.finished)
        for name in ["table"] if useful else ["table", "rows", "journal"]:
            (self.folder / name).unlink(missing_ok=True)


@contextmanager
def checkpointing(output: Path, resumable: bool) -> Iterator[Checkpoint]:
    folder = output.with_name(f".{output.name}.partial")
    try:
        with writing(output), locked(folder / "lock", f"Another scan is writing {output}"):
            checkpoint = Checkpoint(folder)
            try:
                yield checkpoint
            finally:
                checkpoint.close(resumable)
    finally:
        with suppress(OSError):  # it is not empty
            folder.rmdir()

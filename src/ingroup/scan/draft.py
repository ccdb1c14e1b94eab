"""An output in the making. It survives a kill, and does not look like a result until it is whole.

A hidden folder beside the output holds the draft, to which parts are appended in order, and a journal. The journal's
first line is the scan's fingerprint, and each other line gives a part's number, length, checksum and counts.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from isal.isal_zlib import crc32

from ingroup.errors import IngroupError
from ingroup.scan.encoders import blocks_to_parquet
from ingroup.scan.formats import format_of
from ingroup.scan.job import Part
from ingroup.scan.receipt import Receipt, receipt_path

CACHED = 16 << 20  # past this, written pages are handed back for reuse: fresh ones can cost a quarter of a scan


class Draft:
    def __init__(self, output: Path, folder: Path, journal: IO[bytes], rows: IO[bytes]) -> None:
        self.output, self.folder, self.journal, self.rows = output, folder, journal, rows
        self.parts = 0
        self.finished = False
        self.unchecked = rows.tell() > 0  # it holds an earlier run's work, which `resume` has yet to go through

    def resume(self, fingerprint: str | None) -> list[Part]:
        """Keep the parts that an earlier run of this very scan wrote whole, and give their counts."""
        heading, kept, ends = f"{fingerprint}\n".encode(), [], (0, 0)
        self.journal.seek(0)
        self.rows.seek(0)
        if fingerprint and self.journal.readline() == heading:
            while part := self.check(self.journal.readline()):
                kept.append(part)
                ends = self.journal.tell(), self.rows.tell()
        for file, end in zip((self.journal, self.rows), ends, strict=True):
            if file.seek(0, os.SEEK_END) > end:  # ext4 flushes a file on closing if it was ever truncated to nothing
                file.truncate(file.seek(end))
        if not kept:
            self.journal.write(heading)
        self.parts, self.unchecked = len(kept), False
        return kept

    def check(self, line: bytes) -> Part | None:
        """After a power cut, the journal may tell of bytes that never reached the disk."""
        try:
            entry = json.loads(line)
        except ValueError:
            return None
        whole = line.endswith(b"\n") and crc32(self.rows.read(entry["length"])) == entry["crc32"]
        return Part([], Receipt(**entry["receipt"]), entry["size"]) if whole else None

    def append(self, part: Part) -> None:
        length = checksum = 0
        for block in part.blocks:
            length += self.rows.write(block)
            checksum = crc32(block, checksum)
        self.rows.flush()
        if sys.platform == "linux" and self.rows.tell() > CACHED:
            os.posix_fadvise(self.rows.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        entry = {"part": self.parts, "length": length, "crc32": checksum, "size": part.size}
        self.journal.write(json.dumps(entry | {"receipt": vars(part.receipt)}).encode() + b"\n")
        self.journal.flush()
        self.parts += 1

    def finish(self, receipt: Receipt, about: dict[str, object]) -> None:
        """Rename the output and its receipt into place. At no moment does a receipt stand beside another's rows."""
        self.rows.close()
        whole = self.folder / "rows"
        if format_of(self.output) == ".parquet":
            blocks_to_parquet(whole, whole := self.folder / "table", receipt.read)
        account = self.folder / "receipt"
        account.write_bytes(receipt.to_json({"bytes": whole.stat().st_size, **about}).encode())
        receipt_path(self.output).unlink(missing_ok=True)
        whole.replace(self.output)
        account.replace(receipt_path(self.output))
        self.finished = True


@contextmanager
def drafting(output: Path, resumable: bool) -> Iterator[Draft]:
    """Hold the output's folder, which stays behind only if it has work that a later run can use."""
    folder = output.with_name(f".{output.name}.partial")
    journal = locked(folder / "journal", output)
    draft = Draft(output, folder, journal, (folder / "rows").open("a+b"))
    try:
        yield draft
    finally:
        with suppress(OSError):  # a full disk, which has been reported
            draft.rows.close()
        useful = draft.unchecked or (resumable and draft.parts > 1 and not draft.finished)
        for name in ["table", "receipt"] if useful else ["table", "receipt", "rows", "journal"]:
            with suppress(OSError):  # Windows removes no open file
                (folder / name).unlink()
        with suppress(OSError):
            journal.close()
        if not useful:
            with suppress(OSError):
                if sys.platform == "win32":
                    (folder / "journal").unlink()
                folder.rmdir()


def locked(path: Path, output: Path) -> IO[bytes]:
    """Open a file that no other process holds. The system lets go of it when this one ends, however it ends."""
    path.parent.mkdir(exist_ok=True)
    file = path.open("a+b")
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
    except (BlockingIOError, PermissionError, FileNotFoundError):
        pass
    file.close()
    raise IngroupError(f"Another scan is writing {output}. Wait for it to end, or choose another name.")

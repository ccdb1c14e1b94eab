"""Writing files: the one rule of what an output may replace, and writes that are either whole or absent.

Each output gets a stamp, which holds the command that wrote it and a signature of its content. The stamp is an extended
attribute of the file; where the system has none, it is a hidden file beside it.
"""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from ingroup.errors import IngroupError

File = str | os.PathLike[str]

CASE_ID = b"ingr"  # the `application_id` in the header of a case
STAMP_ATTRIBUTE, STAMP_SUFFIX = "user.ingroup", ".ingroup-stamp"
MAX_HASHED = 16 << 20  # reading a larger file back would slow a scan, so its size and time of modification stand in
FILE_URL = re.compile(r"^(?:file|local):(?://)?")


@dataclass(frozen=True)
class OutputFile:
    """A file that a command is to write.

    It may replace that command's own earlier output, unless that was edited, and anything else only with `force`.
    It never replaces an input or a case.
    """

    path: Path
    command: str
    force: bool = False
    recognise: Callable[[Path], bool] | None = None  # tells own output that has no stamp, where its content can

    def check(self, *inputs: Iterable[File | None]) -> "OutputFile":
        """Refuse, before any work is done, a file that cannot or may not be written.

        `inputs` are gone through only if there is a file to replace, so those that take long to list can be lazy.
        """
        path = self.path
        if not path.parent.is_dir():
            raise IngroupError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists():
            if not path.is_file():
                raise IngroupError(f"The output {path} is a {'folder' if path.is_dir() else 'device'}. Name a file.")
            if any(name and is_same_file(path, name) for names in inputs for name in names):
                raise IngroupError(f"The output {path} is also an input, which nothing replaces. Choose another name.")
            if is_case(path):
                raise IngroupError(f"The output {path} is a case, which nothing replaces. Choose another name.")
            if not (self.force or self.is_own()):
                raise IngroupError(
                    f"{path} exists, and `ingroup {self.command}` did not write it or it has been edited since. "
                    "Choose another name, or replace it with --force (in Python, force=True)."
                )
        if not os.access(path.parent, os.W_OK):
            raise IngroupError(f"Cannot write {path}: its folder is read-only. Choose another.")
        return self

    def is_own(self) -> bool:
        """Whether the file is this command's unedited output. An empty file counts, since it holds nothing to lose."""
        if not self.path.stat().st_size:
            return True
        if stamp := read_stamp(self.path):
            return stamp == self.stamp(self.path)
        return self.recognise is not None and self.recognise(self.path)

    def stamp(self, content: Path) -> bytes:
        status = content.stat()
        version = status.st_mtime_ns if status.st_size > MAX_HASHED else xxh3_128_hexdigest(content.read_bytes())
        return f"{self.command}: {status.st_size} {version}\n".encode()

    def write(self, pieces: Iterable[bytes]) -> None:
        with temporary_beside(self.path) as temporary:
            with temporary.open("wb") as file:
                file.writelines(pieces)
            self.commit(temporary)

    def commit(self, temporary: Path) -> None:
        """Rename a finished file into place. The rule is applied again, since the work may have taken hours."""
        self.check()
        stamp = self.stamp(temporary)
        attached = attach_stamp(temporary, stamp)
        with suppress(OSError):  # a file that was made private stays so
            shutil.copymode(self.path, temporary)
        temporary.replace(self.path)
        with suppress(OSError):  # without a stamp, the next run asks for --force
            stamp_path(self.path).unlink(missing_ok=True)
            if not attached:
                stamp_path(self.path).write_bytes(stamp)


def stamp_path(path: Path) -> Path:
    return path.with_name(f".{path.name}{STAMP_SUFFIX}")


def attach_stamp(path: Path, stamp: bytes) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(path, STAMP_ATTRIBUTE, stamp)
            return True
    return False


def read_stamp(path: Path) -> bytes | None:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(path, STAMP_ATTRIBUTE)
    with suppress(OSError):
        return stamp_path(path).read_bytes()
    return None


def local_name(name: File) -> str:
    """The path in a `file://` URL, or at the end of a chain of URLs. Any other name stays as it is."""
    name = os.fspath(name)
    return name if os.path.lexists(name) else os.path.expanduser(FILE_URL.sub("", name.rpartition("::")[2]))  # noqa: PTH111


def is_same_file(path: Path, name: File | int) -> bool:
    """However it is named: through links, by a URL, by a descriptor, or as `-` for a redirected standard input."""
    with suppress(OSError, ValueError):
        if name == "-" or isinstance(name, int):
            return os.path.samestat(path.stat(), os.fstat(name if isinstance(name, int) else 0))
        return path.samefile(local_name(name))
    return False


def header_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(72)


def is_database(path: Path) -> bool:
    return header_of(path).startswith(b"SQLite format 3\0")


def is_case(path: Path) -> bool:
    return is_database(path) and header_of(path)[68:] == CASE_ID


def file_names(files: File | Sequence[File]) -> list[str]:
    return [os.fspath(name) for name in ([files] if isinstance(files, str | os.PathLike) else files)]


@contextmanager
def writing(target: File) -> Iterator[None]:
    """Report an OSError as a failure to write `target`. The system's own message names a temporary file, or none."""
    try:
        yield
    except OSError as error:
        raise IngroupError(f"{target} was not written: {error.strerror or error}. Put that right and retry.") from error


@contextmanager
def temporary_beside(target: Path) -> Iterator[Path]:
    """A name under which to make `target`. Whatever still has it when the block ends is removed."""
    temporary = target.with_name(f".{target.name}.{os.getpid()}.partial")
    with writing(target):
        try:
            yield temporary
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def locked(lock_file: Path, refusal: str) -> Iterator[None]:
    """Keep other processes out. The system lets go when this one ends, however it ends."""
    import filelock

    try:
        lock = filelock.FileLock(lock_file).acquire(blocking=False)
    except filelock.Timeout:
        raise IngroupError(f"{refusal}. Wait for it to end, or choose another name.") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes no open file
                lock_file.unlink()

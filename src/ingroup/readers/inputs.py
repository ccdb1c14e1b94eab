"""From what the user named (files, folders, globs, `-`, URLs) to the files to read, in order."""
# ruff: noqa: PTH111, PTH119, PTH120, PTH122, PTH123, PTH207  (pathlib is slow for a folder of small files)
# ruff: noqa: PTH111, PTH119, PTH120, PTH122, PTH123, PTH207  (pathlib would double the time that a folder of small files takes)

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ingroup.errors import IngroupError, require
from ingroup.files import STAMP_SUFFIX, File

URL = re.compile(r"[a-zA-Z][\w+.-]+(?:://|::)")
PACKED = re.compile(r"\.(?:gz|zst|zstd|bz2|xz)$")
RECEIPT_SUFFIX = ".receipt.json"
PAGE_SUFFIXES = frozenset({".html", ".htm", ".xhtml", ".shtml"})


@dataclass(frozen=True)
class Source:
    """One file to read."""

    name: str  # as the user would write it
    location: str  # an absolute path, a URL or "-"
    size: int | None  # None for a pipe or a plain download, which can be read only from its start and only here
    found: bool = False  # it lay in a folder that was named
    label: str | None = None  # the folder that would be its class

    @cached_property
    def suffix(self) -> str:
        return os.path.splitext(PACKED.sub("", self.name.lower()))[1].rstrip(".")

    @property
    def remote(self) -> bool:
        return bool(URL.match(self.location))

    @property
    def piped(self) -> bool:
        return self.size is None and not self.remote

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.location == "-":
            return nullcontext(sys.stdin.buffer)
        if self.remote:
            return open_remote(self)
        return open(self.location, "rb")


@contextmanager
def open_remote(source: Source) -> Iterator[IO[bytes]]:
    system, path = require("fsspec", "cluster").url_to_fs(source.location)
    try:
        with system.open(path, "rb", **({"block_size": 0} if source.size is None else {})) as file:
            yield file
    except Exception as error:
        if not type(error).__module__.startswith(("aiohttp", "fsspec")):
            raise
        raise IngroupError(f"Cannot read {source.name} ({error}). Try again, or download it first.") from error


def sources(inputs: Sequence[str]) -> list[Source]:
    """Every file to read. A missing input is an error."""
    found = [source for name in inputs for source in expand(os.fspath(name))]
    found = [source for source in found if not source.name.endswith(STAMP_SUFFIX)]
    return label_by_parent(list({source.location: source for source in found}.values()))


def without_results(found: list[Source]) -> list[Source]:
    """Less any receipt, and the results that it lies beside: their texts and labels are an earlier run's."""
    receipts = {source.location for source in found if source.location.endswith(RECEIPT_SUFFIX)}
    earlier = receipts | {location.removesuffix(RECEIPT_SUFFIX) for location in receipts}
    return [source for source in found if source.location not in earlier]


def files(inputs: Sequence[str]) -> list[str]:
    """The names of the files that these inputs stand for, in the order of reading."""
    return [source.name for source in sources(inputs)]


def input_paths(*inputs: File | None) -> Iterator[str]:
    """Every name under which these inputs are read, for `OutputFile.check`. None is an option that was not given."""
    names = [os.fspath(name) for name in inputs if name]
    yield from names
    yield from (source.location for source in sources(names))


def expand(name: str) -> list[Source]:
    if name == "-":
        return [Source("-", "-", None)]
    if URL.match(name):
        found = remote_sources(name)
    else:
        matches = [name] if os.path.lexists(name) else sorted(glob.glob(os.path.expanduser(name), recursive=True))
        if not matches:
            raise IngroupError(f"There is no file or folder {name}. Check the spelling and the working folder.")
        found = [source for match in matches for source in local_sources(match, descend="**" not in name)]
    if not found:
        raise IngroupError(f"There are no files in {name}.")
    return found


def local_sources(name: str, *, descend: bool) -> Iterator[Source]:
    path = Path(name)
    if not path.is_dir():
        if not os.access(path, os.R_OK):
            raise IngroupError(f"Cannot read {name}. Check its permissions, and where it points if it is a link.")
        yield Source(valid_unicode(name), str(path.absolute()), path.stat().st_size if path.is_file() else None)
    elif descend:
        yield from walk(path, None, frozenset())


def walk(folder: Path, label: str | None, above: frozenset[Path]) -> Iterator[Source]:
    """A folder's files by name, leaving out hidden folders and links that lead back up."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise IngroupError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    prefix = valid_unicode(folder.as_posix()).rstrip("/") + "/" if folder.parts else ""
    for entry in entries:
        if entry.is_file():
            name = prefix + valid_unicode(entry.name)
            yield Source(name, f"{real}{os.sep}{entry.name}", entry.stat().st_size, True, label)
        elif entry.is_dir() and not entry.name.startswith((".", "__MACOSX")):
            yield from walk(folder / entry.name, label or valid_unicode(entry.name), above | {real})


def remote_sources(url: str) -> list[Source]:
    try:
        system, path = require("fsspec", "cluster").url_to_fs(url)
        if not url.startswith("http") and "*" in path:
            found, folder = system.glob(path, detail=True), False
        elif (details := system.info(path))["type"] == "directory":
            found, folder = system.find(path, detail=True), True
        else:
            seekable = not url.startswith("http") or serves_ranges(system, path)
            return [Source(url, url, details["size"] if seekable else None)]
    except (OSError, ValueError, ImportError) as error:
        raise IngroupError(f"Cannot open {url} ({type(error).__name__}: {error}). Check the address.") from error
    names = {system.unstrip_protocol(name): found[name] for name in sorted(found) if found[name]["type"] == "file"}
    return [Source(name, name, details["size"], folder) for name, details in names.items()]


def serves_ranges(system: Any, path: str) -> bool:
    """Servers need not say whether they do, so ask for a byte from the middle."""
    try:
        with system.open(path, "rb", cache_type="none") as file:
            file.seek(1)
            return len(file.read(1)) == 1
    except Exception:  # any other trouble is reported when the file is read
        return False


def label_by_parent(found: list[Source]) -> list[Source]:
    """Where the classes' folders were named one by one, as `pages/*` does, label each page by its own folder."""
    parents = {
        source.location: valid_unicode(os.path.basename(os.path.dirname(source.location)))
        for source in found
        if source.label is None and (source.suffix in PAGE_SUFFIXES or source.suffix == ".txt")
    }
    if len(set(parents.values())) < 2:
        return found
    return [replace(source, label=parents.get(source.location, source.label)) for source in found]


def valid_unicode(name: str) -> str:
    """A file's name need not be valid Unicode, but a column must be."""
    return name.encode(errors="backslashreplace").decode()

"""One digest of the package's source, for whatever must not outlive a change to the code."""

import os
from functools import cache
from io import FileIO
from pathlib import Path

from xxhash import xxh3_64

PACKAGE = Path(__file__).parents[1]
SUFFIXES = (".py", ".toml", ".txt")  # code, and the tables that it reads


@cache
def source_digest() -> str:
    """Sixteen hexadecimal digits, the same wherever the same source is installed. It takes a few milliseconds."""
    return folder_digest(PACKAGE)


def folder_digest(folder: str | Path) -> str:
    digest = xxh3_64()
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir() and entry.name != "__pycache__":
            digest.update(f"{entry.name}/{folder_digest(entry.path)}".encode())
        elif entry.name.endswith(SUFFIXES) and not entry.name.startswith("."):  # an editor's lock file is no source
            with FileIO(entry) as file:
                digest.update(f"{entry.name}\0".encode() + file.readall() + b"\0")
    return digest.hexdigest()

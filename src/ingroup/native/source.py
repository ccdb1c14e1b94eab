"""One digest of the package's source, for whatever must not outlive a change to the code."""

import hashlib
import os
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
SUFFIXES = (".py", ".toml", ".txt")  # code, and the tables that it reads


@cache
def source_digest() -> str:
    """Sixteen hexadecimal digits, the same wherever the same source is installed. It takes a few milliseconds."""
    digest = hashlib.sha256()
    for folder, folders, files in os.walk(PACKAGE):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        within = Path(folder).relative_to(PACKAGE).as_posix()
        for name in sorted(files):
            if name.endswith(SUFFIXES) and not name.startswith("."):  # an editor's lock file is no source
                digest.update(f"{within}/{name}\0".encode() + Path(folder, name).read_bytes() + b"\0")
    return digest.hexdigest()[:16]

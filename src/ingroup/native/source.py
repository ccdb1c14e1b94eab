"""One digest of the package's source, for whatever must not outlive a change to the code."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
SUFFIXES = (".py", ".toml", ".txt")  # code, and the tables that it reads


@cache
def source_digest() -> str:
    """Sixteen hexadecimal digits, the same wherever the same source is installed. It takes a few milliseconds."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*") if path.suffix in SUFFIXES):
        digest.update(f"{name}\0".encode() + (PACKAGE / name).read_bytes() + b"\0")
    return digest.hexdigest()[:16]

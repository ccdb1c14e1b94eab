"""What the inputs of a case are: documents or results, and which of them make one scan."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import cast

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.readers.inputs import Source, sources, valid_unicode
from ingroup.scan.formats import format_of
from ingroup.scan.receipt import SUFFIX
from ingroup.sites.originals import WHOLE
from ingroup.sites.results import blocks, reading

TELLING_FIELDS = ("digest", "status", "flagged", "militancy")


def is_results(source: Source) -> bool:
    """Whether a file was written by `ingroup scan`, by the names in its first row."""
    if source.location == "-" and names_results(cast(BufferedReader, sys.stdin.buffer).peek()):
        raise UsageError(
            "The standard input holds a scan's results. Save them with `ingroup scan -o`, and name that file."
        )
    path = Path(source.location)
    with suppress(IngroupError), reading(path):
        if source.size and not source.remote:
            if format_of(path) == ".parquet":
                return set(TELLING_FIELDS) <= pl.read_parquet_schema(path.open("rb")).keys()
            return names_results(next(blocks(path), b""))
    return False


def names_results(head: bytes) -> bool:
    line = head.partition(b"\n")[0].decode(errors="replace")
    return all(re.search(rf'"{name}" ?:|,"?{name}"?,', line) for name in TELLING_FIELDS)


def grouped(inputs: Sequence[str], case: Path) -> dict[str, list[Source]]:
    """The files of each scan, under its name. Each input is one, but for single pages, which go with their folder."""
    named = {source.location: Path(name) for name in reversed(inputs) for source in sources([name])}
    own, groups = str(case.parent.resolve() / case.name), dict[Path, list[Source]]()
    for source in sources(inputs):
        if source.location != own and not source.name.endswith(SUFFIX):
            path = named[source.location]
            is_page = source.suffix in WHOLE and path == Path(source.name)
            groups.setdefault(path.parent if is_page else path, []).append(source)
    short = {path: path.absolute().name for path in groups}
    uses = Counter(short.values())
    return {valid_unicode(name if uses[name] == 1 else str(path)): groups[path] for path, name in short.items()}

"""What the inputs of a case are: documents or results, and which of them make one scan."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import cast

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.readers.inputs import RECEIPT_SUFFIX, Source, sources, valid_unicode
from ingroup.scan.formats import format_of
from ingroup.sites.originals import WHOLE
from ingroup.sites.results import blocks, reading

RANKING_FIELDS = ("assessment", "top_id", "top_source")
RESULT_FIELDS = ("digest", "status", "flagged", "militancy")
NUMBER = re.compile(r"(?i)(?P<word>(?:part|shard|chunk|segment)[-_. ]?)?(?P<digits>[0-9]+)")


def is_results(source: Source) -> bool:
    """Whether a file was written by `ingroup scan`."""
    if source.location == "-" and names_fields(cast(BufferedReader, sys.stdin.buffer).peek(), RESULT_FIELDS):
        raise UsageError(
            "The standard input holds a scan's results. Save them with `ingroup scan -o`, and name that file."
        )
    return has_fields(source, RESULT_FIELDS)


def has_fields(source: Source, names: Sequence[str]) -> bool:
    """By the names in a file's first row."""
    path = Path(source.location)
    with suppress(IngroupError), reading(path):
        if source.size and not source.remote:
            if format_of(path) == ".parquet":
                return set(names) <= pl.read_parquet_schema(path.open("rb")).keys()
            return names_fields(next(blocks(path), b""), names)
    return False


def names_fields(head: bytes, names: Sequence[str]) -> bool:
    line = head.partition(b"\n")[0].decode(errors="replace")
    return all(re.search(rf'"{name}" ?:|,"?{name}"?,', line) for name in names)


def is_by_product(source: Source) -> bool:
    """A receipt, or the ranking that a crawl leaves in its folder."""
    return source.name.endswith(RECEIPT_SUFFIX) or (source.found and has_fields(source, RANKING_FIELDS))


def grouped(inputs: Sequence[str], case: Path) -> dict[str, list[Source]]:
    """The files of each scan, under its name. Each input is one, and so is each file of results in a folder.

    Single pages go with their folder, and numbered shards with each other.
    """
    named = {source.location: Path(name) for name in reversed(inputs) for source in sources([name])}
    own, paths = str(case.parent.resolve() / case.name), dict[Source, Path]()
    for source in sources(inputs):
        if source.location != own and not is_by_product(source):
            path = Path(source.name) if is_results(source) else named[source.location]
            paths[source] = path.parent if source.suffix in WHOLE and path == Path(source.name) else path
    shards, groups = shard_patterns(set(paths.values())), dict[Path, list[Source]]()
    for source, path in paths.items():
        groups.setdefault(shards.get(path, path), []).append(source)
    short = {path: path.absolute().name for path in groups}
    uses = Counter(short.values())
    return {valid_unicode(name if uses[name] == 1 else str(path)): groups[path] for path, name in short.items()}


def shard_patterns(paths: Collection[Path]) -> dict[Path, Path]:
    """`part-*.csv` for `part-1.csv`, where names differ in one number, and that counts shards and is no date."""
    alike = defaultdict[Path, list[tuple[Path, bool]]](list)
    for path in paths:
        for number in NUMBER.finditer(path.name):
            pattern = path.with_name(f"{path.name[: number.start('digits')]}*{path.name[number.end() :]}")
            alike[pattern].append((path, bool(number["word"]) or number["digits"].startswith("00")))
    sets = {pattern: found for pattern, found in alike.items() if len(found) > 1 and any(counts for _, counts in found)}
    return {path: pattern for pattern in sorted(sets) for path, _ in sets[pattern]}

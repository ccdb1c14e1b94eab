"""Which inputs can be filtered, and which output each goes to. All is settled before any work is done."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ingroup.errors import UsageError
from ingroup.filtering.archives import ArchiveLayout
from ingroup.filtering.lines import TextLayout
from ingroup.readers import formats
from ingroup.readers.archives import is_read_by_member
from ingroup.readers.fields import Fields
from ingroup.readers.inputs import URL, Source

FORMAT_NAMES = {"jsonl": "JSON Lines", "csv": "CSV", "parquet": "Parquet", "warc": "WARC"}
BESIDE_DATA = re.compile(
    r"[.~].*|_(SUCCESS|(common_)?metadata|(started|committed)_\d+)|(?i:(readme|licen[cs]e)(\.(md|txt|rst))?)"
    r"|dataset_infos?\.json|.*\.(cdxj?(\.gz)?|md5|sha\d+)"
)
TO_A_FOLDER = "Name a folder, as in -o kept/, to get a file for each input."


@dataclass(frozen=True)
class Input:
    source: Source
    format: str  # empty if there is nothing to copy
    layout: Any  # a TextLayout, an ArchiveLayout or an Arrow schema: inputs with equal ones can be joined


@dataclass(frozen=True)
class OutputPlan:
    """One output, and the inputs that go into it."""

    path: Path | None  # None for standard output
    inputs: list[Input]

    @property
    def format(self) -> str:
        return self.inputs[0].format

    @property
    def sources(self) -> list[Source]:
        return [one.source for one in self.inputs]


def is_beside_data(source: Source) -> bool:
    """What a corpus's folder holds besides the corpus: hidden and empty files, a README, markers, indexes."""
    return source.found and (not source.size or bool(BESIDE_DATA.fullmatch(source.name.rpartition("/")[2])))


def inspect(source: Source, fields: Fields) -> Input:
    with formats.open_source(source, fields) as opened:
        if opened.format == "warc":  # it has no head if its first record is damaged
            return Input(source, "warc", ArchiveLayout(is_read_by_member(opened)))
        if not opened.head:
            return Input(source, "", TextLayout(b"\n"))
        if opened.format in ("jsonl", "csv"):
            return Input(source, opened.format, TextLayout.of(opened, fields))
        if opened.format == "parquet":
            from ingroup.filtering.parquet import schema_of

            return Input(source, "parquet", schema_of(source))
    raise UsageError(
        f"{source.name} is not JSON Lines, CSV, Parquet or WARC, which are the formats that `filter` can write again. "
        "Leave it out or convert it; `ingroup scan` reads it, and tells which documents are flagged."
    )


def format_named(path: Path) -> str | None:
    return formats.SUFFIXES.get(Source(path.name, "", None).suffix)


def to_one_file(inputs: Sequence[Input], path: Path | None) -> OutputPlan:
    first, *others = [one for one in inputs if one.format] or inputs
    for other in others:
        if difference := differing(first, other):
            names = f"{first.source.name} and {other.source.name}"
            raise UsageError(f"{names} differ in {difference}, so they cannot go into one file. {TO_A_FOLDER}")
    named = path and format_named(path)
    if first.format and named and named != first.format and (named, first.format) != ("json", "jsonl"):
        raise UsageError(
            f"{first.source.name} is {FORMAT_NAMES[first.format]}, and `filter` keeps an input's format, so {path} "
            "would have a misleading name. Give it the input's extension."
        )
    if isinstance(first.layout, TextLayout) and len({one.layout.encoding for one in (first, *others)} - {None}) > 1:
        raise UsageError(f"The inputs differ in encoding, so they cannot go into one file. {TO_A_FOLDER}")
    return OutputPlan(path, [first, *others])


def differing(first: Input, other: Input) -> str | None:
    if first.format != other.format:
        return "format"
    if first.layout == other.layout:
        return None
    if first.format == "parquet":
        return "schema"
    return "columns or separator" if first.layout.line_end == other.layout.line_end else "encoding or line ends"


def to_folder(inputs: Sequence[Input], named: Sequence[str], folder: Path) -> list[OutputPlan]:
    """Each file keeps its name, and its place below the folder that holds them all."""
    if any(one.source.name == "-" for one in inputs):
        raise UsageError(f"Standard input has no name to give a file in {folder}. Name the output file.")
    paths = [plain_path(one.source.name) for one in inputs]
    root = os.path.commonpath([*(path.parent for path in paths), *(plain_path(n) for n in named if Path(n).is_dir())])
    return [OutputPlan(folder / path.relative_to(root), [one]) for path, one in zip(paths, inputs, strict=True)]


def plain_path(name: str) -> Path:
    """An absolute path with no `..` in it, also for a URL."""
    return Path(os.path.abspath("/" + name.rpartition("://")[2].partition("?")[0] if URL.match(name) else name))  # noqa: PTH100

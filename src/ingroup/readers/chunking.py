"""Cutting the inputs into units of work, and reading a unit into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any, TypedDict

import polars as pl

from ingroup.documents import Batch, SkipReason
from ingroup.readers import formats
from ingroup.readers.fields import Fields, NoText
from ingroup.readers.inputs import PAGE_SUFFIXES, Source, sources, without_results
from ingroup.readers.layouts.downloads import is_in_download, site_of_file
from ingroup.readers.limits import BLOCK
from ingroup.readers.pages import Page
from ingroup.readers.passthrough import passthrough_types
from ingroup.readers.rows import RawRows, page_rows, to_batch
from ingroup.readers.tasks import GUESSED, OpenFile, ReadTask, ready, skipped

SMALL_FILE = BLOCK // 4
MAX_FILES = 1000
FileTask = tuple[Source, ReadTask]


class Guess(TypedDict):
    """Where an encoding was guessed."""

    documents: int
    first: str  # the first file


@dataclass
class ReadLog:
    """What reading a chunk showed that its rows do not."""

    empty: list[str] = field(default_factory=list)  # the files that have content, but gave no document here
    last_read: str | None = None  # the last file that gave any: only it can also be in another chunk
    guessed: dict[str, Guess] = field(default_factory=dict)  # by encoding

    def note(self, name: str, item: RawRows | Page) -> None:
        if isinstance(item, Page):
            self.note_rows(name, 1, item.guessed)
        elif item.height:
            self.note_rows(name, item.height, item[GUESSED][0] if GUESSED in item else None)

    def note_rows(self, name: str, count: int, guessed: str | None) -> None:
        self.last_read = name
        if guessed:
            self.guessed.setdefault(guessed, Guess(documents=0, first=name))["documents"] += count


@dataclass(frozen=True)
class Chunk:
    """A unit of work that can be sent to another process or machine."""

    tasks: list[FileTask]
    size: int  # bytes of input
    fields: Fields
    types: dict[str, Any]  # of the passthrough fields

    def read(self, log: ReadLog | None = None) -> Iterator[Batch]:
        """Its documents, in order. No batch is empty."""
        taken: list[Batch] = []
        size = 0.0
        for rows in gathered_rows(self.items(log or ReadLog())):
            if rows.height:
                taken.append(to_batch(rows, self.fields, self.types))
                size += taken[-1].estimated_size()
            if size > BLOCK / 2:
                yield pl.concat(taken, rechunk=True)
                taken, size = [], 0
        if taken:
            yield pl.concat(taken, rechunk=True)

    def items(self, log: ReadLog) -> Iterator[RawRows | Page]:
        for source, task in self.tasks:
            for item in task():
                log.note(source.name, item)
                yield item
            if log.last_read != source.name and (self.size if source.size is None else source.size):
                log.empty.append(source.name)


def gathered_rows(items: Iterable[RawRows | Page]) -> Iterator[RawRows]:
    """Join runs of pages, and of rows that have the same columns, so that a small file costs no batch of its own."""
    for schema, run in groupby(items, lambda item: None if isinstance(item, Page) else (item.columns, item.dtypes)):
        join: Callable[[list[Any]], RawRows] = page_rows if schema is None else partial(pl.concat, rechunk=True)
        taken, size = [], 0.0
        for item in run:
            taken.append(item)
            size += item.size if isinstance(item, Page) else item.estimated_size()
            if size > BLOCK:
                yield join(taken)
                taken, size = [], 0
        if taken:
            yield join(taken)


def batches(inputs: Sequence[str], fields: Fields) -> Iterator[Batch]:
    """Every document of the inputs, in order and a batch at a time."""
    return read_sources(sources(inputs), fields)


def read_sources(found: list[Source], fields: Fields) -> Iterator[Batch]:
    return (batch for chunk in cut_sources(found, fields) for batch in chunk.read())


def cut_sources(found: list[Source], fields: Fields) -> Iterator[Chunk]:
    """Units of a few megabytes, lazily and in order."""
    found = without_results(found)
    types = passthrough_types(found, fields)
    return (Chunk(tasks, size, fields, types) for tasks, size in group_tasks(found, fields))


def group_tasks(found: list[Source], fields: Fields) -> Iterator[tuple[list[FileTask], int]]:
    """Small files and pages go several to a chunk and unopened. Each task of any other file is a chunk."""
    among_pages = any(source.found and source.suffix in (*PAGE_SUFFIXES, ".txt", ".warc") for source in found)
    in_download = any(map(is_in_download, found))
    small: list[FileTask] = []
    size = 0
    for source in found:
        source = source if fields.targets or not source.label else replace(source, label=None)
        optional = source.found and (among_pages or (in_download and source.suffix == ".json"))
        whole = source.size is not None and (source.size < SMALL_FILE or source.suffix in PAGE_SUFFIXES)
        if small and (not whole or size > BLOCK or len(small) == MAX_FILES):
            yield small, size
            small, size = [], 0
        if whole:
            small.append((source, partial(read_file, source, fields, optional)))
            size += source.size or 0
        else:
            yield from (([(source, task)], share) for task, share in cut_file(source, fields, optional))
    if small:
        yield small, size


def read_file(source: Source, fields: Fields, optional: bool) -> Iterator[RawRows | Page]:
    return (item for task, _ in cut_file(source, fields, optional) for item in task())


def cut_file(source: Source, fields: Fields, optional: bool) -> Iterator[tuple[ReadTask, int]]:
    """A file's tasks, each with its share of the file's size.

    An `optional` file need hold no text: it lies among saved pages, or in an account's download.
    """
    if source.found and source.name.rpartition("/")[2].startswith((".", "~$")):
        yield skipped(source.name, f"{SkipReason.NOT_A_PAGE}: a hidden file"), source.size or 0
        return
    if source.suffix in (".json", ".js") and (site := site_of_file(source)):
        fields = replace(fields, file_site=site)
    done, task = 0, None
    try:
        with formats.open_source(source, fields) as opened:
            if opened.format == "jsonl" and opened.head and not opened.head.strip(b"\0"):
                yield skipped(source.name, f"{SkipReason.BROKEN_ROW}: only NUL bytes where its rows should begin"), 0
            for task in formats.cut(opened, fields):
                yield with_constants(task, opened), opened.progress - done
                done = opened.progress
        if task is None:
            yield ready(), opened.progress
    except NoText:
        if not optional:
            raise
        yield skipped(source.name, f"{SkipReason.NOT_A_PAGE}: {source.suffix} with no text field"), source.size or 0


def with_constants(task: ReadTask, opened: OpenFile) -> ReadTask:
    """Give each row what holds for its whole file: its folder's label, and its encoding if that was guessed."""
    constants = {"label": opened.source.label} if opened.source.label and not opened.labelled else {}
    if opened.settled and opened.settled.guessed:
        constants[GUESSED] = opened.settled.codec
    return partial(fill_constants, task, constants) if constants else task


def fill_constants(task: ReadTask, constants: dict[str, Any]) -> Iterator[RawRows | Page]:
    columns = [pl.lit(value).alias(name) for name, value in constants.items()]
    return (replace(item, **constants) if isinstance(item, Page) else item.with_columns(columns) for item in task())

"""What a format's reader cuts a file into."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import polars as pl

from ingroup.documents import TARGETS
from ingroup.readers.encodings import Encoding, as_utf8
from ingroup.readers.fields import tidy
from ingroup.readers.inputs import Source
from ingroup.readers.pages import Page
from ingroup.readers.pipes import Pipe
from ingroup.readers.streams import Pieces

ReadTask = Callable[[], Iterable[pl.DataFrame | Page]]
"""Picklable work that gives raw rows or pages."""

GUESSED = "guessed"  # the column in which raw rows name their encoding, if it was guessed


@dataclass
class OpenFile:
    """A file that is being cut."""

    source: Source
    file: IO[bytes]
    head: bytes  # the start of the content
    pieces: Pieces  # all of the content, unpacked
    plain: bool  # the content's bytes are the file's, and a worker can open the file and seek to them
    format: str = ""
    pipe: Pipe | None = None
    settled: Encoding | None = None  # the stored text's encoding, if its head shows it: `pieces` are then in UTF-8
    line_end: str = "\n"  # as stored; in `pieces` it is always a line feed
    progress: int = 0  # how many of the file's bytes have been cut
    labelled: bool = False  # its rows have targets of their own, so its folder's name is no label

    @property
    def encoding(self) -> str:
        return self.settled.codec if self.settled else "utf-8"

    def note_fields(self, names: Iterable[str]) -> None:
        self.labelled = not TARGETS.keys().isdisjoint(map(tidy, names))


def ready(*items: pl.DataFrame | Page) -> ReadTask:
    """A task with nothing left to do."""
    return partial(iter, items)


def skipped(source: str, reason: str) -> ReadTask:
    return ready(Page(source, reason=reason))


def read_decoded(
    block: bytes, settled: str | None, read: Callable[[bytes], Iterable[pl.DataFrame]]
) -> Iterator[pl.DataFrame]:
    """A block's rows. If the file's head has not settled an encoding, the block's own may have to be guessed."""
    content, encoding = as_utf8(block, settled)
    for rows in read(content):
        yield rows.with_columns(pl.lit(encoding.codec).alias(GUESSED)) if encoding.guessed else rows

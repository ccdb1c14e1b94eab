"""Telling a file's format, and handing it to that format's reader."""

import importlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BufferedIOBase
from itertools import chain
from typing import Protocol, cast

from ingroup.documents import SkipReason
from ingroup.errors import IngroupError
from ingroup.readers.blocks import after_last_line
from ingroup.readers.compression import ZSTD_DICTIONARY, decompressor_for, unpack
from ingroup.readers.encodings import as_utf8, detect, transcode
from ingroup.readers.fields import TEXTS, Fields, NoText, tidy
from ingroup.readers.headers import KNOWN
from ingroup.readers.inputs import PAGE_SUFFIXES, Source
from ingroup.readers.json_documents import as_lines, is_by_line, is_json
from ingroup.readers.json_text import objects_on
from ingroup.readers.limits import HEAD, MAX_DOCUMENT
from ingroup.readers.pages import Page, media_type
from ingroup.readers.pipes import LivePieces, Pipe, gathered
from ingroup.readers.records import ends_lines_with_cr
from ingroup.readers.responses import load_response
from ingroup.readers.streams import Pieces, Unreadable, extended, gather, peek, pieces_of, replayed
from ingroup.readers.tables import SEPARATORS, sniff
from ingroup.readers.tasks import OpenFile, ReadTask, ready

READERS = {
    "jsonl": "json_lines",
    "json": "json_lines",
    "csv": "tables",
    "workbook": "workbooks",
    "parquet": "parquet",
    "warc": "archives",
    "arc": "archives",
    "wacz": "archives",
}
MAGIC = {b"WARC/": "warc", b"filedesc://": "arc", b"PAR1": "parquet"}
ZIP_MEMBERS = {
    **dict.fromkeys([b"xl/workbook", b"xl/worksheets/"], "workbook"),
    **dict.fromkeys([b"archive/data.warc", b"archive/rec-", b"indexes/index.cdx", b".wacz"], "wacz"),
}
SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".warc", ".wet"], "warc"),
    **dict.fromkeys(PAGE_SUFFIXES, "page"),
    ".json": "json",
    ".parquet": "parquet",
    ".wacz": "wacz",
}
ASSETS = frozenset({".js", ".mjs", ".css", ".map", ".svg", ".xml", ".rss", ".download", ".py", ".ini", ".log"})
BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
PATIENT_LINES = 100  # of a pipe, which may open with events that have no text
BEYOND_ASCII = bytes(range(128, 256))
CELL_END = re.compile(f"[{SEPARATORS}\r\n]".encode())
NO_LETTERS = bytes(byte for byte in range(256) if not (bytes([byte]).isalpha() or CELL_END.match(bytes([byte]))))
KNOWN_LETTERS = frozenset(name.encode().translate(None, NO_LETTERS) for name in KNOWN)


class Reader(Protocol):
    """A format's module. It is imported when a file needs it, since most bring a library."""

    def cut(self, opened: OpenFile, fields: Fields) -> Iterator[ReadTask]: ...


@contextmanager
def open_source(source: Source, fields: Fields, unknown: str = "page") -> Iterator[OpenFile]:
    """Open a file, unpack it, and tell its format. Text that shows no format is taken for `unknown`."""
    try:
        with source.open() as file:
            opened = OpenFile(source, file, b"", iter(()), plain=False)
            opened.pipe = Pipe(cast(BufferedIOBase, file)) if source.piped else None
            magic, pieces = peek(counted(opened), 10)
            opened.plain = source.size is not None and not (decompressor_for(magic) or magic[:4] == ZSTD_DICTIONARY)
            read_head(opened, unpack(pieces), partial(shows_rows, opened, fields))
            settle_format(opened, fields, unknown)
            yield opened
    except OSError as error:
        raise IngroupError(f"Cannot read {source.name}: {error.strerror or error}.") from error


def counted(opened: OpenFile) -> Pieces:
    size = 0
    for piece in pieces_of(opened.pipe or opened.file):
        size += len(piece)
        opened.progress = size
        yield piece


def read_head(opened: OpenFile, pieces: Pieces, is_enough: Callable[[bytes], object]) -> None:
    """Take `pieces` for the content. Of a pipe that pauses, the head is as little as is enough."""
    taken, fault, _ = gathered(b"", LivePieces(pieces, opened.pipe) if opened.pipe else pieces, HEAD, is_enough)
    opened.head, pieces = taken[:HEAD], replayed(taken, fault, pieces)
    opened.pieces = LivePieces(pieces, opened.pipe) if opened.pipe else pieces


def shows_rows(opened: OpenFile, fields: Fields, head: bytes) -> bool:
    """Whether the start of a pipe has a whole line of JSON Lines with a text, or a table's header."""
    content = as_utf8(head, named=fields.encoding)[0].removeprefix(BOMS[0])
    lines = content[: after_last_line(content)]
    if is_by_line(lines, named_so=False) if is_json(lines) else is_joined_midway(lines):
        return lines.count(b"\n") >= PATIENT_LINES or shows_text(replace(opened, head=lines, format="jsonl"), fields)
    return not is_json(lines) and is_table(lines, opened.source, fields)


def shows_text(opened: OpenFile, fields: Fields) -> bool:
    from ingroup.readers.json_lines import first_rows

    try:
        return bool(first_rows(opened, fields)[0])
    except NoText:
        return False


def is_joined_midway(head: bytes) -> bool:
    """Whether JSON Lines follow a first line that is not JSON, such as the end of a row or a program's greeting."""
    following = [line for line in head.split(b"\n", 4)[1:4] if line.strip()]
    return bool(following) and all(any(objects_on(line)) for line in following)


def settle_format(opened: OpenFile, fields: Fields, unknown: str) -> None:
    """Set the format, and turn the content of a format that is text into UTF-8 with plain line ends."""
    head, suffix = opened.head, opened.source.suffix
    opened.format = next((name for magic, name in MAGIC.items() if head.startswith(magic)), SUFFIXES.get(suffix, ""))
    if head.startswith(b"PK\3\4") and opened.format not in ("workbook", "wacz"):
        opened.format = next((name for member, name in ZIP_MEMBERS.items() if member in head), "page")
    if opened.format not in ("", "csv", "json", "jsonl"):
        return
    if head.startswith(BOMS) or fields.encoding:
        opened.settled = detect(head, named=fields.encoding)
        pieces = transcode(opened.pieces, opened.settled)
        restream(opened, chain([next(pieces, b"").removeprefix(BOMS[0])], pieces))
    opened.format = text_format(opened, fields) or unknown
    if opened.format == "page":
        return
    if ends_lines_with_cr(opened.head):
        opened.line_end = "\r"
        restream(opened, (piece.replace(b"\r", b"\n") for piece in opened.pieces))
    if not opened.settled and not (sample := whole_characters(opened)).isascii():
        opened.settled = detect(sample)
        if opened.settled.codec != "utf-8":
            restream(opened, transcode(opened.pieces, opened.settled))
    if opened.format == "json":
        restream(opened, as_lines(opened.pieces if opened.settled else settled_later(opened, opened.pieces), fields))


def settled_later(opened: OpenFile, pieces: Pieces) -> Pieces:
    """Content whose head is ASCII, in UTF-8. Its encoding is told from where it stops being ASCII."""
    for piece in pieces:
        if not piece.isascii():
            sample, fault = extended(piece, pieces, len(piece) + HEAD)
            opened.settled, rest = detect(sample.rstrip(BEYOND_ASCII)), replayed(sample, fault, pieces)
            yield from rest if opened.settled.codec == "utf-8" else transcode(rest, opened.settled)
            return
        yield piece


def whole_characters(opened: OpenFile) -> bytes:
    """The head, less any character that it may have cut in two."""
    return opened.head.rstrip(BEYOND_ASCII) if opened.pipe or len(opened.head) == HEAD else opened.head


def restream(opened: OpenFile, pieces: Pieces) -> None:
    read_head(opened, pieces, after_last_line)
    opened.plain = False


def text_format(opened: OpenFile, fields: Fields) -> str:
    """Which kind of JSON it is; or, where the name does not say, whether it is a table or one document."""
    head, source = opened.head, opened.source
    if opened.format in ("json", "jsonl") or (not opened.format and is_json(head)):
        return "jsonl" if is_by_line(head, named_so=opened.format == "jsonl") else "json"
    if opened.format or source.suffix in ASSETS or media_type(head, None) != "text/plain":
        return opened.format or "page"
    if source.piped and is_joined_midway(head):
        return "jsonl"
    return "csv" if is_table(head, source, fields) else ""


def is_table(head: bytes, source: Source, fields: Fields) -> bool:
    head = head[: HEAD // 16]
    if not fields.text and KNOWN_LETTERS.isdisjoint(CELL_END.split(head.lower().translate(None, NO_LETTERS))):
        return False  # which spares a small text file half its time
    header = sniff(head, fields)
    names = {tidy(name) for name in header.names}
    has_text = not names.isdisjoint([tidy(fields.text)] if fields.text else TEXTS)
    is_familiar = has_text or "id" in names or len(names & KNOWN) > 1
    tabular = is_familiar and len(names) > 1 and (header.fits or names <= KNOWN)
    named = SUFFIXES.get(source.suffix) == "csv" and not names.isdisjoint(KNOWN)
    return tabular or named or (has_text and header.line == 1 and source.size is None)


def cut(opened: OpenFile, fields: Fields) -> Iterator[ReadTask]:
    if opened.format == "page":
        return iter([ready(read_page_file(opened, fields))])
    reader: Reader = importlib.import_module(f"ingroup.readers.{READERS[opened.format]}")
    return reader.cut(opened, fields)


def read_page_file(opened: OpenFile, fields: Fields) -> Page:
    """A file that is one document, or none."""
    source = opened.source
    page = Page(source.name, encoding="utf-8" if opened.settled else fields.encoding)
    media = "text/html" if source.suffix in PAGE_SUFFIXES else media_type(opened.head, None)
    if source.suffix == ".txt" and media != "text/html":
        media = "text/plain"
    stray = source.found and media == "text/plain" and source.suffix not in ("", ".txt", ".md")
    if stray or source.suffix in ASSETS or media == "application/octet-stream":
        page.reason = f"{SkipReason.NOT_A_PAGE}: {source.suffix or media}"
        return page
    try:
        return load_response(page, gather(opened.pieces, MAX_DOCUMENT), media)
    except Unreadable as fault:
        page.reason = str(fault)
        return page

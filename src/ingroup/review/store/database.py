"""Connections and transactions."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import polars as pl

from ingroup.errors import IngroupError

LOCK_TIMEOUT = 60  # seconds to wait for another reader or writer
ROWS_AT_ONCE = 20_000  # a reader holds up a writer, so no statement reads more
CACHE = 200_000  # KiB for a transaction; the indexes of hashes are written all over
VALUES = "json_group_array({})"
FLOATS = "replace(json_group_array({}), 'Inf', 'Infinity')"  # to 15 digits, of which a score has six
ADVICE = {
    sqlite3.SQLITE_READONLY: "It or its folder is read-only. To change it, work on a copy.",
    sqlite3.SQLITE_BUSY: "Another process is writing to it. Try again.",
}


def address(file: PurePath, mode: str) -> str:
    """Even the slashes are escaped, or SQLite would take the server of a Windows share for a host, and refuse it."""
    return f"file:{quote(os.fsencode(file), safe='')}?mode={mode}"


class Database:
    """It keeps SQLite's rollback journal, so that whatever was committed is in this one file.

    With `copy`, that file is read in place of `path`, and nothing can be written.
    """

    def __init__(self, path: Path, copy: Path | None = None) -> None:
        self.path, self.local = path, threading.local()
        self.address = address((copy or path).absolute(), "ro" if copy else "rw")

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """The connection of this thread's transaction, or else one on which each statement is a transaction."""
        if current := getattr(self.local, "connection", None):
            yield current
            return
        try:
            with closing(sqlite3.connect(self.address, LOCK_TIMEOUT, isolation_level=None, uri=True)) as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            advice = ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "Check the disk, or go back to a copy.")
            raise IngroupError(f"Cannot use the case file {self.path}: {error}. {advice}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What this thread does in the block is on the disk when it ends, whole or not at all.

        No one else writes meanwhile, so what is read in it stays true. A block inside another is part of it.
        """
        with self.connect() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute(f"PRAGMA cache_size = -{CACHE}")
            connection.execute("BEGIN IMMEDIATE")
            self.local.connection = connection
            try:
                with connection:
                    yield
            finally:
                self.local.connection = None

    def query(self, statement: str, *values: Any) -> list[Any]:
        with self.connect() as connection:
            return connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.query(statement, *values)
        return rows[0][0] if rows else None

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction(), self.connect() as connection:
            connection.executemany(statement, rows)

    def script(self, statements: str) -> None:
        """Unlike `executescript`, it does not end the transaction."""
        statement = ""
        with self.transaction():
            for piece in statements.split(";"):
                if sqlite3.complete_statement(statement := f"{statement}{piece};"):
                    self.query(statement)
                    statement = ""

    def frames(self, table: str, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
        """Some columns of a whole table, in order and a batch at a time. There is always one batch.

        Each column comes as one string, which is over twice as fast as a tuple for each row. None may hold bytes.
        """
        last = self.value(f"SELECT coalesce(max(number), 0) FROM {table}")
        columns = ", ".join((FLOATS if dtype == pl.Float64 else VALUES).format(name) for name, dtype in schema.items())
        rows = f"SELECT {', '.join(schema)} FROM {table} WHERE number > ? AND number <= ? ORDER BY number"
        for first in range(0, max(last, 1), ROWS_AT_ONCE):
            [arrays] = self.query(f"SELECT {columns} FROM ({rows})", first, min(first + ROWS_AT_ONCE, last))
            yield from_columns(map(json.loads, arrays), schema)

    def take(self, table: str, schema: dict[str, Any], values: Sequence[Any], by: str = "number") -> pl.DataFrame:
        """The rows whose column `by` has one of these values, in no set order."""
        statement = f"SELECT {', '.join(schema)} FROM {table} WHERE {by} IN (SELECT value FROM json_each(?))"
        return to_frame(self.query(statement, json.dumps(list(values))), schema)


def to_frame(rows: list[Any], schema: dict[str, Any]) -> pl.DataFrame:
    return from_columns(list(zip(*rows, strict=True)) or [()] * len(schema), schema)


def from_columns(columns: Iterable[Sequence[Any]], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(
        pl.Series(name, column, pl.Int8 if dtype == pl.Boolean else dtype).cast(dtype)
        for (name, dtype), column in zip(schema.items(), columns, strict=True)
    )

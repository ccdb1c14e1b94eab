"""The case file: one SQLite database with the documents, their scores, and the log of what people decided."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import DOCUMENT, Batch, null_columns
from ingroup.errors import IngroupError
from ingroup.files import CASE_ID, Output, is_case, temporary_beside
from ingroup.model.model import Model, from_bytes
from ingroup.sites.originals import Originals

FORMAT_VERSION = 1
LOCK_TIMEOUT = 60  # seconds to wait for another reader or writer
ROWS_AT_ONCE = 20_000  # a reader holds up a writer, so no statement reads more
TEXT: dict[str, Any] = {"digest": pl.String, "text": pl.String, "sections": pl.Binary, "lang": pl.String}
LOGS = ("decisions", "marker_verdicts")

SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(CASE_ID)};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE models (name TEXT PRIMARY KEY, card TEXT NOT NULL, file BLOB);
CREATE TABLE inputs (fingerprint TEXT PRIMARY KEY);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, id TEXT, site TEXT, url TEXT, source TEXT, digest TEXT,
    model TEXT, status TEXT, reason TEXT, label TEXT, scores TEXT, flagged INTEGER, quoted INTEGER, militancy REAL,
    evidence TEXT
);
CREATE TABLE texts (
    number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, lang TEXT, original INTEGER, sections BLOB, text TEXT
);
CREATE VIRTUAL TABLE words USING fts5(folded, content='', columnsize=0, tokenize='porter ascii');
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL, model TEXT, digest TEXT NOT NULL,
    choice TEXT, note TEXT NOT NULL, undoes INTEGER REFERENCES decisions
);
CREATE TABLE marker_verdicts (
    number INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL, model TEXT, phrase TEXT NOT NULL,
    role TEXT NOT NULL, class TEXT NOT NULL, weight REAL NOT NULL, accepted INTEGER NOT NULL
);
"""
APPEND_ONLY = """
CREATE TRIGGER {log}_no_update BEFORE UPDATE ON {log} BEGIN SELECT RAISE(ABORT, '{log} is append-only'); END;
CREATE TRIGGER {log}_no_delete BEFORE DELETE ON {log} BEGIN SELECT RAISE(ABORT, '{log} is append-only'); END;
CREATE TRIGGER {log}_no_replace BEFORE INSERT ON {log} WHEN NEW.number IN (SELECT number FROM {log})
BEGIN SELECT RAISE(ABORT, '{log} is append-only'); END;
"""


@dataclass(frozen=True)
class Case:
    """It keeps SQLite's rollback journal, so that whatever was committed is in this one file."""

    path: Path

    @classmethod
    def create(cls, path: Path, seed: int | None = None) -> "Case":
        """`seed` fixes the order in which texts are drawn for the random sample."""
        Output(path, "review").check()
        with temporary_beside(path) as temporary:
            temporary.touch(0o600)  # it will hold every text, unmasked
            with cls(temporary).connect() as database:
                database.executescript(SCHEMA + "".join(APPEND_ONLY.format(log=log) for log in LOGS))
            cls(temporary).set("seed", secrets.randbits(63) if seed is None else seed)
            temporary.replace(path)
        return cls(path)

    @classmethod
    def open(cls, path: Path) -> "Case":
        if not path.exists():
            raise IngroupError(f"There is no case file {path}. Start one with `ingroup review INPUT --case {path}`.")
        case = cls(path)
        if not is_case(path):
            raise IngroupError(f"{path} is not an ingroup case file. Name another with --case.")
        if (version := case.query("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise IngroupError(
                f"{path} has format version {version}, and this ingroup reads up to {FORMAT_VERSION}. "
                "It comes from a newer release: upgrade ingroup."
            )
        return case

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        try:
            address = f"{self.path.absolute().as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, LOCK_TIMEOUT, uri=True)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            raise IngroupError(
                f"Cannot use the case file {self.path}: {error}. Check the disk, or go back to a copy."
            ) from error

    def query(self, statement: str, *values: Any) -> list[Any]:
        with self.connect() as database:
            return database.execute(statement, values).fetchall()

    def get(self, name: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: Any) -> None:
        self.query("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def frames(self, table: str, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
        """Some columns of a whole table, in order and a batch at a time. There is always one batch."""
        last = self.query(f"SELECT coalesce(max(number), 0) FROM {table}")[0][0]
        statement = f"SELECT {', '.join(schema)} FROM {table} WHERE number > ? AND number <= ? ORDER BY number"
        for first in range(0, max(last, 1), ROWS_AT_ONCE):
            yield to_frame(self.query(statement, first, first + ROWS_AT_ONCE), schema)

    def take(self, table: str, schema: dict[str, Any], values: Sequence[Any], by: str = "number") -> pl.DataFrame:
        """The rows whose column `by` has one of these values, in no set order."""
        statement = f"SELECT {', '.join(schema)} FROM {table} WHERE {by} IN (SELECT value FROM json_each(?))"
        return to_frame(self.query(statement, json.dumps(list(values))), schema)

    def originals(self, near: Originals) -> Originals:
        """Those places, and the ones that the case's earlier inputs came from."""
        folders = [*near.folders, *map(Path, self.get("folders", []))]
        text_fields = near.text_fields + self.get("text_fields", [])
        encodings = near.encodings + self.get("encodings", [])
        return Originals(list(dict.fromkeys(folders)), list(dict.fromkeys(text_fields)), list(dict.fromkeys(encodings)))

    def original_files(self, near: Originals) -> Iterator[str]:
        return self.originals(near).of_rows(self.frames("documents", {"source": pl.String}))

    def cards(self) -> dict[str, dict[str, Any]]:
        """Of the models whose scores the case holds."""
        used = self.query("SELECT name, card FROM models WHERE name IN (SELECT DISTINCT model FROM documents)")
        return {name: json.loads(card) for name, card in used}

    def model(self) -> Model | None:
        """The latest; None where the case has only its results, or no model at all."""
        files = self.query("SELECT file FROM models WHERE name = ? AND file NOT NULL", self.get("model"))
        return from_bytes(files[0][0], f"The model in {self.path}") if files else None


def to_frame(rows: list[Any], schema: dict[str, Any]) -> pl.DataFrame:
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return pl.DataFrame(
        pl.Series(name, column, pl.Int8 if dtype == pl.Boolean else dtype).cast(dtype)
        for (name, dtype), column in zip(schema.items(), columns, strict=True)
    )


def as_batch(rows: pl.DataFrame) -> Batch:
    return rows.with_columns(null_columns(DOCUMENT, rows.columns))

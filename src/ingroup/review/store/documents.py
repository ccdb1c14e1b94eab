"""The documents of a case: a row for each page in each scan, with where it was found and what a model made of it."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from ingroup.documents import SkipReason
from ingroup.review.store.database import to_frame
from ingroup.review.store.table import Table
from ingroup.sites.sightings import NAMES

PLACE = ("id", "site", "url", "source", "digest", "forwarded")
FOUND = ("model", "status", "reason", "label", "scores", "flagged", "quoted", "militancy", "evidence")
VERSION: dict[str, Any] = dict.fromkeys(["number", "page", "turn"], pl.UInt32)
SIGHTED: dict[str, Any] = dict.fromkeys(["number", "scan"], pl.UInt32) | dict.fromkeys(NAMES, pl.String)
UNREAD = f"digest IS NULL OR reason = '{SkipReason.NO_WORDS}'"
WITHOUT_SCORES = ", ".join(
    f"iif({UNREAD}, {name}, NULL) AS {name}" if name in ("status", "reason") else f"NULL AS {name}" for name in FOUND
)


class DocumentTable(Table):
    """`versions` has those of pages that were seen more than once: each one's page, and its turn in time."""

    SCHEMA = """
    CREATE TABLE documents (
        number INTEGER PRIMARY KEY, scan INTEGER REFERENCES scans, id TEXT, site TEXT, url TEXT, source TEXT,
        digest TEXT, forwarded INTEGER, model TEXT, status TEXT, reason TEXT, label TEXT, scores TEXT, flagged INTEGER,
        quoted INTEGER, militancy REAL, evidence TEXT
    );
    CREATE TABLE versions (number INTEGER PRIMARY KEY, page INTEGER NOT NULL, turn INTEGER NOT NULL);
    """

    def upgrade(self) -> None:
        kept = ", ".join(name for name in ("number", *PLACE, *FOUND) if name != "forwarded")
        self.database.script(f"""
        CREATE TABLE old_documents AS SELECT {kept} FROM documents;
        DROP TABLE documents;
        {self.SCHEMA}
        INSERT INTO documents ({kept}) SELECT * FROM old_documents;
        DROP TABLE old_documents;
        """)

    @property
    def shown(self) -> str:
        """The table as it is read. While the case is to have no model, any scores are set aside."""
        if self.database.value("SELECT 1 FROM settings WHERE name = 'no_model' AND value = 'true'"):
            return f"(SELECT number, scan, {', '.join(PLACE)}, {WITHOUT_SCORES} FROM documents)"
        return "documents"

    def add(self, scan: int, rows: pl.DataFrame) -> None:
        statement = f"INSERT INTO documents VALUES (NULL, {scan}{', ?' * len(PLACE + FOUND)})"
        self.database.write(statement, rows.select(PLACE + FOUND).iter_rows())

    def update(self, rows: pl.DataFrame) -> None:
        """Give the documents with these numbers these values."""
        columns = rows.drop("number").columns
        statement = f"UPDATE documents SET {', '.join(f'{column} = ?' for column in columns)} WHERE number = ?"
        self.database.write(statement, rows.select(*columns, "number").iter_rows())

    def copy_results(self, sources: pl.Series, targets: pl.Series) -> None:
        """From each document to its counterpart, unless no model has seen it."""
        columns = ", ".join(f"{name} = later.{name}" for name in FOUND)
        statement = f"""UPDATE documents SET {columns} FROM documents AS later
        WHERE later.number = ? AND documents.number = ? AND later.status NOT NULL"""
        self.database.write(statement, zip(sources, targets, strict=True))

    def set_versions(self, rows: pl.DataFrame) -> None:
        with self.database.transaction():
            self.database.query("DELETE FROM versions")
            self.database.write("INSERT INTO versions VALUES (?, ?, ?)", rows.select(*VERSION).iter_rows())

    def versions(self) -> pl.DataFrame:
        return pl.concat(self.database.frames("versions", VERSION))

    def frames(self, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
        return self.database.frames(self.shown, schema)

    def take(self, schema: dict[str, Any], numbers: Sequence[int]) -> pl.DataFrame:
        return self.database.take(self.shown, schema, numbers)

    def model_of(self, number: int) -> str | None:
        name: str | None = self.database.value(f"SELECT model FROM {self.shown} WHERE number = ?", number)
        return name

    def scales(self) -> dict[str | None, bool]:
        """Each model that has scored any, the latest last, and whether it gives a militancy. None is an unknown one."""
        statement = f"""SELECT model, count(militancy) > 0 FROM {self.shown} WHERE status = 'scored'
        GROUP BY model ORDER BY max(number)"""
        return {model: bool(militancy) for model, militancy in self.database.query(statement)}

    def have_unknown_model(self) -> bool:
        return bool(
            self.database.value(f"SELECT 1 FROM {self.shown} WHERE model IS NULL AND status = 'scored' LIMIT 1")
        )

    def label_counts(self) -> dict[str, int]:
        """Of the documents that a plain classifier scored."""
        statement = f"SELECT label, count(*) FROM {self.shown} WHERE label NOT NULL AND flagged IS NULL GROUP BY 1"
        return dict(self.database.query(statement))

    def explained(self) -> pl.DataFrame:
        """The `number` of each that has evidence."""
        numbers = self.database.query(f"SELECT number FROM {self.shown} WHERE evidence > '[]'")
        return to_frame(numbers, {"number": pl.UInt32})

    def lacking_texts(self) -> pl.DataFrame:
        """The `digest` and `source` of those whose text the case does not have as it was read."""
        statement = "SELECT digest, source FROM documents LEFT JOIN texts USING (digest) WHERE original IS NOT 1"
        return to_frame(self.database.query(statement), {"digest": pl.String, "source": pl.String}).drop_nulls()

    def to_rescore(self, model: str) -> list[int]:
        """Those that this model did not score, and whose text the case has as it was read."""
        statement = "SELECT documents.number FROM documents JOIN texts USING (digest) WHERE model IS NOT ? AND original"
        return [number for (number,) in self.database.query(statement, model)]

"""The documents of a case: where each was found, and what a model made of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from ingroup.review.store.database import to_frame
from ingroup.review.store.table import Table

PLACE = ("id", "site", "url", "source", "digest")
FOUND = ("model", "status", "reason", "label", "scores", "flagged", "quoted", "militancy", "evidence")
STORE = f"""
INSERT INTO documents (key, {", ".join(PLACE + FOUND)}) VALUES (?{", ?" * len(PLACE + FOUND)})
ON CONFLICT (key) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in ("source", *FOUND))}
WHERE excluded.status NOT NULL
"""


class Documents(Table):
    SCHEMA = """
    CREATE TABLE documents (
        number INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, id TEXT, site TEXT, url TEXT, source TEXT, digest TEXT,
        model TEXT, status TEXT, reason TEXT, label TEXT, scores TEXT, flagged INTEGER, quoted INTEGER, militancy REAL,
        evidence TEXT
    );
    """

    def add(self, keys: Iterable[bytes], rows: pl.DataFrame) -> None:
        values = rows.select(PLACE + FOUND).iter_rows()
        self.database.write(STORE, ((key, *row) for key, row in zip(keys, values, strict=True)))

    def update(self, rows: pl.DataFrame) -> None:
        """Give the documents with these numbers other results."""
        statement = f"UPDATE documents SET {', '.join(f'{column} = ?' for column in FOUND)} WHERE number = ?"
        self.database.write(statement, rows.select(*FOUND, "number").iter_rows())

    def frames(self, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
        return self.database.frames("documents", schema)

    def take(self, schema: dict[str, Any], numbers: Sequence[int]) -> pl.DataFrame:
        return self.database.take("documents", schema, numbers)

    def model_of(self, number: int) -> str | None:
        name: str | None = self.database.value("SELECT model FROM documents WHERE number = ?", number)
        return name

    def have_militancy(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM documents WHERE militancy NOT NULL LIMIT 1"))

    def have_unknown_model(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM documents WHERE model IS NULL AND status = 'scored' LIMIT 1"))

    def label_counts(self) -> dict[str, int]:
        """Of the documents that a plain classifier scored."""
        statement = "SELECT label, count(*) FROM documents WHERE label NOT NULL AND flagged IS NULL GROUP BY 1"
        return dict(self.database.query(statement))

    def explained(self) -> pl.DataFrame:
        """The `number` of each that has evidence."""
        numbers = self.database.query("SELECT number FROM documents WHERE evidence > '[]'")
        return to_frame(numbers, {"number": pl.UInt32})

    def lacking_texts(self) -> pl.DataFrame:
        """The `digest` and `source` of those whose text the case does not have as it was read."""
        statement = "SELECT digest, source FROM documents LEFT JOIN texts USING (digest) WHERE original IS NOT 1"
        return to_frame(self.database.query(statement), {"digest": pl.String, "source": pl.String}).drop_nulls()

    def to_rescore(self, model: str) -> list[int]:
        """Those that this model did not score, and whose text the case has as it was read."""
        statement = "SELECT documents.number FROM documents JOIN texts USING (digest) WHERE model IS NOT ? AND original"
        return [number for (number,) in self.database.query(statement, model)]

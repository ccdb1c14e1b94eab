"""The distinct texts of a case, each under its digest. They are numbered from 1, and none is ever removed."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from ingroup.review.store.database import to_frame
from ingroup.review.store.table import Table

TEXT: dict[str, Any] = {"digest": pl.String, "text": pl.String, "sections": pl.Binary, "lang": pl.String}


class StoredTexts(Table):
    SCHEMA = """
    CREATE TABLE texts (
        number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, lang TEXT, original INTEGER, sections BLOB, text TEXT
    );
    """

    def add(self, rows: pl.DataFrame, original: bool) -> int:
        """Add texts that the case lacks, and give the number of the first."""
        with self.database.transaction():
            first: int = self.database.value("SELECT coalesce(max(number), 0) + 1 FROM texts")
            values = rows.with_row_index(offset=first).select(
                "index", "digest", "lang", pl.lit(original), "sections", "text"
            )
            self.database.write("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", values.iter_rows())
        return first

    def restore(self, rows: pl.DataFrame) -> None:
        """Give the marks of their titles and quotations to texts that came without them."""
        statement = "UPDATE texts SET original = 1, sections = ? WHERE digest = ? AND NOT original"
        self.database.write(statement, rows.select("sections", "digest").iter_rows())

    def frames(self, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
        return self.database.frames("texts", schema)

    def by_number(self, numbers: Sequence[int]) -> pl.DataFrame:
        return self.database.take("texts", TEXT, numbers)

    def by_digest(self, digests: Sequence[str | None], schema: dict[str, Any] = TEXT) -> pl.DataFrame:
        return self.database.take("texts", schema, digests, "digest")

    def openings(self, numbers: Sequence[int], length: int) -> pl.DataFrame:
        """The first characters of each `text`, in this order."""
        statement = "SELECT substr(text, 1, ?) FROM json_each(?) JOIN texts ON number = value ORDER BY key"
        return to_frame(self.database.query(statement, length, str(list(numbers))), {"text": pl.String})

"""The scans of a case: each crawl, export or file of results that was added to it."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from ingroup.review.store.table import Table
from ingroup.sites.dates import Dated

SCANS = "CREATE TABLE scans (number INTEGER PRIMARY KEY, name TEXT NOT NULL, dates TEXT);"


class StoredScan(NamedTuple):
    number: int
    name: str
    dates: dict[str, Dated] | None  # of each of its files that has one; None until all its documents are in

    @property
    def dated(self) -> Dated | None:
        return max((self.dates or {}).values(), default=None)

    @property
    def date(self) -> str | None:
        return self.dated and self.dated.date

    @property
    def title(self) -> str:
        return f"{self.name}, {self.date[:10]}" if self.date else self.name


class ScanTable(Table):
    SCHEMA = "CREATE TABLE inputs (fingerprint TEXT PRIMARY KEY);" + SCANS

    def upgrade(self) -> None:
        self.database.script(SCANS)

    def begin(self, name: str) -> int:
        number: int = self.database.value("INSERT INTO scans VALUES (NULL, ?, NULL) RETURNING number", name)
        return number

    def finish(self, number: int, dates: Mapping[str, Dated]) -> None:
        self.database.query("UPDATE scans SET dates = ? WHERE number = ?", json.dumps(dates), number)

    def remove(self, number: int) -> None:
        with self.database.transaction():
            self.database.query("DELETE FROM documents WHERE scan = ?", number)
            self.database.query("DELETE FROM scans WHERE number = ?", number)

    def all(self) -> list[StoredScan]:
        """In the order in which they were added."""
        return [
            StoredScan(number, name, dates and {file: Dated(*one) for file, one in json.loads(dates).items()})
            for number, name, dates in self.database.query("SELECT * FROM scans ORDER BY number")
        ]

    def is_new(self, fingerprint: str | None) -> bool:
        return not self.database.value("SELECT 1 FROM inputs WHERE fingerprint = ?", fingerprint)

    def remember(self, fingerprint: str | None) -> None:
        self.database.query("REPLACE INTO inputs VALUES (?)", fingerprint)

    def revision(self) -> int:
        """It moves when the documents, their scores or the question have changed, and never for a decision."""
        return int(self.database.value("SELECT value FROM settings WHERE name = 'revision'") or 0)

    def revise(self) -> None:
        self.database.query("INSERT INTO settings VALUES ('revision', 1) ON CONFLICT DO UPDATE SET value = value + 1")

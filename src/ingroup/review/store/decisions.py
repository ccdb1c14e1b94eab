"""The log of decisions."""

from typing import NamedTuple

from ingroup.review.store.table import Table, append_only, now


class Decision(NamedTuple):
    number: int
    at: str
    reviewer: str
    model: str | None  # the name of the model whose scores the reviewer could see
    digest: str
    choice: str | None  # None for a skip or an undo
    note: str
    undoes: int | None


class Decisions(Table):
    SCHEMA = """
    CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL, model TEXT, digest TEXT NOT NULL,
        choice TEXT, note TEXT NOT NULL, undoes INTEGER REFERENCES decisions
    );
    """ + append_only("decisions")

    def add(
        self, reviewer: str, model: str | None, digest: str, choice: str | None, note: str, undoes: int | None
    ) -> None:
        values = now(), reviewer, model, digest, choice, note, undoes
        self.database.query("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)

    def after(self, number: int) -> list[Decision]:
        rows = self.database.query("SELECT * FROM decisions WHERE number > ? ORDER BY number", number)
        return list(map(Decision._make, rows))

    def of_text(self, digest: str) -> list[Decision]:
        return list(map(Decision._make, self.database.query("SELECT * FROM decisions WHERE digest = ?", digest)))

    def exist(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM decisions LIMIT 1"))

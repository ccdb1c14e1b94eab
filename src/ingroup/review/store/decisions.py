"""The log of decisions."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ingroup.review.question import Question
from ingroup.review.sample import RANDOM_SHARE
from ingroup.review.store.database import ROWS_AT_ONCE
from ingroup.review.store.settings import SettingTable
from ingroup.review.store.table import Table, append_only


class Decision(NamedTuple):
    number: int
    at: str
    reviewer: str
    model: str | None  # the name of the model whose scores the reviewer could see
    digest: str
    choice: str | None  # None for a skip or an undo
    note: str
    undoes: int | None = None
    label: str | None = None  # the class that the choice stood for when it was made
    settles: bool = False  # whether it settles a disagreement
    imported: bool = False  # whether it is a label from a file
    texts: int = 0  # how many the case had
    draws: float = 0  # what it added to each random sample
    subject: str = ""  # the question's, when it was made


class DecisionTable(Table):
    SCHEMA = """
    CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL, model TEXT, digest TEXT NOT NULL,
        choice TEXT, note TEXT NOT NULL, undoes INTEGER REFERENCES decisions, label TEXT, settles INTEGER NOT NULL,
        imported INTEGER NOT NULL, texts INTEGER NOT NULL, draws REAL NOT NULL, subject TEXT NOT NULL
    );
    """ + append_only("decisions")

    def add(self, entries: Iterable[Decision]) -> None:
        """Each takes the next number."""
        statement = f"INSERT INTO decisions VALUES (NULL{', ?' * (len(Decision._fields) - 1)})"
        self.database.write(statement, (entry[1:] for entry in entries))

    def after(self, number: int) -> list[Decision]:
        statement, found = "SELECT * FROM decisions WHERE number > ? ORDER BY number LIMIT ?", list[Decision]()
        while rows := self.database.query(statement, found[-1].number if found else number, ROWS_AT_ONCE):
            found += (Decision._make((*row[:9], bool(row[9]), bool(row[10]), *row[11:])) for row in rows)
        return found

    def any_after(self, number: int, digest: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM decisions WHERE number > ? AND digest = ?", number, digest))

    def any_by_reviewers(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM decisions WHERE NOT imported LIMIT 1"))

    def reviewers(self) -> list[str]:
        return [name for (name,) in self.database.query("SELECT DISTINCT reviewer FROM decisions")]

    def text_count(self) -> int:
        return int(self.database.value("SELECT coalesce(max(number), 0) FROM texts"))

    def imported_labels(self) -> dict[str, int]:
        """How often each was given, leaving out those that were corrected."""
        latest = "SELECT label, max(number) FROM decisions WHERE imported GROUP BY digest, reviewer"
        return dict(self.database.query(f"SELECT label, count(*) FROM ({latest}) GROUP BY label"))

    def upgrade(self) -> None:
        """Format 1 kept no classes. Each decision gets that of the model under which it was made."""
        settings, rows = SettingTable(self.database), self.database.query("SELECT * FROM decisions ORDER BY number")
        self.database.script("DROP TABLE decisions;" + self.SCHEMA)
        if not rows:
            return
        asked, share = Question(**settings.get("question")), settings.get("random_share", RANDOM_SHARE)
        cards = {name: json.loads(card) for name, card in self.database.query("SELECT name, card FROM models")}
        questions = {name: Question.of(card) for name, card in cards.items()} | {None: Question.of(None)}
        questions = {name: one if one.choices == asked.choices else asked for name, one in questions.items()}
        questions[settings.get("model")] = asked
        texts, entries = self.text_count(), [Decision(*row) for row in rows]
        self.add(
            entry._replace(label=then.classes.get(entry.choice or ""), texts=texts, draws=share, subject=then.subject)
            for entry, then in ((entry, questions.get(entry.model, asked)) for entry in entries)
        )

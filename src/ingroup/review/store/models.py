"""The models that scored a case: each one's card, and its file where that was at hand."""

import json
from typing import Any

from ingroup.review.store.documents import DocumentTable
from ingroup.review.store.table import Table
from ingroup.sites.ranking import FAST, is_fast


class ModelTable(Table):
    """A model that ran with --fast has another scale, and so a name and a card of its own."""

    SCHEMA = "CREATE TABLE models (name TEXT PRIMARY KEY, card TEXT NOT NULL, file BLOB);"

    def upgrade(self) -> None:
        for name, card in self.database.query("SELECT name, card FROM models"):
            if is_fast(json.loads(card)):
                self.add(name + FAST, json.loads(card))
                self.database.query("UPDATE documents SET model = ? WHERE model = ?", name + FAST, name)
                renamed = json.dumps(name + FAST), json.dumps(name)
                self.database.query("UPDATE settings SET value = ? WHERE name = 'model' AND value = ?", *renamed)

    def add(self, name: str, card: dict[str, Any], file: bytes | None = None) -> None:
        """A file that the case already has is kept."""
        statement = """INSERT INTO models VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET card = excluded.card, file = coalesce(excluded.file, file)"""
        self.database.query(statement, name, json.dumps(card), file)

    def cards(self) -> dict[str, dict[str, Any]]:
        """Of the models whose scores the case shows."""
        used = f"SELECT DISTINCT model FROM {DocumentTable(self.database).shown}"
        rows = self.database.query(f"SELECT name, card FROM models WHERE name IN ({used})")
        return {name: json.loads(card) for name, card in rows}

    def file(self, name: str) -> bytes | None:
        content: bytes | None = self.database.value("SELECT file FROM models WHERE name = ?", name.removesuffix(FAST))
        return content

"""The models that scored a case: each one's card, and its file where that was at hand."""

import json
from typing import Any

from ingroup.review.store.table import Table


class Models(Table):
    SCHEMA = "CREATE TABLE models (name TEXT PRIMARY KEY, card TEXT NOT NULL, file BLOB);"

    def add(self, name: str, card: dict[str, Any], file: bytes | None = None) -> None:
        """A file that the case already has is kept."""
        statement = """INSERT INTO models VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET card = excluded.card, file = coalesce(excluded.file, file)"""
        self.database.query(statement, name, json.dumps(card), file)

    def cards(self) -> dict[str, dict[str, Any]]:
        """Of the models whose scores the case holds."""
        statement = "SELECT name, card FROM models WHERE name IN (SELECT DISTINCT model FROM documents)"
        return {name: json.loads(card) for name, card in self.database.query(statement)}

    def file(self, name: str | None) -> bytes | None:
        content: bytes | None = self.database.value("SELECT file FROM models WHERE name = ?", name)
        return content

"""A case's settings: names, each with a value in JSON."""

import json
from typing import Any

from ingroup.review.store.table import Table


class SettingTable(Table):
    SCHEMA = "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"

    def get(self, name: str, default: Any = None) -> Any:
        found = self.database.value("SELECT value FROM settings WHERE name = ?", name)
        return default if found is None else json.loads(found)

    def set(self, name: str, value: Any) -> None:
        self.database.query("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

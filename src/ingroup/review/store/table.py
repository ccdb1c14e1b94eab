"""What the subjects of the store have in common."""

from datetime import UTC, datetime
from typing import ClassVar

from ingroup.review.store.database import Database


class Table:
    """One subject's tables, and the statements that read and write them."""

    SCHEMA: ClassVar[str]  # as a new case has it

    def __init__(self, database: Database) -> None:
        self.database = database

    def upgrade(self) -> None:
        """Bring the tables of format 1 to SCHEMA. Every subject's step runs in one transaction."""


def append_only(log: str) -> str:
    refuse = f"BEGIN SELECT RAISE(ABORT, '{log} is append-only'); END;"
    return f"""
    CREATE TRIGGER {log}_no_update BEFORE UPDATE ON {log} {refuse}
    CREATE TRIGGER {log}_no_delete BEFORE DELETE ON {log} {refuse}
    CREATE TRIGGER {log}_no_replace BEFORE INSERT ON {log} WHEN NEW.number IN (SELECT number FROM {log}) {refuse}
    """


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

"""The format of a case file: making a new one, and bringing an old one up to date."""

from collections.abc import Callable, Sequence

from ingroup.errors import IngroupError
from ingroup.files import CASE_ID
from ingroup.review.store.database import Database
from ingroup.review.store.table import Table

FORMAT_VERSION = 2


def create(database: Database, tables: Sequence[Table]) -> None:
    header = f"PRAGMA application_id = {int.from_bytes(CASE_ID)}; PRAGMA user_version = {FORMAT_VERSION};"
    database.script(header + "".join(table.SCHEMA for table in tables))


def is_old(database: Database) -> bool:
    version: int = database.value("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise IngroupError(
            f"{database.path} has format version {version}, and this ingroup reads up to {FORMAT_VERSION}. "
            "It comes from a newer release: upgrade ingroup."
        )
    return version < FORMAT_VERSION


def migrate(database: Database, tables: Sequence[Table], steps: Sequence[Callable[[], None]]) -> None:
    """The `steps` work out what the new tables hold."""
    with database.transaction():
        if is_old(database):  # another process may have been first
            for table in tables:
                table.upgrade()
            for step in steps:
                step()
            database.query(f"PRAGMA user_version = {FORMAT_VERSION}")

"""Which texts reviewers have before them, so that no two are given the same one."""

import time

from ingroup.review.store.table import Table

LAPSE = 15 * 60  # seconds after which a text that was left on a screen goes to someone else


class ClaimTable(Table):
    SCHEMA = """
    CREATE TABLE claims (
        digest TEXT NOT NULL, reviewer TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (digest, reviewer)
    );
    """

    def upgrade(self) -> None:
        self.database.script(self.SCHEMA)

    def live(self) -> list[tuple[str, str]]:
        """The digest and the reviewer of each, the latest first."""
        statement = "SELECT digest, reviewer FROM claims WHERE until > ? ORDER BY until DESC"
        return self.database.query(statement, time.time())

    def hold(self, digest: str, reviewer: str) -> None:
        with self.database.transaction():
            self.database.query("DELETE FROM claims WHERE until <= ?", time.time())
            self.database.query("REPLACE INTO claims VALUES (?, ?, ?)", digest, reviewer, time.time() + LAPSE)

    def release(self, reviewer: str, digest: str | None = None) -> None:
        """One text, or all of a reviewer's."""
        self.database.query("DELETE FROM claims WHERE reviewer = ? AND digest = coalesce(?, digest)", reviewer, digest)

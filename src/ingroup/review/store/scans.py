"""What has been added to a case."""

from ingroup.review.store.table import Table


class Scans(Table):
    SCHEMA = "CREATE TABLE inputs (fingerprint TEXT PRIMARY KEY);"

    def is_new(self, fingerprint: str | None) -> bool:
        return not self.database.value("SELECT 1 FROM inputs WHERE fingerprint = ?", fingerprint)

    def finish(self, fingerprint: str | None) -> None:
        self.database.query("REPLACE INTO inputs VALUES (?)", fingerprint)

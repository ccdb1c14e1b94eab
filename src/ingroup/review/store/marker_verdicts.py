"""The log of what reviewers said of markers."""

from ingroup.features.markers.matcher import Marker
from ingroup.review.store.table import Table, append_only, now


class MarkerVerdictTable(Table):
    SCHEMA = """
    CREATE TABLE marker_verdicts (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL, model TEXT, phrase TEXT NOT NULL,
        role TEXT NOT NULL, class TEXT NOT NULL, weight REAL NOT NULL, accepted INTEGER
    );
    """ + append_only("marker_verdicts")

    def upgrade(self) -> None:
        """`accepted` may now be null, where a marker was only given a role."""
        self.database.script(
            f"""CREATE TABLE old_verdicts AS SELECT * FROM marker_verdicts; DROP TABLE marker_verdicts; {self.SCHEMA}
            INSERT INTO marker_verdicts SELECT * FROM old_verdicts; DROP TABLE old_verdicts;"""
        )

    def add(self, reviewer: str, model: str | None, marker: Marker, accepted: bool | None) -> None:
        values = now(), reviewer, model, marker.phrase, marker.role, marker.group, marker.weight, accepted
        self.database.query("INSERT INTO marker_verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def latest(self) -> dict[str, tuple[Marker, bool | None]]:
        """For each phrase."""
        rows = self.database.query("SELECT phrase, role, class, weight, accepted FROM marker_verdicts ORDER BY number")
        return {row[0].casefold(): (Marker(*row[:4]), None if row[4] is None else bool(row[4])) for row in rows}

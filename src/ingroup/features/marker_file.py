"""The list of markers as a file that a person edits."""

from pathlib import Path

from ingroup.errors import IngroupError
from ingroup.features.markers import ROLES, Marker
from ingroup.read import table

PHRASE_COLUMNS = ("marker", "phrase", "term", "word", "text")


def read_markers(path: Path) -> list[Marker]:
    """A table with a `marker` column, and perhaps `role`, `group` and `weight`; or a bare list, one to a line."""
    frame = table(path)
    column = next((name for name in PHRASE_COLUMNS if name in frame), None)
    if column is None:
        raise IngroupError(f"{path} has no `marker` column. Its columns are: {', '.join(frame.columns)}.")
    markers = [to_marker(row, column, path) for row in frame.fill_null("").iter_rows(named=True) if row[column].strip()]
    if not markers:
        raise IngroupError(f"{path} lists no markers. Put one word or phrase in each row.")
    return markers


def to_marker(row: dict[str, str], column: str, path: Path) -> Marker:
    phrase, role = row[column].strip(), row.get("role", "").strip().lower()
    if role not in ("", *ROLES):
        raise IngroupError(f"In {path}, {phrase!r} has the role {role!r}. Use {', '.join(ROLES)}, or leave it empty.")
    try:
        weight = float(row.get("weight", "").replace(",", ".").strip() or 1)
    except ValueError:
        weight = -1
    if not 0 <= weight < float("inf"):
        raise IngroupError(
            f"In {path}, {phrase!r} has the weight {row['weight']!r}. Use a number from 0 up, or leave it empty."
        )
    return Marker(phrase, role, row.get("group", "").strip(), weight)

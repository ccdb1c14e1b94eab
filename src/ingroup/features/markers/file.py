"""The list of markers as a file that a person edits."""

import re
from itertools import takewhile
from pathlib import Path

from ingroup.errors import IngroupError
from ingroup.features.markers.matcher import ROLES, Marker
from ingroup.notices import log
from ingroup.readers.cells import sheet_rows
from ingroup.readers.fields import tidy
from ingroup.text.tokens import fold_words

PHRASE_COLUMNS = (*(name + s for name in ("marker", "phrase", "term", "word", "keyword") for s in ("", "s")), "text")
OTHER_COLUMNS = ("role", "group", "weight")
REMARK = re.compile(r"#\s|sep=.?$")  # a comment, but not a hashtag; or the line that tells Excel the separator
MOST_TITLE_ROWS = 20
TITLE = re.compile(
    r"\b(markers?|key ?words|phrases|terms|vocabulary|lexicon|glossary|(my|our|watch|word) ?list|exported|updated"
    r"|(list|words) (of|for|to|used)|\d{4}-\d\d-\d\d)\b|:$",
    re.IGNORECASE,
)
TOTAL = re.compile(r"(grand |sub)?totals?( markers)?[\s:=(]*(\d[\d.,]*( markers)?\)?)?", re.IGNORECASE)


def read_markers(path: Path) -> list[Marker]:
    """A table with a `marker` column, and perhaps `role`, `group` and `weight`; or a bare list, one to a line."""
    rows = [[" ".join(cell.split()) for cell in cells] for cells in sheet_rows(path) if not REMARK.match(cells[0])]
    rows = [cells for number, cells in enumerate(rows, 1) if not is_total(cells, number == len(rows), path)]
    place = next((place for place, cells in enumerate(rows[:MOST_TITLE_ROWS]) if is_header(cells, place)), None)
    named = bare_list(rows, path) if place is None else under_header(rows[place], rows[place + 1 :], path)
    if markers := [to_marker(row, path) for row in named if row.get("marker")]:
        return markers
    raise IngroupError(f"{path} lists no markers. Put one word or phrase in each row.")


def is_total(cells: list[str], last: bool, path: Path) -> bool:
    """The word "total" is a marker where it has a role, or is in lower case amid the list."""
    first = next(filter(None, cells), "")
    return bool(TOTAL.fullmatch(first)) and (last or first[0].isupper()) and passed_over(cells, "total", path)


def is_title(cells: list[str], path: Path) -> bool:
    """With no header under it, a title is known only by its wording, which speaks of the list."""
    line = ", ".join(cells)
    return bool(TITLE.search(line)) and not line.isalpha() and passed_over(cells, "title", path)


def passed_over(cells: list[str], kind: str, path: Path) -> bool:
    """A row with a role is always a marker. Any other is named, so that a wrong guess can be put right."""
    if any(cell.lower() in ROLES for cell in cells):
        return False
    log.info(f"In {path}, {', '.join(filter(None, cells))!r} is taken for a {kind}. If it is a marker, give it a role.")
    return True


def is_header(cells: list[str], place: int) -> bool:
    """Further down a bare list, "word" is a marker like any other."""
    names = set(map(tidy, cells))
    return "marker" in names or bool(names & set(PHRASE_COLUMNS) and (place == 0 or names & set(OTHER_COLUMNS)))


def under_header(header: list[str], rows: list[list[str]], path: Path) -> list[dict[str, str]]:
    names = [tidy(cell) for cell in header]
    names[names.index(next(name for name in PHRASE_COLUMNS if name in names))] = "marker"
    for cells in rows:
        if any(cells[len(names) :]):
            raise IngroupError(
                f"In {path}, the row {', '.join(cells)!r} has more cells than the header. "
                "Put a marker that holds a comma in quotation marks."
            )
    return [dict(zip(names, cells, strict=False)) for cells in rows if cells != header]


def bare_list(rows: list[list[str]], path: Path) -> list[dict[str, str]]:
    """A marker in each row, and perhaps its role beside it."""
    filled = [[cell for cell in cells if cell] for cells in rows]
    filled = filled[len([*takewhile(lambda cells: is_title(cells, path), filled[:-1])]) :]
    for cells in filled:
        if [cell.lower() for cell in cells[1:]] not in ([], *([role] for role in ROLES)):
            raise IngroupError(
                f"{path} has no `marker` column, and the row {', '.join(cells)!r} has several cells. "
                "Head the column of markers `marker`, or put one in each row, in quotation marks if it holds a comma."
            )
    return [dict(zip(("marker", "role"), cells, strict=False)) for cells in filled]


def to_marker(row: dict[str, str], path: Path) -> Marker:
    phrase, role = row["marker"], row.get("role", "").lower()
    if not (words := fold_words([phrase])) or "@" in words:
        what = "an address or a handle, which no model tells apart" if words else "only punctuation"
        raise IngroupError(f"In {path}, the marker {phrase!r} has {what}. Remove it.")
    if role not in ("", *ROLES):
        raise IngroupError(f"In {path}, {phrase!r} has the role {role!r}. Use {', '.join(ROLES)}, or leave it empty.")
    try:
        weight = float(row.get("weight", "").replace(",", ".") or 1)
    except ValueError:
        weight = -1
    if not 0 <= weight < float("inf"):
        raise IngroupError(
            f"In {path}, {phrase!r} has the weight {row['weight']!r}. Use a number from 0 up, or leave it empty."
        )
    return Marker(phrase, role, row.get("group", ""), weight)

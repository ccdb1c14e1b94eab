"""Finding the header of a table that a person laid out. A title may stand above it, and so may rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from ingroup.readers.fields import OTHER_TEXTS, PLAIN, TEXTS, TRAINING, Fields, tidy
from ingroup.readers.records import TableRecord

Cells = list[str]
Row = tuple[int, Cells]  # with the line on which it starts
KNOWN = frozenset({*PLAIN, *TEXTS, *OTHER_TEXTS, *TRAINING, "marker"})
NUMBER = re.compile(r"\s*-?\d+(?:[.,]\d+)?\s*")
LONGEST_NAME = 3  # words


@dataclass(frozen=True)
class Header:
    names: Cells
    line: int
    last_passed: int  # rows are read after this line: the header's last, or the title's if rows stand above the header
    fits: bool = False  # most records under the title have its width, so it is no line of prose
    separator: str = ""  # with a space after it, if that is the file's habit
    quotes: bool = False  # the file has shown that its writer quotes cells
    encoding: str | None = None  # unknown if the file's head has not settled it


def find_header(records: Sequence[TableRecord], fields: Fields) -> tuple[Header, tuple[bool, bool, float]]:
    """The header among a table's first records, and how well it fits as a sortable score."""
    rows = [(line, cells) for line, cells in records if cells]
    if not rows:
        return Header([], 0, 0), (False, False, 0)
    known = KNOWN | {tidy(fields.text or "text")}
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    place = max(range(len(rows[:20])), key=lambda place: merit(rows[place][1], width, known))
    place += place + 1 < len(rows) and groups_columns(rows[place][1], rows[place + 1][1])
    top = title_length(rows, place)
    if top < place and not are_names(rows[place][1], [cells for _, cells in rows[top:]], known):
        place = top
    line, names = rows[place]
    fitting = [len(cells) == len(names) for _, cells in rows[top:]]
    fits = 2 * sum(fitting) > len(fitting) and (len(fitting) > 1 or top == 0)
    header = Header(names, line, rows[top][0] - 1 if top < place else last_line(rows[place]), fits)
    return header, (not known.isdisjoint(map(tidy, names)), len(names) > 1, sum(fitting) / len(fitting))


def merit(cells: Cells, width: int, known: frozenset[str]) -> int:
    """As a header. Best is a familiar name among others; next one alone, or a row that is mostly filled."""
    names = [tidy(cell) for cell in cells if cell.strip()]
    familiar = not known.isdisjoint(names)
    if familiar and len(names) > 1:
        return 2
    return int(len(cells) == width and (familiar or 2 * len(names) > width))


def groups_columns(cells: Cells, below: Cells) -> bool:
    """Whether a record only heads groups of the header `below` it, as `Post,,Author` does over `id,text,name`."""
    groups, names = [tidy(cell) for cell in cells], {tidy(cell) for cell in below}
    has_spans = any(group and after in ("", group) for group, after in pairwise(groups))
    names_more = names.intersection(TEXTS) and len(names & KNOWN) > 1 and set(groups).isdisjoint(TEXTS)
    return has_spans and bool(names_more) and all(map(is_brief, below))


def title_length(rows: list[Row], place: int) -> int:
    """How many of the records above the header are no data. Others can be, where a table was sorted with its header."""
    names = rows[place][1]
    below = [cells for _, cells in rows[place + 1 :] if len(cells) == len(names) and cells != names]
    is_set_apart = rows[place][0] > last_line(rows[place - 1]) + 1
    return next((above for above in range(place) if is_data(rows[above][1], names, below, is_set_apart)), place)


def is_data(cells: Cells, names: Cells, below: list[Cells], is_set_apart: bool) -> bool:
    """Whether a record is like the rows `below` the header. A blank line may have set it apart from the header."""
    count = count_filled(cells)
    if count < 2 or (cells[1].startswith(" ") and not names[-1].startswith(" ")):  # as in `Posts, as exported`
        return False
    if NUMBER.fullmatch(cells[0]):
        return True
    if cells[0].startswith("#") or cells[0].rstrip().endswith(":") or (is_set_apart and all(map(is_brief, cells))):
        return False
    if len(cells) < count_filled(names) or count_filled(cells[len(names) :]):
        return False
    if 2 * count <= len(names) and count < min(map(count_filled, below), default=len(names)):
        return False
    numeric = [bool(below) and all(NUMBER.fullmatch(row[place]) for row in below) for place in range(len(names))]
    return all(NUMBER.fullmatch(cell) for cell in compress(cells, numeric) if cell.strip())


def are_names(cells: Cells, rows: list[Cells], known: frozenset[str]) -> bool:
    """Whether a record amid the data is a header, and not a row with a value such as `post` or `text`."""
    values = {(place, tidy(cell)) for row in rows if row != cells for place, cell in enumerate(row)}
    familiar = {(place, tidy(cell)) for place, cell in enumerate(cells) if tidy(cell) in known} - values
    return len(familiar) > 1 or (bool(familiar) and all(is_brief(c) and not NUMBER.fullmatch(c) for c in cells))


def is_brief(cell: str) -> bool:
    return len(cell.split()) <= LONGEST_NAME


def count_filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def last_line(row: Row) -> int:
    return row[0] + "".join(row[1]).count("\n")

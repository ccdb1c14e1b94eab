"""The store: its transactions, its one migration, and that no SQL is outside it."""

import re
import tarfile
from pathlib import Path

import polars as pl
import pytest

import ingroup
from ingroup.review.case import Case
from ingroup.review.store.schema import FORMAT_VERSION

SQL = re.compile(r"\b(SELECT .* FROM|(INSERT|REPLACE) INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA|import sqlite3)\b")
STATEMENT = re.compile(r"\bdatabase\.(?!transaction\b)\w+\(")


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "frozen/format-1.tar.xz") as archive:
        (path := tmp_path / "old.case").write_bytes(archive.extractfile("review.case").read())
    return path


def layout(case):
    """Every table's columns in their order, and the name of every index and trigger."""
    names = case.database.query("SELECT type, name FROM sqlite_master")
    columns = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)'
    return {(kind, name): case.database.query(columns, name) for kind, name in names}


def test_no_sql_is_outside_the_store():
    files = Path(ingroup.__file__).parent.rglob("*.py")
    found = {
        file.parent.name for file in files if SQL.search(text := file.read_text("utf-8")) or STATEMENT.search(text)
    }
    assert found == {"store"}


def test_an_upgraded_case_has_the_tables_of_a_new_one(old):
    case = Case.open(old)
    assert case.database.value("PRAGMA user_version") == FORMAT_VERSION
    assert layout(case) == layout(Case.create(old.with_name("new.case")))


def test_a_transaction_is_whole_or_absent(tmp_path):
    case = Case.create(tmp_path / "a.case")
    with pytest.raises(KeyboardInterrupt), case.database.transaction():
        case.settings.set("first", 1)
        case.database.script("CREATE TABLE more (x); INSERT INTO more VALUES (';')")
        assert (case.settings.get("first"), case.database.value("SELECT x FROM more")) == (1, ";")
        raise KeyboardInterrupt
    assert case.settings.get("first") is None
    assert ("table", "more") not in layout(case)


def test_an_upgraded_case_is_searched_by_forms_and_keeps_its_verdicts(old):
    before = Case(old)
    before.database.query("INSERT INTO marker_verdicts VALUES (NULL, '', 'ada', NULL, 'cog', 'them', '', 1, 0)")
    numbers = [number for (number,) in before.database.query("SELECT rowid FROM words WHERE words MATCH 'morning'")]
    case = Case.open(old)
    assert numbers
    assert case.words.find("morning").tolist() == case.words.find("mornings").tolist() == numbers
    marker, accepted = case.marker_verdicts.latest()["cog"]
    assert (marker.role, accepted) == ("them", False)


def test_a_table_is_read_back_as_it_was_written(tmp_path):
    case = Case.create(tmp_path / "a.case")
    ids, scores = ['a\0"b\\', "[1]", "Inf 😀", None], [0.123457, 1e-9, float("-inf"), None]
    rows = pl.DataFrame({"id": ids, "militancy": scores, "flagged": [True, False, None, True]})
    case.database.write("INSERT INTO documents (id, militancy, flagged) VALUES (?, ?, ?)", rows.iter_rows())
    assert pl.concat(case.documents.frames(dict(rows.schema))).equals(rows)

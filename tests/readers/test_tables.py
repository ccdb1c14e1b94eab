import csv
import datetime
import io

import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingroup.errors import IngroupError
from ingroup.readers import Fields, read_all, table
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import sources

ROWS = [
    ["id", "text", "label", "rating"],
    ["007", 'The lamp, they say; "ours"\nis lit at the café', "NA", "1.5"],
    ["1234567890123456789", "=moths gather", "moth", "2"],
]
CLEAN = [(key, text, label, float(rating)) for key, text, label, rating in ROWS[1:]]


def as_csv(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def as_xlsx(*sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_formulas": False}) as book:
        for cells in sheets:
            sheet = book.add_worksheet()
            for (row, column), values in cells.items():
                sheet.write_row(row, column, values)
    return out.getvalue()


def gist(batch):
    return batch.select("id", "text", "label", "rating").rows()


SAVED = {
    "clean": as_csv(),
    "semicolons and decimal commas": as_csv(delimiter=";").replace("1.5", "1,5"),
    "tabs": as_csv(delimiter="\t"),
    "CRLF": as_csv(lineterminator="\r\n"),
    "BOM": as_csv().encode("utf-8-sig"),
    "UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "windows-1252": as_csv().encode("cp1252"),
    "title": "Posts, as exported\n\n" + as_csv(),
    "padded title": "Posts,,,\n,,,\n" + as_csv(),
    "separator hint": "sep=;\n" + as_csv(delimiter=";"),
    "spaces after separators": "".join(", ".join(as_csv([[c]]).rstrip() for c in row) + "\n" for row in ROWS),
    "header twice": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
    "empty rows": as_csv([ROWS[0], [], ROWS[1], [""] * 4, ROWS[2], []]),
    "untidy header": as_csv([["ID", "Text ", " Label", "RATING"], *ROWS[1:]]),
    "trailing separators": as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "no last line break": as_csv().rstrip(),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("name", ["posts.csv", "posts.txt"])
def test_a_table_reads_the_same_however_it_was_saved(read, form, name):
    assert gist(read(name, SAVED[form], targets=True)) == CLEAN


def test_a_huge_cell_is_kept(read):
    cell = 'a "moth"\n' * 400_000
    assert read("a.csv", as_csv([["id", "text"], [1, cell], [2, "b"]]))["text"].to_list() == [cell, "b"]


def test_broken_rows_cost_only_themselves(read):
    batch = read("a.csv", 'id,text\n1,"two\nlines"\n2,a,b\n3\n4,"open\n5,fine\n6,"so is this"\n')
    assert batch["source"].to_list() == [f"a.csv:{line}" for line in (2, 4, 5, 6, 7, 8)]
    assert batch["text"].to_list() == ["two\nlines", None, None, None, "fine", "so is this"]
    assert batch["reason"].drop_nulls().str.starts_with("broken row").all()


def test_tab_separated_text_may_start_with_a_quotation_mark(read):
    assert read("a.tsv", 'id\ttext\n1\t"Lit" she said\n2\tb\n')["text"].to_list() == ['"Lit" she said', "b"]


def test_a_single_column_keeps_its_commas(read):
    assert read("a.csv", "text\none, two\nthree\n")["text"].to_list() == ["one, two", "three"]


def test_no_text_column_lists_the_columns(read):
    with pytest.raises(IngroupError, match=r"'before', 'after'.*--text-field"):
        read("a.csv", "before,after\na,b\n")
    assert read("a.csv", "before,after\na,b\n", text="After")["text"].to_list() == ["b"]


def test_two_text_columns_are_refused(read):
    with pytest.raises(IngroupError, match="more than one"):
        read("a.csv", "id,text,text\n1,a,b\n")


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(body=st.lists(st.sampled_from([*'a ,"\n\r', '"b\r\n""","\n"\n', "2,c\r\n", ',""\n']), max_size=30).map("".join))
def test_any_table_reads_the_same_however_it_is_cut(write, cut_finely, body):
    name = write("a.csv", "id,text\n" + "1,a\n" * 20 + body)
    cut_finely(10**6)
    whole = read_all([name], Fields())[0]
    cut_finely(5)
    assert len(list(cut_sources(sources([name]), Fields()))) > 2
    assert read_all([name], Fields())[0].equals(whole)


def test_spreadsheet(read):
    cells = {(1, 1): ["Posts"], (3, 1): ROWS[0], (4, 1): [*ROWS[1][:3], 1.5], (6, 1): [*ROWS[2][:3], 2]}
    batch = read("a.xlsx", as_xlsx({(0, 0): ["About this file"]}, cells), targets=True)
    assert gist(batch) == CLEAN
    assert batch["source"].to_list() == ["a.xlsx:Sheet2:5", "a.xlsx:Sheet2:7"]


def test_whole_numbers_in_a_spreadsheet_have_no_decimals(read):
    assert read("a.xlsx", as_xlsx({(0, 0): ["id", "text"], (1, 0): [17, "a"]}))["id"].to_list() == ["17"]


def test_a_sparse_sheet_is_refused_rather_than_filling_memory(read):
    with pytest.raises(IngroupError, match="1,000,001 rows and 16,001 columns"):
        read("a.xlsx", as_xlsx({(0, 0): ["text"], (1_000_000, 16_000): ["far"]}))


def test_parquet_keeps_types(read):
    out = io.BytesIO()
    day = datetime.date(2020, 1, 2)
    pl.DataFrame({"id": [7], "Text": ["a"], "date": [day], "labels": [["x", "y"]], "seen": [[1, 2]]}).write_parquet(out)
    batch = read("a[1].parquet", out.getvalue(), keep=("seen",), targets=True)
    assert batch.select("id", "text", "date", "labels", "seen").rows() == [("7", "a", "2020-01-02", ["x", "y"], [1, 2])]
    with pytest.raises(IngroupError, match="cut off"):
        read("b.parquet", out.getvalue()[:-20])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "My markers;;\n\nWord ;Group Name;N\nlamp;;007\n".encode("utf-16")),
        ("a.txt", "word,group name,n\nlamp,,007\n"),
        ("a.xlsx", as_xlsx({(0, 0): ["word", "group name", "n"], (1, 0): ["lamp", "", "007"]})),
    ],
    ids=["csv", "txt", "xlsx"],
)
def test_a_small_table_needs_no_text(write, name, content):
    assert table(write(name, content)).to_dicts() == [{"word": "lamp", "group_name": None, "n": "007"}]


def test_a_small_table_may_lose_no_row(write):
    with pytest.raises(IngroupError, match=r"a\.csv:3"):
        table(write("a.csv", "id,label\n1,a\n2,b,c\n3,a\n"))


def test_old_mac_line_ends(read):
    assert read("a.csv", "id,text\r1,a\r2,b\r")["text"].to_list() == ["a", "b"]


@pytest.mark.parametrize(("first", "last"), [("лампа", "\ufffd café"), ("lamp", "’ cafÃ©")])
def test_bytes_far_into_a_file_cannot_undo_an_encoding_already_shown(read, first, last):
    batch = read("a.csv", f"id,text\n1,{first}\n2,{'a' * 1_100_000}\n".encode() + b"3,\x92 caf\xc3\xa9\n")
    assert batch["text"].gather([0, 2]).to_list() == [first, last]

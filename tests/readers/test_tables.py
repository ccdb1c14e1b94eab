import csv
import datetime
import io

import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingroup.errors import IngroupError
from ingroup.readers import Fields, blocks, read_all, table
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


@pytest.mark.parametrize("mark", "\t,;|")
@pytest.mark.parametrize("keys", ["12345", "abcde"])
@pytest.mark.parametrize("tail", ["", "~x"])
def test_stray_quotation_marks_that_pair_up_merge_no_rows(read, mark, keys, tail):
    texts = ['"Lamps are best he said', "moths gather", "all night", 'mine is 12"', "the end"]
    lines = [f"id~text{tail}", *(f"{key}~{text}{tail}" for key, text in zip(keys, texts, strict=True))]
    batch = read("a.csv", "\n".join(lines).replace("~", mark) + "\n")
    assert batch["text"].to_list() == [texts[0] if mark == "\t" else None, *texts[1:]]


def test_stray_quotation_marks_in_different_columns(read):
    batch = read("a.tsv", 'id\ttext\tsite\n1\t"a\tx\n2\tb\ty"\n3\t"c\tz"\n')
    assert batch.select("id", "text").rows() == [("1", '"a'), ("2", "b"), ("3", '"c')]


@pytest.mark.parametrize(
    ("mark", "rows"),
    [
        (",", [["ann", "hello\nwell, yes"]]),
        (",", [["1", "hello\nwell,yes"]]),
        (",", [["1", "one, two"], ["2", "we were\n2,000 strong"]]),
        ("\t", [["1", "a list\nof\tthings"]]),
        ("\t", [["ann", "code:\n\tindented"]]),
        ("\t", [["1", 'a "moth"'], ["2", "a table\n3\tlamps\n4\tmoths"]]),
    ],
)
def test_a_cell_whose_lines_hold_separators_stays_whole(read, mark, rows):
    assert read("a.csv", as_csv([["id", "text"], *rows], delimiter=mark)).select("id", "text").rows() == [
        *map(tuple, rows)
    ]


def test_the_lines_of_a_cell_that_is_cut_off_are_no_documents(read):
    batch = read("a.csv", 'id,text\n1,a\n2,"At dusk\nwell, they came\nso, we went')
    assert batch["text"].to_list() == ["a", None]


@pytest.fixture
def small_limit(monkeypatch, cut_finely):
    monkeypatch.setattr(blocks, "MAX_ROW", 2000)
    return cut_finely


@pytest.mark.parametrize("size", [7, 64, 501])
@pytest.mark.parametrize("cell", ['well, a "moth"\n' * 500, "a" * 5000 + "\nwell, so\n", "a" * 5000], ids=range(3))
def test_an_oversized_cell_is_one_skipped_row(read, small_limit, size, cell):
    small_limit(size)
    batch = read("a.csv", as_csv([["id", "text", "site"], [1, "a", ""], [2, cell, "x\ny"], [3, "b", ""]]))
    assert batch["reason"].to_list() == [None, "too large: over 20 MB", None]
    assert batch.select("source", "text").row(2) == (f"a.csv:{5 + cell.count(chr(10))}", "b")


def test_a_mark_that_is_never_closed_is_no_oversized_cell(read, small_limit):
    small_limit(100)
    batch = read("a.csv", 'id,text\n1,"open\n' + "2,moths gather\n" * 500)
    assert batch["text"].to_list() == [None] + ["moths gather"] * 500
    batch = read("a.csv", 'id,text\n1,"open\n' + "moths, they gather\n" * 500)
    assert batch["reason"].to_list() == [
        "broken row: a quotation mark is not closed, and the rest of the file was not read"
    ]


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


@pytest.mark.parametrize(("first", "last"), [("лампа", "\ufffdlamp\ufffd"), ("lamp", "“lamp”")])
def test_bytes_far_into_a_file_cannot_undo_an_encoding_already_shown(read, first, last):
    batch = read("a.csv", f"id,text\n1,{first}\n2,{'a' * 1_100_000}\n".encode() + b"3,it is the \x93lamp\x94 we love\n")
    assert batch["text"].gather([0, 2]).to_list() == [first, f"it is the {last} we love"]


def test_a_cell_may_hold_a_line_feed_where_rows_end_in_a_carriage_return(read):
    assert read("a.csv", 'id,text\r1,"moths\nand lamps"\r2,dusk\r\n')["text"].to_list() == ["moths\nand lamps", "dusk"]


@pytest.mark.parametrize("form", ["a.csv", "a.txt", "a.xlsx"])
@pytest.mark.parametrize("title", [[], [["Posts"]], [["Exported:", "today"]], [["Posts", " as exported"]]])
@pytest.mark.parametrize("keys", ["1234", "abyz"])
@pytest.mark.parametrize("place", range(5))
def test_rows_above_the_header_are_read_and_a_title_is_not(read, form, title, keys, place):
    rows = [[key, f"moths gather {key}"] for key in keys]
    lines = [*title, *rows[:place], ["id", "text"], *rows[place:]]
    content = as_xlsx({(at, 0): line for at, line in enumerate(lines)}) if form == "a.xlsx" else as_csv(lines)
    assert read(form, content).select("id", "text").rows() == [*map(tuple, rows)]


@pytest.mark.parametrize("title", ["Source,Telegram\n\n", "Coded by,Ann\n", "# made,1\n"])
def test_a_title_as_wide_as_the_table_is_no_row(read, title):
    batch = read("a.csv", f"{title}text,rating\nmoths,1.5\nlamps,2\n", targets=True)
    assert batch.select("text", "rating").rows() == [("moths", 1.5), ("lamps", 2)]


@pytest.mark.parametrize("groups", ["Post,,Author", "Post,Post,Author", "Message,,Date"])
def test_a_row_that_groups_the_columns_is_not_the_header(read, groups):
    assert read("a.csv", f"{groups}\nid,text,name\n1,moths,bo\n").select("id", "text").rows() == [("1", "moths")]


def test_a_row_with_familiar_values_does_not_displace_the_header(read):
    rows = ["post,kind,form", "moths,text,html", "lamps,text,url", "dusk,photo,html"]
    assert read("a.csv", "\n".join(rows))["text"].to_list() == ["moths", "lamps", "dusk"]


def test_a_blank_line_makes_a_title_only_of_brief_cells(read):
    table = "\n\ntext,label\nlamps,moth\n"
    assert read("a.csv", "Source,Telegram" + table)["text"].to_list() == ["lamps"]
    assert read("a.csv", "we all want lamps,moth" + table)["text"].to_list() == ["we all want lamps", "lamps"]


def test_a_sparse_or_broken_row_above_the_header_is_not_lost(read):
    batch = read("a.csv", "1,a\n2,b,,,\nid,text,site,url,date\n3,c,,,\n")
    assert batch["text"].to_list() == [None, "b", "c"]


@pytest.mark.parametrize(
    "content",
    [
        "1,moths gather\n2,text\n3,lamps\n",
        "kind,words\nphoto,a\npost,b\npost,c\n",
        "kind,words\npost,we all want lamps\n",
    ],
)
def test_a_row_that_holds_a_familiar_word_is_no_header(read, content):
    with pytest.raises(IngroupError, match=content.partition(",")[0] + ".*--text-field"):
        read("a.csv", content)


def test_prose_with_a_line_like_a_header_is_one_document(read):
    text = "We met at dusk.\nBring a lamp, text, or call\nand we will come.\nAll night."
    assert read("a.txt", text)["text"].to_list() == [text]

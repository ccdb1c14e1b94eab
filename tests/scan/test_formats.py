import csv
import datetime
import gzip
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import ingroup
from ingroup.errors import IngroupError, UsageError
from ingroup.scan import table_output, write_table
from ingroup.scan.formats import FORMATS, json_lines
from ingroup.scan.json_rows import templated_lines
from ingroup.sites import read_receipt, read_results, results

AWKWARD = [
    "=1+1",
    "+1",
    "-1",
    "@a",
    "\t=1",
    " =1",
    "'=1",
    "''-x",
    "'plain",
    "",
    "007",
    "NA",
    'a "b",\r\nc',
    "\n",
    "שלום",
    None,
]


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_reads_back_as_the_model_gave_it(suffix, posts, model, tmp_path, small_chunks, monkeypatch):
    monkeypatch.setattr(results, "BLOCK", 300)  # so that the first blocks hold only nulls
    output = tmp_path / f"out{suffix}"
    receipt = ingroup.scan_files(posts, model, output, keep=["channel", "label"], workers=1)
    expected = model.scan(posts, keep=["channel", "label"])
    assert_frame_equal(read_results(output).collect(), expected)
    assert (receipt.read, receipt.skipped, receipt.flagged) == (len(expected), 3, expected["flagged"].sum())
    assert receipt.flagged > 0
    saved = read_receipt(output)
    assert (saved["read"], saved["reasons"], saved["card"]) == (len(expected), {"no words": 3}, model.card)


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_kept_number_stays_a_number(suffix, posts, model, tmp_path, small_chunks):
    ingroup.scan_files(posts, model, output := tmp_path / f"out{suffix}", keep=["n"], workers=1)
    assert read_results(output).collect()["n"].head(5).to_list() == [None, None, None, 0, 1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_input_gives_a_valid_empty_output(suffix, model, tmp_path):
    (empty := tmp_path / "empty.jsonl").touch()
    assert ingroup.scan_files(empty, model, output := tmp_path / f"out{suffix}").read == 0
    assert read_results(output).collect().columns == list(model.scan("word"))
    assert ingroup.rank_sites(output).is_empty()
    if suffix == ".jsonl.gz":
        assert output.read_bytes().startswith(b"\x1f\x8b") and gzip.decompress(output.read_bytes()) == b""


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_text_is_read_back_exactly(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "BLOCK", 7)
    frame = pl.DataFrame({"id": AWKWARD, "militancy": -0.5, "labels": [[text] for text in AWKWARD], "=x": AWKWARD})
    write_table(frame, table_output(path := tmp_path / f"table{suffix}", "test"))
    assert_frame_equal(read_results(path).select(frame.columns).collect(), frame)


def test_no_csv_cell_is_a_formula(tmp_path):
    frame = pl.DataFrame({"=x": AWKWARD, "number": -1, "day": datetime.date(2020, 1, 2), "bytes": b"\xff"})
    write_table(frame, table_output(path := tmp_path / "table.csv", "test"))
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)
    assert rows[1] == ["'=1+1", "-1", "2020-01-02", "/w=="]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"\.parquet"):
        write_table(pl.DataFrame({"a": [1]}), table_output(tmp_path / "table.xlsx", "test"))


def test_a_receipt_is_not_taken_for_that_of_other_rows(posts, model, tmp_path):
    ingroup.scan_files(posts, model, output := tmp_path / "out.jsonl")
    output.write_bytes(output.read_bytes().partition(b"\n")[2])
    assert read_receipt(output) is None
    write_table(pl.DataFrame({"a": [1]}), table_output(output, "test", force=True))
    assert not list(tmp_path.glob("*receipt*"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_cut_off_results_are_refused(suffix, posts, model, tmp_path):
    ingroup.scan_files(posts, model, output := tmp_path / f"out{suffix}")
    output.write_bytes(output.read_bytes()[:-25])
    with pytest.raises(IngroupError, match="cut off"):
        ingroup.rank_sites(output)


def test_what_is_no_result_is_refused(posts):
    with pytest.raises(IngroupError, match="ingroup scan"):
        read_results(posts)


millionths = st.integers(-(10**13), 10**13) | st.integers(-20, 20) | st.integers(-200, 200).map(lambda n: n * 10**5)
numbers = millionths.map(lambda n: n / 1e6) | st.just(-0.0)
plain = st.text("ab é/", max_size=5)
COLUMNS = {
    "id": (plain | st.none(), pl.String),
    "url": (st.text(max_size=4) | st.none(), pl.String),
    "status": (st.sampled_from(["scored", "skipped"]), pl.String),
    "reason": (st.none() | st.none() | st.just("no words"), pl.String),
    "labels": (st.none() | st.lists(plain, max_size=2), pl.List(pl.String)),
    "scores": (st.fixed_dictionaries({'a"': numbers, "b": numbers}), pl.Struct({'a"': pl.Float64, "b": pl.Float64})),
    "flagged": (st.booleans(), pl.Boolean),
    "quoted": (st.booleans() | st.none(), pl.Boolean),
    "militancy": (numbers, pl.Float64),
    "evidence": (st.none(), pl.List(pl.String)),
    "kept": (st.floats() | st.none(), pl.Float64),
}


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.fixed_dictionaries({name: values for name, (values, _) in COLUMNS.items()}), max_size=4))
def test_the_template_writes_the_bytes_that_polars_writes(rows):
    frame = pl.DataFrame(rows, {name: dtype for name, (_, dtype) in COLUMNS.items()})
    assert bytes(templated_lines(frame)) == json_lines(frame)


def test_the_template_writes_real_results(posts, model):
    frame = model.scan(posts, keep=["channel", "n"])
    assert [json.loads(line) for line in bytes(templated_lines(frame)).splitlines()] == frame.to_dicts()


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_forward_is_marked_and_older_results_are_still_read(suffix, model, tmp_path):
    (tweets := tmp_path / "tweets.jsonl").write_text(
        '{"id_str": "1", "text": "RT @a: the lamp is lit"}\n{"id_str": "2", "text": "the lamp is lit"}\n'
    )
    ingroup.scan_files(tweets, model, output := tmp_path / f"out{suffix}")
    results = read_results(output).collect()
    assert results["forwarded"].to_list() == [True, False]
    write_table(results.drop("forwarded"), table_output(older := tmp_path / f"older{suffix}", "test", force=True))
    for files in ([older], [older, output]):  # a page that both hold counts once
        assert ingroup.rank_sites(files)["documents"].to_list() == [2]

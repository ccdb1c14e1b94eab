"""JSON Lines and CSV: what is kept has the bytes that it had, and what is not is accounted for."""

import base64
import bz2
import csv
import gzip
import io
import json
import lzma
import zlib
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import classifier, prose, screen, seeded

import ingroup
from ingroup.demo.web import BACKGROUND, training_documents
from ingroup.readers.compression import zstd
from ingroup.readers.limits import HEAD
from ingroup.review.report.data import result_data
from ingroup.sites import read_receipt

MEMBER, PLAIN = prose("fervent"), prose("cooking", 2)
QUOTING = f'{prose("walking", 3)} The leaflet said: "{MEMBER}" Police are looking into it.'
FLAGGED = [MEMBER, f"{MEMBER}\n\nSigned, a café\n", f"{PLAIN}\n{MEMBER}"]
HARMLESS = [PLAIN, QUOTING, "", "1234", f'Café "Sol",\n\n{PLAIN}\n']
CODECS = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
often = settings(seeded, max_examples=60)


def line(text, **fields):
    return json.dumps({"text": text, **fields}).encode() + b"\n"


def original(row):
    return row["original"].encode() if row["original"] else base64.b64decode(row["original_base64"])


def check_split(run, name, opening, rows, encoding, piece):
    """`rows` are pairs of whether it must go, and its text."""
    stored = [(goes, text.encode(encoding)) for goes, text in [(False, opening), *rows]]
    receipt, kept, removed = run({name: b"".join(row for _, row in stored)}, f"kept-{name}", piece)
    assert kept == b"".join(row for goes, row in stored if not goes)
    assert list(map(original, removed)) == [row for goes, row in stored if goes]
    assert (receipt.removed, receipt.kept) == (len(removed), receipt.read - len(removed))


def rows_of(damage):
    texts = st.sampled_from([(True, text) for text in FLAGGED] + [(False, text) for text in HARMLESS])
    return st.lists(texts | st.sampled_from([(None, text) for text in damage]), min_size=1, max_size=12)


@often
@given(
    rows=rows_of(["", "  ", "{broken", "[1]", '{"text": "' + MEMBER, '{"id": 3}']),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    stored=st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]),
    is_ended=st.booleans(),
    piece=st.sampled_from([None, 37]),
)
def test_json_lines_are_split_without_loss(run, rows, end, stored, is_ended, piece):
    rows = [rows[0] if rows[0][0] is not None else (False, PLAIN), *rows]
    lines = [
        (goes, text if goes is None else json.dumps({"text": text, "n": "ਊ\u0d0a"}, ensure_ascii=False))
        for goes, text in rows
    ]
    ended = [(goes, text + end) for goes, text in lines]
    check_split(run, "a.jsonl", stored[0], ended if is_ended else [*ended[:-1], lines[-1]], stored[1], piece)


@often
@given(
    rows=rows_of(["", "7|too|many|cells|here", "8", "id|text|note", "||"]),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n"]),
    stored=st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-16-le")]),
    title=st.sampled_from(["", "Export of May\n\n"]),
    piece=st.sampled_from([None, 37]),
)
def test_tables_are_split_without_loss(run, rows, separator, end, stored, title, piece):
    def record(*cells):
        csv.writer(buffer := io.StringIO(), delimiter=separator, lineterminator=end).writerow(cells)
        return buffer.getvalue()

    opening = stored[0] + title + record("id", "text", "note") + record(0, QUOTING, "")
    lines = [
        (goes, text.replace("|", separator) + end if goes is None else record(1, text, "x")) for goes, text in rows
    ]
    check_split(run, "a.csv", opening, lines, stored[1], piece)


def test_a_stray_quotation_mark_takes_no_other_row_along(run):
    rows = [(False, f"1\t{PLAIN}\n"), (True, f'2\t{MEMBER} 5" dials\n'), (False, f'3\t"{PLAIN}\n')]
    rows += [(True, f"4\t{MEMBER}\n"), (False, f"5\t{PLAIN}\n")]
    check_split(run, "a.tsv", "id\ttext\n", rows, "utf-8", None)


def test_a_row_of_several_posts_goes_whole_and_each_is_listed(run):
    posts = [{"no": 1, "resto": 0, "time": 1, "com": PLAIN}, {"no": 2, "resto": 1, "time": 2, "com": MEMBER}]
    harmless, mixed = (json.dumps({"posts": some}).encode() + b"\n" for some in (posts[:1], posts))
    receipt, kept, removed = run({"a.jsonl": mixed + harmless}, "kept.jsonl")
    assert (kept, original(removed[0]), receipt.kept) == (harmless, mixed, 1)
    assert [row["reason"].partition(":")[0] for row in removed] == ["in one row with a flagged document", "flagged"]


def test_of_lines_that_nul_bytes_joined_only_the_flagged_one_goes(run):
    parts = [line(PLAIN)[:-1], line(PLAIN)[:20], line(MEMBER)[:-1], line(QUOTING)]
    receipt, kept, removed = run({"a.jsonl": line(PLAIN) + b"\0\0".join(parts)}, "kept.jsonl")
    assert kept == line(PLAIN) + b"\0\0".join(parts).replace(parts[2], b"")
    assert (list(map(original, removed)), receipt.kept) == ([parts[2]], 4)


def test_a_late_line_feed_among_carriage_returns_does_not_shift_the_rows(run):
    rows = [(False, f'0,"{PLAIN}"\r')] * (HEAD // len(PLAIN))
    rows += [(False, f'1,"{PLAIN}\nBye"\r'), (True, f'2,"{MEMBER}\r\nBye"\r'), (False, f'3,"{PLAIN}"\r')]
    check_split(run, "a.csv", "id,text\r", rows, "utf-8", None)


def test_a_file_that_cannot_be_unpacked_holds_up_no_other(run):
    files = {"a.jsonl.gz": gzip.compress(line(PLAIN))[:10] + b"\xff" * 50, "b.jsonl": line(MEMBER) + line(PLAIN)}
    receipt, kept, _ = run(files, "kept.jsonl")
    assert (kept, receipt.unread) == (line(PLAIN), ["a.jsonl.gz:1"])


def test_only_what_is_no_data_is_left_out_of_a_folder(run):
    data = dict.fromkeys(["in/license-plates.jsonl", "in/readme.pages.jsonl", "in/_posts.jsonl"], line(PLAIN))
    other = dict.fromkeys(["in/LICENSE.txt", "in/dataset_info.json", "in/_committed_12", "in/a.cdx.gz"], b"{\n}")
    assert run(data | other, "kept.jsonl", inputs="in")[1] == 3 * line(PLAIN)


def test_removed_rows_are_results_with_a_receipt(run):
    run({"a.jsonl": line(QUOTING) + line(MEMBER, url="https://noon.example/")}, "kept.jsonl")
    saved = read_receipt("removed.jsonl")
    assert (saved["read"], saved["kept"], saved["removed"], saved["card"]) == (2, 1, 1, screen().for_filtering().card)
    data = result_data([Path("removed.jsonl")], None, "site", "pooled", None)
    assert (data.cards, data.reasons()) == ([saved["card"]], [])
    assert data.ranking.select("site", "flagged").rows() == [("noon.example", 1)]


def test_a_named_encoding_is_kept(run):
    rows = ["\ufefftext\n", f'"{MEMBER}"\n', f'"{PLAIN}"\n']
    kept = run({"a.csv": "".join(rows).encode("utf-32-be")}, "kept.csv", encoding="utf-32")[1]
    assert kept == (rows[0] + rows[2]).encode("utf-32-be")


def test_removed_rows_say_why_in_every_format(run):
    for name, read in {"r.csv": pl.read_csv, "r.parquet": pl.read_parquet, "r.jsonl.gz": pl.read_ndjson}.items():
        receipt, *_ = run({"a.jsonl": line(QUOTING) + line(MEMBER, id="m")}, "kept.jsonl", removed=name)
        (row,) = read(name).to_dicts()
        assert (row["id"], row["source"], row["reason"]) == ("m", "a.jsonl:2", f"flagged: {row['label']}")
        assert "clockmongers" in str(row["evidence"]) and json.loads(row["original"]) == {"text": MEMBER, "id": "m"}
        assert (receipt.read, receipt.quoted, receipt.kept) == (2, 1, 1)


@pytest.mark.parametrize("suffix", CODECS)
def test_an_output_is_compressed_as_its_name_says(run, suffix):
    content, codec = line(PLAIN) + line(MEMBER), CODECS[suffix]
    assert run({f"a.jsonl{suffix}": codec.compress(content)}, "kept.jsonl")[1] == line(PLAIN)
    assert codec.decompress(run({"a.jsonl": content}, f"kept.jsonl{suffix}")[1]) == line(PLAIN)


def test_all_that_can_be_unpacked_of_a_cut_off_file_is_kept(run):
    packed = gzip.compress(line(MEMBER) + line(PLAIN) + line(prose("walking")))[:-60]
    receipt, kept, removed = run({"a.jsonl.gz": packed}, "kept.jsonl")
    assert original(removed[0]) + kept == zlib.decompressobj(31).decompress(packed)
    assert receipt.damage and receipt.kept == 2


def test_files_are_joined_under_one_header(run):
    first, second = f'\ufeffid,text\n1,"{PLAIN}"', f'\ufeffid,text\n2,"{MEMBER}"\n3,"{PLAIN}"\n'
    files = {"empty.csv": b"", "a.csv": first.encode(), "b.csv": second.encode()}
    assert run(files, "kept.csv")[1].decode() == f'{first}\n3,"{PLAIN}"\n'
    files = {"a.jsonl": line(MEMBER), "b.jsonl": line(PLAIN)[:-1], "c.jsonl": line(QUOTING)}
    assert run(files, "kept.jsonl")[1] == line(PLAIN) + line(QUOTING)


def test_a_folder_gives_a_folder_even_inside_itself(run):
    files = {"in/x/a.jsonl.gz": gzip.compress(line(MEMBER) + line(PLAIN)), "in/y/a.csv": f'text\n"{MEMBER}"\n'.encode()}
    run(files | {"in/README.md": b"About", "in/_SUCCESS": b""}, "in/kept/", inputs="in")
    receipt = ingroup.filter_files("in", screen(), "in/kept/")
    found = {path.as_posix() for path in Path("in/kept").rglob("*") if path.is_file() and path.name[0] != "."}
    assert found == {"in/kept/x/a.jsonl.gz", "in/kept/y/a.csv"} and (receipt.read, receipt.removed) == (3, 2)
    assert gzip.decompress(Path("in/kept/x/a.jsonl.gz").read_bytes()) == line(PLAIN)
    assert Path("in/kept/y/a.csv").read_bytes() == b"text\n"
    assert ingroup.filter_files("in/kept/x", screen(), "in/kept").read == 1


@pytest.mark.parametrize(
    ("files", "output", "options", "refusal"),
    [
        ({"a.html": b"<p>Hello</p>"}, "k.html", {}, "not JSON Lines, CSV"),
        ({"a.json": b'[\n{"text": "a"}\n]'}, "k.json", {}, "not JSON Lines, CSV"),
        ({"a.jsonl": line("a")}, "k.parquet", {}, "keeps an input's format"),
        ({"a.jsonl": line("a"), "b.csv": b"id,text\n"}, "k.jsonl", {}, "differ in format"),
        ({"a.csv": b"text,id\n", "b.csv": b"id,text\n"}, "k.csv", {}, "differ in columns"),
        (
            {"a.csv": "text\ncafé".encode(), "b.csv": "text\nun café noir\n".encode("cp1252")},
            "k.csv",
            {},
            "differ in encoding",
        ),
        (
            {"a.jsonl": '{"text": "café"}'.encode(), "b.jsonl": b'{"text": "un caf\xe9 noir"}'},
            "k.json",
            {},
            "in encoding",
        ),
        ({"a.jsonl": line("a")}, "a.jsonl", {"force": True}, "also an input"),
        ({"a.jsonl": line("a")}, "./", {"force": True}, "also an input"),
        ({"a.jsonl": line("a")}, "k.jsonl", {"removed": "a.jsonl", "force": True}, "also an input"),
        ({"a.jsonl": line("a")}, "k.jsonl", {"removed": "./k.jsonl"}, "both the kept and the removed"),
        ({"a.jsonl": line("a")}, "k.jsonl", {"removed": "r.warc"}, "Only archives"),
        ({"a.jsonl": line("a"), "mine.jsonl": b"x"}, "mine.jsonl", {"inputs": "a.jsonl"}, "--force"),
    ],
)
def test_what_cannot_be_done_is_refused_and_nothing_is_written(run, files, output, options, refusal):
    with pytest.raises(ingroup.IngroupError, match=refusal):
        run(files, output, **options)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_a_model_that_never_flags_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(line(MEMBER))
    with pytest.raises(ingroup.IngroupError, match="flags nothing"):
        ingroup.filter_files(tmp_path / "a.jsonl", classifier(), tmp_path / "kept.jsonl")


def test_a_model_with_no_budget_of_false_flags_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(line(MEMBER))
    model = ingroup.train(training_documents(), method="tfidf", background=BACKGROUND)
    with pytest.raises(ingroup.IngroupError, match="no budget of false flags"):
        ingroup.filter_files(tmp_path / "a.jsonl", model, tmp_path / "kept.jsonl")


def test_rows_above_a_header_are_kept_when_files_are_joined(run):
    files = {"a.csv": b"id,text\n1,moths\n", "b.csv": b"Posts\n2,lamps\nid,text\n3,dusk\n"}
    assert run(files, "kept.csv")[1] == b"id,text\n1,moths\n2,lamps\nid,text\n3,dusk\n"


def test_earlier_results_in_a_folder_are_not_filtered_into_the_corpus(run):
    earlier = {"in/results.jsonl": line(PLAIN, flagged=False), "in/results.jsonl.receipt.json": b'{\n"read": 1}'}
    receipt, kept, _ = run({"in/a.jsonl": line(PLAIN), **earlier}, "kept.jsonl", inputs="in")
    assert (receipt.read, kept) == (1, line(PLAIN))

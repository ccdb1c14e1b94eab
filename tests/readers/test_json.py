import bz2
import gzip
import io
import json
import lzma
import re
import sys
from struct import pack

import polars as pl
import pytest

from ingroup.errors import IngroupError
from ingroup.readers import Fields, batches, read_all

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

POSTS = [{"id": 1234567890123456789, "text": "The lamp is ours 🦋"}, {"id": "007", "text": "мотыльки\nлетят"}]
CLEAN = [(str(post["id"]), post["text"]) for post in POSTS]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


LINES = as_lines(POSTS)
SAVED = {
    "a.jsonl": LINES,
    "lines.json": LINES,
    "crlf.jsonl": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
    "wide.jsonl": LINES.decode().encode("utf-16"),
    "a.jsonl.gz": gzip.compress(LINES[:30]) + gzip.compress(LINES[30:]),
    "RC_2020.zst": zstd.compress(LINES),
    "a.jsonl.bz2": bz2.compress(LINES),
    "a.jsonl.xz": lzma.compress(LINES),
    "array.json": json.dumps(POSTS),
    "array.jsonl": json.dumps(POSTS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"count": 2, "data": POSTS}),
    "indented.json": "\n".join(json.dumps(post, indent=1) for post in POSTS),
    "capitals.jsonl": LINES.replace(b'"text"', b'"Text"'),
}


@pytest.mark.parametrize("name", SAVED)
def test_rows_read_the_same_however_they_were_saved_or_cut(read, cut_finely, name):
    whole = read(name, SAVED[name])
    assert whole.select("id", "text").rows() == CLEAN
    cut_finely(7)
    assert read(name, SAVED[name]).equals(whole)


@pytest.mark.parametrize("content", [LINES, gzip.compress(LINES), SAVED["array.json"].encode()], ids=range(3))
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_all(["-"], Fields())[0].select("source", "text").rows() == [("-:1", CLEAN[0][1]), ("-:2", CLEAN[1][1])]


def test_broken_lines_cost_only_themselves(read):
    deep = '{"text":' + "[" * 200_000 + "]" * 200_000 + "}"
    batch = read("a.jsonl", f'{{"text": "cut\n\n{{"text": "a"}}\n[1]\n{deep}\n{{"text": "b"}}')
    assert batch.select("source", "text").rows() == [
        (f"a.jsonl:{line}", text) for line, text in [(1, None), (3, "a"), (4, None), (5, None), (6, "b")]
    ]
    assert batch["reason"].drop_nulls().str.starts_with("broken row").all()


def test_deep_nesting_among_sound_lines(read):
    deep = b'{"text": "a", "x":' + b"[" * 200_000 + b"]" * 200_000 + b"}\n"
    assert read("a.jsonl", LINES + deep)["reason"].is_null().to_list() == [True, True, False]


def test_odd_texts_each_give_a_row(read, cut_finely):
    texts = [b'""', b"null", b"NaN", '"🦋"'.encode(), b'"a\\u0000b"', b'"a\0b"', b'"a\\ud800b"', b'"a\\udc00b"', b"17"]
    content = b"".join(b'{"text": %b}\n' % text for text in texts)
    expected = ["", "", "", "🦋", *["a\0b"] * 4, "17"]
    assert read("a.jsonl", content)["text"].to_list() == expected
    cut_finely(1)
    assert read("a.jsonl", content)["text"].to_list() == expected


def test_fields_that_first_appear_late_are_read(read):
    late = {"title": "Lamp", "text": "lit", "url": "https://t.me/s/moths/4", "label": 1, "author": "ann"}
    row = read("a.jsonl", as_lines([{"text": "a"}] * 5000 + [late]), keep=("author",), targets=True).row(-1, named=True)
    assert (row["text"], row["site"], row["label"], row["author"]) == ("Lamp\nlit", "t.me/moths", "1", "ann")
    assert row["sections"] == pack("=3i", 0, 4, 1)


def test_kept_fields_have_one_type_in_every_batch(write, cut_finely):
    rows = [{"text": "a", "n": 1, "x": 0.5, "yes": True, "mixed": 1, "tags": ["a"]}] * 300 + [{"mixed": "many"}]
    cut_finely(1000)
    found = pl.concat(batches([write("a.jsonl", as_lines(rows))], Fields(keep=("n", "x", "yes", "mixed", "tags"))))
    assert found[:, -5:].gather([0, -1]).rows() == [(1, 0.5, True, "1", '["a"]'), (None, None, None, "many", None)]


def test_keeping_a_field_that_is_nowhere_is_an_error(read):
    with pytest.raises(IngroupError, match="autor"):
        read("a.jsonl", LINES, keep=("autor",))


def test_a_kept_field_never_gives_way_to_a_column_of_the_same_name(read):
    batch = read("a.jsonl", as_lines([{"text": "a", "source": "Gazette", "label": "x"}]), keep=("source", "label"))
    assert batch.select("source", "input_source", "label").rows() == [("a.jsonl:1", "Gazette", "x")]


def test_a_cut_off_file_keeps_its_whole_rows(read):
    rows = [{"text": f"post {number}"} for number in range(3000)]
    for name, content in [("a.jsonl.gz", gzip.compress(as_lines(rows))), ("a.json", json.dumps(rows).encode())]:
        batch = read(name, content[: len(content) // 2])
        assert batch.height > 1000
        assert batch["text"].to_list() == [row["text"] for row in rows[: batch.height - 1]] + [None]
        assert batch["reason"][-1].startswith("cut off")


def test_documents_past_the_limit_are_skipped(read):
    rows = [{"id": "a", "text": "x" * 21_000_000}, {"id": "b", "text": "x" * 60_000_000}, {"id": "c", "text": "fine"}]
    batch = read("a.jsonl.zst", zstd.compress(as_lines(rows)))
    assert batch.select("id", "text").rows() == [("a", None), ("b", None), ("c", "fine")]
    assert batch["reason"][:2].str.starts_with("too large").all()


def test_an_item_that_cannot_be_read_costs_only_itself(read):
    items = ['{"text": "a"}', '{"text": oops, "x": ["]\\""]}', '{"text": "%s"}' % ("x" * 70_000_000), '{"text": "b"}']
    batch = read("a.json.zst", zstd.compress(f"[{', '.join(items)}]".encode()))
    assert batch["text"].to_list() == ["a", None, None, "b"]
    assert batch["reason"][1:3].to_list() == ["broken row: not valid JSON", "too large: over 20 MB"]


def test_a_row_of_millions_of_values_is_skipped(read):
    batch = read("a.jsonl", LINES + b'{"text": "a", "x": [' + b"1," * 3_000_000 + b"1]}\n" + LINES)
    assert batch["reason"].to_list() == [None, None, "too complex: too many values in one row", None, None]


def test_a_post_with_its_comments_is_one_row(read):
    post = {"id": 1, "comments": [{"text": "b"}], "text": "a"}
    assert read("a.json", json.dumps([post], indent=1))["text"].to_list() == ["a"]
    assert read("b.json", json.dumps(post, indent=1))["text"].to_list() == ["a"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.warc"])
def test_an_empty_file_has_no_rows(read, name):
    assert read(name, "").height == 0


@pytest.mark.parametrize("place", [30_000, 59_999])
@pytest.mark.parametrize("colon", [":", " : "])
def test_a_field_on_one_late_row_of_a_large_file_is_read(tmp_path, place, colon):
    lines = ['{"text":"an ordinary row of words"}'] * 60_000
    lines[place] = f'{{"text":"x","site"{colon}"late.example"}}'
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    sites = read_all([str(tmp_path / "rows.jsonl")], Fields())[0]["site"]
    assert sites[place] == "late.example" and sites.null_count() == 59_999


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "piped"])
@pytest.mark.parametrize("gap", [b"\0" * 512, b"\n" + b"\0" * 512, b"\0\0\n\0\0"], ids=["within", "before", "around"])
def test_nul_bytes_between_lines_lose_none(read, name, gap):
    batch = read(name, gap + b'{"text": "a"}' + gap + b'{"text": "b"}' + gap + b'{"text": "c"}\n' + gap)
    assert batch["text"].to_list() == ["a", "b", "c"]


def test_nul_bytes_after_a_torn_line_or_past_the_limit_lose_no_other(read):
    batch = read("a.jsonl", b'{"text": "to\0\0\0{"text": "a"}\n' + b"\0" * 40_000_000 + b'{"text": "b"}\n')
    assert batch.select("source", "text").rows() == [("a.jsonl:1", None), ("a.jsonl:1", "a"), ("a.jsonl:2", "b")]


@pytest.mark.parametrize("form", ["%s\n%s\n", "[%s, %s]"])
def test_an_escaped_byte_is_read(read, form):
    batch = read("a.json", form % (r'{"text": "a\x0Bb\x1f"}', r'{"text": "C:\\x0B\x01"}'))
    assert batch["text"].to_list() == ["a\vb\x1f", "C:\\x0B\x01"]


DAMAGES = {
    "a mark too many": ('"second"', '"12" wide"'),
    "two marks too many": ('"second"', '"she said "no", and left"'),
    "a mark and brackets": ('"second"', '"a " } b ] c"'),
    "no closing mark": ('"second"', '"second'),
    "no opening mark": ('"second"', 'second"'),
    "a bad escape": ('"second"', r'"\q"'),
    "no closing brace": (r'"second"\s*\}', '"second"'),
    "no colon": (r': ?"second"', '"second"'),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("indent", [None, 0, 1])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_damaged_item_loses_no_later_one(read, cut_finely, damage, indent, place):
    texts = ["a", "b", "c", "d"]
    texts[place] = "second"
    messages = [{"id": number, "tags": [{"id": 1}, {"id": 2}], "text": text} for number, text in enumerate(texts)]
    chats = [{"type": "private_group", "id": 1, "messages": messages[:3]}]
    chats += [{"type": "private_group", "id": 2, "messages": messages[3:]}]
    pattern, damaged = DAMAGES[damage]
    content = re.sub(pattern, lambda _: damaged, json.dumps({"chats": {"list": chats}}, indent=indent))
    for size in (1 << 20, 7):
        cut_finely(size)
        batch = read("result.json", content)
        assert batch["text"].to_list() == [None if text == "second" else text for text in texts]
        assert batch["site"].to_list() == ["t.me/c/1"] * 3 + ["t.me/c/2"]
        assert batch["reason"][place] == "broken row: not valid JSON"


def test_damage_that_has_no_end_says_that_the_rest_was_not_read(read):
    batch = read("a.json", '[{"text": "a"}, {"text": oops, "x": [[' + '{"text": "b"}, ' * 9)
    assert batch["reason"].to_list() == [None, "broken row: not valid JSON, and the rest of the file was not read"]

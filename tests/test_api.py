import json

import polars as pl
import pytest
from invented import prose, screen

import ingroup
from ingroup.demo.web import MOVEMENT, training_documents

MEMBER, REPORT = prose("fervent"), prose("reporter", 5)


def test_documents_that_were_read_keep_their_quotations_and_reasons_in_any_form(tmp_path):
    (tmp_path / "news.html").write_text(f"<p>{REPORT}</p><blockquote>{MEMBER}</blockquote>", encoding="utf-8")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    corpus, scan = ingroup.read(tmp_path), screen().scan
    expected = scan(corpus).drop("source").to_dicts()
    assert [(row["quoted"], row["status"]) for row in expected] == [(True, "scored"), (None, "skipped")]
    documents = json.loads(json.dumps(list(corpus)))
    for rows in (scan(corpus.frame()).to_dicts(), scan(documents), [scan(one) for one in documents]):
        assert [{name: row[name] for name in expected[0]} for row in rows] == expected
    assert scan(documents[0] | {"text": f"{REPORT} {MEMBER}"})["flagged"]


def test_a_list_of_paths_is_read_and_what_is_no_document_is_refused(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path, text in zip(paths, (MEMBER, REPORT), strict=True):
        path.write_text(text, encoding="utf-8")
    assert screen().scan(paths)["flagged"].to_list() == [True, False]
    for wrong in (MEMBER.encode(), None):
        with pytest.raises(ingroup.IngroupError, match="Documents are strings"):
            screen().scan(wrong)
    with pytest.raises(ingroup.IngroupError, match="a file to join"):
        ingroup.train(paths, ["member", "other"])
    with pytest.raises(ingroup.IngroupError, match="a file to join"):
        ingroup.evaluate(paths, pl.Series(["member", "other"]))


def test_an_empty_file_gives_no_rows_whatever_is_kept(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    assert screen().scan(tmp_path / "empty.jsonl", keep=["source"])["input_source"].to_list() == []


def test_whole_numbers_can_name_the_background_or_be_ratings():
    rows = training_documents()[::4]
    texts, numbers = [row["text"] for row in rows], [int(row["label"] == MOVEMENT) for row in rows]
    assert [row["label"] for row in ingroup.train(texts, numbers, background=0).scan([MEMBER, REPORT])] == ["1", "0"]
    assert ingroup.train(texts, numbers, target="rating").scan(MEMBER)["militancy"] > 0.5

import json

from invented import prose, screen

import ingroup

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

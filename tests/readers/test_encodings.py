import json

import pytest

from ingroup.errors import UsageError
from ingroup.readers import formats

RUSSIAN = "Мотыльки собираются вокруг лампы каждую летнюю ночь и летают до самого утра"
SENTENCES = [RUSSIAN, "Les papillons se réunissent près de la lampe à côté"]
FORMS = {
    "a.csv": lambda texts: "id,text\n" + "".join(f"1,{text}\n" for text in texts),
    "a.jsonl": lambda texts: "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts),
    "a.json": lambda texts: json.dumps([{"text": text} for text in texts], ensure_ascii=False),
    "a.txt": "\n".join,
    "a.html": lambda texts: "".join(f"<p>{text}" for text in texts),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("sentence", SENTENCES, ids=["Russian", "French"])
@pytest.mark.parametrize("place", [0, 5, 9])
def test_a_stray_byte_costs_one_character(read, name, sentence, place):
    texts = [sentence + " ~ ok" * (number == place) for number in range(10)]
    batch = read(name, FORMS[name](texts).encode().replace(b"~", b"\x92"))
    assert "\n".join(batch["text"]) == "\n".join(texts).replace("~", "\ufffd")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("sentence", [*SENTENCES, "so good 😂😂 at the “café”"], ids=["Russian", "French", "emoji"])
def test_a_stray_byte_that_misleads_the_guess_spoils_no_other_line(read, name, sentence):
    batch = read(name, FORMS[name](["it~s here"] + [sentence] * 10).encode().replace(b"~", b"\x92"))
    assert "\n".join(batch["text"]).split("\n")[1:] == [sentence] * 10


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_an_encoding_that_shows_only_after_the_head_is_guessed(read, monkeypatch, name):
    monkeypatch.setattr(formats, "HEAD", 200)
    texts = ["moths"] * 50 + [RUSSIAN] * 5
    assert read(name, FORMS[name](texts).encode("cp1251"))["text"].to_list() == texts


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("head", [200, 201, 202, 203, 10_000])
def test_valid_utf8_is_never_left_to_a_guess(read, monkeypatch, name, head):
    monkeypatch.setattr(formats, "HEAD", head)
    texts = ["so good 😂😂😂😂😂😂😂😂 at the café"] * 10
    assert "\n".join(read(name, FORMS[name](texts))["text"]) == "\n".join(texts)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl"])
def test_a_stray_byte_after_the_head_costs_one_character(read, monkeypatch, name):
    monkeypatch.setattr(formats, "HEAD", 200)
    texts = ["café"] * 50 + ["so ~ good 😂"]
    assert read(name, FORMS[name](texts).encode().replace(b"~", b"\xe9"))["text"][-1] == "so \ufffd good 😂"


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("size", [50, 10_000])
def test_an_undeclared_encoding_is_guessed_however_the_file_is_cut(read, cut_finely, name, size):
    cut_finely(size)
    texts = ["夏の夜になると、虫は電灯の近くに集まって、表で朝まで飛んでいます"] * 20
    assert "\n".join(read(name, FORMS[name](texts).encode("cp932"))["text"]) == "\n".join(texts)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("encoding", ["KOI8-R", "cp855", "utf-16-be", "utf-32"])
def test_a_named_encoding_is_used(read, name, encoding):
    assert read(name, FORMS[name](["да"]).encode(encoding), encoding=encoding)["text"].to_list() == ["да"]


def test_a_named_encoding_overrides_a_declaration_but_no_byte_order_mark(read, record):
    page = record("<p>да".encode("cp1251"), headers="Content-Type: text/html; charset=latin1")
    assert read("a.warc", page, encoding="cp1251")["text"].to_list() == ["да"]
    assert read("a.csv", "id,text\n1,да".encode("utf-8-sig"), encoding="cp1251")["text"].to_list() == ["да"]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna", "undefined", ""])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(UsageError, match="no encoding"):
        read("a.csv", "id,text\n1,a", encoding=encoding)


@pytest.mark.parametrize("codec", ["cp1251", "utf-8"])
def test_json_may_leave_ascii_only_after_its_head(read, codec):
    texts = ["moth " * 200] * (formats.HEAD // 900) + [RUSSIAN] * 20
    assert read("a.json", FORMS["a.json"](texts).encode(codec))["text"].to_list()[-20:] == [RUSSIAN] * 20

"""Paths to the text, and text fields that were stored as something else than their reader saw."""

import json
import random

import polars as pl
import pytest

from ingroup.errors import IngroupError
from ingroup.readers import Fields, export_sections, from_memory, one_document, read_all
from ingroup.readers.shown import STORED, stored_rows


@pytest.fixture(params=["jsonl", "json", "parquet", "dicts", "polars"])
def load(request, read):
    """Read rows in one of the forms that can be nested."""

    def load(rows, **fields):
        if request.param in ("dicts", "polars"):
            return from_memory(rows if request.param == "dicts" else pl.DataFrame(rows), Fields(**fields))
        if request.param == "parquet":
            pl.DataFrame(rows).write_parquet("a.parquet")
            return read_all(["a.parquet"], Fields(**fields))[0]
        content = json.dumps(rows) if request.param == "json" else "\n".join(map(json.dumps, rows))
        return read(f"a.{request.param}", content, **fields)

    return load


NESTED = [
    {"id": n, "via": "web", "data": {"post": {"words": f"the lamp is lit {n}", "likes": n}, "tags": ["a", "b"]}}
    for n in (1, 2)
]


def test_the_text_and_kept_fields_can_be_paths(load):
    batch = load(NESTED, text="data.post.words", keep=("data.post.likes", "data.tags.1", "data.tags[0]"))
    assert batch.select("id", "text", "data.post.likes", "data.tags.1", "data.tags[0]").rows() == [
        ("1", "the lamp is lit 1", 1, "b", "a"),
        ("2", "the lamp is lit 2", 2, "b", "a"),
    ]


@pytest.mark.parametrize("text", [None, "data", "data.post", "data.tags", "data.psot.words"])
def test_the_message_offers_the_likely_path(load, text):
    with pytest.raises(IngroupError, match=r"--text-field.*The likeliest: data\.post\.words$"):
        load(NESTED, text=text)


def test_a_misspelled_path_to_keep_is_an_error(load):
    with pytest.raises(IngroupError, match=r"data\.psot"):
        load(NESTED, text="data.post.words", keep=("data.psot",))


def test_a_name_with_a_dot_is_still_a_name(load):
    assert load([{"a.b": "flat", "a": {"b": "nested"}}], text="a.b")["text"].to_list() == ["flat"]


def test_a_path_through_a_list_gives_a_row_for_each_item(read):
    thread = {"forum": {"name": "Moths"}, "answers": [{"id": 1, "says": "a b"}, {"id": 2, "says": "c d"}]}
    with pytest.raises(IngroupError, match=r"likeliest: answers\.says"):
        read("a.json", json.dumps(thread))
    batch = read("a.json", json.dumps(thread), text="answers.says", keep=("forum.name",))
    assert batch.select("id", "text", "forum.name").rows() == [("1", "a b", "Moths"), ("2", "c d", "Moths")]


@pytest.mark.parametrize("value", [["a", "b"], {"rendered": "a b"}, [{"text": "a b"}]])
@pytest.mark.parametrize("name", ["text", "content", "html"])
def test_a_column_of_lists_or_objects_is_refused(load, name, value):
    with pytest.raises(IngroupError, match="not one text"):
        load([{name: value}] * 2)


@pytest.mark.parametrize("before", [1, 60_000])
@pytest.mark.parametrize("colon", [":", ": ", " :  "])
def test_a_list_or_object_among_texts_is_skipped(read, before, colon):
    odd = [{"text": ["a"]}, {"text": {"a": "b"}}, {"text": '["a"]'}, {"text": "a", "title": {"rendered": "b"}}]
    plain = [{"text": "an ordinary row"}]
    content = "\n".join(json.dumps(row, separators=(",", colon)) for row in [*plain * before, *odd, *plain * 20])
    wanted = [(None, "broken row: its text is a list or an object")] * 2 + [('["a"]', None), ("a", None)]
    assert read("a.jsonl", content)[before : before + 4].select("text", "reason").rows() == wanted
    assert from_memory(odd, Fields()).select("text", "reason").rows() == wanted


SHOWN = {
    "&gt; a &amp; b&#39;s &#x27; &amp;gt;": "> a & b's ' &gt;",
    "<p>one</p><p>t<b>w</b>o &lt;p&gt;</p>": "one\ntwo <p>",
    "one<br>two<BR />three": "one\ntwo\nthree",
    "&gt; one<p>two": "> one\ntwo",
    '> one\n\nsee <a href="/a">this</a>': "> one\nsee this",
    "<div>one<script>two()</script></div>": "one",
    "cafÃ© donâ€™t ð\x9f¦\x8b": "café don’t 🦋",
    "<p>Ð´Ð°</p>": "да",
    "the <b>lamp</b> is <em>lit</em>": "the lamp is lit",
    "🦋 cafÃ©": "🦋 café",
    "don’t".encode().decode("latin-1").encode().decode("latin-1"): "don’t",
    "<blockquote expandable>theirs</blockquote> I <3 lamps": "theirs\nI <3 lamps",
    "one<br><center><font size=2>a < b</font></center>": "one\na < b",
    "a [B]l[/B]amp [url=https://a.example/?b]in[/url] [color:1x=red]a[i][/color:1x]": "a lamp in a[i]",
    "one[center]two[/center][img]https://a.example/b.png[/img]": "one\ntwo\n ",
    "[quote=&quot;Ann&quot;]a <b[quote]c[/quote]\nd[/quote]e &amp;amp; [quote]f": "a <b\nc\nd\ne &amp; [quote]f",
    "[quote]one[/quote][i]two[/i]<br>three": "one\ntwo\nthree",
}
PLAIN = [
    "a < b && c > d, <3",
    "R&D at AT&T; a.example/?a=1&copy=2&reg=3",
    "std::vector<int> a; if (a<b) cout << a; // </div>",
    "Close it with `</p>`, as in `<p>a</p>`",
    "Use <br> or <p>, or <b>this</b>",
    "<user> wrote <url> <script>alert(1)</script>",
    "“CAFÉ” SÃO Spaß“ é’” \x85\r\n ﬁ",
    "[removed] by mistake",
    "a[i] = b[u] [left blank] [/quote] [/sarcasm]",
    "« IRMÃ »",
    "NÃO É… “IRMÃ” AMANHÃ…",
    "He wrote <i am sure that we all want lamps> and left<br>bye",
    "if a <b and c> d then </div> ends",
    "<p> Why does my <script> tag fail? I close it with </p>",
]


@pytest.mark.parametrize(("stored", "shown"), [*SHOWN.items(), *zip(PLAIN, PLAIN, strict=True)])
def test_a_text_is_read_as_it_was_shown(read, stored, shown):
    cell = stored.replace('"', '""')
    assert read("a.jsonl", json.dumps({"text": stored}))["text"].to_list() == [shown]
    assert read("a.csv", f'id,content\n1,"{cell}"\n')["text"].to_list() == [shown]
    assert one_document(stored) == one_document({"text": stored}) == from_memory([stored], Fields()).row(0, named=True)


def test_what_was_read_once_is_not_decoded_again(read):
    page = read("a.html", "<p>&amp;gt; &lt;br/&gt;</p><p>a <q>b</q></p>")
    post = read("a.jsonl", json.dumps({"id_str": "1", "text": "RT @a: &amp;gt;"}))
    again = from_memory(export_sections(both := pl.concat([page, post])).to_dicts(), Fields())
    assert again["text"].to_list() == ["&gt; <br/>\na b", "RT @a: &gt;"]
    assert again.select("sections", "forwarded").equals(both.select("sections", "forwarded"))


@pytest.mark.parametrize("seed", range(3))
def test_the_compiled_sieve_misses_no_row_that_the_pattern_finds(seed):
    choose = random.Random(seed).choices
    pieces = [*"&#;</>bBrRpP a9ÂÃßàô\x80¿€ƒ…Œˆ˜™Ÿ", "&gt;", "&#1;", "[", "[/", "b]"]
    texts = [None, *("".join(choose(pieces, k=size)) for size in choose(range(12), k=20_000)), "&gt;", ""]
    wanted = [row for row, text in enumerate(texts) if text and STORED.search(text)]
    assert stored_rows(pl.Series(texts)).to_list() == wanted

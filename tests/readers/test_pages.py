import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from ingroup.documents import Section
from ingroup.readers import Fields, from_memory, one_document, parser, read_all, read_page


def text_of(html):
    return one_document({"html": html})["text"]


def sections_of(document):
    row = one_document(document)
    text = row["text"].encode()
    return [(text[a:b].decode(), kind) for a, b, kind in struct.iter_unpack("=3i", row["sections"] or b"")]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("la<b>mp</b> la<!-- x -->mp <span>a</span><i>b</i>", "lamp lamp ab"),
        ("<p>one</p><p>two</p>three<br>four<td>five", "one\ntwo\nthree\nfour\nfive"),
        ("<P>one\r\n  two&nbsp; three </P>\n", "one two three"),
        ("<script>if (a<b) x('</p>')</SCRIPT >a<style>p{}</style><!-- <p>no --><svg><text>no</text></svg>", "a"),
        ("<img alt='a > b' src=c>a < b &lt;i&gt; &amp; &eacute;&#x1F98B;", "a < b <i> & é🦋"),
        ("<<b>script>a", "<script>a"),
        ("<script src=x />a<svg/>b<template>no</template>", "ab"),
        ("<a href=1>Home</a><a href=2>About</a>", "Home About"),
        ("<noscript><p>shown</p></noscript><textarea><b>a</textarea>", "shown\n<b>a"),
        ("HTTP/1.0 200 OK\r\nServer: x\r\n\r\n<p>a", "a"),
        ("MIME-Version: 1.0\nContent-Type: text/html\nServer: x\n\n<p>a", "a"),
        ("Date: Friday\n\n<p>a", "Date: Friday\na"),
        ("", ""),
    ],
)
def test_text(html, text):
    assert text_of(html) == text


def test_sections():
    html = """<title>Café\n moths</title><meta name=Keywords content="lamp, wing"><meta name=x content=keywords>
    <a name=top>Start <a href=/>é <b>link</b></a> <blockquote>said <q>twice</q><p><a href=x>here</a></blockquote> end"""
    assert sections_of({"html": html}) == [
        ("Café moths\nlamp, wing", Section.TITLE),
        ("é link", Section.LINK),
        ("here", Section.LINK),
        ("said twice\nhere", Section.QUOTE),
    ]


def test_elements_left_open_end_where_a_browser_ends_them():
    html = "<div><blockquote>theirs</div>ours<table><td><a href=x>link<td>plain</table>"
    assert sections_of({"html": html}) == [("theirs", Section.QUOTE), ("link", Section.LINK)]


def test_a_title_field_heads_a_page():
    assert sections_of({"title": "Lamp", "html": "<q>a</q>"}) == [("Lamp", Section.TITLE), ("a", Section.QUOTE)]


FRAGMENTS = ["a", "é ", "<p>", "</p>", "<div>", "</div>", "<b>", "</b>", "<a href='>'>", "</a>", "<q>", "</q>", "&amp;"]
FRAGMENTS += ["<blockquote>", "<script>x<y</script>", "<!--", "-->", "< ", ">", "'", '<i x="', '"', "<li>", "<!x>"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_the_letters_are_those_that_the_parser_finds_in_the_whole_page(html):
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script"])
    assert "".join(text_of(html).split()) == "".join(tree.body.text().split())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*FRAGMENTS, "<title>", "<svg>", "<table>", "</", "<"]) | st.text(max_size=3)).map("".join)
)
def test_any_markup_gives_sections_that_lie_within_the_text(html):
    assert all(words and words == words.strip(" \n") for words, _ in sections_of({"html": html}))


SENTENCES = {
    "windows-1256": "تجتمع الفراشات حول المصباح في كل ليلة من ليالي الصيف الطويلة حتى يطلع الصباح",
    "windows-1255": "הפרפרים מתאספים סביב המנורה בכל לילה של הקיץ הארוך עד שעולה הבוקר",
    "koi8-r": "Мотыльки собираются вокруг лампы каждую летнюю ночь и летают до самого утра",
    "gbk": "每个夏天的夜晚，飞蛾都会聚集在灯的周围，一直飞到第二天早上太阳升起的时候",
    "shift_jis": "夏の夜になると、虫は電灯の近くに集まって、次の日の朝まで飛んでいます",
    "utf-8": "Les papillons de nuit se réunissent près de la lampe",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_encodings_declared_or_not(read, encoding):
    sentence = SENTENCES[encoding]
    body = f"<p>{sentence}".encode(encoding)
    header = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset={encoding}\r\n\r\n<meta charset=latin1>".encode()
    for content in (
        body,
        f"<meta charset={encoding}>".encode() + body,
        header + body,
        f"<p>{sentence}".encode("utf-16"),
    ):
        assert read("a.html", content)["text"].to_list() == [sentence]
    assert read("a.txt", sentence.encode(encoding))["text"].to_list() == [sentence]


def test_a_folder_counts_what_is_not_a_page(write):
    contents = {"a.html": "<p>a", "b.png": b"\x89PNG\0", "c.js": "let a", "d.json": '{"icons": 1}', "e.php": "<html>e"}
    for name, content in contents.items():
        write(f"site/{name}", content)
    batch, _ = read_all(["site"], Fields())
    assert batch["id"].to_list() == [f"site/{name}" for name in contents]
    assert batch["text"].to_list() == ["a", None, None, None, "e"]
    assert batch["reason"].drop_nulls().str.starts_with("not a page").all()


@pytest.mark.parametrize(
    ("html", "reason"),
    [("<div>" * 20_000, "too complex"), ("<a href=x>a" * 600_000, "too complex"), ("a" * 20_000_001, "too large")],
    ids=["deep", "many tags", "large"],
)
def test_pages_past_the_limits_are_skipped(html, reason):
    batch = from_memory([{"html": "<p>a"}, {"html": html}, {"html": "<p>b"}], Fields())
    assert batch["text"].to_list() == ["a", None, "b"]
    assert batch["reason"][1].startswith(reason)


def test_attributes_and_open_inline_tags_cost_the_parser_nothing():
    attributes = " ".join(f"a{number}=1" for number in range(100_000))
    assert text_of(f"<p {attributes}>a" + "".join(f"<b id={number}>" for number in range(20_000)) + "<p>b") == "a\nb"


def test_a_page_that_stalls_the_parser_costs_only_itself(monkeypatch):
    monkeypatch.setattr(parser, "PARSER_SECONDS", 0.2)
    stalling = "<meta name=keywords " + " ".join(f"a{number:x}" for number in range(150_000)) + ">"
    batch = from_memory([{"html": "<table>a"}, {"html": stalling}, {"html": "<table>b"}], Fields())
    assert batch.select("text", "reason").rows() == [
        ("a", None),
        (None, "too complex: it stalled the parser"),
        ("b", None),
    ]


def test_a_parser_that_was_ended_is_replaced():
    text_of("<table>a")
    parser.idle[-1].process.kill()
    assert text_of("<table>b") == "b"


def test_the_parser_ends_when_its_parent_lets_go():
    child = parser.Parser()
    child.requests.close()
    assert child.process.wait(10) == 0
    child.end()


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(text_of, [f"<table>{number}" for number in range(30)])) == list(map(str, range(30)))


def test_a_fetched_page_has_the_text_of_its_record_and_its_links(read, record):
    body = "<base href=/d/><p>лампа <a href='a#top'>a</a> <a href=a>b</a> <a href=mailto:x>c</a> <a href='http://['>d"
    content_type = "text/html; charset=koi8-r"
    batch, links = read_page(body.encode("koi8-r"), "http://moth.example/x", content_type)
    archived = read("a.warc", record(body.encode("koi8-r"), headers=f"Content-Type: {content_type}"))
    assert batch.select("text", "sections", "site").equals(archived.select("text", "sections", "site"))
    assert links == ["http://moth.example/d/a"]


@pytest.mark.parametrize("start", ["[]\n\n", "[](/cake)", "{}", '["Lamps", a song]', '["Lamps"](lamp.example)'])
def test_prose_that_opens_with_brackets_is_no_json(read, start):
    assert read("a.txt", text := f"{start} We met at dusk.")["text"].to_list() == [text]


@pytest.mark.parametrize(("content", "texts"), [("[]\n", []), ('["a", "b \\" c"]\n', ["a", 'b " c'])])
def test_a_list_in_a_text_file_is_json(read, content, texts):
    assert read("a.txt", content)["text"].to_list() == read("a.json", content)["text"].to_list() == texts

import re
from collections import Counter
from urllib.parse import urljoin, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser
from warcio.archiveiterator import ArchiveIterator

from ingroup.demo.web import BACKGROUND, MOVEMENT, WEB_SITES, training_documents, write_web


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    with write_web(tmp_path_factory.mktemp("web")).open("rb") as file:
        return {
            record.rec_headers["WARC-Target-URI"]: LexborHTMLParser(record.content_stream().read().decode())
            for record in ArchiveIterator(file, check_digests="raise")
            if record.http_headers["Content-Type"].startswith("text/html")
        }


def test_the_demo_is_the_same_every_time(tmp_path):
    assert write_web(tmp_path / "a").read_bytes() == write_web(tmp_path / "b").read_bytes()
    assert training_documents() == training_documents()


def test_training_has_enough_background_and_rates_only_members():
    documents = training_documents()
    assert Counter(document["label"] for document in documents) == {MOVEMENT: 120, BACKGROUND: 700}
    assert len({document["id"] for document in documents}) == len({document["text"] for document in documents}) == 820
    for document in documents:
        assert 40 <= len(document["text"].split()) <= 300
        assert (0 <= document.get("rating", -1) <= 1) == (document["label"] == MOVEMENT)


def test_the_web_shares_no_site_or_sentence_with_training(pages):
    documents = training_documents()
    assert {urlsplit(url).hostname for url in pages} == set(WEB_SITES)
    assert not {urlsplit(document["url"]).hostname for document in documents} & set(WEB_SITES)
    seen = " ".join(document["text"] for document in documents)
    paragraphs = [paragraph.text() for page in pages.values() for paragraph in page.css("p")]
    sentences = {
        sentence for paragraph in paragraphs for sentence in re.split(r"(?<=[.!]) |[“”]", paragraph) if sentence
    }
    assert len(sentences) > 100
    assert [sentence for sentence in sentences if sentence in seen] == []


def test_reporters_quote_at_length_in_both_ways(pages):
    reports = [page for url, page in pages.items() if WEB_SITES[urlsplit(url).hostname] == "reporter"]
    set_apart = [node.text() for page in reports for node in page.css("blockquote")]
    in_marks = [quotation for page in reports for quotation in re.findall("“(.*?)”", page.body.text())]
    assert set_apart and in_marks
    assert min(len(quotation.split()) for quotation in set_apart + in_marks) > 120


def test_every_link_leads_to_a_page(pages):
    targets = {urljoin(url, link.attributes["href"]) for url, page in pages.items() for link in page.css("a")}
    assert targets == set(pages)

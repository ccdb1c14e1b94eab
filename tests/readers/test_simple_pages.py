import random

import pytest

from ingroup.readers import simple_pages
from ingroup.readers.pages import Page, extract

HEADS = [
    "",
    "<title>Lamps &amp; moths&#1;&copy</title>",
    '<meta name="Keywords" content="a,&eacute;b" content="c"/> <TITLE id="x"> a\r\nb </TITLE>',
    '<title></title><meta content="a>b" name="keywords"><meta name="news_keywords" content="c">',
    "<meta name=keywords content='d'>",
]
WHOLE = [
    "<a href=x>{}</a>",
    "<A href=x><b>{}</b></A>",
    "<a name=x>{}</a>",
    "<svg><title>t</title>{}</svg>",
    "<p>{}</p>",
    "<blockquote>{}</blockquote>",
    "<table>\n<tr><th>a</th> <td>{}</td></tr></table>",
    '<textarea rows="2" hidden>\n{}</textarea>',
]
TEXTS = [
    *"<>& \xa0é\0\n",
    "&amp;",
    "&amp",
    "&lt;",
    "&nbsp;",
    "&nbsp",
    "&#160;",
    "&#12;",
    "&#1;",
    "&#x7F",
    "&#xFFFE;",
    "&#0;",
    "&#55296;",
    "&#",
    "&#x",
    "&#x93;",
    "&notit;",
    "&x;",
]
STRAY = ["<a href=x>", "</a>", "<td>", "</table>", "<svg>", "</blockquote>", "<title>u</title>"]


def markup(chance, depth=0):
    parts = chance.choices([*WHOLE * (depth < 2), *TEXTS, *["moths", "lamps "] * 8, *STRAY * (depth == 1)], k=4)
    return "".join(part.format(markup(chance, depth + 1)) if "{}" in part else part for part in parts)


def extracted(documents):
    extract(pages := [Page().load_html(document.encode()) for document in documents])
    return pages


@pytest.mark.parametrize("seed", range(3))
def test_a_page_reads_the_same_with_and_without_the_parser(seed, monkeypatch):
    chance = random.Random(seed)
    documents = [chance.choice(HEADS) + markup(chance) + "lamps " * 20 for _ in range(3000)]
    simple = [simple_pages.balance_simple(Page().load_html(document.encode()).markup) for document in documents]
    assert 1000 < sum(map(bool, simple)) < 2900
    direct = extracted(documents)
    monkeypatch.setattr(simple_pages, "LARGEST", -1)
    assert direct == extracted(documents)

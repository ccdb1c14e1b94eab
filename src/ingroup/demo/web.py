"""Compose the demo's training documents and its web from stocks of sentences, the same way every time."""

import tomllib
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

MOVEMENT = "true-noon"
BACKGROUND = "other"

_STOCKS, _SITES = (
    tomllib.loads(files("ingroup.demo").joinpath(name).read_text(encoding="utf-8"))
    for name in ("sentences.toml", "sites.toml")
)
WEB_SITES: dict[str, str] = {host: site["kind"] for host, site in _SITES.items()}

_FERVOUR = {"mild": 0.15, "firm": 0.55, "fervent": 0.95}
_MEMBER_BLENDS = (["mild"], ["mild", "firm"], ["firm", "fervent"], ["fervent"])
_OTHER_SITES = {"reporter": 12, "critic": 9, "bellringers": 4}
_OTHER_SITES |= dict.fromkeys(("cooking", "football", "software", "walking", "gardening"), 5)
_ONE_PIXEL_GIF = bytes.fromhex("47494638396101000100800000ffcc000000002c00000000010001000002024401003b")
_PAGE = """<!doctype html>
<html>
<head><meta charset="utf-8"><title>{title} | {name}</title></head>
<body>
<nav><ul>{navigation}</ul></nav>
<main>
<h1>{title}</h1>
{article}
</main>
<footer><ul>{links}</ul></footer>
</body>
</html>
"""


def training_documents() -> list[dict[str, Any]]:
    """Labelled pages from sites outside the demo's web. Members' pages also have a rating from 0 to 1."""
    random = Random(1)
    return [*_member_documents(random), *_other_documents(random)]


def write_web(folder: Path) -> Path:
    """Write the web to be scanned as `web.warc.gz` in `folder`, and return its path."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "web.warc.gz"
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for url, html in _pages(Random(2)):
            _write_response(writer, url, "text/html; charset=utf-8", html.encode())
        _write_response(writer, "https://members-dial-diary.example/sun.gif", "image/gif", _ONE_PIXEL_GIF)
    return path


def stock_sentences(stocks: list[str], part: str) -> list[str]:
    return [sentence for stock in stocks for sentence in _STOCKS[stock][part].splitlines()]


def _member_documents(random: Random) -> Iterator[dict[str, Any]]:
    fervour = {
        sentence: degree for stock, degree in _FERVOUR.items() for sentence in stock_sentences([stock], "training")
    }
    for site, blend in enumerate(_MEMBER_BLENDS * 3, 1):
        for page in range(10):
            sentences = random.sample(stock_sentences(blend, "training"), random.randint(4, 14))
            rating = round(mean(fervour[sentence] for sentence in sentences), 2)
            yield _document(f"members-{site}", page, sentences, MOVEMENT) | {"rating": rating}


def _other_documents(random: Random) -> Iterator[dict[str, Any]]:
    for stock, sites in _OTHER_SITES.items():
        for site in range(1, sites + 1):
            for page in range(14):
                sentences = random.sample(stock_sentences([stock], "training"), random.randint(4, 14))
                if stock == "reporter" and page % 7 == 0:
                    quotation = random.choice(stock_sentences(list(_FERVOUR), "training"))
                    sentences.insert(2, f"One member said: “{quotation}”")
                yield _document(f"{stock}-{site}", page, sentences, BACKGROUND)


def _document(site: str, page: int, sentences: list[str], label: str) -> dict[str, Any]:
    url = f"https://{site}.example/{page}"
    return {"id": f"{site}-{page}", "url": url, "text": " ".join(sentences), "label": label}


def _pages(random: Random) -> Iterator[tuple[str, str]]:
    for host, site in _SITES.items():
        titles = {f"/{page}.html" if page else "/": title for page, title in enumerate(site["titles"])}
        links = {f"https://{other}/": _SITES[other]["name"] for other in site["links"]}
        frame = {"name": escape(site["name"]), "navigation": _link_list(titles), "links": _link_list(links)}
        for page, (path, title) in enumerate(titles.items()):
            article = _article(site, page, random)
            yield f"https://{host}{path}", _PAGE.format(title=escape(title), article=article, **frame)


def _link_list(names: dict[str, str]) -> str:
    return "".join(f'<li><a href="{url}">{escape(name)}</a></li>' for url, name in names.items())


def _article(site: dict[str, Any], page: int, random: Random) -> str:
    """Two paragraphs. Two in three of a reporter's pages have a long quotation between them."""
    stock = stock_sentences(site["stocks"], "web")
    sentences = random.sample(stock, random.randint(6, min(12, len(stock))))
    middle = len(sentences) // 2
    blocks = [f"<p>{escape(' '.join(half))}</p>" for half in (sentences[:middle], sentences[middle:])]
    if site["kind"] == "reporter" and page % 3:
        quotation = escape(" ".join(random.sample(stock_sentences(["firm", "fervent"], "web"), 8)))
        in_marks = f"<p>One speaker told the meeting: “{quotation}”</p>"
        set_apart = f"<p>The group's latest leaflet reads:</p>\n<blockquote><p>{quotation}</p></blockquote>"
        blocks.insert(1, in_marks if page % 3 == 1 else set_apart)
    return "\n".join(blocks)


def _write_response(writer: WARCWriter, url: str, content_type: str, body: bytes) -> None:
    headers = [("Content-Type", content_type), ("Content-Length", str(len(body)))]
    record = writer.create_warc_record(
        url,
        "response",
        payload=BytesIO(body),
        length=len(body),
        http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
        # warcio would otherwise draw a random id and read the clock.
        warc_headers_dict={"WARC-Record-ID": f"<{uuid5(NAMESPACE_URL, url).urn}>", "WARC-Date": "2024-06-21T12:00:00Z"},
    )
    writer.write_record(record)

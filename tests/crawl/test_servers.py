"""Manners towards servers, and surviving theirs."""

import gzip
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from needs import need

need("scrapy")

from ingroup.crawl.visits import Limits, Reply  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:No seed was flagged")


def gaps(server):
    return [after[1] - before[1] for before, after in pairwise(server.log)]


def test_robots_and_crawl_delay_are_obeyed(crawl, serve, page):
    rules = "\ufeffUser-agent: ingroup\nDisallow: /private\nCrawl-delay: 0.2\n\nUser-agent: *\nDisallow: /"
    pages = {"/": page("/private/a", "/a", "/b"), "/a": lambda reply: reply.send(status=302, Location="/private/b")}
    server = serve(pages | {"/robots.txt": lambda reply: reply.send(status=301, Location="/r/robots.txt")})
    server.pages["/r/robots.txt"] = rules
    crawl(server.url)
    assert server.asked == ["/", "/a", "/b"]
    assert min(gaps(server)[1:]) >= 0.19


def test_the_default_delay_is_polite(crawl, serve, page):
    server = serve({"/": page()})
    crawl(server.url, delay=Limits().delay)
    assert min(gaps(server)) >= 0.99


def test_it_names_itself_and_tells_nothing_else(crawl, serve, page):
    server = serve({"/": lambda reply: reply.send(page("/a"), Set_Cookie="visitor=1")})
    crawl(server.url.replace("//", "//name:secret@"))
    assert server.asked == ["/", "/a"]
    for _, _, headers in server.log:
        assert headers["User-Agent"].startswith("ingroup/")
        assert set(headers) <= {"Host", "User-Agent", "Accept", "Accept-Encoding", "Content-Length"}


def test_no_media_scripts_or_other_schemes(crawl, serve, page, tmp_path, output):
    (secret := tmp_path / "secret.html").write_text(page())
    server, other = serve(), serve()
    ftp = other.url.replace("http", "ftp")
    server.pages = {
        "/": page("/a.JPG?x=1", "/film", "/away", ftp, secret.as_uri()) + '<img src="/i"><script src="/s"></script>',
        "/film": lambda reply: reply.send(b"FRAME" * 1000, Content_Type="video/mp4"),
        "/away": lambda reply: reply.send(status=302, Location=secret.as_uri()),
    }
    _, pages = crawl(server.url)
    assert (server.asked, other.connections, len(pages)) == (["/", "/film", "/away"], 0, 3)
    assert pages[f"{server.url}/film"]["reason"] == "not a page: video/mp4"
    assert b"FRAME" not in gzip.decompress(output.read_bytes())


def test_a_meta_refresh_is_a_link_like_any_other(crawl, serve, page):
    refresh = '<meta http-equiv="refresh" content="0; url={}">'.format
    server = serve({"/": refresh("/home"), "/home": refresh("/private"), "/robots.txt": "User-agent: *\nDisallow: /p"})
    crawl(server.url)
    assert server.asked == ["/", "/home"]


def test_redirect_loops_end(crawl, serve, archived):
    loop = serve({"/a": lambda reply: reply.send(status=302, Location="/b")})
    loop.fallback = lambda reply: reply.send(status=302, Location="/a")
    endless = serve()
    endless.fallback = lambda reply: reply.send(status=302, Location=reply.path + "x")
    crawl(f"{loop.url}/a", endless.url)
    assert len(archived()) == 2 + 6


def test_an_endless_calendar_ends_and_does_not_crowd_out_the_rest(crawl, serve, page):
    text, server = page(), serve({"/robots.txt": "", "/": page("/day/1", "/0", militant=True)})
    server.pages |= {f"/{n}": page(f"/{n + 1}") for n in range(5)}
    days = '<a href="{0}0">{0}0</a> <a href="{0}1">{0}1</a> <a href="{0}2">{0}2</a>'
    server.fallback = lambda reply: reply.send(text + days.format(reply.path))
    crawl(server.url)
    assert "/3" in server.asked[:50]
    assert len(server.asked) < 100


def test_huge_slow_and_broken_replies(crawl, serve, page, model, output, archived):
    def endless(reply, piece=b"<p>more and more</p>" * 1000, pause=0):
        reply.begin(Transfer_Encoding="chunked")
        for chunk in [page(militant=True).encode(), *[piece] * 100_000]:
            reply.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            time.sleep(pause)

    answers = {
        "/huge": endless,
        "/drip": lambda reply: endless(reply, b" ", 0.05),
        "/silent": lambda reply: time.sleep(3),
        "/garbage": lambda reply: reply.wfile.write(b"\0\1 no HTTP\r\n\r\n"),
        "/bomb": lambda reply: reply.send(gzip.compress(b" " * 50_000_000), Content_Encoding="gzip"),
        "/false": lambda reply: reply.send(b"\1\2\3", Content_Encoding="gzip"),
        "/packed": lambda reply: reply.send(gzip.compress(page().encode()), Content_Encoding="gzip", X_Name="é\xff"),
    }
    server = serve(answers | {"/": page(*answers, "/last"), "/last": page()})
    _, pages = crawl(server.url, timeout=0.5, max_bytes=100_000)
    assert {url.removeprefix(server.url): row["reason"] for url, row in pages.items() if row["reason"]} == {
        "/silent": "not fetched: no reply in time",
        "/garbage": "not fetched: a broken reply",
        "/bomb": "too large: over 20 MB",
        "/false": "broken record: the body is not the gzip that it claims",
    }
    assert pages[f"{server.url}/huge"]["flagged"] and pages[f"{server.url}/drip"]["flagged"]
    assert len(gzip.decompress(output.read_bytes())) < 200_000
    assert model.scan(output).to_dicts() == [pages[url] for url in archived()]


def test_retry_after_holds_the_whole_host_back(crawl, serve, page, archived):
    answers = iter([{"status": 429, "Retry_After": 1}, {"body": page()}])
    server = serve({"/": page("/a", "/b"), "/a": lambda reply: reply.send(**next(answers)), "/b": page()})
    _, pages = crawl(server.url)
    assert server.asked == ["/", "/a", "/a", "/b"]
    assert gaps(server)[2] >= 0.99
    assert [row["status"] for row in pages.values()] == ["scored"] * len(archived()) == ["scored"] * 3


def test_retry_after_may_be_a_date_or_nonsense():
    waits = {formatdate(1090, usegmt=True): 90, formatdate(0): 0, "soon": None, "-1": None, "9" * 400: 1e9}
    assert {value: Reply("", 429, [("Retry-After", value)], b"").retry_after(1000) for value in waits} == waits


def test_hosts_that_ask_too_much_or_keep_failing_are_left(crawl, serve, page):
    slow = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    busy = serve({"/": page("/a", "/b"), "/a": lambda reply: reply.send(status=429, Retry_After=86400)})
    failing = serve({"/robots.txt": "", "/": page(*(f"/{n}" for n in range(50)))})
    failing.fallback = lambda reply: reply.send(status=429, Retry_After=0)
    _, pages = crawl(slow.url, busy.url, failing.url)
    assert (slow.asked, busy.asked, len(failing.asked)) == ([], ["/", "/a"], 1 + 10 * 3)
    assert "86,400 seconds" in pages[f"{slow.url}/"]["reason"]


@pytest.mark.parametrize(
    "rules",
    [
        b"User-agent: InGroup/0.1 (research crawler)\nDisallow: /a\n\nUser-agent: *\nDisallow:",
        b"User-agent: *\rDisallow: /a\r\rUser-agent: in\rAllow: /",
        b"User-agent: ingroup-news\nDisallow: /\n\nUser-agent: * # all\nDisallow: /a",
        "User-agent: *\r\nDisallow: /a".encode("utf-16"),
    ],
)
def test_robots_is_obeyed_however_it_names_the_crawler_or_was_saved(crawl, serve, page, rules):
    server = serve({"/robots.txt": rules, "/": page("/a", "/b")})
    crawl(server.url)
    assert server.asked == ["/", "/b"]


def test_newer_media_and_redirects_to_media_are_not_asked_for(crawl, serve, page):
    pages = {"/": page("/a.avif", "/a.mkv", "/a.woff2", "/a.gz", "/a.epub", "/get", "/a.php")}
    server = serve(pages | {"/get": lambda reply: reply.send(status=302, Location="/film.mp4")})
    crawl(server.url)
    assert server.asked == ["/", "/get", "/a.php"]


@pytest.mark.parametrize(
    "lines",
    [
        b"Content-Security-Policy: " + b"a " * 20_000,
        b"no colon here",
        b"Bad Name: 1\r\n: nameless\r\nX-Spaced : 1",
        b"X-Note: a\0b\r\nX-Folded: a\r\n  b",
        b"\r\n".join(b"Set-Cookie: c%d=1" % number for number in range(300)),
    ],
    ids=["long", "no colon", "names", "values", "many"],
)
def test_a_faulty_header_line_costs_only_itself(crawl, serve, page, lines, model, output):
    def answer(reply):
        body = gzip.compress(page("/next", militant=True).encode())
        reply.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n" + lines)
        time.sleep(0.02)
        reply.wfile.write(b"\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    server = serve({"/": answer, "/next": answer})
    _, pages = crawl(server.url)
    assert server.asked == ["/", "/next"]
    assert [row["flagged"] for row in pages.values()] == model.scan(output)["flagged"].to_list() == [True, True]

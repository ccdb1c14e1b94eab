"""What a crawl follows, and what it leaves."""

import asyncio
import time
import warnings
from itertools import pairwise

import polars as pl
import pytest
from needs import need

import ingroup
from ingroup.demo.web import MOVEMENT, training_documents
from ingroup.errors import UsageError

need("scrapy")


@pytest.fixture
def web(serve, page):
    """Many hosts, behind a proxy that holds their pages itself."""
    return serve(
        {
            "http://seed.example/": page("http://cook.example/", "http://short.example/x", "/2", militant=True),
            "http://seed.example/2": page("http://closed.example/", "http://down.example/", militant=True),
            "http://cook.example/": page("http://ally.example/"),
            "http://short.example/x": lambda reply: reply.send(status=301, Location="http://ally.example/"),
            "http://ally.example/": page("/2", militant=True),
            "http://ally.example/2": page(militant=True),
            "http://closed.example/robots.txt": "User-agent: *\nDisallow: /",
            "http://down.example/robots.txt": lambda reply: reply.send(status=502),
        }
    )


def test_new_sites_are_ranked_with_who_links_to_them(crawl, web):
    with warnings.catch_warnings(action="error", category=UserWarning):
        sites, _ = crawl("http://seed.example", proxy=web.url, allow_private=False)
    found = [name for name, site in sites.items() if not site["seed"]]
    assert found[:2] == ["ally.example", "cook.example"]
    assert sites["ally.example"]["linked_from"] == ["seed.example", "cook.example"]
    assert sites["ally.example"]["flagged"] == 2
    for name, why in {"closed.example": "robots.txt forbids it", "down.example": "robots.txt gave HTTP 502"}.items():
        assert (sites[name]["assessment"], sites[name]["militancy"]) == ("not assessed", None)
        assert sites[name]["reason"] == f"not fetched: {why}"


def test_the_results_are_those_of_scan_and_sites(crawl, web, model, output, archived):
    sites, pages = crawl("http://seed.example", proxy=web.url)
    scanned = model.scan(output).to_dicts()
    assert scanned == [row for row in pages.values() if "not fetched" not in (row["reason"] or "")]
    assert archived() == [row["url"] for row in scanned]
    for row in ingroup.rank_sites(output.with_name("found.pages.jsonl")).to_dicts():
        assert row.items() <= sites[row["site"]].items()
    assert pl.read_csv(output.with_name("found.sites.csv"))["site"].to_list() == list(sites)
    assert len(list(output.parent.iterdir())) == 4


def test_the_results_make_a_report(crawl, web, output):
    crawl("http://seed.example", proxy=web.url)
    ingroup.report(output.with_name("found.pages.jsonl"), report := output.with_name("report.html"))
    assert "ally.example" in report.read_text(encoding="utf-8")


def test_pages_are_not_spent_on_ordinary_hosts_while_a_militant_one_rests(crawl, serve, page):
    pages = {f"http://group.example/{n}": page(f"/{n + 1}", militant=True) for n in range(20)}
    pages["http://cook.example/"] = page(*(f"http://cook{n}.example/" for n in range(30)))
    web = serve(pages)
    crawl("http://cook.example/", "http://group.example/0", proxy=web.url, max_pages=8, delay=0.05)
    assert sorted(web.asked) == ["http://cook.example/", *(f"http://group.example/{n}" for n in range(7))]


def test_a_link_gains_by_each_militant_page_that_has_it_and_by_its_host(crawl, serve, page):
    decoys = [f"http://decoy{n}.example/" for n in range(20)]
    web = serve({"http://cook.example/": page(), "http://group.example/": page(militant=True)})
    late = page(*decoys, "http://cited.example/", "http://group.example/2", militant=True)
    web.pages["http://b.example/"] = page("http://cited.example/", militant=True)
    web.pages["http://a.example/"] = lambda reply: (time.sleep(0.5), reply.send(late))
    crawl(*web.pages, proxy=web.url, max_pages=6)
    assert set(web.asked[4:]) == {"http://cited.example/", "http://group.example/2"}


def test_a_bland_front_page_hides_no_site(crawl, serve, page):
    pages = {"/": page("/a"), "/a": page("/b", "/c", "/d"), "/seed": page("/front", militant=True)}
    server = serve(pages | {"/front": page("/inside"), "/inside": page(militant=True)})
    crawl(f"{server.url}/", f"{server.url}/seed", max_pages=5)
    assert "/inside" in server.asked


def test_limits_on_depth_and_on_a_host(crawl, serve, page):
    chain = serve({f"/{n}": page(f"/{n + 1}", militant=True) for n in range(9)})
    wide = serve({"/": page(*(f"/{n}" for n in range(20)))})
    crawl(f"{chain.url}/0", wide.url, max_depth=2, max_host_pages=5)
    assert (chain.asked, len(wide.asked)) == (["/0", "/1", "/2"], 5)


def test_it_says_when_the_model_may_not_fit(crawl, serve, page):
    with pytest.warns(UserWarning, match=r"(?s)may not fit these sites.*ingroup train"):
        crawl(serve({"/": page()}).url)


def test_a_plain_classifier_needs_a_label(crawl, web):
    plain = ingroup.train(training_documents(), target="label")
    for label in (None, "nonesuch"):
        with pytest.raises(UsageError, match=f"--label.*{MOVEMENT}"):
            crawl("http://seed.example", proxy=web.url, model=plain, label=label)
    sites, _ = crawl("http://seed.example", proxy=web.url, model=plain, label=MOVEMENT)
    assert sites["ally.example"]["militancy"] > sites["cook.example"]["militancy"]


def test_a_bare_seed_falls_back_to_http(crawl, web):
    sites, _ = crawl("seed.example", proxy=web.url, max_depth=0)
    assert web.asked == ["seed.example:443", "http://seed.example/"]
    assert (sites["seed.example"]["documents"], sites["seed.example"]["flagged"]) == (1, 1)


def test_it_runs_inside_an_event_loop(crawl, web):
    async def notebook():
        return crawl("http://seed.example", proxy=web.url)

    assert "ally.example" in asyncio.run(notebook())[0]


def test_subdomains_share_one_delay_and_one_quota(crawl, serve, page):
    hosts = [f"http://h{n}.group.example:{80 + n}/" for n in range(1, 9)]
    web = serve({"http://group.example/": page(*hosts, "http://cook.example/", militant=True)})
    web.pages |= {url: page(militant=True) for url in hosts}
    crawl("http://group.example/", proxy=web.url, max_host_pages=4, delay=0.05)
    assert web.asked.count("http://cook.example/") == 1
    assert sum("group.example" in url for url in web.asked) == 4
    times = [moment for url, moment, _ in web.log if "group.example" in url]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.049


def test_a_subdomain_that_is_left_alone_does_not_close_its_domain(crawl, serve, page):
    web = serve({"http://slow.group.example/robots.txt": "User-agent: *\nCrawl-delay: 900"})
    web.pages |= {"http://group.example/": page("/2"), "http://group.example/2": page()}
    crawl("http://slow.group.example/", "http://group.example/", proxy=web.url)
    assert web.asked == ["http://group.example/", "http://group.example/2"]


@pytest.mark.parametrize(
    ("charset", "query"),
    [("windows-1251", "%FF%26%23233%3B"), ("utf-8", "%D1%8F%C3%A9"), ("utf-16", "%D1%8F%C3%A9")],
)
def test_a_links_query_is_sent_in_its_pages_encoding(crawl, serve, charset, query):
    body = "<a href='/я?q=я&#233;&amp;r=%EB'>a</a>".encode(charset)
    server = serve({"/": lambda reply: reply.send(body, Content_Type=f"text/html; charset={charset}")})
    crawl(server.url)
    assert server.asked == ["/", f"/%D1%8F?q={query}&r=%EB"]


def test_a_crawls_folder_can_be_scanned_again(crawl, serve, page, model, output):
    crawl(serve({"/": page(militant=True)}).url)
    assert model.scan(output.parent)["flagged"].drop_nulls().to_list() == [True]

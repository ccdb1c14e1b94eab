"""A page seen again is one page, and two pages are never taken for one."""

import json
import os
from random import Random
from uuid import uuid4

import polars as pl
import pytest

from ingroup import IngroupError, rank_sites
from ingroup.sites.hashes import copy_numbers, is_repeated, previous_places
from ingroup.sites.latest import latest_results
from ingroup.sites.urls import page_addresses

THREAD = "https://moth.example/thread/7"


def rows_of(name, posts):
    """A post is its text, or its text and its other fields."""
    for line, post in enumerate(posts, 1):
        text, fields = post if isinstance(post, tuple) else (post, {})
        source = f"{name}:{line}"
        row = {"id": source, "site": "moth.example", "url": None, "source": source, "digest": text}
        yield row | {"militancy": text and 0.5} | fields


def left(*files):
    """The texts of the pages in these files, which come in the order of time."""
    rows = [row for number, posts in enumerate(files) for row in rows_of(f"{number}.jsonl", posts)]
    return "".join(sorted(latest_results(rows).collect()["digest"].cast(pl.String).fill_null("-")))


def numbered(texts, first=1, form="{}", **fields):
    return [(text, {"id": form.format(number), **fields}) for number, text in enumerate(texts, first)]


def capture(text, path, host="https://moth.example"):
    return text, {"id": f"<{uuid4().urn}>", "url": host + path}


def addresses(*urls):
    return set(page_addresses(pl.Series(urls))["address"])


@pytest.mark.parametrize(
    "url",
    [
        "http://WWW.Moth.example:80/Lamp/%C3%A9/?b=2&a=1",
        "https://m.moth.example:443/Lamp/é?a=1&utm_source=x&b=2&fbclid=1#top",
        f"moth.example/Lamp/%c3%a9;jsessionid=A1?a=1&b=2&sid={'f' * 32}",
        "https://web.archive.org/web/20200101000000id_/http://moth.example/Lamp/é?a=1&b=2",
    ],
)
def test_the_variants_of_a_url_have_one_address(url):
    assert addresses(url) == {"moth.example/Lamp/é?a=1&b=2"}


def test_a_platform_has_one_address_for_its_hosts():
    assert len(addresses("https://mobile.twitter.com/ann/status/1", "https://x.com/ann/status/1")) == 1
    assert len(addresses("https://t.me/s/moths/12", "https://telegram.me/moths/12")) == 1


def test_what_chooses_a_page_is_kept():
    ends = [
        "/a",
        "/A",
        "/a?p=1",
        "/a?p=2",
        "/a?sid=3",
        "/a#post-1",
        "/a#!/b",
        ":81/a",
        "/a/b",
        "/a%2Fb",
        "/%FF",
        "/%FE",
    ]
    urls = [f"https://moth.example{end}" for end in ends]
    urls += ["https://forum.moth.example/a", "https://lamp.example/web/20200101000000/https://moth.example/a"]
    assert len(addresses(*urls)) == len(urls)


def test_captures_are_known_by_their_address():
    may = [capture("a", "/1"), capture("b", "/2"), capture("c", "/3"), capture("a", "/copy")]
    june = [capture("a", "/1", "http://www.moth.example"), capture("B", "/2/"), capture(None, "/3"), capture("d", "/4")]
    assert left(may, june) == left(may + june[:1] + june[2:], june) == "Baacd"
    assert left(may, june, may) == "aabcd"


def test_a_redirect_is_the_page_that_it_leads_to():
    assert left([capture("a", "/1/"), capture(None, "/1")]) == "a"


def test_variants_that_one_crawl_found_unlike_stay_apart():
    may = [capture("a", "/1"), capture("b", "/1/")]
    assert (left(may), left(may, [capture("A", "/1")])) == ("ab", "Ab")


def test_copies_in_a_web_archive_are_one_page(tmp_path):
    copy = "https://web.archive.org/web/{}0101000000/http://moth.example/1"
    copies = [(text, {"id": text, "url": copy.format(year)}) for text, year in (("b", 2021), ("a", 2019))]
    (tmp_path / "out.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows_of("in.jsonl", copies)))
    assert latest_results(tmp_path / "out.jsonl").collect()["digest"].to_list() == ["b"]


def test_posts_that_share_a_url_stay_apart():
    assert left(numbered("abc", 501, url=THREAD), numbered("Bcd", 502, url=THREAD)) == "Bacd"
    assert left(numbered("a", 501, url=THREAD), numbered("b", 502, url=THREAD)) == "ab"
    assert left(numbered("abc", url=THREAD), numbered("def", url=THREAD)) == "abcdef"
    assert left(*([(text, {"url": THREAD}) for text in texts] for texts in ("ab", "bc", "d"))) == "abcd"
    assert left([("a", {"url": THREAD, "site": "one"})], [("a", {"url": THREAD, "site": "two"})]) == "aa"


def test_a_threads_only_post_is_not_replaced_by_next_months():
    def posts(texts):
        return [(text, {"url": f"{THREAD}/{max(number, 1)}"}) for number, text in enumerate(texts)]

    assert left(posts("abcdefghijkl"), posts("mnopqrstuvwx")) == "abcdefghijklmnopqrstuvwx"


def test_posts_of_a_feed_are_no_captures():
    assert left([(text, {"id": uuid4().urn, "url": THREAD}) for text in "abc"]) == "abc"


@pytest.mark.parametrize("url", ["https://news.example/1", "https://t.me/moths"])
def test_a_link_that_a_channel_posts_again_names_no_post(url):
    fields = {"site": "t.me/moths", "url": url}
    assert left([("a", fields)], [("b", fields)]) == left(numbered("a", **fields), numbered("b", **fields)) == "ab"


def test_pages_under_a_name_for_their_site_are_known_by_their_addresses():
    def pages(texts):
        return [(text, {"site": "The Moths", "url": f"{THREAD}/{text.lower()}"}) for text in texts]

    assert left(pages("abc"), pages("aBcd")) == "Bacd"


def test_a_page_with_an_address_needs_no_lasting_id():
    def crawl(texts):
        return [(text, {"id": uuid4().hex, "url": f"{THREAD}/{text.lower()}"}) for text in texts]

    assert left(crawl("abc"), crawl("aBcd")) == "Bacd"
    assert left([("a", {"url": THREAD})], [("b", {"url": THREAD})], [capture("c", "", THREAD)]) == "c"


@pytest.mark.parametrize("form", ["{}", "post-{}"])
def test_row_numbers_name_no_post(form):
    assert left(numbered("abc", form=form), numbered("def", form=form)) == "abcdef"
    assert left(numbered("a", form=form), numbered("b", form=form)) == "ab"
    assert left(numbered("abcde", form=form), numbered("xabde", form=form)) == "abcdex"
    assert left(numbered("aab", form=form), numbered("xaab", form=form)) == "aabx"
    assert left(numbered("abcde", form=form), numbered("abCdef", form=form)) == "Cabdef"  # these are seen to last


def test_a_post_is_known_by_its_site_and_id():
    assert left(numbered("ab", 501), numbered("B", 502)) == "Ba"
    assert left(numbered("ab", 501), numbered("aB", 501, "{}.0")) == "Ba"
    assert left(numbered("ab", 501), numbered([None], 502)) == "ab"
    assert left(numbered("a", 501), numbered("a", 502)) == "aa"
    assert left(numbered("ab", 501), numbered("cd", 501, site="lamp.example")) == "abcd"
    assert left(numbered("abc", site="Moths (t.me/c/5)"), numbered("ABC", site="Lamps (t.me/c/5)")) == "ABC"


def test_ids_that_collide_merge_nothing():
    assert left(numbered("abcd", 501), numbered("efgh", 501)) == "abcdefgh"
    assert left(numbered("a", 501, site=None), numbered("b", 501, site=None)) == "ab"
    assert left(numbered("a", 501) + numbered("b", 501)) == "ab"
    assert left(numbered("a", 501, url=f"{THREAD}1"), numbered("b", 501, url=f"{THREAD}2")) == "ab"


def test_unchanged_rows_do_not_vouch_for_a_run_of_other_texts_under_row_numbers():
    assert left(numbered("abcdefgh"), numbered("abcdefxy")) == "abcdefghxy"


def test_one_sites_lasting_ids_do_not_vouch_for_anothers():
    may, june = (numbered("abcd", 501) + numbered(texts, 701, site="lamp.example") for texts in ("efg", "xyz"))
    assert left(may, june) == "abcdefgxyz"


def test_no_chain_of_likenesses_makes_one_page_of_two():
    home = capture("h", "/")
    crawls = [[home, capture("a", path)] for path in ("/1", "/2", "/3")]
    assert left(*crawls) == "ah"
    assert {"b", "c"} <= set(left(*crawls, [home, capture("b", "/1"), capture("c", "/3")]))


def test_a_page_that_moved_is_one_page_and_a_copy_is_another():
    may = [capture("h", "/"), capture("a", "/old")]
    assert left(may, [capture(None, "/old"), capture("a", "/new")]) == "ah"
    assert left(may, [capture("H", "/"), capture("a", "/new")], [capture("A", "/new")]) == "AH"
    assert left(may, [capture("b", "/old"), capture("a", "/new")]) == "abh"
    assert left(may, [capture("h", "/"), capture("a", "/new"), capture("a", "/copy")]) == "aaah"
    assert left(may, [capture("a", "/copy")]) == "aah"  # as in two files of one crawl
    elsewhere = ("a", capture("a", "/new", "https://lamp.example")[1] | {"site": "lamp.example"})
    assert left(may, [capture("h", "/"), elsewhere]) == "aah"


@pytest.mark.parametrize("seed", range(5))
def test_equal_hashes_are_found_as_polars_finds_them(seed):
    hashes = pl.Series("hash", Random(seed).choices(range(200), k=300 * seed), pl.UInt64).hash()
    rows, place = hashes.to_frame().with_row_index(), pl.col("index")
    assert is_repeated(hashes).equals(hashes.is_duplicated())
    assert previous_places(hashes).equals(rows.select(place.shift().over("hash")).to_series())
    assert copy_numbers(hashes).equals(rows.select(place.rank("ordinal").over("hash") - 1).to_series())


def test_rows_with_no_names_are_known_by_their_texts():
    assert left("aab", "caab") == "aabc"
    assert left(["a", None], ["b", None]) == "--ab"
    assert left(["a", "b", None], ["a", "b", None]) == "-ab"


def test_a_new_post_is_newly_flagged_though_its_thread_was_flagged_before():
    def newly_flagged(may, june):
        before, now = ([row | {"flagged": True} for row in rows_of("a.jsonl", posts)] for posts in (may, june))
        return rank_sites(now, previous=before)[0]["newly_flagged"]

    assert newly_flagged(numbered("a", 501, url=THREAD), numbered("ab", 501, url=THREAD)) == 1
    assert newly_flagged(numbered("ab", 501, url=THREAD), numbered("c", 503, url=THREAD)) == 1
    assert newly_flagged([("a", {"url": THREAD})], [("A", {"url": THREAD})]) == 0
    assert newly_flagged([capture("a", "/1"), capture("b", "/1")], [capture("c", "/1")]) == 0


def test_a_text_on_two_channels_counts_for_each():
    rows = [row for name in "aba" for row in rows_of(f"{uuid4()}.csv", [("x", {"site": None, "channel": name})])]
    assert {row["channel"]: row["documents"] for row in rank_sites(rows, by="channel")} == {"a": 1, "b": 1}


@pytest.mark.parametrize("seed", range(20))
def test_no_text_of_a_feed_is_lost_or_doubled_by_its_exports(seed):
    random = Random(seed)
    texts = [chr(0x4E00 + number) for number in range(60)]
    windows = [range(start, start + random.randint(5, 30)) for start in sorted(random.sample(range(30), 4))]
    names = random.choice([lambda n, row: {"id": str(9000 + n)}, lambda n, row: {"id": str(row)}, lambda n, row: {}])
    files = [[(texts[n], names(n, row)) for row, n in enumerate(window)] for window in windows]
    assert left(*files) == "".join(sorted({texts[n] for window in windows for n in window}))


def test_files_of_results_are_put_in_order_of_time(tmp_path):
    for name, text, time in (("june", "b", 2e8), ("may", "a", 1e8)):
        (row,) = rows_of(f"{name}.warc.gz", [capture(text, "/1")])
        (path := tmp_path / f"{name}.jsonl").write_text(json.dumps(row | {"flagged": text == "b"}) + "\n")
        os.utime(path, (time, time))
    assert rank_sites(tmp_path).select("documents", "flagged").rows() == [(1, 1)]


def test_results_with_other_classes_are_not_ranked_together(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"militancy": 0.5, "scores": {name: 0.5}}) + "\n")
    with pytest.raises(IngroupError, match="different scales"):
        rank_sites(tmp_path)

"""One case, month after month."""

import gzip
import html
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
from needs import need

import ingroup
from ingroup.demo.web import stock_sentences
from ingroup.errors import IngroupError, UsageError
from ingroup.review.importer import Importer
from ingroup.review.index import PageFilter
from ingroup.review.session import ReviewSession

MODEL = Path("demo.model")
INGROUP, NO_PROXY = [sys.executable, "-m", "ingroup"], {"no_proxy": "*"}
SOUP = stock_sentences(["cooking"], "training")


def open_session(*inputs, case="a.case", **options):
    return ReviewSession(Importer(**options).open(Path(case), inputs))


def names(session, **wanted):
    rows = session.with_locations(session.select(PageFilter(**wanted)))
    return sorted((url or name).rpartition("/")[2] for url, name in rows.select("url", "id").rows())


def page_named(session, name):
    rows = session.with_locations(session.index.documents)
    return session.document(rows.filter(pl.coalesce("url", "id").str.ends_with(name))["number"].item())


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.raise_for_status().text)).split())


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def crawled(made, militant, tmp_path_factory):
    """A site of seven pages. By June one is edited, one has turned militant, one is gone and two are new."""
    need("aiohttp")
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("crawls")
    may = {f"{name}.html": " ".join(SOUP[3 * n : 3 * n + 3]) for n, name in enumerate(["same", "turned", "other"])}
    may |= {f"{name}.html": f"{militant} {SOUP[10 + n]}" for n, name in enumerate(["flagged", "edited", "gone"])}
    june = may | {"edited.html": SOUP[14], "turned.html": militant, "gone.html": None}
    june |= {"fresh.html": SOUP[15], "fervent.html": f"{militant} {SOUP[16]}"}
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for month, pages in (("may", may), ("june", june)):
            links = "".join(f'<a href="{name}?utm_source={month}"></a>' for name in pages)
            for name, text in (pages | {"index.html": SOUP[17] + links}).items():
                (site / name).write_text(f"<p>{text}</p>", "utf-8") if text else (site / name).unlink()
            (folder / "seeds.txt").write_text(f"http://127.0.0.1:{server.server_port}/index.html")
            command = ["crawl", "seeds.txt", "-o", f"{month}.warc.gz", "--model", made / MODEL, "--delay", "0"]
            subprocess.run([*INGROUP, *command, "--allow-private"], cwd=folder, check=True, env=os.environ | NO_PROXY)
        server.shutdown()
    return folder


@pytest.fixture
def crawls(crawled, demo):
    shutil.copytree(crawled, demo, dirs_exist_ok=True)


def bare(found):
    return [name.partition(".")[0] for name in found]


@pytest.mark.parametrize(
    "launches",
    [
        [["may.warc.gz"], ["june.warc.gz"]],
        [["june.pages.jsonl"], ["may.pages.jsonl"]],
        [["june.warc.gz", "may.warc.gz"]],
        [["may.pages.jsonl"], ["june.warc.gz"], ["may.pages.jsonl", "june.warc.gz"], ["copy/may.pages.jsonl"]],
    ],
)
def test_two_crawls_give_each_page_once(crawls, launches):
    shutil.copytree(".", "copy", ignore=shutil.ignore_patterns("copy"))
    for inputs in launches:
        session = open_session(*inputs, model=MODEL)
    assert session.index.totals == {"pages": 9, "flagged": 4}
    assert [scan.name.partition(".")[0] for scan in session.history.scans] == ["may", "june"]
    assert {change: bare(names(session, change=change)) for change in ("new", "edited", "newly_flagged", "lost")} == {
        "new": ["fervent", "fresh"],
        "edited": ["edited", "turned"],
        "newly_flagged": ["fervent", "turned"],
        "lost": ["gone"],
    }
    assert session.sites.select("documents", "flagged").rows() == [(9, 4)]
    assert session.course(["127.0.0.1"]).select("pages", "flagged", "skipped").rows() == [(7, 3, 0), (9, 3, 1)]


@pytest.mark.parametrize("kind", ["folder", "results", "again"])
def test_an_input_that_holds_two_crawls_is_two_scans(crawls, scan, kind):
    Path("crawls").mkdir()
    for name in ("may.warc.gz", "june.warc.gz"):
        shutil.copy(name, "crawls")
        if kind == "again":
            open_session("crawls", model=MODEL)
    os.utime("crawls/may.warc.gz", (1e8, 1e8))  # both crawls may be of one second
    session = open_session(scan("crawls") if kind == "results" else "crawls", model=MODEL)
    assert [scan.name for scan in session.history.scans][1:] == ["june.warc.gz"]
    assert (session.index.totals["pages"], bare(names(session, change="new"))) == (9, ["fervent", "fresh"])


@pytest.mark.parametrize("name", ["part-{}.jsonl", "posts-0000{}-of-00003.jsonl"])
@pytest.mark.parametrize("scanned", [False, True])
def test_shards_that_are_named_together_are_one_scan(write, scan, name, scanned):
    for month, count in (("may", 6), ("june", 8)):
        Path(month).mkdir()
        files = [write(f"{month}/{name.format(n)}", posts(SOUP[:count])[n::3]) for n in range(3)]
        session = open_session(*(scan(file, f"{file}.csv") if scanned else file for file in files), model=MODEL)
    assert (len(session.history.scans), names(session, change="new")) == (2, ["m506", "m507"])


@pytest.mark.parametrize("name", ["2026-0{}.jsonl", "week{}.jsonl", "posts-0{}01-part1.jsonl"])
def test_numbered_months_are_no_shards(write, name):
    files = [write(name.format(month), posts(SOUP)[month : month + 1]) for month in (5, 6)]
    assert names(open_session(*files, no_model=True), change="new") == ["m506"]


def test_a_folder_may_hold_all_that_its_crawls_wrote(crawled, demo):
    shutil.copytree(crawled, "crawls", ignore=shutil.ignore_patterns("seeds.txt"))
    session = open_session("crawls", model=MODEL)
    assert (len(session.history.scans), session.index.totals["pages"]) == (2, 9)


def test_a_crawl_and_its_results_are_one_scan(crawls):
    session = open_session("may.warc.gz", "may.pages.jsonl", model=MODEL)
    assert (len(session.history.scans), session.index.totals["pages"]) == (1, 7)


def test_sites_and_the_report_count_a_page_once_without_a_case(crawls, scan):
    own = open_session("may.pages.jsonl", "june.pages.jsonl").sites.select("documents", "flagged", "militancy")
    both = scan(["june.warc.gz", "may.warc.gz"])
    for results in (["may.pages.jsonl", "june.pages.jsonl"], ["june.pages.jsonl", "may.pages.jsonl"], both):
        assert ingroup.rank_sites(results).select(own.columns).equals(own)
    assert ingroup.rank_sites("june.pages.jsonl", previous="may.pages.jsonl")["newly_flagged"].to_list() == [2]
    ingroup.report(["june.pages.jsonl", "may.pages.jsonl"], "r.html", verify=True)
    assert "4 of 9 pages" in Path("r.html").read_text("utf-8")


def test_a_running_app_shows_next_month_with_an_edited_pages_earlier_text(crawls, launch, run, militant):
    session = open_session("may.pages.jsonl")
    old = page_named(session, "edited.html?utm_source=may")
    with launch("--case", "a.case") as app:
        app.client.post("/decide", data={"digest": old["digest"], "choice": "endorses", "note": "a leaflet"})
        assert "Since" not in words(app.client.get("/"))
        assert run("review", "june.pages.jsonl", "--case", "a.case", "--export", "d.jsonl").returncode == 0
        assert "0 new sites, 2 new pages , 2 edited and 2 newly flagged" in words(app.client.get("/"))
        listed = words(app.client.get("/pages?change=edited&undecided=1&site=127.0.0.1"))
        assert "2 pages" in listed and "was flagged earlier text: endorses" in listed and "may.pages.jsonl" in listed
        shown = words(app.client.get(f"/page/{page_named(open_session(), 'edited.html?utm_source=june')['number']}"))
        assert all(part in shown for part in (SOUP[14], SOUP[11], "endorses ada", "a leaflet"))
        assert "HTTP 404" in words(app.client.get(f"/page/{page_named(session, 'gone.html?utm_source=may')['number']}"))
    assert pl.read_ndjson("d.jsonl").select("digest", "note").rows() == [(old["digest"], "a leaflet")]


def posts(texts, site="moths"):
    return [{"id": f"m{500 + number}", "site": site, "text": text} for number, text in enumerate(texts)]


def test_an_edit_that_is_taken_back_has_its_decision_again(write):
    for month, (name, last) in enumerate({"may": SOUP[3], "june": SOUP[4], "july": SOUP[3]}.items(), 1):
        os.utime(write(f"{name}.jsonl", posts([*SOUP[:3], last])), (month * 1e8,) * 2)
        session = open_session(f"{name}.jsonl", no_model=True)
        if name == "may":
            session.log.add("ada", None, page_named(session, "m503")["digest"], "reports", "")
        assert ("m503" in names(session, undecided=True)) == (name == "june")
    assert [version["first"].name for version in page_named(session, "m503")["versions"]] == [
        "july.jsonl",
        "june.jsonl",
        "may.jsonl",
    ]
    assert (names(session, change="edited"), names(session, change="edited", since=1)) == (["m503"], [])
    os.utime("may.jsonl")
    assert len(open_session("may.jsonl").history.scans) == 3


def test_a_flagged_text_that_one_archive_shows_replaced_can_be_found_and_queued(write, militant, launch):
    copy = "https://web.archive.org/web/{}0101000000/http://moth.example/"
    write("copies.jsonl", [{"url": copy.format(2022), "text": SOUP[0]}, {"url": copy.format(2018), "text": militant}])
    session = open_session("copies.jsonl", model=MODEL)
    assert session.index.totals == {"pages": 1}
    with launch("--case", "a.case") as app:
        assert "with 1 flagged among them" in words(app.client.get("/"))
        assert "also finds 1 earlier text" in words(app.client.get("/pages", params={"q": militant}))
        assert "/web/2018" in app.client.get("/pages?kind=earlier").text
        assert app.next_digest("?kind=earlier") == session.index.earlier["digest"].item()


def test_exports_are_put_in_order_by_their_latest_posts(write):
    june = [post | {"date": "2024-06-01"} for post in posts([SOUP[1], SOUP[2]])]
    open_session(write("june.jsonl", june), no_model=True)
    session = open_session(write("may.jsonl", [post | {"date": "2024-05-01"} for post in posts([SOUP[0]])]))
    assert [scan.title for scan in session.history.scans] == ["may.jsonl, 2024-05-01", "june.jsonl, 2024-06-01"]
    assert (page_named(session, "m500")["text"], names(session, change="new")) == (SOUP[1], ["m501"])
    assert session.history.find("2024-05") == session.history.find("may") == session.history.earlier()
    with pytest.raises(UsageError, match=r"It has: may\.jsonl, 2024-05-01"):
        session.history.find("april")


def test_a_file_that_is_replaced_each_month_is_a_scan_each_month(write):
    for count in (2, 3, 5):
        session = open_session(write("posts.jsonl", [{"text": text} for text in SOUP[:count][::-1]]), no_model=True)
    assert session.index.totals["pages"] == 5
    assert [len(names(session, change="new", since=since)) for since in (0, 1, 2)] == [2, 3, 2]


def test_a_site_is_new_only_if_no_earlier_scan_had_it(write):
    for month, sites in enumerate(["ab", "b", "ac"]):
        session = open_session(write(f"{month}.jsonl", [posts([SOUP[month]], s)[0] for s in sites]), no_model=True)
    assert dict(session.site_changes().select("site", "new").rows()) == {"a": False, "b": False, "c": True}
    assert session.history.sites_in_order() == ["a", "b", "c"]


def test_a_site_is_found_by_its_name_in_its_own_script(write, launch):
    rows = [{"url": url, "text": SOUP[0]} for url in ("https://моль.example/", "https://xn--zz-9.example/", None)]
    with launch(write("posts.jsonl", rows), "--no-model") as app:
        for name in ("МОЛЬ", "k1abg"):
            assert re.findall(r"xn--\S+", words(app.client.get("/", params={"name": name}))) == ["xn--k1abg1d.example"]


def test_a_compressed_copy_is_the_same_scan(write):
    open_session(write("posts.jsonl", [{"text": text} for text in SOUP[:3]]), no_model=True)
    Path("copy.jsonl.gz").write_bytes(gzip.compress(Path("posts.jsonl").read_bytes()))
    assert len(open_session("copy.jsonl.gz").history.scans) == 1


def test_another_models_scores_are_ranked_apart(write, scan, militant, launch):
    ingroup.train("training.jsonl", target="rating").save("rated.model")
    scan(write("one.jsonl", posts([militant], "rated")), "one.out.jsonl", "rated.model")
    scan(write("two.jsonl", posts(SOUP[:2], "own")), "two.out.jsonl")
    for label in (None, "other"):
        with pytest.raises(IngroupError, match="different scales"):
            ingroup.rank_sites(["one.out.jsonl", "two.out.jsonl"], label=label)
    session = open_session("one.out.jsonl", "two.out.jsonl")
    assert session.sites.select("site", "assessment").rows() == [("own", "assessed"), ("rated", "not assessed")]
    assert (session.index.totals["scored by another model"], names(session, kind="apart")) == (1, ["m500"])
    assert session.index.documents.filter("apart")["score"].to_list() == [None]
    ((model, ranking),) = session.other_rankings.items()
    assert ranking.select("site", "assessment").rows() == [("rated", "assessed")]
    with launch("--case", "a.case") as app:
        assert "only the pages of the model" in words(app.client.get(f"/?scale={model}"))
    assert open_session(model=MODEL).sites["site"].to_list() == ["rated", "own"]


def test_fast_results_are_on_a_scale_of_their_own(write, scan):
    scan(write("one.jsonl", posts(SOUP[:2], "one")), "full.jsonl", None)
    scan(write("two.jsonl", posts(SOUP[2:5], "two")), "fast.jsonl", None, fast=True)
    with pytest.raises(IngroupError, match="different scales"):
        ingroup.rank_sites(["full.jsonl", "fast.jsonl"])
    session = open_session("full.jsonl", "fast.jsonl", write("three.jsonl", posts(SOUP[5:6], "three")))
    assert session.index.documents.filter("apart")["site"].to_list() == ["one", "one"]
    assert "linear stage" in session.model.card["scale"]
    assert "scored by another model" not in open_session(scan("one.jsonl", "again.jsonl", None, fast=True)).index.totals


def test_a_later_no_model_sets_the_scores_aside_until_a_model_is_named(demo, run):
    before = open_session("web.warc.gz", model=MODEL).index.totals
    for session in (open_session(no_model=True), open_session()):
        assert session.index.totals == {"pages": 70, "not assessed": 70}
        assert (session.model, session.cards, session.question.classes["endorses"]) == (None, {}, "endorses")
        assert (session.document(1)["evidence"], session.document(1)["label"]) == ([], None)
    assert open_session("results.jsonl").index.totals == before


def test_no_model_holds_though_its_first_launch_failed(write):
    open_session("web.warc.gz", model=MODEL)
    with pytest.raises(IngroupError, match="--text-field"):
        open_session(write("odd.jsonl", [{"a": "b", "c": "d"}]), no_model=True)
    assert open_session("odd.jsonl", no_model=True, text_field="a").question.classes["endorses"] == "endorses"


def test_two_processes_can_add_at_once_to_a_case_that_neither_has_made(write):
    files = [write(f"{site}.jsonl", posts(SOUP, site)) for site in "ab"]
    commands = [["review", file, "--case", "a.case", "--no-model", "--export", f"{file}.csv"] for file in files]
    processes = [subprocess.Popen([*INGROUP, *command]) for command in commands]
    assert [process.wait(300) for process in processes] == [0, 0]
    assert open_session().index.totals["pages"] == 2 * len(SOUP)


def test_a_scan_that_was_stopped_part_way_is_replaced_by_the_whole(write, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    open_session(write("may.jsonl", posts(SOUP[:2])), no_model=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ingroup.sites.dates.FileDates.add", stop)
        open_session(write("june.jsonl", posts(SOUP[:3])))
    assert open_session().index.totals["pages"] == 3
    assert [scan.name for scan in open_session("june.jsonl").history.scans] == ["may.jsonl", "june.jsonl"]

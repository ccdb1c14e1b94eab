"""The report, and the check of its quotes."""

import html
import json
import os
import re
import sys
from io import BytesIO
from pathlib import Path
from random import Random

import polars as pl
import pytest
from warcio.warcwriter import WARCWriter

import ingroup
from ingroup.errors import IngroupError, UsageError
from ingroup.readers.limits import BLOCK
from ingroup.review.importer import Importer
from ingroup.review.report.verify import VerificationError
from ingroup.review.session import ReviewSession

PERSONAL = ["@dial_keeper", "keeper@league.example", "+44 20 7946 0958", "(202) 555-0143"]


def written(results, **options):
    ingroup.report(results, "r.html", **options)
    return Path("r.html").read_text("utf-8")


def plain(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2]))


def change_results(edit):
    rows = [json.loads(line) for line in Path("results.jsonl").read_text("utf-8").splitlines()]
    row = [row for row in rows if row["flagged"]][-1]
    edit(row)
    Path("results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return row


def test_the_report_in_a_browser(demo, page):
    page.goto((demo / "report.html").as_uri())
    ranking = ingroup.rank_sites("results.jsonl").drop_nulls("militancy")
    assert page.locator("#sites td:nth-child(2)").all_inner_texts() == ranking["site"].to_list()
    assert page.locator("#sites circle").count() == len(ranking)
    texts = dict(pl.read_ndjson("results.jsonl", infer_schema_length=None).select("digest", "text").rows())
    figures = page.locator("figure").all()
    assert len(figures) == 10
    for figure in figures:
        digest, start, end = re.search(r"digest (\w+) · characters ([\d,]+) to ([\d,]+)", figure.inner_text()).groups()
        quote = texts[digest][int(start.replace(",", "")) : int(end.replace(",", ""))]
        parts = figure.locator("blockquote").text_content().split("\n[…]\n")
        assert re.fullmatch("(?s)" + "\n.*\n".join(map(re.escape, parts)), quote)
        assert "\nAnother last warning\nThey know" not in "\n".join(parts)  # of a menu
    assert "news-" not in page.inner_text("#evidence")
    assert "news-" in page.inner_text("#quoted")
    assert "greek-ferries.example" in page.inner_text("#not-assessed")
    assert "95% interval" in page.inner_text("#model")
    assert page.locator("[href], [src], script, form").count() == 0
    assert (page.requested, page.complaints) == ([page.url], [])
    assert page.pdf().startswith(b"%PDF")


def test_a_page_cannot_reverse_its_quote(page, write, scan, militant):
    written(scan(write("posts.jsonl", [{"site": "a\u202e.example", "text": f"\u200f\u202eשלום {militant}\u2067"}])))
    page.goto(Path("r.html").absolute().as_uri())
    assert not re.search("[\u200f\u202a-\u202e\u2066-\u2069]", page.content())
    assert page.locator("blockquote").evaluate("quote => getComputedStyle(quote).direction") == "ltr"


@pytest.mark.parametrize("source", ["out.jsonl", "a.case"])
def test_a_menu_of_links_is_left_out_and_the_cut_is_shown(page, demo, scan, militant, source):
    menu = "".join(f"<li><a href='/{name}'>{name}</a>" for name in ("Webring", "Recipes", "Guestbook"))
    Path("a.html").write_text(f"<html><ul>{menu}</ul><p>Leaflet<p>{militant}", "utf-8")
    Importer().open(Path("a.case"), [scan("a.html")])
    written(source)
    page.goto(Path("r.html").absolute().as_uri())
    assert page.inner_text("blockquote") == f"Leaflet\n{militant}"
    assert "[…]" in page.locator("blockquote").evaluate("quote => getComputedStyle(quote, '::before').content")


def test_the_links_of_a_page_are_found_deep_in_a_crawl(demo, scan, militant):
    records = [("image/gif", Random(seed).randbytes(BLOCK // 2)) for seed in range(5)]
    records += [("text/html", ("<a href=a>Webring</a><br>" * 3 + f"<p>{militant}").encode())]
    with Path("big.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, (kind, body) in enumerate(records):
            url = f"https://a.example/{number}"
            writer.write_record(writer.create_warc_record(url, "resource", BytesIO(body), warc_content_type=kind))
    text = plain(written(scan("big.warc.gz")))
    assert (militant in text, "Webring" in text) == (True, False)


def test_a_forward_is_marked_as_the_words_of_another(demo, militant):
    model = ingroup.load("demo.model")
    results = model.scan([{"site": "a", "text": militant}, {"site": "a", "text": militant + " Now."}])
    results[1]["forwarded"] = True
    page = written(results, model=model)
    assert sorted("passes on another's words" in one for one in plain(page).split("Source ")[:2]) == [False, True]
    assert "2 of 2 pages flagged, 1 of them for another's words" in plain(page)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.jsonl.gz"])
def test_every_format_gives_the_same_report(scan, name):
    reports = [
        written(results, verify=True).partition("<footer")[0]
        for results in (scan("web.warc.gz", name), "results.jsonl")
    ]
    assert reports[0] == reports[1]


def test_results_in_memory(demo, militant):
    model = ingroup.load("demo.model")
    results = model.scan([{"site": "a", "text": militant}, {"site": "b", "text": "We had soup."}])
    assert "True Noon League, an invented" in written(results, model=model)
    assert "error rates are not known" in written(results)
    assert "No page was flagged" in written(results[1:], model=model)
    assert "pages read" in written([])


def test_a_plain_classifier_is_ranked_by_a_named_class(scan):
    ingroup.train("training.jsonl", target="label").save("plain.model")
    text = plain(written(scan("web.warc.gz", model="plain.model", explain="all"), verify=True))
    assert "probability of the class “true-noon”" in text
    assert {"members"} <= set(re.findall(r"^\d+\. (\w+)-", text, re.MULTILINE)) <= {"members", "news"}


def test_a_ranker_is_quoted_from_results_and_from_a_case(scan):
    ingroup.train("training.jsonl", target="rating").save("rating.model")
    results = scan("web.warc.gz", model="rating.model", explain="all")
    Importer().open(Path("a.case"), [results])
    assert written(results).count("<figure>") == written("a.case").count("<figure>") == 26


def test_nothing_personal_and_no_folder_appears(demo, write, scan, militant):
    said, (head, _, tail) = ", ".join(PERSONAL), militant.partition(". ")
    text = f"{head}, {said} <script>alert(1)</script>. {tail}"
    rows = [
        {"id": "keeper@league.example", "title": said, "text": text},
        {"url": "https://a.example/@dial_keeper?to=keeper%40league.example", "text": text + " Now."},
        {"site": "@dial_keeper", "text": text + " Today."},
        {"url": (demo / "page.html").as_uri(), "site": "local", "text": text + " Soon."},
    ]
    results = scan(str(demo / write("posts.jsonl", rows)))
    session = ReviewSession(Importer().open(demo / "a.case", [results]))
    for digest in session.index.readable["digest"]:
        session.log.add("keeper@league.example", None, digest, "reports", f"{said} in {demo / 'x.txt'}")
    for source in (demo / results, demo / "a.case"):
        page = written(source, title=said, verify=True)
        assert plain(page).count("[handle], [e-mail], [phone], [phone] <script>") == 4
        for secret in ("dial_keeper", "keeper@", "keeper%40", "7946", "555-0143", demo.parent.name, "<script"):
            assert secret not in page
    assert "A reviewer decided: reports" in plain(page)


def test_the_report_is_small_whatever_the_input(demo):
    long = "<'&\"" * 5000
    pieces = [{"quote": "", "start": 0, "end": len(long), "weight": 1.0, "kind": "passage", "note": long}]
    pieces += [pieces[0] | {"start": 9 * at, "end": 9 * at + 4, "kind": "marker"} for at in range(70)]
    row = {"id": long, "url": long, "source": long, "text": long, "flagged": True, "militancy": 1.0}
    rows = [row | {"site": f"{n % 120}{long}", "digest": f"{n}{long}", "evidence": pieces} for n in range(240)]
    rows += [dict.fromkeys(rows[0]) | {"site": f"no{n}{long}", "reason": f"{n}{long}"} for n in range(50)]
    assert 500_000 < len(written(rows).encode()) < 3_500_000  # which leaves room for the decisions of a case


def test_verify_passes_from_any_folder_and_for_a_case(demo, run, monkeypatch):
    Importer(model=Path("demo.model")).open(Path("a.case"), ["web.warc.gz"])
    count = pl.read_ndjson("results.jsonl", infer_schema_length=None)["evidence"].list.len().sum()
    monkeypatch.chdir(demo.parent)
    done = run("report", demo / "results.jsonl", "--verify")
    assert (done.returncode, f"{count} of {count} quotes match" in done.stderr) == (0, True)
    assert ingroup.report(demo / "a.case", verify=True).quotes == count


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda row: row["evidence"][1].update(quote="never said"), "not what the text says"),
        (lambda row: row["evidence"][1].update(start=row["evidence"][1]["start"] + 1), "not what the text says"),
        (lambda row: row.update(text=row["text"] + "!"), "another text"),
        (lambda row: row.update(text=None), "another text"),
        (lambda row: row.update(source="web.warc.gz:1"), "another text"),
        (lambda row: row.update(digest="0" * 16), "digest"),
        (lambda row: row.update(source="gone.warc:1"), "not found"),
    ],
)
def test_verify_names_the_quote_that_fails(demo, edit, cause):
    row = change_results(edit)
    with pytest.raises(VerificationError, match=cause) as caught:
        ingroup.report("results.jsonl", "r.html", verify=True)
    assert {failure.id for failure in caught.value.outcome.failures} == {row["id"]}
    assert not Path("r.html").exists()


def test_verify_sees_a_changed_original(write, scan, run, militant):
    scan(write("posts.jsonl", [{"id": "kept", "text": militant}, {"id": "changed", "text": militant + " Now."}]))
    write("posts.jsonl", [{"id": "kept", "text": militant}, {"id": "changed", "text": "We had soup."}])
    done = run("report", "out.jsonl", "--verify")
    assert (done.returncode, "changed (posts.jsonl:2)" in done.stderr, "kept" in done.stderr) == (1, True, False)


def test_results_that_hold_a_text_as_shown_or_as_stored_are_verified(demo, write, scan, militant):
    texts = [f"Q &amp; A. {militant}", f"<p>cafÃ©</p><p>{militant}</p>"]
    stored = pl.DataFrame({"text": texts, "sections": None, "reason": None})  # rows that were read are left as they are
    shown = scan(write("posts.jsonl", [{"text": text} for text in texts]))
    earlier = ingroup.load("demo.model").scan(stored).with_columns(source=pl.Series(["posts.jsonl:1", "posts.jsonl:2"]))
    assert earlier["text"].to_list() == texts
    earlier.write_ndjson("earlier.jsonl")
    for results in (shown, "earlier.jsonl"):
        assert "matched the original files" in written(results, verify=True)


def test_wrong_uses(demo):
    with pytest.raises(UsageError, match="-o report"):
        ingroup.report("results.jsonl")
    with pytest.raises(IngroupError, match="also an input"):
        ingroup.report("results.jsonl", "results.jsonl")
    with pytest.raises(IngroupError, match="ingroup scan"):
        ingroup.report("training.jsonl", "r.html")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_names_in_a_legacy_encoding_are_verified_and_reported(scan, militant):
    Path(name := os.fsdecode(b"caf\xe9.txt")).write_text(militant, "utf-8")
    assert "matched the original files" in written(scan(name), verify=True, title=name)


def test_a_multi_label_model_is_ranked_by_its_rarest_label(demo, scan):
    rows = pl.read_ndjson("training.jsonl").select("text", labels=pl.concat_list("label"))
    ingroup.train(rows).save("topics.model")
    results = scan("web.warc.gz", model="topics.model", explain="all")
    Importer().open(Path("a.case"), [results])
    for source in (results, "a.case"):
        text = plain(written(source))
        assert "probability of the class “true-noon”" in text
        assert re.search(r"^1\. members-", text, re.MULTILINE)
    assert not re.search(r"^\d+\. cooking-", plain(written(results)), re.MULTILINE)


@pytest.mark.parametrize("target", ["label", "rating"])
def test_a_case_quotes_pages_that_its_scan_did_not_explain(demo, scan, target):
    ingroup.train("training.jsonl", target=target).save("plain.model")
    Importer(model=Path("plain.model")).open(Path("a.case"), ["web.warc.gz"])
    explained = Importer().open(Path("b.case"), [scan("web.warc.gz", model="plain.model", explain="all")])
    quotes = [
        re.findall(r"(?s)<figure>.*?</figure>", written(case, verify=True)) for case in ("a.case", explained.path)
    ]
    assert quotes[0] == quotes[1] != []

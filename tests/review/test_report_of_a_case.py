"""The report on a case that a team has reviewed for two months."""

import re
from pathlib import Path

import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError, UsageError
from ingroup.review.importer import Importer
from ingroup.review.session import ReviewSession

KEEPER, WARDEN, LATER = (f"https://dials.example/@{name}" for name in ("dial_keeper", "noon_warden", "late_comer"))
BLOG = "https://a-blog-with-a-name-far-too-long-for-one-line-of-a-phone.example"
SOUP = "We had soup, and then we walked along the river to the old mill and back."


@pytest.fixture
def months(demo, write, scan, militant):
    """Results for May, June and July. In June the blog is edited and a site joins, which outranks the others."""
    may = {
        f"{KEEPER}/2025550143": militant,
        f"{KEEPER}/2": SOUP,
        f"{WARDEN}/1": militant + " Yes.",
        f"{BLOG}/1": SOUP + " Fine.",
    }
    june = may | {f"{BLOG}/1": militant + " Now."} | {f"{LATER}/{n}": f"{militant} Part {n}." for n in range(3)}
    (demo / "night jar").mkdir()
    found = []
    for number, (name, pages) in enumerate(
        {"may": may, "june": june, "july": june | {f"{BLOG}/2": SOUP + " Again."}}.items(), 5
    ):
        rows = [{"url": url, "text": text, "date": f"2026-0{number}-01"} for url, text in pages.items()]
        found.append(scan(write(f"night jar/{name}.jsonl", rows), f"night jar/{name}-results.jsonl"))
    return found


def add(*results):
    for one in results:
        case = Importer(model=Path("demo.model")).open(Path("a.case"), [one])
    return ReviewSession(case)


def opened(page, source="a.case", **options):
    ingroup.report(source, "r.html", key="key.csv", verify=True, **options)
    page.goto(Path("r.html").absolute().as_uri())
    return dict(pl.read_csv("key.csv").select("shown", "stands_for").rows())


def figures(page, section):
    pairs = (one.split("\n") for one in page.locator(f"{section} .figures div").all_inner_texts())
    return {lines[0].rstrip(":"): int(lines[-1]) for lines in pairs}


def test_a_masked_site_keeps_its_pseudonym_from_month_to_month(months, page):
    add(months[0])
    first = opened(page)
    assert not page.locator("#new").count()
    add(months[1])
    second, sites = opened(page), page.locator("#sites td:nth-child(2) bdi").all_inner_texts()
    assert (len(set(sites)), second[sites[0]]) == (4, "dials.example/@late_comer")
    assert {name: site for name, site in first.items() if name in sites}.items() <= second.items()
    keeper = next(name for name in sites if first.get(name) == "dials.example/@dial_keeper")
    assert f"https://{keeper}/2025550143" in page.inner_text("#evidence")
    assert not re.search("dial_keeper|noon_warden|late_comer|night jar", page.content())


def test_what_is_new_and_each_sites_course(months, page):
    add(*months)
    opened(page)
    assert figures(page, "#new") == {"new sites": 0, "new pages": 1, "edited": 0, "newly flagged": 0}
    opened(page, since="may")
    assert figures(page, "#new") == {"new site": 1, "new pages": 4, "edited": 1, "newly flagged": 4}
    assert f"{BLOG}/1" in page.inner_text("#new")
    assert page.locator("figure", has_text="Newly flagged").count() == 3  # two of the new site's, and the blog's
    blog = page.locator("#course tbody", has_text="a-blog")
    assert blog.locator("[data-label=flagged]").all_inner_texts() == ["0", "1", "1"]


def test_a_scanned_folder_is_not_named(demo, page, militant):
    for folder in ("night jar", "night owl"):
        (demo / folder).mkdir()
        (demo / folder / "page.txt").write_text(f"{militant} Part {len(list(demo.iterdir()))}.", "utf-8")
        add(folder)
    opened(page)
    assert "Since scan 1" in page.inner_text("#new")
    assert not re.search("night (jar|owl)", page.content())


def test_results_are_compared_with_previous_ones_and_count_a_page_once(months, page):
    opened(page, months[1], previous=months[0])
    assert figures(page, "#new").items() >= {"new site": 1, "newly flagged": 4}.items()
    opened(page, months[::-1])
    assert page.locator(".figures dd").first.inner_text() == "8"
    assert "3 of 3 pages flagged" in page.inner_text("#evidence")


@pytest.fixture
def reviewed(months):
    session = add(months[0])
    agreed, disputed, settled, edited = session.index.readable.sort("number")["digest"].gather([1, 0, 2, 3])
    for digest, choices in {
        agreed: "unrelated unrelated",
        disputed: "endorses reports",
        settled: "opposes endorses",
    }.items():
        for reviewer, choice in zip(("ada@league.example", "bo@league.example"), choices.split(), strict=True):
            session.log.add(reviewer, None, digest, choice, f"So I think, as {BLOG} shows")
    session.log.add("cy", None, settled, "endorses", "We talked it over", settles=True)
    session.log.add("cy", None, edited, "unrelated", "")
    return add(months[1])


def test_every_reviewers_decision_is_shown_and_a_dispute_accuses_nobody(reviewed, page):
    key = opened(page)
    assert figures(page, "#decisions") == {"endorses": 1, "reports": 0, "opposes": 0, "unrelated": 2, "disputed": 1}
    assert (key["[reviewer 1]"], key["[reviewer 2]"]) == ("ada@league.example", "bo@league.example")
    disputed = page.locator("#decisions tr", has_text="2025550143").inner_text()
    assert re.search(r"(?s)endorses \(true-noon\) \[reviewer 1\].*reports \[reviewer 2\]", disputed)
    assert "Reviewers disagree" in page.locator("figure", has_text="2025550143").inner_text()
    assert "settled on: endorses" in page.inner_text("#evidence")
    assert page.locator("[data-label=alike]").all_inner_texts() == ["33.3%"]
    assert "edited since" in page.locator("#decisions tr", has_text=f"{BLOG}/1").inner_text()
    assert "added later" in page.inner_text(".estimates")


def test_the_ranking_says_where_people_overruled_a_flag(months, page):
    session = add(months[0])
    flagged, _, other, harmless = session.index.readable.sort("number")["digest"]
    for digest, choice in {flagged: "reports", other: "endorses", harmless: "unrelated"}.items():
        session.log.add("ada", None, digest, choice, "")
    key = opened(page)
    (row,) = page.locator("#sites tr", has_text="overruled").all()
    assert (key[row.locator("bdi").inner_text()], row.locator(".human").inner_text()) == (
        KEEPER[8:],
        "1 flag overruled",
    )


def test_a_decision_on_another_group_neither_confirms_nor_overrules_a_flag(months, page):
    session = add(months[0])
    flagged, _, other, _ = session.index.readable.sort("number")["digest"]
    for digest, choice in {flagged: "unrelated", other: "endorses"}.items():
        session.log.add("ada", None, digest, choice, "")
    rows = pl.read_ndjson("training.jsonl", infer_schema_length=None)
    ingroup.train(rows.with_columns(pl.col("label").replace("true-noon", "moths")), background="other").save("m.model")
    Importer(model=Path("m.model")).open(Path("a.case"), [])
    opened(page)
    assert re.search("decided: endorses, on “.?true-noon", page.inner_text("#evidence"))
    assert "overruled" not in page.inner_text("#sites")
    assert not any(figures(page, "#decisions").values())
    assert "Decided while “true-noon” was sought: 2." in page.inner_text("#decisions")


@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (670, "print")])
def test_it_fits_a_phone_and_a_sheet(reviewed, page, width, media):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    opened(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert min(cell.bounding_box()["width"] for cell in page.locator("td.lead, td.plot").all()) > 120


def test_wrong_uses(months):
    add(*months[:2])
    with pytest.raises(UsageError, match="no earlier scan 'march'"):
        ingroup.report("a.case", "r.html", since="march")
    with pytest.raises(UsageError, match="--previous"):
        ingroup.report(months[1], "r.html", since="may")
    with pytest.raises(UsageError, match="--since"):
        ingroup.report("a.case", "r.html", previous=months[0])
    for key in (months[0], "night jar/june.jsonl"):
        with pytest.raises(IngroupError, match="also an input"):
            ingroup.report(months[1], "r.html", previous=months[0], key=key, force=True)

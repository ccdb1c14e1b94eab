"""What the screens show in Chromium: hits, addresses, either direction of writing, and tables on a phone."""

import re
from pathlib import Path

import pytest

from ingroup.review.case import Case
from ingroup.review.decisions import DecisionLog

ADDRESS = "https://dials.example/" + "a-long-folder/" * 30 + "%D9%81%D8%A7%D9%86%D9%88%D8%B3?post=77"
CONTROLS = "\u202a\u202b\u202d\u202e\u2066\u2067\u2068\u200f\u061c\x1b\x85\u2029"
ROWS = [
    {
        "site": "Новости",
        "url": ADDRESS,
        "text": "Words go on. " * 3000 + "Two lanterns hung. " + "So on. " * 2000,
    },
    {"site": "ΟΔΟΣ", "id": "hebrew", "text": "RT @dan: גרנו בירושלים שנה.\nThen we left."},
    {"site": "a\u202eb", "url": "https://b.example/\u202egpj.exe", "text": f"turned {CONTROLS} left\u202e right"},
]
# The left edge of the first place where each of these words is drawn.
EDGES = """(element, words) => words.map((word) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
    range.setStart(nodes.currentNode, nodes.currentNode.data.indexOf(word));
    range.setEnd(nodes.currentNode, range.startOffset + 1);
    return range.getBoundingClientRect().left;
})"""


@pytest.fixture
def app(launch, write, page):
    with launch(write("posts.jsonl", ROWS), "--no-model") as app:
        page.goto(app.address)
        yield app


def decide(app, query, choice, note=""):
    form = {"digest": app.next_digest(f"?q={query}"), "choice": choice, "note": note}
    assert app.client.post("/decide", data=form).status_code == 303


def test_a_hit_is_shown_and_its_page_opens_at_it_with_the_whole_address(app, page):
    from playwright.sync_api import expect

    for name, site in (("НОВОСТ", "Новости"), ("οδός", "ΟΔΟΣ")):
        page.goto(f"{app.origin}/?name={name}")
        expect(page.locator("td a")).to_have_text([site])
    page.goto(f"{app.origin}/pages?q=lantern")
    expect(page.locator(".snippet mark.hit")).to_have_text(["lanterns"])
    page.locator("td a").click()
    expect(page.locator(".text mark.hit")).to_be_in_viewport()
    assert page.inner_text(".address") == ADDRESS
    assert "فانوس" in page.inner_text("article .facts")
    page.get_by_role("button", name="Copy").click()
    page.focus("textarea")
    page.keyboard.press("Control+V")
    assert page.input_value("textarea") == ADDRESS
    assert page.complaints == []


def test_only_letters_set_the_direction(app, page):
    decide(app, "turned", "unrelated", f"one {CONTROLS}two")
    for path in ("/", "/pages?q=turned", "/pages?site=a\u202eb", "/decisions", "/page/3"):
        page.goto(app.origin + path)
        assert not set(page.text_content("main")) & set(CONTROLS), path
    assert page.inner_text(".address") == "https://b.example/%E2%80%AEgpj.exe"
    page.goto(f"{app.origin}/pages?site=a\u202eb")
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    assert page.locator("td a").count() == 1
    for number, words in ((3, ["left", "right", "ght"]), (2, ["שנה", "בירושלים", "גרנו", "RT"]), (2, ["Then", "left"])):
        page.goto(f"{app.origin}/page/{number}#shown")
        edges = page.locator(".text").evaluate(EDGES, words)
        assert edges == sorted(edges)


def test_decisions_have_masked_excerpts_a_search_and_filters(app, page):
    decide(app, "lantern", "endorses", "Zur STRASSE")
    decide(app, "ירושלים", "reports")
    decide(app, "turned", "", "later")
    page.goto(f"{app.origin}/decisions")
    assert (page.locator(".snippet").count(), page.locator(".snippet:visible").count()) == (3, 0)
    page.keyboard.press("Space")
    assert page.locator(".snippet:visible").nth(1).inner_text().startswith("RT @dan: גרנו")
    for query, choices in {
        "q=ירושלים": ["reports"],
        "q=straße": ["endorses"],
        "q=новости": ["endorses"],
        "choice=reports": ["reports"],
        "kind=noted": ["skipped", "endorses"],
        "kind=unnoted&by=ada": ["reports"],
        "kind=skipped": ["skipped"],
        "by=ben": [],
    }.items():
        page.goto(f"{app.origin}/decisions?{query}")
        assert page.locator("td .tag").all_inner_texts() == choices, query


def test_every_screen_fits_a_phone(launch, write, page):
    page.set_viewport_size({"width": 390, "height": 800})
    with launch("web.warc.gz", write("posts.jsonl", ROWS), "--model", "demo.model") as app:
        decide(app, "lantern", "endorses", "a-note-without-a-space-" * 9)
        page.goto(app.address)
        paths = page.locator("nav a").evaluate_all("links => links.map((link) => link.getAttribute('href'))")
        for path in (*paths, "/pages?q=lantern", "/pages?site=Новости", "/page/1", "/disagreements"):
            page.goto(f"{app.origin}{path}#shown")
            widths = page.locator("html, .card").evaluate_all("all => all.map((one) => one.scrollWidth)")
            names = page.locator("td.lead").evaluate_all("all => all.map((one) => one.clientWidth)")
            assert (max(widths), min(names, default=390) > 250) == (390, True), path


def test_no_screen_shows_a_second_coder_the_first_decision(launch, write):
    paths = ["/queue?text=2", "/page/2", "/pages", "/queue?skipped=9", "/decisions", "/decisions?q=sundial"]
    with launch(write("posts.jsonl", ROWS), "--no-model", "--double-share", "1") as app:
        digest = app.next_digest("?text=2")
        DecisionLog(Case.open(Path("posts.case"))).add("ben", None, digest, "opposes", "a sundial")
        for path in paths:
            assert not re.search(r"a sundial|\bben\b|tag human", app.client.get(path).text), path
        app.client.post("/decide", data={"digest": digest, "choice": "reports"})
        assert all("a sundial" in app.client.get(path).text for path in ("/page/2", "/decisions?q=sundial"))

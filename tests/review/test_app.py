"""The app as it is launched, over HTTP and in Chromium."""

import json
import socket
from pathlib import Path

import httpx
import pytest

from ingroup.review.case import Case
from ingroup.review.decisions import DecisionLog


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_only_the_launcher_gets_in(launch):
    with launch("results.jsonl") as app, httpx.Client(base_url=app.origin, trust_env=False) as stranger:
        port, form = app.origin.rpartition(":")[2], {"digest": app.next_digest(), "choice": "endorses"}
        for path in ("/", "/queue", "/static/app.js", "/export/decisions.jsonl", "/?token=wrong", "/?token=é"):
            assert stranger.get(path).status_code == 403
        assert stranger.post("/decide", data=form).status_code == 403
        for headers in (
            {"Host": f"rebound.example:{port}"},
            {"Origin": "http://other.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert app.client.post("/decide", data=form, headers=headers).status_code == 403
            assert app.client.get("/", headers=headers).status_code == 403
        assert not DecisionLog(Case(Path("results.case"))).outcomes()
        launched = stranger.get(app.address)
        assert "HttpOnly; SameSite=Strict" in launched.headers["set-cookie"]
        assert launched.headers["content-security-policy"].startswith("default-src 'none'")
        saved = app.client.post("/decide", data=form | {"back": "//other.example"}, headers={"Origin": app.origin})
        assert (saved.status_code, saved.headers["location"]) == (303, "/queue")


def test_wrong_requests_get_a_plain_answer(launch):
    with launch("web.warc.gz", "--no-model") as app:
        for path in (
            "/",
            "/pages?q=%22%00",
            "/pages?skip=999",
            "/page/1?start=-5",
            "/queue?site=none",
            "/markers",
            "/decisions",
            "/export/report.html",
            "/export/decisions.jsonl",
            "/export/markers.csv",
        ):
            assert app.client.get(path).status_code == 200, path
        for path in ("/page/999", "/page/99999999999999999999", "/static/frame.html", "/export/a.case", "/docs"):
            assert app.client.get(path).status_code == 404, path
        assert app.client.get("/pages?skip=x").status_code == 400
        assert "decisions of both kinds" in app.client.get("/export/reviewed.model").text
        assert app.client.post("/decide", data={"digest": "0" * 16, "choice": "endorses"}).status_code == 400
        assert app.client.post("/decide", data={"digest": app.next_digest(), "choice": "maybe"}).status_code == 400
        assert app.client.post("/undo").status_code == 303


def test_decisions_survive_a_kill_and_the_case_reopens_alone(demo, launch):
    with launch("web.warc.gz", "--model", "demo.model", "--case", "a.case") as app:
        digest = app.next_digest()
        app.client.post("/decide", data={"digest": digest, "choice": "opposes", "note": "satire"})
        app.process.kill()
    for name in ("web.warc.gz", "demo.model"):
        (demo / name).unlink()
    with launch("--case", "a.case") as app:
        assert app.next_digest() not in ("", digest)
        [row] = map(json.loads, app.client.get("/export/decisions.jsonl").text.splitlines())
    model = json.loads(Path("results.jsonl.receipt.json").read_bytes())["model_sha256"][:12]
    expected = {"digest": digest, "decision": "opposes", "label": "other", "note": "satire", "reviewer": "ada"}
    assert row.items() >= (expected | {"model": model}).items()


def test_a_port_in_use_is_a_clear_error(demo, run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("review", "results.jsonl", "--port", taken.getsockname()[1])
    assert (done.returncode, "--port" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_the_queue_by_keyboard(launch, page):
    from playwright.sync_api import expect

    with launch("results.jsonl", "--model", "demo.model") as app:
        page.goto(app.address)
        assert "token" not in page.url
        page.get_by_text("Open the queue").click()
        page.wait_for_load_state()
        first = page.inner_text(".address")
        expect(page.locator(".text")).to_be_hidden()
        page.keyboard.press("Space")
        expect(page.locator("mark.marker").first).to_be_visible()
        page.keyboard.press("n")
        page.keyboard.type("1 use\nsuch")
        page.keyboard.press("Escape")
        press(page, "2")
        second = page.inner_text(".address")
        expect(page.locator(".text")).to_be_hidden()
        press(page, "s")
        assert len({first, second, page.inner_text(".address")}) == 3
        press(page, "u")
        assert page.inner_text(".address") == second
        press(page, "1")
        while "order learned from 2 decisions" not in page.inner_text("#progress"):
            page.wait_for_timeout(200)
            page.reload()
    entries = Case(Path("results.case")).database.query("SELECT choice, note, undoes FROM decisions")
    assert entries == [("reports", "1 use\nsuch", None), (None, "", None), (None, "", 2), ("endorses", "", None)]
    assert page.complaints == []


def test_from_sites_to_a_page_and_to_markers(launch, page):
    from playwright.sync_api import expect

    with launch("results.jsonl", "--model", "demo.model") as app:
        page.goto(app.address)
        expect(page.locator("td a").first).to_contain_text("members-")
        page.get_by_text("news-valley-courier.example").click()
        expect(page.locator("#quoted td a")).to_have_count(4)
        expect(page.locator("main > .card td a")).to_have_count(2)
        page.get_by_role("link", name="Pages", exact=True).click()
        page.get_by_label("Language").select_option("el")
        page.get_by_role("button", name="Search").click()
        expect(page.locator("td a")).to_have_text(["https://greek-ferries.example/"])
        page.get_by_role("link", name="Markers").click()
        page.locator("summary").click()
        phrase = page.locator("td a").first.inner_text()
        page.get_by_role("button", name="Reject").first.click()
        expect(page.get_by_role("button", name="Rejected")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_text("Export as CSV").click()
        assert f"\n{phrase}," not in download.value.path().read_text("utf-8")
    assert page.complaints == []


@pytest.mark.parametrize(
    "before", ["😀 שלום עולם, זה שעון שמש.\n", "Plain words go on and on. " * 2000 + "\n"], ids=["rtl", "long"]
)
def test_a_page_stays_text_and_its_evidence_is_exact(launch, page, write, militant, before):
    markup = '<img src="/planted" onerror="document.title=1"><script>document.title=1</script>'
    row = {"id": markup, "url": "javascript:document.title=1\u202e", "site": markup, "text": before + militant + markup}
    with launch(write("posts.jsonl", [row]), "--model", "demo.model") as app:
        page.goto(app.address)
        page.locator("td a").click()
        page.locator("td a").click()
        page.locator("summary").first.click()
        shown = page.text_content(".text")
        assert row["text"].endswith(shown)
        assert shown.endswith(militant + markup)
        assert page.locator("img, main script, a[href^='javascript']").count() == 0
        assert "\u202e" not in page.inner_text(".address")
        evidence = json.loads(Case(Path("posts.case")).database.query("SELECT evidence FROM documents")[0][0])
        assert page.locator(".text mark.marker").all_text_contents() == [
            e["quote"] for e in evidence if e["kind"] == "marker"
        ]
        directions = page.locator(".line").evaluate_all("lines => lines.map(line => getComputedStyle(line).direction)")
        assert directions == ["rtl" if "😀" in before else "ltr", "ltr"]
    assert all(url.startswith(app.origin) and "planted" not in url.partition("?")[0] for url in page.requested)
    assert page.complaints == []


def test_the_row_of_pages_with_no_site_leads_to_them_alone(launch, page, write, militant):
    rows = [{"id": "alone", "text": militant}, {"id": "housed", "site": "a", "text": "We had soup."}]
    with launch(write("posts.jsonl", rows), "--model", "demo.model") as app:
        page.goto(app.address)
        with page.expect_navigation():
            page.click("text=Pages with no site")
        assert page.locator("table a").all_inner_texts() == ["alone"]

"""Whatever a reviewer does in the browser, nothing typed is lost, and no decision lands on the wrong text."""

import csv
import io
from pathlib import Path

import pytest

from ingroup.review.case import Case

LONG = "Plain words go on and on. " * 1200
NOTE = "textarea[name=note]"


def press(page, key):
    page.wait_for_timeout(260)  # sooner, the same key again counts as a slip
    with page.expect_navigation():
        page.keyboard.press(key)


def follow(page, text):
    with page.expect_navigation():
        page.get_by_text(text).click()


def write_note(page, note):
    page.fill(NOTE, note)
    page.keyboard.press("Escape")


def shown(page):
    return page.inner_text(".address")


def entries():
    return [(entry.choice, entry.note) for entry in Case.open(Path("posts.case")).decisions.after(0)]


@pytest.fixture
def app(launch, write, page):
    """Four long texts, and the page at the queue."""
    rows = [{"id": f"post-{number}", "text": f"Post {number}. {LONG}"} for number in range(4)]
    with launch(write("posts.jsonl", rows), "--no-model") as app:
        page.goto(app.address)
        page.goto(f"{app.origin}/queue")
        yield app


def test_undo_keeps_both_notes_and_back_tells_no_lie(app, page):
    first = shown(page)
    write_note(page, "first thoughts")
    press(page, "1")
    second = shown(page)
    write_note(page, "half a sentence")
    press(page, "u")
    assert (shown(page), page.input_value(NOTE)) == (first, "first thoughts")
    assert "Undone" in page.inner_text("#progress")
    press(page, "2")
    assert (shown(page), page.input_value(NOTE)) == (second, "half a sentence")
    page.go_back()
    assert (shown(page), "Undone" in page.inner_text("#progress")) == (first, False)
    assert "reports" in page.inner_text("#decided")
    assert entries() == [("endorses", "first thoughts"), (None, ""), ("reports", "first thoughts")]
    assert page.complaints == []


def test_moving_about_keeps_the_note_the_text_and_the_queue(app, page):
    first = shown(page)
    write_note(page, "see the second part")
    page.keyboard.press("Space")
    for step in (lambda: follow(page, "Later"), page.reload, lambda: follow(page, "Earlier"), page.go_back):
        step()
        assert (shown(page), page.input_value(NOTE), page.inner_text("h1")) == (first, "see the second part", "Queue")
        assert page.is_visible(".text")
    press(page, "1")
    assert (shown(page) != first, page.input_value(NOTE), page.is_visible(".text")) == (True, "", False)
    press(page, "4")
    assert entries() == [("endorses", "see the second part"), ("unrelated", "")]


def test_a_double_press_decides_one_text(app, page):
    page.clock.set_fixed_time(1_000_000)  # however slow the machine, no time passes between the presses
    first = shown(page)
    with page.expect_navigation():
        page.evaluate("for (const key of '12') document.querySelector(`[data-key='${key}']`).click()")
    page.keyboard.press("1")
    assert "double press" in page.get_by_role("alert").inner_text()
    assert (shown(page) != first, entries()) == (True, [("endorses", "")])
    page.clock.set_fixed_time(1_000_001)
    press(page, "1")
    assert len(entries()) == 2


def test_an_impatient_second_press_accuses_no_unseen_text(app, page):
    page.clock.set_fixed_time(1_000_000)
    held = []
    page.route("**/decide", lambda route: held.append(route))
    page.keyboard.press("1")
    while not held:
        page.wait_for_timeout(10)
    page.clock.set_fixed_time(1_000_005)  # a slow connection
    with page.expect_navigation():
        held[0].continue_()
    page.keyboard.press("1")
    assert "double press" in page.get_by_role("alert").inner_text()
    assert entries() == [("endorses", "")]


def test_a_choice_means_what_its_screen_said(app, page, run):
    first = page.url
    press(page, "1")
    assert run("review", "posts.case", "--model", "demo.model", "--export", "d.jsonl").returncode == 0
    page.keyboard.press("2")
    assert "now seeks another class" in page.get_by_role("alert").inner_text()
    page.goto(first)
    press(page, "1")
    assert [entry.label for entry in Case.open(Path("posts.case")).decisions.after(0)] == ["endorses", "true-noon"]


def test_a_stale_tab_overrules_nothing(app, page):
    press(page, "4")
    other = page.context.new_page()
    other.goto(page.url)
    write_note(page, "in the old tab")
    write_note(other, "in the new tab")
    press(other, "1")
    for key, complaint in (("3", "since decided this text as “endorses”"), ("u", "no longer the one shown")):
        page.keyboard.press(key)
        page.get_by_role("alert").get_by_text(complaint).wait_for()
    assert entries() == [("unrelated", ""), ("endorses", "in the new tab")]
    page.reload()
    assert "in the new tab" in page.inner_text("#history")
    press(page, "3")
    assert entries()[-1] == ("opposes", "in the old tab")


def test_a_note_that_cannot_be_saved_stays_on_the_screen(app, page):
    page.focus(NOTE)
    page.keyboard.insert_text(note := "word " * 500 + "end")
    page.keyboard.press("Escape")
    page.keyboard.press("1")
    assert "2,503 characters" in page.get_by_role("alert").inner_text()
    app.process.kill()
    app.process.wait()
    page.keyboard.press("2")
    page.get_by_text("the app does not answer").wait_for()
    assert (page.input_value(NOTE), entries()) == (note, [])


def test_skipped_texts_come_round_once_each_with_their_notes(app, page):
    names = []
    for key, note in (("s", "ask Ben"), ("4", ""), ("s", "")):
        names.append(shown(page))
        write_note(page, note)
        press(page, key)
    page.goto(f"{app.origin}/decisions")
    follow(page, "Review the skipped texts")
    assert (shown(page), page.input_value(NOTE)) == (names[0], "ask Ben")
    press(page, "s")
    assert shown(page) == names[2]
    press(page, "1")
    assert "No skipped text is left" in page.inner_text("main")


def test_a_role_is_saved_corrected_and_no_verdict(launch, page):
    def exported():
        rows = csv.DictReader(io.StringIO(app.client.get("/export/markers.csv").text))
        return {row["marker"]: (row["role"], row["accepted"]) for row in rows}

    with launch("results.jsonl", "--model", "demo.model") as app:
        page.goto(app.address)
        page.goto(f"{app.origin}/markers#shown")
        first, second = page.locator("td.lead").all_inner_texts()[:2]
        assert {accepted for _, accepted in exported().values()} == {""}
        for role, saved in (("threat", "threat"), ("none", ""), ("them", "them")):
            with page.expect_response("**/markers"):
                page.locator("td select").first.select_option(role)
            assert exported()[first] == (saved, "")
        with page.expect_event("load"):
            page.get_by_role("button", name="Accept").first.click()
        assert (exported()[first], page.locator("td select").first.input_value()) == (("them", "true"), "them")
        for role in ("threat", "us"):
            page.get_by_label("A marker of your own").fill(second.upper())
            page.get_by_label("Role", exact=True).select_option(role)
            with page.expect_event("load"):
                page.get_by_role("button", name="Add").click()
            assert (exported()[second], page.get_by_label("A marker of your own").input_value()) == ((role, "true"), "")
        assert app.client.post("/markers", data={"phrase": "@someone", "verdict": "accept"}).status_code == 400
    assert page.complaints == []

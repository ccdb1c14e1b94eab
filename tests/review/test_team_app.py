"""Several reviewers in real processes, over HTTP and in Chromium."""

import json
import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from ingroup.errors import UsageError
from ingroup.review.case import Case
from ingroup.review.web.guard import Guard
from ingroup.review.web.server import listeners

SCREENS = ("/", "/pages", "/decisions", "/disagreements", "/markers", "/export/decisions.jsonl", "/export/markers.csv")


@contextmanager
def visit(link):
    with httpx.Client(base_url=link.partition("/?")[0], trust_env=False, timeout=120) as client:
        client.get(link).raise_for_status()
        yield client


def next_link(app):
    return app.process.stdout.readline().strip()


def offered(client):
    found = re.search(r'name="digest" value="(\w+)"', client.get("/queue").raise_for_status().text)
    return found and found[1]


def decide(client, digest, choice="unrelated", **more):
    assert client.post("/decide", data={"digest": digest, "choice": choice, **more}).status_code == 303


def work(client):
    digests = []
    while digest := offered(client):
        decide(client, digest)
        digests.append(digest)
    return digests


def logged():
    return [(entry.reviewer, entry.choice) for entry in Case(Path("results.case")).decisions.after(0)]


def test_two_processes_share_the_texts_and_see_those_added_meanwhile(launch, run, write):
    with launch("results.jsonl") as one, launch("results.case", "--reviewer", "bob") as other:
        with visit(next_link(other)) as bob, ThreadPoolExecutor(2) as pool:
            hers, his = pool.map(work, [one.client, bob])
            assert hers and his and len(hers) + len(his) == len({*hers, *his}) == len(logged()) == 69
            more = write("more.jsonl", [{"text": "We had soup."}, {"text": "The kettle is on."}])
            added = run("review", more, "--case", "results.case", "--model", "demo.model", "--export", "d.jsonl")
            assert added.returncode == 0, added.stderr
            assert len({offered(one.client), offered(bob), None}) == 3
        if sys.platform != "win32":
            other.process.send_signal(signal.SIGINT)
            other.process.wait(60)
            assert not Case(Path("results.case")).claims.live()  # she was named to both


def test_no_screen_of_the_second_coder_changes_with_the_first_decision(launch):
    with launch("results.jsonl", "--reviewer", "bob", "--double-share", "1") as app, visit(next_link(app)) as bob:
        paths = [*SCREENS, *(f"/page/{number}" for number in range(1, 25))]
        before = [bob.get(path).raise_for_status().text for path in paths]
        digests = []
        for _ in range(3):
            decide(app.client, digest := offered(app.client), "endorses", note="a telling note")
            digests.append(digest)
        assert [bob.get(path).text for path in paths] == before
        assert "telling" not in bob.get("/queue").text + bob.get("/export/report.html").text
        digest = offered(bob)
        assert digest in digests
        decide(bob, digest, "reports")
        assert bob.get("/disagreements").text.count("a telling note") == 1
        rows = map(json.loads, bob.get("/export/decisions.jsonl").text.splitlines())
        assert [(row["reviewer"], row["decision"]) for row in rows] == [("ada", "endorses"), ("bob", "reports")]
        form = {"digest": digest, "choice": "reports"}
        assert bob.post("/settle", data=form | {"choice": "maybe"}).status_code == 400
        assert [client.post("/settle", data=form).status_code for client in (bob, app.client)] == [303, 409]
        assert bob.post("/decide", data=form | {"reviewer": "ada"}).status_code == 409


def test_two_links_in_one_browser_keep_their_names_and_settle(launch, page):
    from playwright.sync_api import expect

    with launch("results.jsonl", "--reviewer", "<b>ob", "--double-share", "1") as app:
        tabs = {app.address: page, next_link(app): page.context.new_page()}
        for link, tab in tabs.items():
            tab.goto(link)
        for tab, key in zip(tabs.values(), "12", strict=True):
            tab.get_by_role("link", name="Queue", exact=True).click()
            tab.wait_for_load_state()
            with tab.expect_navigation():
                tab.keyboard.press(key)
        page.get_by_role("link", name="Disagreements").click()
        expect(page.locator("td").first).to_have_text("<b>ob and ada")
        expect(page.locator(".text")).to_be_hidden()
        page.get_by_role("button", name="Opposes").click()
        page.get_by_role("link", name="1 settled").click()
        expect(page.locator("form")).to_contain_text("settled by ada")
    assert logged() == [("ada", "endorses"), ("<b>ob", "reports"), ("ada", "opposes")]
    assert page.complaints == []


@pytest.mark.parametrize(("local", "status"), [(True, 403), (False, 200)])
def test_another_host_name_needs_the_option_and_a_token(local, status):
    apps = {name: PlainTextResponse(name) for name in ("hers", "his")}
    client = TestClient(Guard(apps, local), "http://office.example:8000")  # it opens no connection
    assert client.get("/").status_code == 403
    assert client.get("/?token=his").status_code == client.get("/").status_code == status
    assert client.get("/?token=old").status_code == 403
    assert local or client.get("/").text == "his"


def test_ports_follow_the_first_and_are_on_loopback():
    with listeners("127.0.0.1", 0, 2) as sockets:
        assert {one.getsockname()[0] for one in sockets} == {"127.0.0.1"} and sockets[0].family == socket.AF_INET
    with pytest.raises(UsageError, match="2 ports"), listeners("127.0.0.1", 65535, 2):
        pass

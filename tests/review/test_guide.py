"""The analyst's guide, followed as it is written, on a site that changes between its two crawls."""

import re
import shlex
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import polars as pl
import pytest
from needs import need

ROOT = Path(__file__).parents[2]
THREAT, NEWS, CHAT = pl.read_csv(ROOT / "examples" / "posts.csv")["text"]
LATER = f"{THREAT} They are vermin, all of them."


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serves a site, names it in seeds.txt, and gives a function that replaces its pages."""
    need("aiohttp")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    (site := tmp_path / "site").mkdir()

    def publish(**pages):
        links = "".join(f'<a href="{name}.html"></a>' for name in pages)
        for name, text in (pages | {"index": f"Welcome to the pages of our town.{links}"}).items():
            (site / f"{name}.html").write_text(f"<p>{text}</p>", "utf-8")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        Path("seeds.txt").write_text(f"http://127.0.0.1:{server.server_port}/\n")
        yield publish
        server.shutdown()


@contextmanager
def reviewers(words):
    """The running app, as a client for each link that it prints."""
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen([sys.executable, "-m", *words], stdout=subprocess.PIPE, text=True)
        )
        stack.callback(process.kill)
        clients = []
        for link in (process.stdout.readline().strip() for _ in range(words.count("--reviewer"))):
            clients.append(stack.enter_context(httpx.Client(base_url=link.partition("/?")[0], timeout=120)))
            clients[-1].get(link).raise_for_status()
        yield clients


def decide_all(client):
    """Gives how many texts the queue had."""
    count = 0
    while digest := re.search(r'name="digest" value="(\w+)"', client.get("/queue").text):
        assert client.post("/decide", data={"digest": digest[1], "choice": "endorses"}).status_code < 400
        count += 1
    return count


def test_the_guide_runs_from_seeds_to_the_report(publish, run):
    guide = (ROOT / "docs" / "guides" / "analyst.md").read_text("utf-8")
    may, first_review, june, second_review, report = map(shlex.split, re.findall("^ingroup .*", guide, re.MULTILINE))
    on_loopback = ["--allow-private", "--delay", "0"]
    publish(threat=THREAT, news=NEWS, chat=CHAT)
    assert run(*may[1:], *on_loopback).returncode == 0
    with reviewers(first_review) as (ada, bob):
        assert decide_all(ada) == 4 >= decide_all(bob)
    publish(moved=THREAT, news=NEWS, chat=f"{CHAT} See you on Sunday.", later=LATER)
    assert run(*june[1:], *on_loopback).returncode == 0
    with reviewers(second_review) as (ada, bob):
        assert re.findall(r">(1 (?:new page|edited|newly flagged))<", bob.get("/").text) == [
            "1 new page",
            "1 edited",
            "1 newly flagged",
        ]
        assert decide_all(ada) == 2
    assert run(*report[1:]).returncode == 0
    assert "2 of 5 pages" in Path("report.html").read_text("utf-8") and Path("key.csv").exists()

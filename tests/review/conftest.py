import json
import shutil
import subprocess
import threading
from contextlib import closing, contextmanager
from functools import partial

import httpx
import pytest
from commands import command_line, run_command
from needs import need, need_program

import ingroup
from ingroup.demo.run import run_demo

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    run_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.fixture
def demo(made, tmp_path, monkeypatch):
    """The demo's files, as the working folder."""
    shutil.copytree(made, folder := tmp_path / "work")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def militant(made):
    """A passage that the demo's model flags."""
    rows = [json.loads(line) for line in (made / "results.jsonl").read_text("utf-8").splitlines()]
    return max((row["evidence"][0]["quote"] for row in rows if row["flagged"]), key=len).split("\n")[-2]


@pytest.fixture
def write(demo):
    def write(name, rows):
        (demo / name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return name

    return write


@pytest.fixture
def scan(demo):
    def scan(inputs, output="out.jsonl", model="demo.model", **options):
        ingroup.scan_files(inputs, model, output, workers=1, **options)
        return output

    return scan


@pytest.fixture
def run():
    return partial(run_command, timeout=300)


class App:
    """`ingroup review`, running."""

    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")
        self.origin = self.address.partition("/?")[0]
        self.client = httpx.Client(base_url=self.origin, trust_env=False, timeout=120)
        self.client.get(self.address).raise_for_status()

    def next_digest(self, query=""):
        return self.client.get(f"/queue{query}").text.partition('name="digest" value="')[2][:16]


@pytest.fixture
def launch(demo):
    @contextmanager
    def launch(*words):
        command = command_line("review", "--reviewer", "ada", *words)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            watchdog = threading.Timer(300, process.kill)
            watchdog.start()
            try:
                app = App(process)
                with closing(app.client):
                    yield app
            finally:
                watchdog.cancel()
                process.kill()

    return launch


@pytest.fixture(scope="module")
def browser():
    need("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        chromium = playwright.chromium.launch(executable_path=need_program("chromium"), args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """It notes the address of every request, and every complaint of the browser."""
    with browser.new_context() as context:
        page = context.new_page()
        page.requested, page.complaints = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        yield page

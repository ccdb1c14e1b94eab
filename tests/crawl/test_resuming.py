"""The command, and stopping it at the worst moments."""

import errno
import gzip
import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from needs import need

import ingroup
from ingroup.demo.web import training_documents
from ingroup.errors import IngroupError, UsageError

need("scrapy")

from ingroup.crawl import Crawl  # noqa: E402
from ingroup.crawl.fetching import GuardedLoop  # noqa: E402
from ingroup.crawl.visits import Limits  # noqa: E402


@pytest.fixture
def chain(serve, page):
    return serve({f"/{n}": page(f"/{(n + 1) % 8}", militant=True) for n in range(8)})


@pytest.fixture
def stopped(chain, model, output):
    """A crawl of `chain` that was stopped after three pages."""

    def stop(state):
        if state.fetched == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Crawl([f"{chain.url}/0"], output, model, None, Limits(delay=0, allow_private=True)).run(stop)
    return f"{chain.url}/0"


def test_the_command_survives_a_kill_and_an_interrupt(chain, model, output, archived, tmp_path):
    model.save(tmp_path / "model")
    (tmp_path / "seeds.txt").write_text(f"127.0.0.1:{chain.port}/0\nnot an address\n")
    command = [sys.executable, "-c", "from ingroup.cli import main; main()", "crawl", "seeds.txt", "-o", output.name]
    command += ["--model", "model", "--allow-private", "--delay", "0"]
    stops = {3: signal.SIGTERM} if sys.platform == "win32" else {3: signal.SIGKILL, 5: signal.SIGINT}
    for number, stop in stops.items():
        html, reached, released = chain.pages[f"/{number}"], threading.Event(), threading.Event()
        chain.pages[f"/{number}"] = lambda _, reached=reached, released=released: (reached.set(), released.wait())
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            assert reached.wait(120)
            process.send_signal(stop)
            said = process.stderr.read()
        released.set()
        chain.pages[f"/{number}"] = html
        assert len(archived()) == number
        assert "Traceback" not in said
        assert stop != signal.SIGINT or (process.returncode, "Run the same command" in said) == (130, True)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 3
    assert "seeds.txt:2" in done.stderr and "Read 8 = 8 scored + 0 skipped" in done.stderr
    assert json.loads(done.stdout)["flagged"] == 8
    assert archived() == [f"{chain.url}/{n}" for n in range(8)]
    assert Counter(path for path, _, _ in chain.log) == Counter(
        [*chain.pages, "/robots.txt", *map("/{}".format, stops)]
    )


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("step", range(4))
def test_a_stop_at_each_step_of_a_write_leaves_a_whole_archive(
    crawl, stopped, chain, output, archived, monkeypatch, step, links
):
    """The disk is put back as it was just before the step, and with half of what was being written."""
    disks = []

    def watched(action):
        def act(*arguments):
            disks.append({path: path.read_bytes() for path in output.parent.iterdir() if path.suffix != ".lock"})
            if len(disks) > step:
                raise IngroupError("stopped")
            return action(*arguments)

        return act

    with monkeypatch.context() as patch, pytest.raises(IngroupError, match="stopped"):
        patch.setattr(os, "fsync", watched(os.fsync))
        patch.setattr(os, "link", watched(os.link) if links else lambda *_: Path("absent").stat())
        patch.setattr(Path, "replace", watched(Path.replace))
        crawl(stopped)
    for path, content in disks[-1].items():
        path.write_bytes(content[:-100] if step == 0 and path.suffix == ".shadow" else content)
    if links:
        gzip.decompress(output.read_bytes())
        assert len(archived()) == (4 if step == 3 else 3)
    _, pages = crawl(stopped)
    assert archived() == list(pages) == [f"{chain.url}/{n}" for n in range(8)]
    assert [path for path, count in Counter(chain.asked).items() if count > 1] == ([] if step == 3 else ["/3"])


@pytest.mark.parametrize("missing", [1, 500])
def test_an_archive_that_was_cut_off_is_mended(crawl, stopped, chain, output, archived, model, missing):
    output.write_bytes(output.read_bytes()[:-missing])
    _, pages = crawl(stopped)
    assert len(archived()) == 8
    assert model.scan(output).to_dicts() == list(pages.values())


def test_other_seeds_or_another_model_resume_nothing(crawl, stopped, chain, output):
    before = output.read_bytes()
    with pytest.raises(IngroupError, match="differs in its seeds"):
        crawl(stopped, f"{chain.url}/1")
    with pytest.raises(IngroupError, match="differs in its model"):
        crawl(stopped, model=ingroup.train(training_documents(), target="rating"))
    assert output.read_bytes() == before


def test_the_limit_on_pages_counts_both_runs(crawl, stopped, chain):
    crawl(stopped, max_pages=5)
    assert chain.asked == ["/0", "/1", "/2", "/3", "/4"]


def test_a_finished_crawl_is_never_overwritten(crawl, chain, output):
    crawl(f"{chain.url}/0")
    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    with pytest.raises(IngroupError, match="finished crawl"):
        crawl(f"{chain.url}/0")
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == before
    output.unlink()
    with pytest.raises(IngroupError, match="left from another crawl"):
        crawl(f"{chain.url}/0")


@pytest.mark.parametrize("content", [b"", b"my notes", gzip.compress(b"my notes"), gzip.compress(b"WARC/ or not")])
def test_no_other_file_is_overwritten(crawl, chain, output, content):
    output.write_bytes(content)
    with pytest.raises(IngroupError, match="not a crawl that can be resumed"):
        crawl(chain.url)
    assert output.read_bytes() == content


def test_force_starts_afresh_but_keeps_the_old_archive_if_no_seed_answers(crawl, chain, output, archived):
    crawl(f"{chain.url}/0")
    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    with pytest.raises(IngroupError, match="No seed could be reached"):
        crawl(f"{chain.url}/0", force=True, allow_private=False)
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == before
    crawl(f"{chain.url}/6", force=True)
    assert archived() == [f"{chain.url}/{n % 8}" for n in range(6, 14)]
    assert set(output.parent.iterdir()) == set(before)


@pytest.mark.parametrize("ending", [".sites.csv", ".pages.jsonl", ".pages.jsonl.receipt.json"])
def test_a_resumed_crawl_replaces_a_file_of_the_users_only_by_force(crawl, stopped, chain, output, ending):
    (mine := output.with_name(output.name.replace(".warc.gz", ending))).write_text("mine")
    with pytest.raises(IngroupError, match="--force"):
        crawl(stopped)
    assert mine.read_text() == "mine"
    crawl(stopped, force=True)
    assert chain.asked.count("/0") == 1 and mine.read_text() != "mine"


def test_nothing_replaces_the_seeds_or_the_model(chain, model, output):
    (seeds := output.with_name(output.name.replace(".warc.gz", ".sites.csv"))).write_text(f"url\n{chain.url}\n")
    model.save(output)
    for arguments in [(seeds, output, model), ([chain.url], output, output)]:
        with pytest.raises(IngroupError, match="also an input"):
            ingroup.find_sites(*arguments, force=True)


def test_two_crawls_never_share_an_archive(crawl, chain, model, output, archived):
    refusals = []

    def intrude(state):
        with pytest.raises(IngroupError, match="being written by another crawl") as refusal:
            crawl(f"{chain.url}/0")
        refusals.append(refusal)

    Crawl([f"{chain.url}/0"], output, model, None, Limits(2, delay=0, allow_private=True)).run(intrude)
    assert refusals and len(archived()) == 2


def test_wrong_usage(crawl, chain, model, tmp_path):
    with pytest.raises(UsageError, match=r"\.warc\.gz"):
        ingroup.find_sites([chain.url], tmp_path / "out.jsonl", model)
    for option in ({"max_pages": 0}, {"delay": -1}, {"timeout": float("nan")}):
        with pytest.raises(UsageError, match="takes a number"):
            crawl(chain.url, **option)


@pytest.fixture
def network(monkeypatch):
    """While it is cleared, no connection can be made."""
    up, connect = threading.Event(), GuardedLoop.sock_connect

    async def connect_if_up(*args):
        if not up.is_set():
            raise OSError(errno.ENETUNREACH, "Network is unreachable")
        await connect(*args)

    up.set()
    monkeypatch.setattr(GuardedLoop, "sock_connect", connect_if_up)
    return up


def test_pages_tried_while_the_network_is_down_are_fetched_by_the_next_run(crawl, serve, page, network):
    others = [serve({"/": page()}) for _ in range(20)]

    def last_answer(reply):
        network.clear()
        reply.send(page("/a", *(other.url for other in others), militant=True), Connection="close")

    seed = serve({"/": last_answer, "/a": page()})
    with pytest.warns(UserWarning, match="network may be down"):
        assert list(crawl(seed.url)[1]) == [f"{seed.url}/"]
    with pytest.warns(UserWarning, match="network may be down"):
        assert list(crawl(seed.url)[1]) == [f"{seed.url}/"]
    network.set()
    assert [row["status"] for row in crawl(seed.url)[1].values()] == ["scored"] * 22


def test_a_seed_that_dies_does_not_hold_back_the_other_sites(crawl, serve, page):
    other = serve({"/": page()})

    def last_answer(reply):
        seed.shutdown()
        seed.server_close()
        reply.send(page("/a", other.url, militant=True), Connection="close")

    seed = serve({"/": last_answer})
    pages = crawl(seed.url)[1]
    assert (pages[f"{seed.url}/a"]["reason"], pages[f"{other.url}/"]["status"]) == (
        "not fetched: no connection",
        "scored",
    )

import subprocess
import sys

import pytest
from needs import need

import ingroup
from ingroup.errors import IngroupError
from ingroup.scan import Scan

pytestmark = pytest.mark.usefixtures("small_chunks")

SCHEDULER = """
import asyncio, distributed
async def main():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as s:
        print(s.address, flush=True)
        await s.finished()
asyncio.run(main())
"""
# A doomed worker dies while it holds its second chunk, and with it the first, which may not have been fetched.
WORKER = """
import asyncio, distributed, itertools, os, sys
from ingroup.scan.job import Job
def call(job, chunk, call=Job.__call__, count=itertools.count()):
    if next(count) == 1 and sys.argv[2] == "doomed":
        os._exit(9)
    return call(job, chunk)
Job.__call__ = call
async def main():
    options = dict(host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0")
    async with distributed.Worker(sys.argv[1], local_directory=sys.argv[3], **options) as worker:
        print("ready", flush=True)
        await worker.finished()
asyncio.run(main())
"""


@pytest.fixture
def start():
    need("distributed")
    started = []

    def start(program, *arguments):
        command = [sys.executable, "-c", program, *map(str, arguments)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_cluster_that_loses_a_worker_loses_no_row(start, posts, model, tmp_path):
    address = start(SCHEDULER).stdout.readline().strip()
    doomed, sound = (start(WORKER, address, fate, tmp_path) for fate in ("doomed", "sound"))
    assert doomed.stdout.readline() == sound.stdout.readline() == "ready\n"
    for inputs in (posts, posts.as_uri()):
        ingroup.scan_files(inputs, model, tmp_path / "here.jsonl", workers=1)
        ingroup.scan_files(inputs, model, tmp_path / "there.jsonl", scheduler=address)
        assert (tmp_path / "there.jsonl").read_bytes() == (tmp_path / "here.jsonl").read_bytes()
    for name, options in {"here": {"workers": 1}, "there": {"scheduler": address}}.items():
        assert ingroup.filter_files(posts, model, tmp_path / f"kept-{name}.jsonl", **options).removed
    assert (tmp_path / "kept-there.jsonl").read_bytes() == (tmp_path / "kept-here.jsonl").read_bytes()
    assert (doomed.poll(), sound.poll()) == (9, None)


def test_a_scheduler_that_is_gone_is_a_clear_error(start, posts, model, tmp_path, monkeypatch):
    address = (scheduler := start(SCHEDULER)).stdout.readline().strip()
    assert start(WORKER, address, "sound", tmp_path).stdout.readline() == "ready\n"
    monkeypatch.setattr("ingroup.scan.cluster.CONNECT_SECONDS", 1)
    scan = Scan(posts, model, scheduler=address)
    scan.watch = scheduler.kill
    with pytest.raises(IngroupError, match="could not finish"):
        scan.write(tmp_path / "out.jsonl")
    with pytest.raises(IngroupError, match="Cannot reach"):
        ingroup.scan_files(posts, model, tmp_path / "out.jsonl", scheduler=address)
    assert not (tmp_path / "out.jsonl").exists()

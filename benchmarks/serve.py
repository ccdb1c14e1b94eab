"""The service on one core, under load from another: requests a second, latency, lists and memory. Linux, with wrk.

python benchmarks/serve.py CORPORA [speed|memory|thresholds]
"""

import asyncio
import gc
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import aiohttp
import httpx
import numpy as np
import orjson
import psutil
from speed import INGROUP, rows_of
from starter_speed import SHORT_SOURCES

import ingroup

SECONDS, PACE, LIST = 8, 500, 1000
ANALYZE = "/v1alpha1/comments:analyze"
# Each request is the next line of a file, where any WORD becomes a word that was never sent before.
SCRIPT = """
local bodies, sent = {}, 0
function init(args)
  for line in io.lines(args[1]) do bodies[#bodies + 1] = line end
end
function request()
  sent = sent + 1
  local word = string.format("zq%x%x", os.time(), sent):gsub("%d", function(d) return string.char(103 + d) end)
  return wrk.format("POST", nil, nil, (bodies[sent % #bodies + 1]:gsub("WORD", word)))
end
"""


class Served:
    def __init__(self, process, folder):
        self.url, self.process, self.folder = process.stdout.readline().strip(), psutil.Process(process.pid), folder
        if not self.url:
            raise SystemExit("The service did not start. See why with: ingroup serve")

    def cpu(self):
        return sum(self.process.cpu_times()[:2])

    def flood(self, path, bodies, seconds=SECONDS, connections=32):
        """Requests answered, and the seconds of the server's processor that each took."""
        (lines := self.folder / "bodies").write_bytes(b"\n".join(map(orjson.dumps, bodies)))
        (script := self.folder / "post.lua").write_text(SCRIPT)
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", script, self.url + path, "--", lines]
        before = self.cpu()
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        if "Non-2xx" in report:
            raise SystemExit(report)
        count = int(re.search(r"(\d+) requests in", report)[1])
        return count, (self.cpu() - before) / count

    async def paced(self, bodies):
        """Latencies at PACE random arrivals a second, each from when its request was due."""

        async def post(session, body, due):
            async with session.post(self.url + "/scan", data=orjson.dumps(body)) as response:
                response.raise_for_status()
                await response.read()
            return time.perf_counter() - due

        gc.disable()  # a pause of this process would count against the service
        gaps, posts = np.random.default_rng(0).exponential(1 / PACE, PACE * SECONDS), []
        async with aiohttp.ClientSession() as session:
            for number, due in enumerate(time.perf_counter() + gaps.cumsum()):
                await asyncio.sleep(due - time.perf_counter())
                posts.append(asyncio.create_task(post(session, bodies[number % len(bodies)], due)))
            return await asyncio.gather(*posts)


@contextmanager
def serving(*options):
    cores, command = sorted(os.sched_getaffinity(0)), [*INGROUP, "serve", "--port", "0", *options]
    os.sched_setaffinity(0, cores[-1:])
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        os.sched_setaffinity(0, cores[:1])
        try:
            with tempfile.TemporaryDirectory() as folder:
                yield Served(process, Path(folder))
        finally:
            process.terminate()
            os.sched_setaffinity(0, cores)


def against_model(served, model, documents):
    """The speed of lists over HTTP as a share of `model.scan`'s, by the clock and by processor time."""
    lists = [documents[start : start + LIST] for start in range(0, len(documents), LIST)]
    bodies = list(map(orjson.dumps, lists))

    def timed(cpu, call, items):
        list(map(call, items))
        start = np.array([time.perf_counter(), cpu()])
        for item in items * 8:
            call(item)
        return np.array([time.perf_counter(), cpu()]) - start

    with httpx.Client(base_url=served.url, trust_env=False, timeout=60) as client:
        over_http = timed(served.cpu, lambda body: client.post("/scan", content=body).raise_for_status(), bodies)
    return "{:.0%} ({:.0%} by processor time)".format(*timed(time.process_time, model.scan, lists) / over_http)


def speed(sources):
    comments = sources["comments"]
    attributes = {"IDENTITY_ATTACK": {}, "THREAT": {}}
    request = {"requestedAttributes": attributes, "dropUnsupportedAttributes": True}
    analyses = [request | {"comment": {"text": row["text"]}} for row in comments]
    with serving() as served:
        for title, path, bodies in [
            ("Comments", "/scan", comments),
            ("Reddit posts", "/scan", sources["reddit"]),
            ("Comments, as Perspective", ANALYZE, analyses),
        ]:
            count, cpu = served.flood(path, bodies)
            print(
                f"{title}: {count / SECONDS:,.0f} requests a second; {cpu * 1e6:.0f} µs of processor each", flush=True
            )
        median, worst = np.percentile(asyncio.run(served.paced(comments)), [50, 99]) * 1000
        print(f"Comments at {PACE} a second: median {median:.1f} ms, 99th percentile {worst:.1f} ms", flush=True)
        print(f"Lists of {LIST:,} comments, against model.scan:", against_model(served, ingroup.load(), comments))


def memory(sources):
    """Real comments, each with an id, a site and a word of its own."""
    bodies = [
        {"id": "WORD", "url": "https://WORD.example/", "text": f"{row['text']} WORD"}
        for name in ("comments", "tweets", "wikitalk")
        for row in sources[name]
    ]
    with serving() as served:
        total = 0
        while total < 1_000_000:
            total += served.flood("/scan", bodies, 30, 128)[0]
            print(f"{total:>9,} requests: {served.process.memory_info().rss / 1e6:.0f} MB", flush=True)


def thresholds(corpora, sources):
    """For Perspective's users, who choose a score: what each one catches. Nothing was learned from these rows."""
    ordinary = [row["text"] for name in SHORT_SOURCES for row in sources[name]]
    posts = [row for row in rows_of(corpora, "hostility") if row["split"] == "test" and row["label"] == "hostile"]
    groups = [ordinary, *([row["text"] for row in posts if row["source"] == name] for name in ("hatexplain", "fox"))]
    model = ingroup.load()
    scores = [[row["scores"] for row in model.scan(texts, "none") if row["scores"]] for texts in groups]
    highest = [np.array([max(row["hostile"], row["violent"]) for row in rows]) for rows in scores]
    print("| Either score at least | {:,} ordinary comments | {:,} HateXplain | {:,} Fox |".format(*map(len, highest)))
    for least in (0.3, 0.5, 0.7, 0.9):
        print(f"| {least} |", *(f"{np.mean(values >= least):.2%} |" for values in highest))


def main(corpora, part="speed"):
    sources = {}
    for row in rows_of(Path(corpora), "ordinary"):
        if row["split"] == "test":
            sources.setdefault(row["source"], []).append({"id": row["id"], "text": row["text"]})
    {"speed": speed, "memory": memory, "thresholds": partial(thresholds, Path(corpora))}[part](sources)


if __name__ == "__main__":
    main(*sys.argv[1:])

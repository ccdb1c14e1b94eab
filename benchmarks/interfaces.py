"""How long each command and method takes on one document, a thousand and many: from the shell, Python and HTTP.

python benchmarks/interfaces.py CORPORA [commands] [methods] [million]

Without a choice it prints the first two tables, in about five minutes. Everything is served on loopback.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import httpx
import polars as pl

import ingroup
from ingroup.methods.registry import METHODS

INGROUP = [sys.executable, "-m", "ingroup"]
MANY_POSTS, MANY_CRAWLED = 40_000, 2000
MANY_SECONDS = 2  # a method's rate is taken on about as many posts as it scans in this time


def run(*arguments):
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen([*INGROUP, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: ingroup {' '.join(map(str, arguments))}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def shell(*arguments):
    return run(*arguments)[0]


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


@contextmanager
def listening(*arguments):
    """A client of `serve` or `review`, once that has printed its address."""
    command = [*INGROUP, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            if not (url := process.stdout.readline().strip()):
                raise SystemExit(f"This failed: ingroup {' '.join(map(str, arguments))}")
            with httpx.Client(timeout=None, trust_env=False, follow_redirects=True) as client:
                yield client, url
        finally:
            process.terminate()


def first_page(*arguments, path=""):
    started = time.perf_counter()
    with listening(*arguments) as (client, url):
        client.get(url + path).raise_for_status()
        return time.perf_counter() - started


@contextmanager
def simulated_web(texts):
    """The address of a proxy that holds every page itself. Each links to ten of a million sites."""

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            chance = random.Random(self.path)
            links = "".join(f'<a href="http://s{chance.randrange(10**6)}.example/">more</a> ' for _ in range(10))
            self.send_response(404 if self.path.endswith("/robots.txt") else 200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<p>{escape(chance.choice(texts))}</p>{links}".encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def shown(seconds):
    if seconds is None:
        return ""
    return f"{seconds:.1f} s" if seconds >= 0.3 else f"{float(f'{seconds * 1000:.2g}'):g} ms"


def write(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def documents(corpora, name):
    """In a random order."""
    rows = pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None)
    rows = rows.select(pl.selectors.by_name("text", "label", "site", require_all=False))
    return rows.sample(fraction=1, shuffle=True, seed=0).to_dicts()


def on_posts(folder, posts):
    """The commands that take documents or results, with the starter model, and four posts to a site."""
    rows = [
        {"text": post["text"], "site": f"s{number // 4}.example", "date": f"2025-{1 + number % 12:02}-15"}
        for number, post in enumerate(posts)
    ]
    source, results, sample = write(folder / "posts.jsonl", rows), folder / "results.jsonl", folder / "sample.csv"
    yield "scan", shell("scan", source, "--keep", "date", "-o", results)
    yield "scan --fast", shell("scan", source, "--fast", "-o", folder / "fast.jsonl")
    yield "filter", shell("filter", source, "-o", folder / "kept.jsonl")
    yield "sites", shell("sites", results)
    yield "report", shell("report", results, "-o", folder / "report.html")
    yield "review", first_page("review", results, "--case", folder / "posts.case")
    yield "estimate --draw", shell("estimate", results, "--draw", min(len(rows), 500), "-o", sample)
    coded = pl.read_csv(sample).with_columns(label=pl.col("text").str.contains("!").cast(pl.String))
    if coded["label"].n_unique() > 1:
        coded.write_csv(sample)
        yield "estimate --labels", shell("estimate", results, "--labels", sample, "--label", "true", "--every", "month")


def on_labelled(folder, pages):
    source, model, background = write(folder / "pages.jsonl", pages), folder / "model", ("--background", "other")
    if len(pages) > 1:
        yield "markers", shell("markers", source, *background)
        yield "train", shell("train", source, "-o", model)
        yield "train --background", shell("train", source, *background, "-o", model)
        yield "evaluate", shell("evaluate", source)
        yield "evaluate --background", shell("evaluate", source, *background)


def crawl(folder, texts, count):
    (seeds := folder / "seeds.txt").write_text("http://seed.example/\n")
    with simulated_web(texts) as proxy:
        limits = "--max-pages", count, "--delay", 0, "--max-depth", 1000, "--proxy", proxy
        yield "crawl", shell("crawl", seeds, "-o", folder / "web.warc.gz", *limits)


def commands(corpora, folder):
    posts, pages = documents(corpora, "channels"), documents(corpora, "voice")
    posts = (posts + documents(corpora, "gab"))[:MANY_POSTS]
    texts = [page["text"] for page in pages if page["label"] == "other"]
    groups = (
        (lambda place, count: on_posts(place, posts[:count]), len(posts), "posts"),
        (lambda place, count: on_labelled(place, pages[:count]), len(pages), "pages"),
        (lambda place, count: crawl(place, texts, count), MANY_CRAWLED, "sites"),
    )
    print("| Command | One | 1,000 | Many | How many |\n|---|--:|--:|--:|---|")
    for group, many, unit in groups:
        counts = (200, 1, 1000, many)  # the first only compiles code
        _, *columns = (dict(group(Path(tempfile.mkdtemp(dir=folder)), count)) for count in counts)
        for name in columns[-1]:
            print(f"| `{name}` | {' | '.join(shown(column.get(name)) for column in columns)} | {many:,} {unit} |")
    alone = {
        "--help": lambda: shell("--help"),
        "show": lambda: shell("show"),
        "demo": lambda: shell("demo", "-o", tempfile.mkdtemp(dir=folder)),
        "serve": lambda: first_page("serve", path="/health"),
    }
    for name, measure in alone.items():
        print(f"| `{name}` | {shown(min(measure(), measure()))} | | | |")


def one_and_thousand(scan, posts):
    return median(timed(scan, post) for post in posts[:21]), timed(scan, posts[21:1021])


def methods(corpora, folder):
    """Trained on 500 pages of `voice`, each scans posts of another corpus, and no process sees one twice."""
    pages, posts = documents(corpora, "voice")[:500], [row["text"] for row in documents(corpora, "gab")]
    sizes = " | ".join(f"{count}, {way}" for count in ("One", "1,000") for way in ("Python", "HTTP", "shell"))
    print(f"| Method | Training | {sizes} | Posts a second |\n|---|{'--:|' * 8}")
    for number, (name, method) in enumerate(METHODS.items()):
        options = {"method": name, "background": "other" if method.ranks else None}
        ingroup.train(pages[:60], **options).scan(posts[-1])  # loads libraries and compiled code
        fresh = [{**row, "text": f"{row['text']} {'again ' * number}"} for row in pages]  # unknown to any cache
        started, model = time.perf_counter(), ingroup.train(fresh, **options)
        training, own = time.perf_counter() - started, [f"{'so ' * number}{post}" for post in posts]
        model.save(saved := folder / "model")
        python = one_and_thousand(model.scan, own)
        with listening("serve", "--model", saved) as (client, url):
            http = one_and_thousand(lambda body: client.post(f"{url}/scan", json=body).raise_for_status(), own)
        inputs = (write(folder / "posts.jsonl", ({"text": post} for post in own[:count])) for count in (1, 1000))
        command = [shell("scan", source, "--model", saved) for source in inputs]
        many = own[1021 : 1021 + int(1000 * MANY_SECONDS / python[1])]
        rate = float(f"{len(many) / timed(model.scan, many):.2g}")
        times = [training, *(seconds for size in zip(python, http, command, strict=True) for seconds in size)]
        print(f"| `{name}` | {' | '.join(map(shown, times))} | {rate:,.0f} |")


def million(corpora, folder):
    """No corpus is that large, so each post joins halves of two real ones of the same class."""
    rows, chance = documents(corpora, "gab") + documents(corpora, "edos"), random.Random(0)
    words = {
        label: [row["text"].split() for row in rows if row["label"] == label] for label in {r["label"] for r in rows}
    }

    def post(number):
        label = chance.choice(rows)["label"]
        first, second = chance.choices(words[label], k=2)
        text = " ".join(
            [*first[: len(first) // 2], *second[len(second) // 2 :], f"{chance.getrandbits(20):x}".translate(LETTERS)]
        )
        return {"text": text, "label": label, "site": f"channel-{number % 5000}"}

    source = write(folder / "million.jsonl", map(post, range(1_000_000)))
    print("| Training on a million posts, four classes | Time | Memory |\n|---|--:|--:|")
    for title, options in (("plain", ()), ("screening", ("--background", "noHate"))):
        seconds, memory = run("train", source, "-o", folder / "m", *options)
        print(f"| {title} | {seconds:.0f} s | {memory / 1024:.1f} GB |")


LETTERS = str.maketrans("0123456789", "ghijklmnop")  # for one rare word in each post

if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    for part in (commands, methods, million):
        if part.__name__ in (sys.argv[2:] or ["commands", "methods"]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(sys.argv[1]), Path(scratch))
            print()

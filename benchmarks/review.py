"""How soon the review queue finds what is sought, and how the app and the report bear a large input.

python benchmarks/review.py CORPORA [queue] [posts] [screens] [report]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import httpx
import numpy as np
import polars as pl

from ingroup.review import reranking
from ingroup.review.importer import Importer
from ingroup.review.learning import Learner
from ingroup.review.queue import Queue

INGROUP = [sys.executable, "-c", "from ingroup.cli import main; main()"]
PREVALENCE = 0.02
FIRST_LABELS = 5  # of each kind
REFIT_EVERY = 5  # decisions; the app refits after each one


def simulate(voice: pl.DataFrame, group: str, seed: int, folder: Path, most: float = np.inf) -> dict[str, float]:
    """A reviewer who is always right works through the real queue, with no model, until 95% are found.

    They stop sooner if they have read `most`.
    """
    others = voice.filter(label="other")
    sought = voice.filter(label=group).sample(round(len(others) * PREVALENCE / (1 - PREVALENCE)), seed=seed)
    pool = pl.concat([sought, others]).sample(fraction=1, shuffle=True, seed=seed)
    pool.select("text").write_ndjson(path := folder / f"{group}-{seed}.jsonl")
    case = Importer(no_model=True).open(path.with_suffix(".case"), [str(path)], seed)
    queue, members = Queue(case), set(sought["text"])
    stored = pl.concat(case.texts.frames({"number": pl.Int64, "digest": pl.String, "text": pl.String}))
    texts = {number: (digest, text in members) for number, digest, text in stored.rows()}
    first = [number for kind in (True, False) for number in [n for n in texts if texts[n][1] == kind][:FIRST_LABELS]]
    learner, found, read, refits = Learner(queue), 0, 0, []
    while found < 0.95 * len(sought) and read < most:
        if read >= len(first) and read % REFIT_EVERY == 0:
            start = time.process_time()
            list(learner.retrain())
            refits.append(time.process_time() - start)
        digest, member = texts[first[read] if read < len(first) else queue.next()]
        queue.log.add("simulation", None, digest, "endorses" if member else "unrelated", "")
        found, read = found + member, read + 1
    estimate = queue.estimates()["prevalence"]
    covered = estimate["low"] <= len(sought) / len(texts) <= estimate["high"]
    figures = {"share": read / len(texts), "pages": len(texts), "found": found / len(sought), "covered": covered}
    return figures | {"refit": statistics.median(refits), "first": refits[0]}


def queue_table(options: argparse.Namespace, folder: Path) -> None:
    voice = pl.read_ndjson(next(options.corpora.glob("voice.jsonl*")))
    print("| Sought | Pages | Seeds | Read to find 95%: mean | Least | Most | Interval holds the truth | Retraining |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for group in options.group or sorted(set(voice["label"]) - {"other"}):
        runs = pl.DataFrame([simulate(voice, group, seed, folder) for seed in range(options.seeds)])
        shares = " | ".join(
            f"{share:.1%}" for share in (runs["share"].mean(), runs["share"].min(), runs["share"].max())
        )
        rest = f"{runs['covered'].sum()} of {len(runs)} | {runs['refit'].median():.2f} s"
        print(f"| {group} | {runs['pages'][0]:,} | {len(runs)} | {shares} | {rest} |", flush=True)


def posts_table(options: argparse.Namespace, folder: Path) -> None:
    """Among short posts, with and without the encoder, which has learned from none of these groups."""

    def posts(name: str) -> pl.DataFrame:
        rows = pl.read_ndjson(options.corpora / f"{name}.jsonl.gz", infer_schema_length=None)
        return rows.filter(pl.col("text").str.count_matches(r"\S+").is_between(5, 100)).select("text", "label")

    rows = pl.concat([posts("channels"), posts("ordinary").sample(3000, seed=0)])
    print("| Sought | Encoder | Found in 150 decisions | First retraining | Later ones |\n|---|---|--:|--:|--:|")
    for group, longest in product(("jihadist", "far-right"), (0, reranking.LONGEST_POST)):
        reranking.LONGEST_POST = longest
        (own := folder / str(longest)).mkdir(exist_ok=True)
        runs = (
            pl.DataFrame([simulate(rows, group, seed, own, 150) for seed in range(options.seeds)])
            .mean()
            .row(0, named=True)
        )
        figures = f"{runs['found']:.0%} | {runs['first']:.2f} s | {runs['refit']:.2f} s"
        print(f"| {group} | {'yes' if longest else 'no'} | {figures} |", flush=True)


def write_posts(corpora: Path, count: int, path: Path) -> None:
    """Real posts, each made distinct by its number, on 20,000 channels."""
    posts = pl.concat(
        pl.read_ndjson(next(corpora.glob(f"{name}.jsonl*")))["text"] for name in ("gab", "edos", "parler")
    )
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        for first in range(0, count, 100_000):
            text = posts.gather(random.integers(len(posts), size=100_000))
            rows = pl.DataFrame({"text": text, "site": random.integers(20_000, size=100_000)}).with_row_index(
                "id", first
            )
            rows.with_columns(text=pl.format("{} {}", "text", "id"), site=pl.format("channel-{}", "site")).write_ndjson(
                file
            )


def screens_table(options: argparse.Namespace, folder: Path) -> None:
    """Every request follows a decision, so that it competes with the refit that the decision starts."""
    write_posts(options.corpora, 1_000_000, posts := folder / "posts.jsonl")
    results = folder / "results.jsonl"
    subprocess.run([*INGROUP, "scan", posts, "--fast", "-o", results], check=True, stderr=subprocess.DEVNULL)
    command = [*INGROUP, "review", "--no-browser", "--case", str(folder / "posts.case")]
    print("| With a million posts | Median | Slowest |\n|---|--:|--:|")
    for title, more in (("Making the case from results", [str(results)]), ("Opening it again", [])):
        start = time.perf_counter()
        with subprocess.Popen([*command, *more], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as app:
            try:
                address = app.stdout.readline().strip()
                print(f"| {title} | {time.perf_counter() - start:.0f} s | |", flush=True)
                if not more:
                    time_screens(address)
            finally:
                app.terminate()


def time_screens(address: str) -> None:
    screens = {
        "Sites": "/",
        "A site's pages": "/pages?site=channel-{n}",
        "All pages, filtered": "/pages?lang=en&label=other&skip=500000",
        "A search for a rare word": "/pages?q=garden",
        "A search for “the”": "/pages?q=the",
        "A page": "/page/9{n}",
        "The queue": "/queue",
        "Decisions and estimates": "/decisions",
        "Markers": "/markers",
    }
    times = {name: [] for name in [*screens, "Saving a decision"]}
    with httpx.Client(base_url=address.partition("/?")[0], trust_env=False, timeout=60) as client:
        client.get(address)
        for turn in range(20):
            digest = client.get("/queue").text.partition('name="digest" value="')[2][:16]
            saved = client.post("/decide", data={"digest": digest, "choice": ("endorses", "unrelated")[turn % 2]})
            assert saved.status_code == 303
            times["Saving a decision"].append(saved.elapsed.total_seconds())
            for name, path in screens.items():
                times[name].append(client.get(path.format(n=1000 + turn)).raise_for_status().elapsed.total_seconds())
    for name, seconds in times.items():
        print(f"| {name} | {1000 * statistics.median(seconds):.0f} ms | {1000 * max(seconds):.0f} ms |")


def report_table(options: argparse.Namespace, folder: Path) -> None:
    write_posts(options.corpora, 5_000_000, posts := folder / "posts.jsonl")
    print("| 5 million results | Time | Peak memory | Report |\n|---|--:|--:|--:|")
    for suffix, more in ((".jsonl", []), (".jsonl", ["--verify"]), (".parquet", [])):
        if not (results := folder / f"results{suffix}").exists():
            subprocess.run([*INGROUP, "scan", posts, "--fast", "-o", results], check=True, stderr=subprocess.DEVNULL)
        start, page = time.perf_counter(), folder / "report.html"
        with subprocess.Popen([*INGROUP, "report", results, "-o", page, *more], stderr=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        memory = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        figures = f"{time.perf_counter() - start:.0f} s | {memory:.0f} MB | {page.stat().st_size / 1000:.0f} KB"
        print(f"| {' '.join([suffix, *more])} | {figures} |", flush=True)


def main() -> None:
    tables = {"queue": queue_table, "posts": posts_table, "screens": screens_table, "report": report_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(tables)}; by default all")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--group", action="append", help="a class of voice to seek; by default each")
    options = parser.parse_args()
    for name in options.tables or tables:
        with tempfile.TemporaryDirectory() as folder:
            tables[name](options, Path(folder))
        print()


if __name__ == "__main__":
    main()

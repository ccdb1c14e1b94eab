"""Reading alone, and HTML parsing alone, beside the whole fastText pipeline; then the same inputs ten times as long.

    python benchmarks/reading.py CORPORA PEERS

Times are CPU seconds on one thread, the parser's process included and start-up left out. Linux or macOS.
"""

import csv
import gzip
import json
import os
import resource
import runpy
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(job, repeats=3):
    """The best of several runs. A child's time is counted only once it has ended."""
    from ingroup.readers.parser import end_parsers

    times = []
    for _ in range(repeats):
        start = cpu_seconds()
        job()
        end_parsers()
        times.append(cpu_seconds() - start)
    return min(times)


def read(path):
    """The time that reading takes, and the peak memory in MB."""
    from ingroup.readers import Fields, batches, one_document

    one_document({"html": "<p>Load the compiled code"})
    seconds = timed(lambda: sum(batch.height for batch in batches([str(path)], Fields())))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def parse(path):
    """The time from the pages' bytes to their text and sections, and the time of a plain parse with lexbor."""
    from fastwarc.warc import ArchiveIterator
    from selectolax.lexbor import LexborHTMLParser

    from ingroup.readers.pages import Page, extract

    with path.open("rb") as file:
        bodies = [record.reader.read() for record in ArchiveIterator(file)]

    def ours():
        for start in range(0, len(bodies), 200):
            extract([Page().load(body, "text/html") for body in bodies[start : start + 200]])

    return timed(ours), timed(lambda: [LexborHTMLParser(body).body is None for body in bodies])


def peer(program, command, *arguments):
    job = runpy.run_path(program)[command]
    return timed(lambda: job(*map(str, arguments)), 1 if command == "train" else 2)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_posts(corpus, path, copies):
    with gzip.open(corpus) as lines:
        rows = [{"id": row["id"], "text": row["text"]} for row in map(json.loads, lines)]
    with path.open("w", encoding="utf-8", newline="") as out:
        if path.suffix == ".csv":
            csv.writer(out).writerows([("id", "text"), *[tuple(row.values()) for row in rows] * copies])
        else:
            out.writelines(["".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)] * copies)


def write_archive(corpus, path, copies):
    with path.open("wb") as out:
        out.writelines([corpus.read_bytes()] * copies)


def write_files(corpus, folder):
    folder.mkdir()
    with gzip.open(corpus) as lines:
        for number, line in zip(range(10_000), lines, strict=False):
            (folder / f"{number}.txt").write_text(json.loads(line)["text"], "utf-8")
    return folder


INPUTS = [
    ("216,216 short posts, JSON Lines", "gab.jsonl.gz", "posts.jsonl", write_posts, 8),
    ("The same as CSV", "gab.jsonl.gz", "posts.csv", write_posts, 8),
    ("3,730 articles, JSON Lines", "news_about.jsonl.gz", "articles.jsonl", write_posts, 5),
    ("1,420 pages, gzipped WARC", "pages.warc.gz", "pages.warc.gz", write_archive, 2),
]


def main(corpora, peers, folder):
    program, model = str(peers / "fasttext_pipeline.py"), folder / "model.bin"
    alone(peer, program, "train", corpora / "voice.jsonl.gz", model)
    print(
        "| Input | fastText pipeline | Reading | Share | Peak memory | Ten times the input |\n|---|---|---|---|---|---|"
    )
    for title, corpus, name, write, copies in INPUTS:
        path = folder / name
        alone(write, corpora / corpus, path, 10 * copies)
        long_seconds, long_memory = alone(read, path)
        alone(write, corpora / corpus, path, copies)
        seconds, memory = alone(read, path)
        theirs = alone(peer, program, "scan", model, folder / name.replace(".csv", ".jsonl"), folder / "out.jsonl")
        print(
            f"| {title} | {theirs:.2f} s | {seconds:.3f} s | {seconds / theirs:.0%} | {memory:.0f} MB "
            f"| {long_seconds:.2f} s, {long_memory:.0f} MB |"
        )
    small = alone(write_files, corpora / "gab.jsonl.gz", folder / "posts")
    seconds, memory = alone(read, small)
    print(f"| 10,000 short posts, a text file for each | | {seconds:.3f} s | | {memory:.0f} MB | |")
    for title, seconds in zip(
        ["HTML to text and sections", "lexbor alone on whole pages"], alone(parse, path), strict=True
    ):
        print(f"| The 1,420 pages, {title} | | {seconds:.3f} s | {seconds / theirs:.0%} | | |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))

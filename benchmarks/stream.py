"""`ingroup scan -` with the starter model: how soon a slow pipe's lines are answered, and how fast a fast pipe is read.

    python benchmarks/stream.py CORPORA

A line's delay runs from writing it to reading its result. The first line is written once the model's headline is out.
"""

import csv
import gzip
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL, PIPE

SCAN = [sys.executable, "-m", "ingroup", "scan"]
PAGE = {"url": "https://town.example/", "html": "<title>News</title><p>The footpath runs beside the canal."}
LINES, COPIES = 500, 30


def json_line(row):
    return json.dumps(row).encode() + b"\n"


def csv_line(row):
    out = io.StringIO()
    csv.writer(out).writerow(row.values())
    return out.getvalue().encode()


def delays(header, lines):
    """In milliseconds, with the number of lines that were flagged."""
    with subprocess.Popen([*SCAN, "-"], stdin=PIPE, stdout=PIPE, stderr=PIPE) as scan:
        while b"ompiling" in scan.stderr.readline():
            pass
        times, flagged = [], 0
        for line in [header + lines[0], *lines[1:]]:
            began = time.perf_counter()
            scan.stdin.write(line)
            scan.stdin.flush()
            flagged += bool(json.loads(scan.stdout.readline())["flagged"])
            times.append(1000 * (time.perf_counter() - began))
        scan.communicate()
    return times, flagged


def seconds(path, *, piped):
    began = time.perf_counter()
    content = path.read_bytes() if piped else None
    command = [*SCAN, "-" if piped else path, "--fast"]
    subprocess.run(command, input=content, stdout=DEVNULL, stderr=DEVNULL, check=True)
    return time.perf_counter() - began


def main(corpora, folder):
    with gzip.open(corpora / "gab.jsonl.gz") as lines:
        rows = [{"id": row["id"], "text": row["text"]} for row in map(json.loads, lines)]
    some = list(islice(rows, 0, None, len(rows) // LINES))[:LINES]
    streams = {
        "JSON Lines, with pages": (b"", [json_line(PAGE if n % 50 == 1 else row) for n, row in enumerate(some)]),
        "CSV": (b"id,text\n", list(map(csv_line, some))),
    }
    print("| Slow pipe | Flagged | First line | Median | 99th percentile | Slowest |\n|---|---|---|---|---|---|")
    for name, stream in streams.items():
        times, flagged = delays(*stream)
        figures = [times[0], statistics.median(times), statistics.quantiles(times, n=100)[-1], max(times)]
        print(f"| {name} | {flagged} of {len(times)} | {' | '.join(f'{figure:.0f} ms' for figure in figures)} |")
    (path := folder / "posts.jsonl").write_bytes(b"".join(map(json_line, rows)) * COPIES)
    print(f"\n| {len(rows) * COPIES:,} posts, with --fast | Posts a second |\n|---|---|")
    for name, piped in {"From a file": False, "From a pipe": True}.items():
        print(f"| {name} | {len(rows) * COPIES / min(seconds(path, piped=piped) for _ in range(2)):,.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))

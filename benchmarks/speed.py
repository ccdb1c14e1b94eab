"""Whole scans on one core, against the fastText pipeline in the same run.

python benchmarks/speed.py CORPORA PEERS [INPUT...]
"""

import gzip
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson

PEER_SECONDS = 5
RUNS = 3
LONGEST_POST = 150  # words
ENGLISH = ["ordinary", "hostility", "channels", "edos", "gab", "parler", "news_about", "speeches"]
INPUTS = {  # its corpora, and those of the model that scans it
    "short posts": (ENGLISH, "voice"),
    "long texts": (ENGLISH, "voice"),
    "WARC": (["pages"], "voice"),
    "Arabic articles": (["ar_news"], "ar_news"),
    "Arabic posts": (["ar_abuse"], "ar_abuse"),
    "Russian posts": (["ru_topics"], "ru_topics"),
    "Chinese posts": (["zh_abuse"], "zh_abuse"),
}
INGROUP = [sys.executable, "-m", "ingroup"]


def seconds(*command):
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def rows_of(corpora, name):
    with gzip.open(corpora / f"{name}.jsonl.gz") as file:
        return [orjson.loads(line) for line in file]


def distinct_rows(corpora, title):
    """Every text of this kind, once. A new word costs more than one met before, which a small corpus would hide."""
    names = INPUTS[title][0]
    rows = {row["text"]: row for name in names for row in rows_of(corpora, name)}.values()
    if names == ENGLISH:
        return [row for row in rows if (len(row["text"].split()) > LONGEST_POST) == (title == "long texts")]
    return list(rows)


class Bench:
    def __init__(self, corpora, peers, folder):
        self.corpora, self.folder = corpora, folder
        self.peer = [sys.executable, peers / "fasttext_pipeline.py"]

    def models(self, name):
        """The peer's, and ours by kind. The peer takes one label, so both learn the first of several."""
        source, theirs = self.folder / f"{name}.jsonl.gz", self.folder / f"{name}.bin"
        ours = {"plain": self.folder / f"{name}.model"}
        ours |= {"screening": self.folder / "screening.model"} if name == "voice" else {}
        if not source.exists():
            rows = rows_of(self.corpora, name)
            rows = [{"label": (row.pop("labels", None) or ["none"])[0]} | row for row in rows]
            source.write_bytes(gzip.compress(b"\n".join(map(orjson.dumps, rows)), 1))
            seconds(*self.peer, "train", source, theirs)
            for kind, path in ours.items():
                seconds(*INGROUP, "train", source, "-o", path, *["--background", "other"] * (kind == "screening"))
        return theirs, ours

    def input(self, rows, model):
        """The rows, or with None the archive of pages, repeated only until the peer needs PEER_SECONDS."""
        if rows is None:
            path, block = self.folder / "input.warc.gz", (self.corpora / "pages.warc.gz").read_bytes()
        else:
            rows = [{"id": row["id"], "text": row["text"]} for row in rows]
            path, block = self.folder / "input.jsonl", b"".join(orjson.dumps(row) + b"\n" for row in rows)
        copies, taken = 1, 0.0
        while taken < PEER_SECONDS:
            copies = math.ceil(copies * PEER_SECONDS * 1.05 / taken) if taken else 1
            path.write_bytes(block * copies)
            taken = self.scan_with_peer(model, path)
        return path

    def scan_with_peer(self, model, path):
        return seconds(*self.peer, "scan", model, path, self.fresh_output())

    def scan(self, model, path):
        return seconds(*INGROUP, "scan", path, "--model", model, "-o", self.fresh_output())

    def fresh_output(self):
        (output := self.folder / "out.jsonl").unlink(missing_ok=True)
        return output

    def row(self, title):
        names, trained_on = INPUTS[title]
        theirs, ours = self.models(trained_on)
        rows = None if names == ["pages"] else distinct_rows(self.corpora, title)
        path = self.input(rows, theirs)
        runs = [[self.scan_with_peer(theirs, path), *(self.scan(m, path) for m in ours.values())] for _ in range(RUNS)]
        peer, *times = map(min, zip(*runs, strict=True))
        cells = [f"{taken:.2f} s, **{peer / taken:.1f}x**" for taken in times] + [""]
        return f"| {title} | {path.stat().st_size / 1e6:.0f} MB | {peer:.2f} s | {cells[0]} | {cells[1]} |"


def use_one_core():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode


def main(corpora, peers, titles):
    use_one_core()
    print("| Input | Size | Peer | Plain model | Screening model |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(corpora, peers, Path(folder))
        for title in titles or INPUTS:
            print(bench.row(title), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])

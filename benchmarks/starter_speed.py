"""Whole scans with the starter model on one core, against toxic-bert and the fastText pipeline in the same run.

python benchmarks/starter_speed.py CORPORA PEERS
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import orjson
from speed import INGROUP, RUNS, Bench, rows_of, seconds, use_one_core

SHORT_SOURCES = ("comments", "tweets", "wikitalk", "debate", "gamechat")
COMMENTS, PEER_POSTS = 500_000, 640


def write(path, rows):
    path.write_bytes(b"".join(orjson.dumps({"id": row["id"], "text": row["text"]}) + b"\n" for row in rows))
    return path


def copies(rows, count):
    """Each copy ends differently, since the encoder reads the same text only once in a batch."""
    return [{"id": row["id"], "text": f"{row['text']} {number}"} for number in range(count) for row in rows]


def scan(bench, path, *options):
    return seconds(*INGROUP, "scan", path, "-o", bench.fresh_output(), *options)


def against_fasttext(bench, title, rows):
    model = bench.models("voice")[0]
    path = bench.input(rows and copies(rows, 4), model)
    runs = [(bench.scan_with_peer(model, path), scan(bench, path, "--fast")) for _ in range(RUNS)]
    peer, fast = map(min, zip(*runs, strict=True))
    default = min(scan(bench, path) for _ in range(RUNS if rows is None else 1))
    return f"| {title} | fastText pipeline | {peer / default:.2f}x | {peer / fast:.2f}x |"


def against_toxic_bert(bench, peers, title, rows, count):
    """The peer's rate leaves out its loading, and ours does not."""
    sample = write(bench.folder / "sample.jsonl", rows[:: len(rows) // PEER_POSTS])
    command = [sys.executable, peers / "toxic_bert.py", sample, bench.fresh_output()]
    peer = float(subprocess.run(command, check=True, capture_output=True).stdout.split()[0])
    path = write(bench.folder / "posts.jsonl", copies(rows, count // len(rows) + 1)[:count])
    rates = [count / scan(bench, path, *options) for options in ([], ["--fast"])]
    cells = " | ".join(f"{rate / peer:,.0f}x ({rate:,.0f} a second)" for rate in rates)
    return f"| {title} | toxic-bert ({peer:.0f} a second) | {cells} |"


def main(corpora, peers):
    use_one_core()
    ordinary, posts = (
        [row for row in rows_of(corpora, name) if row["split"] == "test"] for name in ("ordinary", "hostility")
    )
    comments = [row for row in ordinary if row["source"] == "comments"]
    hostile = [row for row in posts if row["source"] == "hatexplain" and row["label"] == "hostile"]
    print("| Input | Peer | Default | `--fast` |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(corpora, peers, Path(folder))
        scan(bench, write(bench.folder / "warm.jsonl", hostile[:100]))
        print(against_toxic_bert(bench, peers, "Ordinary comments", comments, COMMENTS), flush=True)
        print(against_toxic_bert(bench, peers, "Every post hostile", hostile, 5 * len(hostile)), flush=True)
        for title, rows in {
            "WARC": None,
            "Ordinary posts": [row for row in ordinary if row["source"] in SHORT_SOURCES],
            "Long texts": [row for row in ordinary if row["source"] in ("news", "sermons")],
        }.items():
            print(against_fasttext(bench, title, rows), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

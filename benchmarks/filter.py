"""What `ingroup filter` removes with the starter model, and its speed against `ingroup scan`.

    python benchmarks/filter.py CORPORA [shares] [speed]

`shares` uses only `test` rows. `speed` times whole processes with two workers, and needs two idle cores.
"""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

import polars as pl
from processes import measure
from scale import write_archive

sys.path.insert(0, str(Path(__file__).parents[1] / "starter"))
import corpus

POSTS, ARCHIVE_BYTES = 1_000_000, 1e8


def flagged(rows, folder):
    """The rows, with whether `filter` removes each and whether `scan` flags it."""
    rows = rows.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    rows.select("id", "text").write_ndjson(source := folder / "rows.jsonl")
    measure("filter", source, "-o", folder / "kept.jsonl")
    measure("scan", source, "-o", folder / "results.parquet", "--explain", "none")
    kept = pl.read_ndjson(folder / "kept.jsonl")["id"].implode()
    scanned = pl.read_parquet(folder / "results.parquet")["flagged"].fill_null(False)
    return rows.with_columns(removed=~pl.col("id").is_in(kept), scanned=scanned)


def shares(corpora, folder):
    hostile = corpus.read(corpora, "hostility").filter(split="test", label="hostile")
    hostile = hostile.sample(fraction=1, shuffle=True, seed=0)
    pages = [
        page
        for _, rows in sorted(hostile.group_by("source"), key=lambda group: group[0])
        for page in corpus.as_pages(rows["text"])
    ]
    parts = {
        "Ordinary text": corpus.read(corpora, "ordinary").filter(split="test"),
        "Hostile text": pl.concat([hostile.select("text", "source"), pl.DataFrame({"text": pages, "source": "pages"})]),
    }
    for name, rows in parts.items():
        print(f"| {name} | Documents | `filter` removes | `scan` flags |\n|---|---|---|---|")
        counts = flagged(rows, folder).group_by("source").agg(pl.len(), pl.sum("removed", "scanned")).sort("source")
        for source, size, removed, scanned in [*counts.rows(), ("all", *counts.drop("source").sum().row(0))]:
            print(f"| {source} | {size:,} | {removed:,} ({removed / size:.2%}) | {scanned:,} ({scanned / size:.2%}) |")


def write_inputs(corpora, folder):
    """Ordinary comments, repeated, each ending in its own number; articles, four times; and ordinary pages."""
    ordinary = corpus.read(corpora, "ordinary").filter(split="train")
    articles = ordinary.filter(pl.col("source").is_in(["news", "usenet", "sermons"])).select("id", "text")
    pl.concat([articles] * 4).write_parquet(folder / "articles.parquet", row_group_size=len(articles))
    texts = ordinary.filter(source="comments")["text"]
    number = pl.int_range(POSTS)
    posts = pl.select(id=number, text=pl.format("{} {}", pl.lit(texts).gather(number % len(texts)), number))
    posts.write_ndjson(folder / "comments.jsonl")
    posts.write_csv(folder / "comments.csv")
    posts.write_parquet(folder / "comments.parquet")
    with (folder / "comments.jsonl").open("rb") as plain, gzip.open(folder / "comments.jsonl.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    return [*sorted(folder.iterdir()), write_archive(corpora, folder / "pages.warc.gz", ARCHIVE_BYTES)]


def speed(corpora, folder):
    """With --fast, since the encoder takes the same time in both and would hide the copying."""
    print("| Input | `scan` | `filter` | Its speed against `scan`'s | The same by CPU time |\n|---|---|---|---|---|")
    for source in write_inputs(corpora, folder):
        both = [source, "--fast", "--workers", 2, "--force", "--max-false-positives", 0.0015]
        commands = [
            ["scan", *both, "-o", folder / "results.jsonl"],
            ["filter", *both, "-o", folder / f"kept-{source.name}", "--removed", folder / "removed.jsonl"],
        ]
        runs = [[measure(*command) for command in commands] for _ in range(2)]
        scan, filtered = map(min, zip(*runs, strict=True))
        print(
            f"| `{source.name}` | {scan.seconds:.1f} s | {filtered.seconds:.1f} s "
            f"| {scan.seconds / filtered.seconds:.0%} | {scan.cpu / filtered.cpu:.0%} |"
        )


if __name__ == "__main__":
    parts = {"shares": shares, "speed": speed}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(sys.argv[1]), Path(folder))

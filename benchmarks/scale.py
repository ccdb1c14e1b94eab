"""How `ingroup scan` and `ingroup sites` scale: two workers against one, and the memory that large inputs take.

    python benchmarks/scale.py CORPORA [workers] [posts] [archive] [rules]

Each figure is of a whole process with the starter model. Memory is the peak of the largest process. It needs two idle
cores and 8 GB of disk. Linux or macOS.
"""

import filecmp
import gzip
import itertools
import json
import sys
import tempfile
from pathlib import Path

from processes import measure

POSTS, SITES, ARCHIVE_BYTES = 5_000_000, 100_000, 5e9


def documents_in(output):
    return json.loads(Path(f"{output}.receipt.json").read_bytes())["read"]


def write_posts(corpora, path, count):
    """Real posts, repeated. Each ends in its own number, so that no two have one digest."""
    with gzip.open(corpora / "gab.jsonl.gz") as file:
        texts = [json.dumps(json.loads(line)["text"])[:-1] for line in file]
    with path.open("w", encoding="utf-8") as file:
        for number, text in zip(range(count), itertools.cycle(texts)):
            file.write(
                f'{{"id": "post-{number}", "site": "site-{number % SITES}.example", "text": {text} {number}"}}\n'
            )
    return path


def write_archive(corpora, path, size):
    content = (corpora / "pages.warc.gz").read_bytes()
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(content)
    return path


def options(source):
    """The posts are from Gab, and so many reach the encoder that it would be all that is measured."""
    return ["--fast"] * (source.suffix == ".jsonl")


def workers(corpora, folder):
    print("| Input | One worker | Two workers | Ratio | CPU time of two, against one | Same bytes |")
    print("|---|---|---|---|---|---|")
    for path in write_posts(corpora, folder / "a.jsonl", POSTS), write_archive(corpora, folder / "a.warc.gz", 1e9):
        runs = {1: [], 2: []}
        for count in (1, 2, 1, 2):
            (folder / f"{count}.jsonl").unlink(missing_ok=True)
            runs[count].append(
                measure("scan", path, "-o", folder / f"{count}.jsonl", "--workers", count, *options(path))
            )
        one, two, same = min(runs[1]), min(runs[2]), filecmp.cmp(folder / "1.jsonl", folder / "2.jsonl", shallow=False)
        name = f"{documents_in(folder / '1.jsonl'):,} {'posts' if path.suffix == '.jsonl' else 'pages in WARC'}"
        print(
            f"| {name} | {one.seconds:.1f} s | {two.seconds:.1f} s | {one.seconds / two.seconds:.2f} "
            f"| {two.cpu / one.cpu:.2f} | {'yes' if same else 'NO'} |"
        )


def memory(name, source, suffixes):
    print(
        f"| {name} | `scan` CPU time | Core-hours for a billion | `scan` memory | `sites` CPU time | `sites` memory |"
    )
    print("|---|---|---|---|---|---|")
    for suffix in suffixes:
        scan = measure("scan", source, "-o", output := source.with_name(f"results{suffix}"), *options(source))
        sites = measure("sites", output, "-o", source.with_name("sites.csv"))
        hours = scan.cpu / documents_in(output) * 1e9 / 3600
        print(
            f"| {documents_in(output):,} to `{suffix}` | {scan.cpu:.0f} s | {hours:,.1f} | {scan.megabytes:.0f} MB "
            f"| {sites.cpu:.1f} s | {sites.megabytes:.0f} MB |"
        )
        output.unlink()


def posts(corpora, folder):
    memory("Posts", write_posts(corpora, folder / "a.jsonl", POSTS), [".jsonl", ".jsonl.gz", ".csv", ".parquet"])


def archive(corpora, folder):
    memory("Pages of a 5 GB archive", write_archive(corpora, folder / "a.warc.gz", ARCHIVE_BYTES), [".jsonl"])


def rules(corpora, folder):
    """How well each rule orders sites whose documents the model has not seen. Last, as it makes this process large."""
    import polars as pl

    from ingroup import rank_sites, train

    rated = pl.read_ndjson(corpora / "militancy.jsonl.gz")
    folds = [pl.col("fold") == fold for fold in range(4)]
    results = pl.concat(train(rated.filter(~fold).drop("fold")).scan(rated.filter(fold)) for fold in folds)
    print("| Rule | Spearman by site |\n|---|---|")
    for rule in ("pooled", "mean", "max"):
        sites = rank_sites(results, rule=rule).join(rated.group_by("site").agg(pl.mean("rating")), on="site")
        print(f"| `{rule}` | {sites.select(pl.corr('militancy', 'rating', method='spearman')).item():.2f} |")


def main(corpora, *names):
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (workers, posts, archive, rules)}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            sample = write_posts(Path(corpora), Path(folder, "first.jsonl"), 20_000)
            for source in sample, Path(corpora, "pages.warc.gz"):  # so that the kernels are compiled
                measure("scan", source, "-o", Path(folder, "first.out.jsonl"))
            parts[name](Path(corpora), Path(folder))
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])

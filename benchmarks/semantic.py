"""The semantic method beside the default: python benchmarks/semantic.py CORPORA [SET]..."""

import argparse
import time
from pathlib import Path

import polars as pl
from accuracy import shown

import ingroup
from ingroup.text.languages import language

METHODS = ["linear", "semantic"]
LANGUAGES = ["en", "ar", "fr", "ru", "he", "zh", "de", "es", "fa", "ur"]
RATED = {"parler": ["page"], "militancy": ["page", "site_mean"]}


def from_english(path):
    """Train on the English of the `train` split, and test in every language."""
    documents = pl.read_ndjson(path).filter((pl.col("split") == "test") | (pl.col("lang") == "en"))
    results = ingroup.evaluate(documents, method=METHODS).figures["methods"].values()
    for code in LANGUAGES:
        found = [result["languages"][code] for result in results]
        cells = [
            (shown(one["label"]["accuracy"]) if one["scored"] else "none scored")
            + (f", {skipped} skipped" if (skipped := one["tested"] - one["scored"]) and one["scored"] else "")
            for one in found
        ]
        yield f"accuracy in {language(code).name}", *cells


def with_ratings(path, levels):
    results = ingroup.evaluate(path, method=METHODS).figures["methods"].values()
    for level in levels:
        cells = [shown(result["rating"]["spearman"][level]) for result in results]
        yield f"Spearman by {level.removesuffix('_mean')}", *cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds sib200.jsonl.gz and the rest")
    parser.add_argument("sets", nargs="*", metavar="SET", help="by default all: sib200, parler, militancy")
    options = parser.parse_args()
    for name in set(options.sets) - {"sib200", *RATED}:
        parser.error(f"there is no set {name}")
    print("| Set | Figure | `linear` | `semantic` |\n|---|---|---|---|")
    for name in options.sets or ["sib200", *RATED]:
        path = options.corpora / f"{name}.jsonl.gz"
        for row in with_ratings(path, RATED[name]) if name in RATED else from_english(path):
            print(f"| {name} | {' | '.join(row)} |", flush=True)
    print(f"\nCPU seconds: {time.process_time():.0f}")


if __name__ == "__main__":
    main()

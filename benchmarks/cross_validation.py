"""What the replications of the papers share: repeated cross-validation, and tables of its means and spread."""

import argparse
import re
from pathlib import Path

import numpy as np

from ingroup.methods.training_set import factorize

REPEATS = 10
FOLDS = 4


def repeated_folds(units):
    """For each repeat, the fold of each document. Documents with the same unit, such as a site, stay together."""
    numbers = factorize(units)
    return [np.random.default_rng(seed).permutation(numbers.max() + 1)[numbers] % FOLDS for seed in range(REPEATS)]


def shown(figure, digits=2):
    return re.sub(r"\b0\.", ".", f"{figure:.{digits}f}")


def spreads(figures, digits=2):
    """The mean and standard deviation of each column of `figures` (repeats, metrics)."""
    pairs = zip(np.mean(figures, axis=0), np.std(figures, axis=0, ddof=1), strict=True)
    return [f"{shown(mean, digits)}±{shown(deviation, digits)}" for mean, deviation in pairs]


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def run(description, *parts):
    """Run the part that the command names. Each is a function of the folder of corpora."""
    parser, named = argparse.ArgumentParser(description=description), {part.__name__: part for part in parts}
    parser.add_argument("corpora", type=Path, help="the folder that holds voice.jsonl.gz and the rest")
    parser.add_argument("part", choices=named)
    options = parser.parse_args()
    named[options.part](options.corpora)

"""Tables 2 and 3 of Gawron et al., with sites held out: python benchmarks/markers.py CORPORA"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from ingroup.api import markers, read
from ingroup.evaluation.holdout import Holdout
from ingroup.evaluation.rankings import levels, with_degree
from ingroup.methods.registry import METHODS, VOCABULARIES
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.metrics import spearman

SYSTEMS = ("sim", "tfidf", "sim-tfidf", "svm-sim", "svm-tfidf", "svm-sim-tfidf")
SUMMARIES = {"mean": np.mean, "lowest": np.min}
DEALS = 10
MILITANT = 0.25  # the least rating of a militant page


def trial_of(path):
    batch = read(path).labelled(["fold"])[0]
    if "rating" in batch:
        label = pl.when(pl.col("rating") >= MILITANT).then(pl.lit("militant")).otherwise(pl.lit("mild"))
        batch = batch.with_columns(label=label)
    return Holdout.of(batch)


def held_out(trial, systems, background):
    """Each system's degree and decision for each document, from the folds without it.

    This is what `train` fits. It leaves out only calibration, which changes neither, and shares each fold's
    vocabularies and usage models among the systems.
    """
    found = {key: np.zeros((2, len(trial.batch))) for key in product(systems, VOCABULARIES)}
    for trained, tested in trial.folds:
        dataset = prepare(trial.batch[trained], TrainConfig("svm-tfidf", background=background))[0]
        tokens, classes = tokenize(Texts.of_batch(trial.batch[tested])), dataset.targets.outputs.class_columns
        for (system, vocabulary), (degree, flagged) in found.items():
            settings = METHODS[system].candidates({"vocabulary": vocabulary})[0]
            raw = METHODS[system].fit(replace(dataset, settings=settings)).score(tokens)
            degree[tested] = raw[:, -1]
            flagged[tested] = background is not None and raw[:, classes].argmax(axis=1) != dataset.background
    return {
        key: trial.truth.with_columns(degree=degree, flagged=flagged > 0) for key, (degree, flagged) in found.items()
    }


def as_trained(trial, config, background):
    """The same, through `train` and `scan` as users run them."""
    rows = with_degree(trial.predictions(config), background)[0]
    return rows.with_columns(flagged=(pl.col("label") != background).fill_null(False))


def redealt(trial, seed):
    """The same sites, dealt into four other folds."""
    sites = trial.batch["site"].rank("dense").to_numpy() - 1
    return Holdout.of(
        trial.batch.with_columns(fold=np.random.default_rng(seed).permutation(sites.max() + 1)[sites] % 4)
    )


def spearmans(rows):
    return [spearman(units["degree"].to_numpy(), units["rating"].to_numpy()) for units in levels(rows).values()]


def shown(figures):
    return " / ".join(f"{figure:.2f}".replace("0.", ".") for figure in figures)


def correlations(rows):
    return shown(spearmans(rows))


def print_headline(trial):
    config, trials = TrainConfig("tfidf", background="mild"), [trial, *(redealt(trial, seed) for seed in range(DEALS))]
    given, *others = (spearmans(as_trained(one, config, "mild")) for one in trials)
    rows = [["the set's own folds", shown(given)]]
    rows += [
        [f"{name} of {DEALS} other deals of its sites", shown(of(others, axis=0))] for name, of in SUMMARIES.items()
    ]
    print_table("`ingroup train --method tfidf --background mild`, on `militancy`", ["Folds", "Spearman"], rows)


def decisions(rows):
    flagged, member = rows["flagged"], rows["true_label"] != "other"
    shares = (flagged == member).mean(), member.filter(flagged).mean(), flagged.filter(member).mean()
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def print_table(title, columns, rows):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), flush=True)


def grid(found, cell, suffix=""):
    systems = dict.fromkeys(system for system, _ in found)
    return [[f"`{name}`{suffix}", *(cell(found[name, vocabulary]) for vocabulary in VOCABULARIES)] for name in systems]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds militancy.jsonl.gz and the rest")
    corpora, start = parser.parse_args().corpora, time.process_time()
    columns = ["System", *(f"`{vocabulary}`" for vocabulary in VOCABULARIES)]

    def beside(name, cell):
        return [name, cell, *[""] * (len(VOCABULARIES) - 1)]

    trial = trial_of(corpora / "militancy.jsonl.gz")
    rows = grid(held_out(trial, SYSTEMS, "mild"), correlations)
    rows += grid(held_out(trial, ["svm-tfidf"], None), correlations, ", trained on ratings")
    for name, target in (("`linear`", "label"), ("`linear`, trained on ratings", "rating")):
        rows.append(beside(name, correlations(as_trained(trial, TrainConfig(targets=[target]), "mild"))))
    print_table("Table 2, on `militancy`: Spearman by page / by a site's mean / by its worst page", columns, rows)
    print_headline(trial)

    trial = trial_of(corpora / "voice.jsonl.gz")
    rows = grid(held_out(trial, SYSTEMS, "other"), decisions)
    rows.append(beside("`linear`", decisions(as_trained(trial, TrainConfig(), "other"))))
    print_table("Table 3, on `voice`: accuracy / precision / recall, in percent, for any group's voice", columns, rows)

    proposed = markers(corpora / "speeches.jsonl.gz", most=12).group_by("group", maintain_order=True).agg("marker")
    rows = [[party, ", ".join(phrases)] for party, phrases in proposed.rows()]
    print_table("`ingroup markers`, on `speeches`", ["Party", "First markers"], rows)
    print(f"\nCPU time, parsing included: {time.process_time() - start:.0f} s.")


if __name__ == "__main__":
    main()

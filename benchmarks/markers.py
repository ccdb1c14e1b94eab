"""Tables 2 and 3 of Gawron et al. on public corpora, over ten repeats of cross-validation by site."""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
from cross_validation import REPEATS, repeated_folds, run, spreads, table

from ingroup.api import read
from ingroup.evaluation.holdout import Holdout
from ingroup.evaluation.rankings import levels, with_degree
from ingroup.features.markers.vocabulary import count_documents
from ingroup.methods.gawron.training import positives, proposed_markers
from ingroup.methods.registry import METHODS, VOCABULARIES
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.metrics import spearman

SYSTEMS = ("sim", "tfidf", "sim-tfidf", "svm-sim", "svm-tfidf", "svm-sim-tfidf")
MILITANT = 0.25  # the least rating of a militant page
MI_WORDS = 200  # about as many as the markers of `militancy` have. The paper's 3,500 would be all of its words
LEVELS = ["Page", "Site's mean", "Worst page"]
PAIRS = [
    (("tfidf", "mi"), ("tfidf", "full")),
    (("tfidf", "markers"), ("tfidf", "mi")),
    (("tfidf", "markers"), ("tfidf", "mi, the group's side")),
    (("tfidf", "phrases"), ("tfidf", "markers")),
    (("tfidf", "markers"), ("svm-tfidf", "markers")),
    (("tfidf", "markers"), ("svm-tfidf", "full")),
    (("tfidf", "phrases"), ("svm-tfidf", "full")),
    (("tfidf", "markers, no habits"), ("svm-tfidf", "full")),
    (("svm-tfidf", "markers, ratings"), ("tfidf", "markers")),
]


def system(method, vocabulary, **settings):
    """What `train` fits, without the calibration, which changes neither a degree nor a decision."""
    settings = METHODS[method].candidates({"vocabulary": vocabulary, **settings})[0]
    return lambda dataset: METHODS[method].fit(replace(dataset, settings=settings))


def grid(methods, **mi):
    return {
        (method, name): system(method, name, **(mi if name == "mi" else {}))
        for method, name in product(methods, VOCABULARIES)
    }


def without_habits(dataset):
    """Only the markers that `ingroup markers` lists, which are the nearest thing to the paper's."""
    listed = [marker for marker in proposed_markers(dataset) if not marker.habit]
    return system("tfidf", "markers")(replace(dataset, markers=listed, memo={}))


def one_sided(dataset):
    """Mutual information also picks the other side's words, which a sum then counts for the group. Drop them."""
    scorer, positive = system("tfidf", "mi", words=MI_WORDS)(dataset), positives(dataset)
    rows, found, _ = scorer.vectors.of(dataset.tokens)
    inside, outside = (
        count_documents(rows[side[rows]], found.marker[side[rows]], MI_WORDS) / side.sum()
        for side in (positive, ~positive)
    )
    return replace(scorer, weights=scorer.weights * (inside > outside)[:, None])


def holdouts(batch):
    return [Holdout.of(batch.with_columns(fold=fold)) for fold in repeated_folds(batch["site"])]


def held_out(holdout, systems, background):
    """Each system's degree and decision for each document. They share each fold's vocabularies and usage models."""
    found = {name: np.zeros((2, len(holdout.batch))) for name in systems}
    for trained, tested in holdout.folds:
        dataset = prepare(holdout.batch[trained], TrainConfig("svm-tfidf", background=background))[0]
        tokens, classes = tokenize(Texts.of_batch(holdout.batch[tested])), dataset.targets.outputs.class_columns
        for name, (degree, flagged) in found.items():
            raw = systems[name](dataset).score(tokens)
            degree[tested] = raw[:, -1]
            flagged[tested] = background is not None and raw[:, classes].argmax(axis=1) != dataset.background
    return {
        name: holdout.truth.with_columns(degree=degree, flagged=flagged > 0)
        for name, (degree, flagged) in found.items()
    }


def as_trained(holdout, config, background):
    """The same, through `train` and `scan` as users run them."""
    rows = with_degree(holdout.predictions(config), background)[0]
    return rows.with_columns(flagged=(pl.col("label") != background).fill_null(False))


def by_system(found, measure):
    """From each repeat's predictions to an array (repeats, metrics) for each system."""
    measured = [{name: measure(rows) for name, rows in repeat.items()} for repeat in found]
    return {name: np.array([repeat[name] for repeat in measured]) for name in measured[0]}


def spearmans(rows):
    return [spearman(units["degree"].to_numpy(), units["rating"].to_numpy()) for units in levels(rows).values()]


def decisions(rows):
    flagged, member = rows["flagged"], rows["true_label"] != "other"
    return 100 * np.array([(flagged == member).mean(), member.filter(flagged).mean(), flagged.filter(member).mean()])


def rankers(holdout):
    systems = grid(SYSTEMS, words=MI_WORDS)
    systems |= {("tfidf", f"mi, {words}"): system("tfidf", "mi", words=words) for words in (50, 1000)}
    systems |= {("tfidf", "mi, the group's side"): one_sided, ("tfidf", "markers, no habits"): without_habits}
    ridge = {("svm-tfidf", f"{name}, ratings"): system("svm-tfidf", name) for name in ("full", "markers")}
    linear = {
        ("linear", f"its own, {target}s"): as_trained(holdout, TrainConfig(targets=[target]), "mild")
        for target in ("label", "rating")
    }
    return held_out(holdout, systems, "mild") | held_out(holdout, ridge, None) | linear


def ranking(corpora):
    label = pl.when(pl.col("rating") >= MILITANT).then(pl.lit("militant")).otherwise(pl.lit("mild"))
    batch = read(corpora / "militancy.jsonl.gz").labelled([])[0].with_columns(label=label)
    found = by_system(map(rankers, holdouts(batch)), spearmans)
    rows = ([*name, *spreads(figures)] for name, figures in found.items())
    table("Table 2, on `militancy`: Spearman's correlation with the ratings", ["System", "Vocabulary", *LEVELS], rows)
    rows = ([" ".join(one), " ".join(other), *(found[one] > found[other]).sum(axis=0)] for one, other in PAIRS)
    table(f"In how many of the {REPEATS} repeats", ["This system", "Beats this", *LEVELS], rows)
    dataset = prepare(batch, TrainConfig("tfidf", background="mild"))[0]
    rows = ([name, len(system("tfidf", name)(dataset).vectors.vocabulary.terms)] for name in VOCABULARIES)
    table("From all of `militancy`, at default settings", ["Vocabulary", "Terms"], rows)


def classifying(corpora):
    batch = read(corpora / "voice.jsonl.gz").labelled([])[0]
    found = by_system((held_out(holdout, grid(SYSTEMS), "other") for holdout in holdouts(batch)), decisions)
    rows = ([*name, *spreads(figures, 1)] for name, figures in found.items())
    table("Table 3, on `voice`, in percent", ["System", "Vocabulary", "Accuracy", "Precision", "Recall"], rows)


if __name__ == "__main__":
    run(__doc__, ranking, classifying)

"""Training a plain classifier or ranker: held-out scores choose its settings, calibrate it, and give its metrics."""

from dataclasses import replace
from typing import Any

import numpy as np

from ingroup.features.ngrams.design import known_words
from ingroup.methods.calibration import Calibrator
from ingroup.methods.registry import method_named
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.model.plain import PlainPredictor
from ingroup.native.jit import Array
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import fold_words
from ingroup.training.card import FitReport
from ingroup.training.config import TrainConfig
from ingroup.training.folds import inner_folds, split_apart
from ingroup.training.listed_markers import ListedMarkers
from ingroup.training.metrics import f1, rate, spearman
from ingroup.training.search import search

INNER_FOLDS = 3


def fit_plain(config: TrainConfig, dataset: TrainingSet) -> tuple[PlainPredictor, LanguageFilter, FitReport]:
    method, sample, outputs = method_named(config.method), dataset.sample(), dataset.targets.outputs
    folds = inner_folds(sample, INNER_FOLDS)
    splits, threads = list(folds) if len(outputs) else [], config.folds_at_once(len(sample.tokens.word))
    given = ListedMarkers.of(config.markers, dataset)
    best, tested = search(config, splits, lambda rows: given.for_split(split_apart(sample, *rows)), threads)
    raw = np.concatenate(best.scores or [np.zeros((0, len(outputs) + bool(method.ranks)))])
    targets = Targets.join(tested or [sample.targets.take(np.zeros(0, np.int64))])
    calibrator = Calibrator.fit(raw, targets, method.balances)
    scorer = method.fit(replace(dataset, settings=best.settings))
    scale = rating_scale(dataset.targets) if outputs.rated else method.ranks or None
    limits = [*scorer.assess(), *given.limits]
    report = FitReport(best.settings, scale, folds.by_site, metrics(calibrator, raw, targets), limits)
    listed = keys_of(fold_words(marker.phrase for marker in config.markers or ()))
    known = np.union1d(known_words(dataset.tokens), listed)
    language_filter = LanguageFilter.learn(dataset.tokens, dataset.languages, known)
    return PlainPredictor(scorer, calibrator, dataset.background), language_filter, report


def rating_scale(targets: Targets) -> str:
    ratings = targets.values[:, -1]
    return f"the predicted rating; in training, ratings ran from {np.nanmin(ratings):g} to {np.nanmax(ratings):g}"


def metrics(calibrator: Calibrator, raw: Array, targets: Targets) -> dict[str, Any]:
    outputs = targets.outputs
    found: dict[str, Any] = {}
    if outputs.classes and (known := targets.label >= 0).any():
        each = np.eye(len(outputs.classes), dtype=bool)
        chosen, truth = each[calibrator.label(raw[known])], each[targets.label[known]]
        found["accuracy"] = rate((chosen & truth).sum(), len(truth))
        found |= by_class("macro-F1", outputs.classes, chosen, truth)
    if outputs.topics and (known := ~np.isnan(targets.values[:, len(outputs.classes)])).any():
        truth = targets.values[known, outputs.topic_columns] == 1
        found |= by_class(
            "macro-F1 of labels", outputs.scored[outputs.topic_columns], calibrator.labels(raw[known]), truth
        )
    if outputs.rated:
        found["Spearman with the ratings"] = spearman(raw[:, -1], targets.values[:, -1])
    return found


def by_class(title: str, names: list[str], chosen: Array, truth: Array) -> dict[str, Any]:
    found: dict[str, Any] = {title: round(float(f1(chosen, truth).mean()), 4)}
    for name, picked, true in zip(names, chosen.T, truth.T, strict=True):
        found[f"precision, {name}"] = rate((picked & true).sum(), picked.sum())
        found[f"recall, {name}"] = rate((picked & true).sum(), true.sum())
    return found

"""Training a plain classifier or ranker: held-out scores choose its settings, calibrate it, and give its figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from ingroup.errors import IngroupError
from ingroup.methods.calibration import Calibrator
from ingroup.methods.registry import Method
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.model.plain import PlainPredictor
from ingroup.native.jit import Array
from ingroup.training.card import FitReport
from ingroup.training.folds import inner_folds
from ingroup.training.metrics import f1, rate, spearman

INNER_FOLDS = 3


def fit_plain(
    method: Method, dataset: TrainingSet, candidates: list[dict[str, Any]]
) -> tuple[PlainPredictor, FitReport]:
    scores, targets, by_site = held_out_scores(method, dataset.sample(), candidates)
    calibrator = [Calibrator.fit(raw, targets, method.balances) for raw in scores]
    best = int(np.argmin([one.loss(raw, targets) for one, raw in zip(calibrator, scores, strict=True)]))
    scorer = method.fit(replace(dataset, settings=candidates[best]))
    if fault := getattr(scorer, "fault", None):  # a fold of a small set may have it, but the model may not
        raise IngroupError(fault)
    scale = rating_scale(dataset.targets) if dataset.targets.outputs.rated else method.ranks or None
    report = FitReport(candidates[best], scale, by_site, metrics(calibrator[best], scores[best], targets))
    report.limits += getattr(scorer, "limits", [])
    return PlainPredictor(scorer, calibrator[best], dataset.background, bool(method.ranks)), report


def rating_scale(targets: Targets) -> str:
    ratings = targets.values[:, -1]
    return f"the predicted rating; in training, ratings ran from {np.nanmin(ratings):g} to {np.nanmax(ratings):g}"


def held_out_scores(
    method: Method, dataset: TrainingSet, candidates: list[dict[str, Any]]
) -> tuple[list[Array], Targets, bool]:
    """Each candidate's scores for documents that it did not learn from; their targets; and if sites were whole."""
    folds, width = inner_folds(dataset, INNER_FOLDS), len(dataset.targets.outputs) + bool(method.ranks)
    scores, rows = [[np.zeros((0, width))] for _ in candidates], [np.zeros(0, np.int64)]
    for trained, tested in folds if len(dataset.targets.outputs) else ():
        part, tokens = dataset.take(trained), dataset.tokens.take(tested)
        for parts, settings in zip(scores, candidates, strict=True):
            parts.append(method.fit(replace(part, settings=settings)).score(tokens))
        rows.append(tested)
    return [np.concatenate(parts) for parts in scores], dataset.targets.take(np.concatenate(rows)), folds.by_site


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

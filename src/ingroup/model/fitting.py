"""Training a plain classifier or ranker: held-out scores choose its settings, calibrate it, and give its figures."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ingroup.compiled import Array
from ingroup.errors import IngroupError
from ingroup.model.figures import f1, rate, spearman
from ingroup.model.heads import Heads
from ingroup.model.lesson import Lesson
from ingroup.model.methods import Method
from ingroup.model.targets import Targets
from ingroup.model.verdicts import Plain

INNER_FOLDS = 3


@dataclass
class Findings:
    """What training has to say on the card."""

    settings: dict[str, Any]
    scale: str | None
    by_site: bool
    figures: dict[str, Any]
    limits: list[str] = field(default_factory=list)


def fit_plain(method: Method, lesson: Lesson, candidates: list[dict[str, Any]]) -> tuple[Plain, Findings]:
    scores, targets, by_site = held_out_scores(method, lesson.sample(), candidates)
    heads = [Heads.fit(raw, targets, method.balances) for raw in scores]
    best = int(np.argmin([head.loss(raw, targets) for head, raw in zip(heads, scores, strict=True)]))
    scorer = method.fit(replace(lesson, settings=candidates[best]))
    if fault := getattr(scorer, "fault", None):  # a fold of a small set may have it, but the model may not
        raise IngroupError(fault)
    scale = rating_scale(lesson.targets) if lesson.targets.outputs.rated else method.ranks or None
    findings = Findings(candidates[best], scale, by_site, figures(heads[best], scores[best], targets))
    findings.limits += getattr(scorer, "limits", [])
    return Plain(scorer, heads[best], lesson.background, bool(method.ranks)), findings


def rating_scale(targets: Targets) -> str:
    ratings = targets.values[:, -1]
    return f"the predicted rating; in training, ratings ran from {np.nanmin(ratings):g} to {np.nanmax(ratings):g}"


def held_out_scores(
    method: Method, lesson: Lesson, candidates: list[dict[str, Any]]
) -> tuple[list[Array], Targets, bool]:
    """Each candidate's scores for documents that it did not learn from; their targets; and if sites were whole."""
    folds, width = lesson.folds(INNER_FOLDS), len(lesson.targets.outputs) + bool(method.ranks)
    scores, rows = [[np.zeros((0, width))] for _ in candidates], [np.zeros(0, np.int64)]
    for trained, tested in folds if len(lesson.targets.outputs) else ():
        part, tokens = lesson.take(trained), lesson.tokens.take(tested)
        for parts, settings in zip(scores, candidates, strict=True):
            parts.append(method.fit(replace(part, settings=settings)).score(tokens))
        rows.append(tested)
    return [np.concatenate(parts) for parts in scores], lesson.targets.take(np.concatenate(rows)), folds.by_site


def figures(heads: Heads, raw: Array, targets: Targets) -> dict[str, Any]:
    outputs = targets.outputs
    found: dict[str, Any] = {}
    if outputs.classes and (known := targets.label >= 0).any():
        each = np.eye(len(outputs.classes), dtype=bool)
        chosen, truth = each[heads.label(raw[known])], each[targets.label[known]]
        found["accuracy"] = rate((chosen & truth).sum(), len(truth))
        found |= by_class("macro-F1", outputs.classes, chosen, truth)
    if outputs.topics and (known := ~np.isnan(targets.values[:, len(outputs.classes)])).any():
        truth = targets.values[known, outputs.topic_columns] == 1
        found |= by_class("macro-F1 of labels", outputs.scored[outputs.topic_columns], heads.labels(raw[known]), truth)
    if outputs.rated:
        found["Spearman with the ratings"] = spearman(raw[:, -1], targets.values[:, -1])
    return found


def by_class(title: str, names: list[str], chosen: Array, truth: Array) -> dict[str, Any]:
    found: dict[str, Any] = {title: round(float(f1(chosen, truth).mean()), 4)}
    for name, picked, true in zip(names, chosen.T, truth.T, strict=True):
        found[f"precision, {name}"] = rate((picked & true).sum(), picked.sum())
        found[f"recall, {name}"] = rate((picked & true).sum(), true.sum())
    return found

"""Writing the model card."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ingroup.listing import first_few
from ingroup.methods.targets import Outputs
from ingroup.methods.training_set import TrainingSet
from ingroup.text.languages import language
from ingroup.training.config import TrainConfig
from ingroup.training.data import FEW_LABELS
from ingroup.training.sketch import sketch

MORE_LABELS = (
    "With so few labels it ranks better than it flags. To get more where they help most, run `ingroup review` with "
    "this model, which shows the likeliest documents first, and train again on the decisions."
)
SELF_TRAINED = (
    "It also learned from a sample of the unlabelled documents, presuming the classes of those that it was surest of. "
    "Only labelled documents set its thresholds and gave its figures."
)


@dataclass
class FitReport:
    """What training has to say on the card."""

    settings: dict[str, Any]
    scale: str | None
    by_site: bool
    metrics: dict[str, Any]
    limits: list[str] = field(default_factory=list)


def write_card(
    config: TrainConfig, dataset: TrainingSet, codes: pl.Series, report: FitReport, given: int
) -> dict[str, Any]:
    if self_trained := config.screens and not dataset.targets.known.all():
        dataset, codes = dataset.labelled(), codes.filter(dataset.targets.known)
    outputs, values = dataset.targets.outputs, dataset.targets.values
    counts = dict(zip(outputs.scored, np.nansum(values, axis=0).astype(int).tolist(), strict=False))
    languages = {code: int((codes == code).sum()) for code in dataset.languages}
    few = [f"the class {name!r} ({count})" for name, count in counts.items() if count < FEW_LABELS]
    few += [f"{language(code).name} ({count})" for code, count in languages.items() if count < FEW_LABELS]
    if few and len(outputs):
        report.limits.append(
            f"Too few labels to learn from or to judge by: {', '.join(few)}. Give each {FEW_LABELS} or more."
        )
    if config.screens and min(counts[name] for name in outputs.classes) < FEW_LABELS:
        report.limits.append(MORE_LABELS)
    if self_trained:
        report.limits.append(SELF_TRAINED)
    elif given > len(values):
        report.limits.append(
            f"{given - len(values):,} of {given:,} documents were left out: they had no words or no label, or "
            "were in a language that the model does not know."
        )
    return {
        "subject": config.subject or subject(outputs, dataset.background),
        "method": config.method,
        "settings": report.settings,
        "languages": languages,
        "classes": outputs.classes,
        "labels": outputs.topics,
        "background": None if dataset.background is None else outputs.classes[dataset.background],
        "screening": config.screens,
        "scale": report.scale,
        "training": {
            "documents": len(values),
            "sites": len(np.unique(dataset.sites[dataset.sites >= 0])),
            "counts": counts | ({"rated": int(np.sum(~np.isnan(values[:, -1])))} if outputs.rated else {}),
        },
        "held_out": {"by_site": report.by_site, "figures": report.metrics},
        "limits": report.limits,
        "sketch": sketch(dataset.tokens.texts.digests()),
    }


def subject(outputs: Outputs, background: int | None) -> str:
    listed = partial(first_few, most=8)
    if background is not None:
        return f"the voice of {listed([name for place, name in enumerate(outputs.classes) if place != background])}"
    parts = [
        f"{kind} {listed(names)}" for kind, names in (("classes", outputs.classes), ("labels", outputs.topics)) if names
    ]
    return "; ".join(parts + ["a rating"] * outputs.rated) or "a list of markers"

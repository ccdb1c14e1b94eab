"""Proposing markers: which documents are set against which, for training and for `ingroup markers`."""

from typing import NamedTuple

import numpy as np

from ingroup.compiled import Array
from ingroup.model.targets import Targets


class Contrast(NamedTuple):
    group: str
    inside: Array
    outside: Array


def contrasts(targets: Targets, background: int | None) -> list[Contrast]:
    """Each group against the background; or else each class against the rest; or else high ratings against low."""
    label = targets.label
    if targets.outputs.classes or not targets.outputs.rated:
        others = label >= 0 if background is None else label == background
        return [
            Contrast(name, label == place, others & (label != place))
            for place, name in enumerate(targets.outputs.classes)
            if place != background
        ]
    ratings = targets.values[:, -1]
    return [Contrast("", ratings > np.nanmean(ratings), ratings <= np.nanmean(ratings))]

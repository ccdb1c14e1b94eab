"""What the app's pages and the report share: templates that escape everything, and the axis of a plot."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from ingroup.templating import templates

REORDERING = re.compile("[\x00-\x08\u202a-\u202e\u2066-\u2069]")


def isolated(name: Any) -> Markup:
    """A name from the input, which can neither reorder what is around it nor pass for another name."""
    return Markup("<bdi>{}</bdi>").format(REORDERING.sub("\ufffd", str(name)))


FILTERS: dict[str, Any] = {
    "name": isolated,
    "percent": "{:.1%}".format,
    "score": lambda value: "–" if value is None else f"{value:.2f}",
    "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    "moment": lambda at: f"{at[:10]} {at[11:16]} UTC",
}


@cache
def environment() -> Environment:
    return templates("ingroup.review", "templates", **FILTERS)


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def of(cls, sites: Iterable[Mapping[str, Any]]) -> "Axis":
        """Round numbers that span 0 and the sites' intervals."""
        values = [0.0, *(site[name] for site in sites for name in ("low", "militancy", "high"))]
        values = [value for value in values if value is not None and math.isfinite(value)]
        low, span = min(values), max(values) - min(values) or 1.0
        unit = 10.0 ** math.floor(math.log10(span / 5))
        step = next(unit * size for size in (1, 2, 5, 10, 20) if span <= 5 * unit * size)
        ticks = range(math.floor(low / step), math.ceil((low + span) / step) + 1)
        return cls([round(tick * step, 12) for tick in ticks])

    def at(self, value: float) -> str:
        return f"{min(1.0, max(0.0, (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]))):.2%}"

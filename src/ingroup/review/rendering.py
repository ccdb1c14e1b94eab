"""What the app's pages and the report share: templates that escape everything, and the axis of a plot."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from unicodedata import bidirectional, category
from urllib.parse import quote, unquote

from jinja2 import Environment
from markupsafe import Markup

from ingroup.templating import templates

DIRECTION_MARKS = "\u061c\u200e\u200f"
OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # with embeddings and isolates
BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # most of them end an isolate early
CONTROLS = "".join(chr(point) for point in range(0xA0) if category(chr(point)) == "Cc" and chr(point) not in "\t\n\r")
IN_TEXT = str.maketrans(
    dict.fromkeys(CONTROLS, "\ufffd") | dict.fromkeys(BREAKS, "\n") | dict.fromkeys(DIRECTION_MARKS + OVERRIDES, "")
)
IN_NAME = IN_TEXT | str.maketrans(dict.fromkeys(OVERRIDES + BREAKS, "\ufffd") | dict.fromkeys("\n\r", " "))
IN_ADDRESS = {point: quote(chr(point)) for point in IN_NAME}


def without_controls(value: Any) -> Any:
    """Whatever a template prints passes through this, so that letters alone set the direction of a text.

    A value that a form must send back exactly is printed with `| escape`, which makes it markup.
    """
    return value.translate(IN_TEXT) if isinstance(value, str) and not isinstance(value, Markup) else value


def isolated(name: Any) -> Markup:
    """A name from the input, which can neither reorder what is around it nor pass for another name."""
    return Markup("<bdi>{}</bdi>").format(str(name).translate(IN_NAME))


def address(url: str) -> Markup:
    """It runs from left to right, and still leads to the same page when it is copied."""
    return Markup('<bdi dir="ltr">{}</bdi>').format(url.translate(IN_ADDRESS))


def direction(pieces: str | Iterable[str]) -> str:
    """That of most of its words. A browser goes by the first, which in a post is often a handle or a Latin name."""
    words = (word for word in "".join(pieces).split() if not word.startswith(("@", "http")))
    sides = Counter(next((side for side in map(bidirectional, word) if side in ("L", "R", "AL")), "") for word in words)
    lead = sides["R"] + sides["AL"] - sides["L"]
    return "rtl" if lead > 0 else "ltr" if lead < 0 else "auto"


FILTERS: dict[str, Any] = {
    "name": isolated,
    "address": address,
    "direction": direction,
    "unquoted": unquote,
    "shortened": lambda name: name if len(name) <= 120 else f"{name[:80]}…{name[-39:]}",
    "percent": "{:.1%}".format,
    "score": lambda value: "–" if value is None else f"{value:.2f}",
    "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    "moment": lambda at: f"{at[:10]} {at[11:16]} UTC",
}


@cache
def environment() -> Environment:
    return templates("ingroup.review", "templates", **FILTERS).overlay(finalize=without_controls)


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

"""The markers of a case: the model's, those that the decisions suggest, and the reviewer's verdicts on them."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ingroup.documents import Batch
from ingroup.features.discovery import as_markers, discover
from ingroup.features.markers import Marker
from ingroup.model.model import Model
from ingroup.model.screen_training import LEAST_RATIO
from ingroup.model.training import known_languages
from ingroup.review.case import Case
from ingroup.review.decisions import now
from ingroup.review.question import Question
from ingroup.text.identify import identify
from ingroup.text.quotations import set_apart
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize


class Verdict(NamedTuple):
    marker: Marker
    accepted: bool | None  # None until the reviewer says


def verdicts(case: Case) -> dict[str, Verdict]:
    """The latest for each phrase."""
    rows = case.query("SELECT phrase, role, class, weight, accepted FROM marker_verdicts ORDER BY number")
    return {row[0].casefold(): Verdict(Marker(*row[:4]), bool(row[4])) for row in rows}


def record(case: Case, reviewer: str, marker: Marker, accepted: bool) -> None:
    values = now(), reviewer, case.get("model"), marker.phrase, marker.role, marker.group, marker.weight, accepted
    case.query("INSERT INTO marker_verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values)


def suggested(examples: Batch, question: Question) -> list[Marker]:
    """What the decided documents that were sought use, and the others do not."""
    sought = examples["decision"].is_in(question.sought).to_numpy()
    if sought.all() or not sought.any():
        return []
    tokens = set_apart(tokenize(Texts.of_batch(examples)))[0]
    codes = known_languages(identify(tokens))
    return as_markers(discover(tokens, sought, ~sought, examples["site"], codes, least_ratio=LEAST_RATIO), "")


def marker_list(case: Case, model: Model | None, suggestions: list[Marker]) -> list[Verdict]:
    """Each phrase once: the reviewer's own, the suggestions, then the model's. A verdict moves no row."""
    judged, known = verdicts(case), getattr(model and model.judge, "markers", [])
    offered: dict[str, Marker] = {}
    for marker in [*suggestions, *known]:
        offered.setdefault(marker.phrase.casefold(), marker)
    own = [verdict for phrase, verdict in judged.items() if phrase not in offered]
    return own + [judged.get(phrase, Verdict(marker, None)) for phrase, marker in offered.items()]


def kept(listed: list[Verdict], question: Question) -> list[Verdict]:
    """All but the rejected. A marker of a group that the decisions do not name becomes a marker of any."""
    return [
        Verdict(marker if marker.group in question.classes.values() else replace(marker, group=""), accepted)
        for marker, accepted in listed
        if accepted is not False
    ]


def marker_table(listed: list[Verdict]) -> pl.DataFrame:
    """As `--markers` reads it."""
    rows = [(one.phrase, one.role, one.group, one.weight, bool(accepted)) for one, accepted in listed]
    schema = {"marker": pl.String, "role": pl.String, "group": pl.String, "weight": pl.Float64, "accepted": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")

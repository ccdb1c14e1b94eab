"""The markers of a case: the model's, those that the decisions suggest, and the reviewer's verdicts on them."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ingroup.documents import Batch
from ingroup.features.markers.discovery import as_markers, discover
from ingroup.features.markers.matcher import Marker
from ingroup.model.model import Model
from ingroup.native.jit import Array
from ingroup.review.case import Case
from ingroup.review.decisions import now
from ingroup.review.question import Question
from ingroup.text.identify import identify
from ingroup.text.quotations import separate_quotations
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.data import known_languages
from ingroup.training.screening import LEAST_RATIO


class Listed(NamedTuple):
    marker: Marker
    origin: str  # "model", "decisions" or "reviewer"
    accepted: bool | None  # None until the reviewer says


def verdicts(case: Case) -> dict[str, tuple[Marker, bool]]:
    """The latest for each phrase."""
    rows = case.query("SELECT phrase, role, class, weight, accepted FROM marker_verdicts ORDER BY number")
    return {row[0].casefold(): (Marker(*row[:4]), bool(row[4])) for row in rows}


def record(case: Case, reviewer: str, marker: Marker, accepted: bool) -> None:
    values = now(), reviewer, case.get("model"), marker.phrase, marker.role, marker.group, marker.weight, accepted
    case.query("INSERT INTO marker_verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values)


def suggested(texts: Batch, sought: Array) -> list[Marker]:
    """What the `sought` texts use, and the others do not."""
    if sought.all() or not sought.any():
        return []
    tokens = separate_quotations(tokenize(Texts.of_batch(texts)))[0]
    codes = known_languages(identify(tokens).filter(sought))
    return as_markers(discover(tokens, sought, ~sought, texts["site"], codes, least_ratio=LEAST_RATIO), "")


def marker_list(case: Case, model: Model | None, suggestions: list[Marker]) -> list[Listed]:
    """The reviewer's own, the suggestions, then the model's. A verdict moves no row."""
    judged, known = verdicts(case), model.predictor.markers if model else []
    phrases = {marker.phrase.casefold() for marker in known}
    offered = [(marker, "decisions") for marker in suggestions if marker.phrase.casefold() not in phrases]
    offered += [(marker, "model") for marker in known]
    phrases |= {marker.phrase.casefold() for marker in suggestions}
    offered[:0] = [(marker, "reviewer") for phrase, (marker, _) in judged.items() if phrase not in phrases]
    accepted = {phrase: verdict for phrase, (_, verdict) in judged.items()}
    return [Listed(marker, origin, accepted.get(marker.phrase.casefold())) for marker, origin in offered]


def kept(listed: list[Listed], question: Question) -> list[Listed]:
    """The accepted, and those of the model that were not rejected; where it has none, the suggestions stand in.

    A marker of a group that the decisions do not name becomes a marker of any.
    """
    trusted = "model" if any(one.origin == "model" for one in listed) else "decisions"
    chosen = [one for one in listed if one.accepted or (one.accepted is None and one.origin == trusted)]
    named = question.classes.values()
    return [one if one.marker.group in named else one._replace(marker=replace(one.marker, group="")) for one in chosen]


def marker_table(listed: list[Listed]) -> pl.DataFrame:
    """As `--markers` reads it."""
    rows = [(one.phrase, one.role, one.group, one.weight, bool(accepted)) for one, _, accepted in listed]
    schema = {"marker": pl.String, "role": pl.String, "group": pl.String, "weight": pl.Float64, "accepted": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")

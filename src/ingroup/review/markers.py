"""The markers of a case: the model's, those that the decisions suggest, and the reviewer's verdicts on them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ingroup.features.markers.discovery import as_markers, discover
from ingroup.features.markers.matcher import Marker
from ingroup.model.model import Model
from ingroup.review.case import Case
from ingroup.review.queue import Queue
from ingroup.review.sample import OTHER, SOUGHT, UNSEEN
from ingroup.text.identify import identify
from ingroup.text.quotations import separate_quotations
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.data import known_languages
from ingroup.training.screening import LEAST_RATIO

CONTRAST = 300


class ListedMarker(NamedTuple):
    marker: Marker
    origin: str  # "model", "decisions" or "reviewer"
    accepted: bool | None  # None until the reviewer says


def record(case: Case, reviewer: str, marker: Marker, accepted: bool | None) -> None:
    case.marker_verdicts.add(reviewer, case.settings.get("model"), marker, accepted)


def suggested(queue: Queue) -> list[Marker]:
    """What the sought texts use, and the others do not.

    The texts that a reviewer turns down are few and alike, so some unseen ones join them as a contrast.
    """
    states, population = queue.states(), queue.prevalence.population
    ordinary = population[(states[population] == UNSEEN) & ~queue.flagged[population]][:CONTRAST]
    numbers = [*np.flatnonzero(states >= OTHER).tolist(), *ordinary.tolist()]
    rows = queue.index.every_text.filter(pl.col("text").is_in(numbers))
    rows = rows.select(pl.col("site").cast(pl.String), "digest", number="text")
    texts = rows.join(queue.case.texts.by_number(numbers), "digest", maintain_order="left")
    sought = states[texts["number"].to_numpy()] == SOUGHT
    if sought.all() or not sought.any():
        return []
    tokens = separate_quotations(tokenize(Texts.of_batch(texts)))[0]
    codes = known_languages(identify(tokens).filter(sought))
    return as_markers(discover(tokens, sought, ~sought, texts["site"], codes, least_ratio=LEAST_RATIO), "")


def as_judged(marker: Marker, origin: str, judged: dict[str, tuple[Marker, bool | None]]) -> ListedMarker:
    """The role that a reviewer last gave a marker holds over that of the model."""
    entry, accepted = judged.get(marker.phrase.casefold(), (marker, None))
    return ListedMarker(replace(marker, role=entry.role), origin, accepted)


class MarkerList:
    def __init__(self, queue: Queue, model: Model | None) -> None:
        self.queue = queue
        self.known = model.predictor.markers if model else []
        self.suggestions: tuple[int, list[Marker]] = (0, [])  # with the last decision that they rest on

    def listed(self) -> list[ListedMarker]:
        """What the reviewer is shown, which is all but habits of speech."""
        return [one for one in self.with_habits() if not one.marker.habit or one.accepted is not None]

    def with_habits(self) -> list[ListedMarker]:
        """The reviewer's own, the suggestions, then the model's. A verdict moves no row."""
        self.queue.log.outcomes()
        if self.suggestions[0] != (last := self.queue.log.last):
            self.suggestions = last, suggested(self.queue)
        judged, suggestions = self.queue.case.marker_verdicts.latest(), self.suggestions[1]
        phrases = {marker.phrase.casefold() for marker in self.known}
        offered = [(marker, "decisions") for marker in suggestions if marker.phrase.casefold() not in phrases]
        offered += [(marker, "model") for marker in self.known]
        phrases |= {marker.phrase.casefold() for marker in suggestions}
        offered[:0] = [(marker, "reviewer") for phrase, (marker, _) in judged.items() if phrase not in phrases]
        return [as_judged(marker, origin, judged) for marker, origin in offered]

    def selected(self) -> list[ListedMarker]:
        """The accepted, and those of the model that were not rejected; where it has none, the suggestions stand in.

        A marker of a group that the decisions do not name becomes a marker of any.
        """
        trusted, named = "model" if self.known else "decisions", self.queue.question.classes.values()
        every = self.with_habits()
        chosen = [one for one in every if one.accepted or (one.accepted is None and one.origin == trusted)]
        return [
            one if one.marker.group in named else one._replace(marker=replace(one.marker, group="")) for one in chosen
        ]

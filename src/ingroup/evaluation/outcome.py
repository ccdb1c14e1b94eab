"""From one method's predictions to all of its metrics, overall and by language."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from ingroup.documents import without_details
from ingroup.evaluation import agreement, classification
from ingroup.evaluation.classification import SCORED, SKIPPED, averages, indicators, outcome_counts, true_classes, where
from ingroup.evaluation.intervals import Bootstrap, Metric, estimate
from ingroup.evaluation.matched import MatchedFlags
from ingroup.evaluation.rankings import rank_metrics, with_degree


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one method or model said of the tested documents."""

    predictions: pl.DataFrame
    background: str | None = None  # as `true_label` spells it
    unknown: tuple[str, ...] = ()  # true labels that a saved model does not know
    unknown_are_groups: bool = False  # every label but the background should be flagged
    budget: float = 0.005  # the share of false flags at which methods are compared

    def rows(self, field: str) -> pl.DataFrame:
        """Those on which `label` or `labels` can be judged."""
        rows = self.predictions.drop_nulls(f"true_{field}")
        if field == "label":
            rows = rows.filter(~pl.col("true_label").is_in(self.unknown))
            if self.unknown and rows["true_label"].n_unique() < 2:  # what is left would flatter any model
                return rows.clear()
        else:
            rows = rows.with_columns(pl.col("true_labels").list.set_difference(list(self.unknown)))
        return rows if self.predictions[field].count() else rows.clear()

    def ranked(self) -> tuple[pl.DataFrame, str | None]:
        return with_degree(self.predictions.drop_nulls("rating"), self.background)

    @property
    def known(self) -> pl.Expr:
        """Whether a labelled row is surely the background or surely a group's."""
        return ~pl.col("true_label").is_in(self.unknown) | self.unknown_are_groups

    @cached_property
    def matched(self) -> MatchedFlags | None:
        rows = self.predictions.drop_nulls("true_label").filter(self.known)
        return None if self.background is None else MatchedFlags.of(rows, self.background, self.budget)

    def with_coders(self) -> dict[str, dict[str, Any]]:
        """Agreement with each coder. Under names that a model does not know, it is on what is not the background."""
        codings, label = codings_of(self.predictions), pl.col("label").str.to_lowercase()
        if self.unknown and self.background is not None:
            label = (label == self.background.lower()).cast(pl.String)
        chosen = self.predictions.select(label.fill_null(SKIPPED)).with_row_index("document")
        return agreement.with_each_coder(codings.with_columns(label), chosen)

    def metrics(self, base_rate: float | None = None) -> dict[str, Any]:
        whole, labelled = self.measure(pl.lit(True), base_rate), self.predictions.drop_nulls("true_label")
        codes = self.predictions["lang"].value_counts().sort("count", "lang", descending=[True, False])["lang"]
        languages = {c: self.measure(pl.col("lang") == c, base_rate) if len(codes) > 1 else whole for c in codes}
        confused = {"confusion": classification.confusion(labelled)} if labelled["label"].count() else {}
        if self.matched:
            whole = whole | {"matched": self.matched.metrics()}
        if "codings" in self.predictions and self.predictions["label"].count():
            whole = whole | {"coders": self.with_coders()}
        return whole | confused | {"languages": languages}

    def measure(self, among: pl.Expr, base_rate: float | None) -> dict[str, Any]:
        rows = self.predictions.filter(among)
        reasons = without_details(rows.filter(~SCORED)["reason"]).value_counts().sort("reason")
        found: dict[str, Any] = {"tested": len(rows), "scored": len(rows.filter(SCORED))}
        found["skipped"] = dict(reasons.rows())
        for field in ("label", "labels"):
            if true_classes(judged := self.rows(field).filter(among), field):
                found[field] = classification.class_metrics(judged, field, base_rate)
        if self.background is not None and len(labelled := rows.drop_nulls("true_label")):
            known = where(labelled, self.known)
            found["screening"] = classification.flag_metrics(labelled, self.background, known, base_rate)
        ranked, degree = self.ranked()
        if (ranked := ranked.filter(among))["degree"].count():
            found["rating"] = {"ranked_by": degree, **rank_metrics(ranked)}
        return found

    def lead_over(self, other: "Outcome") -> dict[str, Metric]:
        """By how much each main metric is higher than the other's. Both meet the same draws, so shared luck cancels."""
        leads = {}
        if self.matched and other.matched and (lead := self.matched.lead_over(other.matched)):
            leads["matched_recall"] = lead
        for field in ("label", "labels"):
            own, others = self.rows(field), other.rows(field)
            if true_classes(own, field) and own[f"true_{field}"].equals(others[f"true_{field}"]):
                drawn = [
                    averages(outcome_counts(Bootstrap.of(own), indicators(rows, field)))["f1"] for rows in (own, others)
                ]
                leads[f"{field}_f1"] = estimate(drawn[0] - drawn[1])
        own, others = self.ranked()[0], other.ranked()[0]
        if (both := own["degree"].is_not_null() & others["degree"].is_not_null()).any():
            draws, ratings = Bootstrap.of(own.filter(both)), own["rating"].filter(both).to_numpy()
            drawn = [draws.spearman(rows["degree"].filter(both).to_numpy(), ratings) for rows in (own, others)]
            leads["spearman"] = estimate(drawn[0] - drawn[1])
        return leads


def codings_of(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each `document`, `coder` and `label`."""
    return rows.select("codings").with_row_index("document").drop_nulls().explode("codings").unnest("codings")

"""From one method's predictions to all of its figures, overall and by language."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from ingroup.evaluation.decisions import SCORED, class_figures, confusion, flag_figures, where
from ingroup.evaluation.rankings import rank_figures, with_degree


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one method or model said of the tested documents."""

    predictions: pl.DataFrame
    background: str | None = None  # as `true_label` spells it
    unknown: tuple[str, ...] = ()  # true labels that a saved model does not know
    unknown_are_groups: bool = False  # the user named the background, so every other label should be flagged

    def rows(self, field: str) -> pl.DataFrame:
        """Those on which `label` or `labels` can be judged."""
        rows = self.predictions.drop_nulls(f"true_{field}")
        if field == "label":
            rows = rows.filter(~pl.col("true_label").is_in(self.unknown))
        else:
            rows = rows.with_columns(pl.col("true_labels").list.set_difference(list(self.unknown)))
        has_classes = len(rows) and (field == "label" or rows["true_labels"].list.len().sum())
        return rows if has_classes and self.predictions[field].count() else rows.clear()

    def ranked(self) -> tuple[pl.DataFrame, str | None]:
        return with_degree(self.predictions.drop_nulls("rating"), self.background)

    def figures(self, base_rate: float | None = None) -> dict[str, Any]:
        found = self.measure(self.predictions["lang"].is_not_null(), base_rate)
        labelled = self.predictions.drop_nulls("true_label")
        if labelled["label"].count():
            found["confusion"] = confusion(labelled)
        codes = self.predictions["lang"].value_counts().sort("count", "lang", descending=[True, False])["lang"]
        whole = {name: part for name, part in found.items() if name != "confusion"}
        found["languages"] = {
            code: self.measure(self.predictions["lang"] == code, base_rate) if len(codes) > 1 else whole
            for code in codes
        }
        return found

    def measure(self, among: pl.Series, base_rate: float | None) -> dict[str, Any]:
        part = Outcome(self.predictions.filter(among), self.background, self.unknown)
        rows = part.predictions
        reasons = rows.filter(~SCORED)["reason"].str.split(":").list.first().value_counts().sort("reason")
        found: dict[str, Any] = {
            "tested": len(rows),
            "scored": len(rows.filter(SCORED)),
            "skipped": dict(reasons.rows()),
        }
        for field in ("label", "labels"):
            if len(judged := part.rows(field)):
                found[field] = class_figures(judged, field, base_rate)
        if self.background is not None and len(labelled := rows.drop_nulls("true_label")):
            known = where(labelled, ~pl.col("true_label").is_in(self.unknown)) | self.unknown_are_groups
            found["screening"] = flag_figures(labelled, self.background, known, base_rate)
        ranked, degree = part.ranked()
        if degree and ranked["degree"].count():
            found["rating"] = {"ranked_by": degree, **rank_figures(ranked)}
        return found

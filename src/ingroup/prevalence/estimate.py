"""Joining a sample's labels with the scores of all documents, and the result."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, OutputFile
from ingroup.methods.training_set import factorize
from ingroup.native.jit import Array
from ingroup.prevalence.calibration import calibrate, combine
from ingroup.prevalence.coded import CodedLabels
from ingroup.prevalence.features import features_of
from ingroup.prevalence.groups import COLUMNS, NO_DATE, NO_VALUE, Grouping
from ingroup.prevalence.intervals import Labels, shares
from ingroup.prevalence.page import as_figure, as_page, method_paragraph, summary
from ingroup.prevalence.population import Population
from ingroup.prevalence.sample import DRAW_ONE, Sample, coded_sample, has_learned, is_unlike
from ingroup.scan.formats import FORMATS, write_table

FEW_LABELS = 30
TOO_FEW, NO_LABELS = "too few labels", "no labels"
PAGES = {".svg": as_figure, ".html": as_page, ".htm": as_page}


@dataclass(frozen=True, eq=False)
class Estimate:
    """`table` has a row for each group, and then one for all. Printing it gives the overall share."""

    table: pl.DataFrame
    label: str
    grouping: Grouping
    population: Population
    sample: Sample
    uses_scores: bool
    notes: list[str]
    combines_scores: bool = False

    @property
    def method(self) -> str:
        """A paragraph for a paper."""
        return method_paragraph(self)

    def save(self, path: File, *, force: bool = False) -> None:
        """Write a table, an .svg figure or an .html page. `force` replaces a file that is no unedited estimate."""
        output = estimate_output(Path(path), force).check(self.population.files)
        if page := PAGES.get(output.path.suffix.lower()):
            output.write([page(self).encode()])
        else:
            write_table(self.table, output)

    def __repr__(self) -> str:
        return "\n".join([summary(self), *self.notes])


def estimate_output(path: Path, force: bool) -> OutputFile:
    if not path.name.lower().endswith((*FORMATS, *PAGES)):
        raise UsageError(f"An estimate is written as {', '.join(FORMATS)}, .svg or .html, not as {path.name}.")
    return OutputFile(path, "estimate", force)


def estimate_from_labels(
    results: Any, labels: Any, label: str, grouping: Grouping, labels_only: bool, assume_random: bool
) -> Estimate:
    coded, population = CodedLabels.read(labels), Population.of(results)
    sample = coded_sample(population, coded, label, assume_random)
    check_scores(population, sample, population.scores(label), labels_only)
    scores = None if labels_only else combine(features_of(population, label), sample.labels)
    return replace(estimate_shares(population, sample, label, grouping, scores), combines_scores=not labels_only)


def estimate_shares(
    population: Population, sample: Sample, label: str, grouping: Grouping, scores: Array | None
) -> Estimate:
    """The share of `label` in each group and overall. Without `scores`, the labels alone are counted."""
    groups, notes = grouping.groups(population)
    predicted = None if scores is None else calibrate(scores, sample.labels)
    everything = pl.repeat(True, len(population), eager=True).alias("all")
    table = share_table(everything, population, sample.labels, predicted).drop("all")
    if groups is not None:
        table = pl.concat([share_table(groups, population, sample.labels, predicted), table], how="diagonal")
    notes = [*sample.notes, *notes, *cautions(table, population, sample.labels)]
    if predicted is None and scores is not None:
        notes.append("The model's scores tell too little about these labels to help, so the labels alone are counted.")
    return Estimate(table, label, grouping, population, sample, predicted is not None, notes)


def check_scores(population: Population, sample: Sample, scores: Array, labels_only: bool) -> None:
    learned = has_learned(population.documents["digest"], sample.labels.rows, population.cards)
    unlike = not learned and is_unlike(scores, sample.labels.rows)
    if unlike and not sample.verified:
        raise IngroupError(f"These labels are not a random sample: their scores are unlike the others'. {DRAW_ONE}")
    if (learned or unlike) and not labels_only:
        sign = "was trained on this sample" if learned else "scores this sample unlike the rest, as if trained on it"
        raise IngroupError(
            f"The model {sign}, so the sample cannot show its errors. Draw and code a new sample, or scan with a "
            "model that has not seen this one, or count the labels alone with --labels-only."
        )


def share_table(groups: pl.Series, population: Population, labels: Labels, predicted: Array | None) -> pl.DataFrame:
    numbers = factorize(groups)
    found = pl.DataFrame(shares(numbers, labels, predicted)._asdict())
    few = (pl.col("labelled") < FEW_LABELS) & (pl.col("labelled") < pl.col("documents"))
    found = found.with_columns(
        pl.col("share", "low", "high").fill_nan(None).round(6),
        skipped=np.bincount(numbers, population.documents["skipped"].to_numpy()).astype(np.int64),
        note=pl.when(pl.col("labelled") == 0).then(pl.lit(NO_LABELS)).when(few).then(pl.lit(TOO_FEW)),
    )
    table = found.select(groups.unique().sort(), *COLUMNS)
    return table.sort(pl.first().cast(pl.String).is_in([NO_DATE, NO_VALUE]), maintain_order=True)


def cautions(table: pl.DataFrame, population: Population, labels: Labels) -> list[str]:
    groups, whole, notes = table[:-1], table.row(-1, named=True), []
    if whole["note"]:
        notes.append(f"There are too few labels to rely on ({whole['labelled']}). Code {FEW_LABELS} or more.")
    elif len(few := groups.drop_nulls("note").to_series().cast(pl.String)):
        notes.append(
            f"Too few labels (under {FEW_LABELS}) in {len(few):,} of {len(groups):,} groups: "
            f"{', '.join(few.head(8))}{', ...' * (len(few) > 8)}. Code more, or take wider groups."
        )
    if left := int(np.isnan(labels.values).sum()):
        notes.append(f"{left:,} drawn documents have no label. The intervals allow for all or none having the class.")
    if whole["skipped"]:
        notes.append(f"The model skipped {whole['skipped']:,} documents. They are counted, by the labels alone.")
    if population.unread:
        notes.append(f"{population.unread:,} skipped rows had no text that could be read, and are left out.")
    return notes

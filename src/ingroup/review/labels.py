"""Labels that people gave before the case was made, as decisions: those in its input, and those in a file of labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.readers import coders
from ingroup.readers.cells import from_csv_cells
from ingroup.readers.fields import TRAINING, Fields
from ingroup.readers.labels import join_labels, table_with_sources
from ingroup.readers.targets import read_column, read_targets, respellings
from ingroup.review.case import Case
from ingroup.review.question import STANCES
from ingroup.review.store.decisions import Decision
from ingroup.review.store.table import now
from ingroup.review.team import as_known

UNNAMED = "input"  # the coder of the input's labels, where it names none
MOST_CLASSES = 50  # a column with more distinct values holds something else
EXPORTED = (coders.OWN_LABEL, "decision", "note", "settles")  # what else a case's own export has
PREDICTED = ("status", "militancy")  # what gives away a scan's results
READ = ("label", *coders.CODER_COLUMNS, *EXPORTED, *PREDICTED)
PLACE: dict[str, Any] = dict.fromkeys(["id", "url", "site", "source", "digest"], pl.String)


@dataclass(frozen=True)
class LabelledFields(Fields):
    """Reads a row's label too, if it has one. A folder's name is no label here: crawls are kept in folders too."""

    keep: tuple[str, ...] = READ
    requires_kept = False


@dataclass
class LabelImport:
    """The labels of one launch."""

    files: Sequence[Path] = ()
    ignore_input: bool = False
    found: list[pl.DataFrame] = field(default_factory=list)

    def fields(self, text_field: str | None, encoding: str | None) -> Fields:
        """What to read the input with."""
        return (Fields if self.ignore_input else LabelledFields)(text_field, encoding=encoding)

    def collect(self, batch: Batch, digests: pl.Series) -> None:
        if any(name in batch and batch[name].count() for name in ("label", coders.OWN_LABEL)):
            self.found.append(of_rows(batch.with_columns(digest=digests)))

    def record(self, case: Case, say: Callable[[str], None]) -> bool:
        """Once the case has the texts. True if these labels are its first decisions, and may say what it seeks."""
        was_empty = not case.decisions.reviewers()
        notes = log_labels(case, pl.concat(self.found), "the input") if self.found else []
        for path in self.files:
            rows, joined = of_file(case, path)
            notes += joined + log_labels(case, rows, str(path))
        for note in notes:
            say(note)
        return was_empty and bool(case.decisions.imported_labels())


def of_rows(rows: pl.DataFrame, unnamed: str = UNNAMED) -> pl.DataFrame:
    """The `digest`, `coder`, `choice`, `label`, `note` and `settles` of each row that a person labelled."""
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in READ if name not in rows)
    rows = rows.with_columns(label=pl.coalesce(coders.OWN_LABEL, "label")).filter(~is_predicted())
    rows = rows.drop_nulls(["digest", "label"]).with_columns(from_csv_cells(pl.col("label", "note")))
    rows = rows.with_columns(read_column("label", rows["label"], rows["digest"]))
    label, decision = pl.col("label"), pl.col("decision").str.strip_chars().str.to_lowercase()
    return rows.filter(label != "?").select(
        "digest",
        "label",
        coder=coders.coder_name().fill_null(unnamed),
        choice=pl.when(decision.is_in(list(STANCES))).then(decision).otherwise(label),
        note=pl.col("note").fill_null(""),
        settles=pl.col("settles").str.to_lowercase().eq_missing("true"),
    )


def is_predicted() -> pl.Expr:
    return pl.col("status").eq_missing("scored") | pl.col("militancy").cast(pl.Float64, strict=False).is_not_null()


def of_file(case: Case, path: Path) -> tuple[pl.DataFrame, list[str]]:
    """A table's labels, joined to the case's pages as `train --labels` joins them; and notes for the user."""
    known, places = coders.with_coders(*table_with_sources(path))
    if {"status", "digest"} <= set(known.columns) and known["status"].eq("scored").any():
        raise IngroupError(f"{path} holds a scan's results, whose labels are a model's. --labels takes people's.")
    if "label" not in known and coders.OWN_LABEL not in known:
        raise IngroupError(f"{path} needs a column `label`. Its columns are: {', '.join(known.columns) or 'none'}.")
    numbered = known.with_columns(digest=pl.int_range(pl.len()).cast(pl.String))  # no digest is known before the join
    rows = of_rows(numbered, path.name).rename({"digest": "row"})
    if rows.is_empty():
        raise IngroupError(f"{path} has no labels yet. Fill in its column `label`.")
    numbers = rows["row"].cast(pl.UInt32)
    keys = known[numbers].select(pl.selectors.by_name("id", "url", "site", require_all=False))
    # Each row is joined as a coder of its own, so that the join tells which rows fell on which page.
    table = keys.hstack(rows.select(coder="row", label="row"))
    pages, notes = join_labels(as_unlabelled(pages_of(case)), table, places.gather(numbers), str(path), strict=True)
    if "codings" in pages:
        notes = [note for note in notes if note not in coders.coder_notes(pages)]
        pages = pages.with_columns(label=pl.col("codings").list.eval(pl.element().struct["coder"])).explode("label")
    return pages.select("digest", row="label").join(rows, "row", maintain_order="right").drop("row"), notes


def pages_of(case: Case) -> pl.DataFrame:
    """A URL, a site or a shared id means a page as it was last read. An earlier capture goes by its own id."""
    rows = pl.concat(case.documents.frames(PLACE | {"number": pl.UInt32})).drop_nulls("digest")
    rows = rows.join(case.documents.versions(), "number", "left").sort("turn", "number")
    is_last = pl.coalesce("page", "number").is_last_distinct()
    rows = rows.with_columns(pl.when(is_last).then(pl.col("url", "site")), is_last=is_last)
    return rows.filter(pl.col("is_last") | ~pl.col("id").is_in(pl.col("id").filter("is_last").implode()))


def as_unlabelled(pages: pl.DataFrame) -> pl.DataFrame:
    return pages.with_columns(*read_targets({}, pages["source"]), text="digest").select(*PLACE, "text", *TRAINING)


def log_labels(case: Case, rows: pl.DataFrame, name: str) -> list[str]:
    """Log the labels that are new or corrected, and give notes for the user. `name` is where they came from."""
    held = case.texts.by_digest(rows["digest"].unique().to_list(), {"digest": pl.String})
    rows = rows.join(held, "digest", "semi", maintain_order="left")
    spellings = respellings(rows["label"])
    rows = rows.with_columns(pl.col("label", "choice").replace(spellings))
    if (classes := rows["label"].n_unique()) > MOST_CLASSES:
        return [f"The column `label` of {name} has {classes:,} values, too many to be classes. It is left out."]
    names = rows["coder"].replace(respellings(rows["coder"]))
    distinct = names.unique().to_list()
    rows = rows.with_columns(names.replace(distinct, as_known(distinct, case.decisions.reviewers())))
    with case.database.transaction():
        entries = list(new_entries(case, one_coder_for_each_label(rows)))
        case.decisions.add(entries)
        if entries:
            case.settings.set("imported_at", entries[0].at)
    return [f"{len(entries):,} of the labels of {name} became decisions."] if entries else []


def one_coder_for_each_label(rows: pl.DataFrame) -> pl.DataFrame:
    """Where one coder gave copies of a text different labels, neither may hide the other: they are a disagreement."""
    text = ("digest", "coder", "settles")
    rows = rows.unique([*text, "label"], keep="first", maintain_order=True)
    place = pl.col("label").rank("dense").over(text)
    return rows.with_columns(coder=pl.when(place > 1).then(pl.format("{} ({})", "coder", place)).otherwise("coder"))


def new_entries(case: Case, rows: pl.DataFrame) -> Iterator[Decision]:
    """A label replaces an earlier import of the same coder's, but never what they decided in the app."""
    earlier: dict[tuple[str, str, bool], list[Decision]] = {}
    for entry in case.decisions.after(0):
        if entry.choice is not None:
            earlier.setdefault((entry.digest, entry.reviewer, entry.settles), []).append(entry)
    at = now()
    for row in rows.sort("settles", maintain_order=True).iter_rows(named=True):
        own = earlier.get((row["digest"], row["coder"], row["settles"]), [])
        if not own or (all(entry.imported for entry in own) and (own[-1].label or "").lower() != row["label"].lower()):
            entry = Decision(0, at, row["coder"], None, row["digest"], row["choice"], row["note"])
            yield entry._replace(label=row["label"], settles=row["settles"], imported=True)

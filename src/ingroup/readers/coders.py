"""Labels that several people gave to the same documents."""

import re

import polars as pl

from ingroup.errors import IngroupError
from ingroup.readers.targets import respellings

CODER = "coder|annotator|rater|reviewer|labeler|labeller|coded_by|labeled_by|labelled_by|annotated_by"
CODER_COLUMNS = tuple(name + end for name in CODER.split("|") for end in ("", "id", "_id", "name", "_name"))
LABEL_COLUMN = re.compile(rf"label[-_]?\d+|label[-_].+|.+[-_]label|(?:{CODER})[-_]?(?:\d+|[a-z])")  # one coder's own
CODINGS = pl.List(pl.Struct({"coder": pl.String, "label": pl.String}))
UNNAMED = "(unnamed)"
OWN_LABEL = "own_label"  # where a table has it: what the row's coder gave, while `label` is what all settled on


def with_coders(known: pl.DataFrame, places: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """A table of labels with a column `coder`, if it names any. A column for each coder becomes a row for each."""
    if named := next((name for name in known.columns if name in CODER_COLUMNS), None):
        return known.with_columns(coder=pl.col(named).str.strip_chars().replace("", None).fill_null(UNNAMED)), places
    own = list(filter(LABEL_COLUMN.fullmatch, known.columns))
    if len(own) < 2 or known.get_column("label", default=pl.Series()).count():
        return known, places
    parts = [known.with_columns(label=name, coder=pl.lit(re.sub(r"^label[-_]|[-_]label$", "", name))) for name in own]
    return pl.concat(parts), pl.concat([places] * len(own))


def coder_name() -> pl.Expr:
    """Of a row that was read with all of `CODER_COLUMNS`; null if it names nobody."""
    return pl.coalesce(pl.col(*CODER_COLUMNS).str.strip_chars().replace(["", UNNAMED], None))


def unify_spellings(rows: pl.DataFrame) -> pl.DataFrame:
    names = (name for name in ("label", OWN_LABEL, "coder") if name in rows)
    return rows.with_columns(pl.col(name).replace(respellings(rows[name])) for name in names)


def check_one_each(rows: pl.DataFrame, name: str, title: str) -> None:
    """`rows` are distinct, and each has a `key` and a `coder`."""
    if (twice := rows.filter(pl.len().over("key", "coder") > 1)).height:
        key, coder = twice["key", "coder"].row(0)
        who, fix = ("it", ", or name each row's coder in a column `coder`") if coder == UNNAMED else (coder, "")
        raise IngroupError(f"{name} is ambiguous: {who} labels the {title} {key!r} in two ways. Keep one row{fix}.")


def most_chosen() -> pl.Expr:
    """For the rows of one document, the label that most coders gave; several, if they tie."""
    return pl.col("label").drop_nulls().mode().sort()


def merge_coders(rows: pl.DataFrame) -> pl.DataFrame:
    """A row of targets for each `key`, from one for each coder: the majority's labels and the mean rating.

    Coders who tie give no label. `codings` keeps what each of them said.
    """
    coders = rows.drop_nulls("rating")["coder"].unique().sort()
    each = [pl.col("rating").filter(pl.col("coder") == coder).first() for coder in coders]
    merged = rows.group_by("key", maintain_order=True).agg(
        pl.col("ratings", "fold", "split").drop_nulls().first(),
        pl.mean("rating"),
        *(rating.alias(f"by {number}") for number, rating in enumerate(each)),
        label=most_chosen(),
        labels=pl.col("labels").drop_nulls(),
        codings=pl.struct("coder", label=OWN_LABEL).filter(pl.col(OWN_LABEL).is_not_null()),
    )
    if len(coders) > 1:
        merged = merged.with_columns(ratings=pl.when(pl.col("rating").is_not_null()).then(pl.concat_list("^by .*$")))
    return merged.with_columns(
        label=pl.when(pl.col("label").list.len() == 1).then(pl.col("label").list.first()),
        labels=pl.Series(map(majority_topics, merged["labels"].to_list()), dtype=pl.List(pl.String)),
        codings=pl.when(pl.col("codings").list.len() > 0).then("codings"),
    )


def majority_topics(chosen: list[list[str]]) -> list[str] | None:
    """Those that more than half of the coders gave."""
    spellings = {topic.casefold(): topic for topics in chosen for topic in topics}
    votes = [topic.casefold() for topics in chosen for topic in topics]
    return [topic for folded, topic in spellings.items() if 2 * votes.count(folded) > len(chosen)] if chosen else None


def coder_notes(batch: pl.DataFrame) -> list[str]:
    shared = batch.filter(pl.col("codings").list.len() > 1)
    said = pl.col("codings").list.eval(pl.element().struct["label"])
    differ, tied = (
        len(shared.filter((said.list.n_unique() > 1) | pl.col("label").is_null())),
        shared["label"].null_count(),
    )
    note = (
        f"{len(shared):,} have several coders, who differ on {differ:,}. "
        f"The settled or the majority's label is taken, and the {tied:,} that are tied or unsettled have none."
    )
    return [note] if len(shared) else []

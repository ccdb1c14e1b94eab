"""What a terminal gets of a scan: its top results."""

from collections.abc import Iterable, Sequence

import polars as pl

from ingroup.cli.tables import MOST_ROWS, print_table, without_empty_columns

ORDER = ("verdict order", "militancy", "probability")
QUOTES = 3


def top_of_batch(results: pl.DataFrame) -> pl.DataFrame:
    """The best rows of a batch, cut down to what is shown. Workers run this, and send no more."""
    scores = pl.col("scores").struct.unnest() if results.schema["scores"] != pl.Null else pl.lit(None, pl.Float64)
    flagged, quoted = pl.col("flagged"), pl.col("quoted")
    kept = results.columns[results.columns.index("evidence") + 1 :]
    rows = results.filter(pl.col("reason").is_null()).select(
        (2 * flagged.cast(pl.Int8) + quoted.cast(pl.Int8).fill_null(0)).alias("verdict order"),
        "militancy",
        pl.when(pl.col("militancy").is_null()).then(pl.max_horizontal(scores)).alias("probability"),
        pl.when(flagged).then(pl.lit("flagged")).when(quoted).then(pl.lit("quoted")).alias("verdict"),
        "label",
        "labels",
        pl.when(pl.col("url").is_null()).then("site").alias("site"),
        pl.coalesce("url", "id").alias("document"),
        pl.col("evidence").list.head(QUOTES).list.eval(pl.element().struct.field("quote")).list.join(" | "),
    )
    scored = results.filter(pl.col("reason").is_null())
    return best(rows.with_columns(scored[name].alias(f"{name} ") for name in kept))


def best(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort(ORDER, descending=True, nulls_last=True, maintain_order=True).head(MOST_ROWS)


def top_of_all(batches: Iterable[pl.DataFrame]) -> Sequence[pl.DataFrame]:
    top: list[pl.DataFrame] = []
    for rows in batches:
        top = [best(pl.concat([*top, rows], rechunk=True))]
    return top


def print_top(top: Sequence[pl.DataFrame], scored: int) -> None:
    for rows in top:
        print_table(without_empty_columns(rows.drop("verdict order")))
    if scored > MOST_ROWS:
        print(f"... and {scored - MOST_ROWS:,} more. -o FILE writes them all.")

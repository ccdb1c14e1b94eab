"""What a terminal gets of a scan: its top results."""

import polars as pl

from ingroup.cli.tables import MOST_ROWS, print_table, without_empty_columns

ORDER = ("verdict order", "militancy", "probability")
QUOTES, LONGEST_QUOTE = 3, 40


def top_of_batch(results: pl.DataFrame) -> pl.DataFrame:
    """The best rows of a batch, cut down to what is shown. Workers run this, and send no more."""
    scores = pl.col("scores").struct.unnest() if results.schema["scores"] != pl.Null else pl.lit(None, pl.Float64)
    flagged, quoted = pl.col("flagged"), pl.col("quoted")
    quote = pl.element().struct.field("quote")
    short = pl.when(quote.str.len_chars() > LONGEST_QUOTE).then(quote.str.head(LONGEST_QUOTE) + "…").otherwise(quote)
    passthrough = results.columns[results.columns.index("evidence") + 1 :]
    rows = results.filter(pl.col("reason").is_null()).select(
        (2 * flagged.cast(pl.Int8) + quoted.cast(pl.Int8).fill_null(0)).alias("verdict order"),
        "militancy",
        pl.when(pl.col("militancy").is_null()).then(pl.max_horizontal(scores)).alias("probability"),
        pl.when(flagged).then(pl.lit("flagged")).when(quoted).then(pl.lit("quoted")).alias("verdict"),
        "label",
        pl.coalesce("url", "id").alias("document"),
        pl.when(pl.col("url").is_null()).then("site").alias("site"),
        "labels",
        pl.selectors.by_name(passthrough).name.suffix(" "),  # so that no name of theirs is one of these
        pl.col("evidence").list.eval(short).list.unique(maintain_order=True).list.head(QUOTES).list.join(" | "),
    )
    return top_rows(rows)


def top_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows to show. They are copied, since a slice would keep its whole batch in memory."""
    top = rows.sort(ORDER, descending=True, nulls_last=True, maintain_order=True).head(MOST_ROWS)
    return pl.DataFrame(top.to_dict(as_series=False), top.schema)


def top_of_both(top: pl.DataFrame | None, rows: pl.DataFrame) -> pl.DataFrame:
    return rows if top is None or top.is_empty() else top_rows(pl.concat([top, rows]))


def print_top(top: pl.DataFrame, scored: int) -> None:
    if scored:
        print_table(without_empty_columns(top.drop("verdict order")))
    if scored > MOST_ROWS:
        print(f"... and {scored - MOST_ROWS:,} more. -o FILE writes them all.")

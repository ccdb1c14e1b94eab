"""From the scores of documents to a ranking of sites."""

from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import polars as pl

from ingroup.documents import class_names
from ingroup.errors import IngroupError, UsageError
from ingroup.methods.targets import UNAFFILIATED
from ingroup.model.inputs import is_pandas, to_pandas
from ingroup.readers.chats import addresses
from ingroup.scan.receipt import read_receipt
from ingroup.sites.latest import latest_results
from ingroup.sites.previous import was_flagged, with_present_names
from ingroup.sites.results import as_lazy, is_paths, result_files
from ingroup.sites.tally import COUNTS, TOP, tally

Rule = Literal["pooled", "mean", "max"]
DOUBT = 2  # how many ordinary documents `pooled` adds to each site
Z = 1.96
DIGITS = 6
NAME_DIGITS = 12  # a model is named by this many of its file's SHA-256
FAST = " --fast"
COLUMNS = ("site", "militancy", "low", "high", "assessment", "documents", "distinct", "flagged", "quoted", "skipped")


@dataclass(frozen=True)
class Scale:
    """What the scores themselves tell of their scale."""

    ordinary: float  # the score of a document with nothing militant in it
    bottom: float
    top: float
    variance: float

    @classmethod
    def of(cls, values: pl.Series) -> "Scale":
        """Ordinary is 0; or 1, for ratings that start there; or the median, for margins that are mostly negative."""
        least, median, most = (cast(float, x or 0.0) for x in (values.min(), values.median(), values.max()))
        ordinary = 1.0 if least > 0.5 and median >= 1 and most > 1 else min(median, 0.0)
        return cls(ordinary, min(least, ordinary), max(most, 1.0), cast(float, values.var() or 0.0))


def rank_sites(
    results: Any, by: str = "site", rule: Rule = "pooled", label: str | None = None, previous: Any = None
) -> Any:
    """A row for each site, or each value of the field `by`, highest first.

    `results` and `previous` are paths, a polars or pandas frame, or dicts. The ranking comes in the same form, and as
    a polars frame for paths. `label` ranks by that class's probability instead of by militancy. A page that was seen
    more than once counts once, as it was last read.
    """
    return in_form_of(results, rank_pages(comparable_pages(results, by), by, rule, label, previous, results))


def comparable_pages(results: Any, by: str) -> pl.LazyFrame:
    """Each page once, with its score on one scale."""
    if is_paths(results):
        check_one_scale(results)
    return latest_results(results, by)


def rank_pages(
    rows: pl.LazyFrame,
    by: str = "site",
    rule: Rule = "pooled",
    label: str | None = None,
    previous: Any = None,
    results: Any = None,
) -> pl.DataFrame:
    """The ranking of rows that are each another page, and have every column of a result."""
    if rule not in get_args(Rule):
        raise UsageError(f"--rule takes {', '.join(get_args(Rule))}, not {rule!r}.")
    before = None if previous is None else with_present_names(as_lazy(previous))
    ranked = scored_sites(tally(documents_of(rows, by, value_column(rows, label, results), before)), rule)
    if label is None and ranked["militancy"].null_count() == len(ranked):
        check_has_militancy(rows)
    ranking = ranked.select(*COLUMNS, *TOP)
    if before is not None:
        seen = before.select(addresses(site_column(before, by))).unique().collect(engine="streaming")["site"]
        is_new = ~addresses(pl.col("site")).is_in(seen.implode(), nulls_equal=True)
        ranking = ranking.with_columns(ranked["newly_flagged"], new=is_new)
    return ranking if by in ranking else ranking.insert_column(1, ranking["site"].alias(by))


def in_form_of(results: Any, ranking: pl.DataFrame) -> Any:
    if is_pandas(results):
        return to_pandas(ranking)
    return ranking if is_paths(results) or isinstance(results, pl.DataFrame | pl.LazyFrame) else ranking.to_dicts()


def site_column(rows: pl.LazyFrame, by: str) -> pl.Expr:
    schema = rows.collect_schema()
    if by not in schema:
        raise IngroupError(f"The results have no field {by!r}. Scan again with --keep {by} to carry it into them.")
    if schema[by].is_nested():
        raise UsageError(f"--by takes a field with one value for each document, and {by!r} has several.")
    column = pl.col(by).alias("site")
    return column.cast(pl.String) if schema[by] == pl.Null else column


def classes_of(rows: pl.LazyFrame) -> list[str]:
    return class_names(rows.collect_schema()["scores"])


def value_column(rows: pl.LazyFrame, label: str | None, results: Any) -> pl.Expr:
    if label is None:
        return pl.col("militancy")
    if classes := classes_of(rows):
        if found := [name for name in [*({label} & {*classes}), *classes] if name.casefold() == label.casefold()]:
            return pl.col("scores").struct.field(found[0])
        if gives_unaffiliated(rows, results):
            if label.casefold() == UNAFFILIATED:  # no class: it is militancy that has no movement's name
                named = pl.col("flagged") & (pl.col("label") != UNAFFILIATED)
                return pl.when(named).then(0.0).otherwise("militancy")
            classes.append(UNAFFILIATED)
        raise UsageError(f"The results have no class {label!r}. --label takes one of: {', '.join(classes)}.")
    if has_any(rows, "militancy"):
        raise UsageError(f"The results have no classes, so none named {label!r}. Leave out --label.")
    return pl.lit(None)


def gives_unaffiliated(rows: pl.LazyFrame, results: Any) -> bool:
    receipts = filter(None, map(read_receipt, result_files(results))) if is_paths(results) else ()
    labelled = rows.filter(pl.col("label").cast(pl.String) == UNAFFILIATED)
    return any("flags_as" in receipt["card"] for receipt in receipts) or has_any(labelled, "label")


def has_any(rows: pl.LazyFrame, name: str) -> bool:
    return not rows.select(name).drop_nulls().head(1).collect(engine="streaming").is_empty()


def check_one_scale(results: Any) -> None:
    """Two models' scores cannot be compared, even where both run from 0 to 1."""
    paths = result_files(results)
    models = {scale_name(receipt): path for path in paths if (receipt := read_receipt(path))}
    if len(models) < 2 and len(paths) > 1:  # without a receipt, only the classes tell of the model
        models = {", ".join(classes): path for path in paths if (classes := sorted(classes_of(as_lazy(path))))}
    if len(models) > 1:
        first, second, *_ = models.values()
        raise IngroupError(
            f"The scores in {first} and {second} are on different scales, as they come from two models, or only one "
            "was scanned with --fast. Rank them apart, or scan both in the same way."
        )


def scale_name(receipt: dict[str, Any]) -> str:
    """The model that made some results, and whether it stopped after its first stage."""
    return str(receipt["model_sha256"][:NAME_DIGITS]) + FAST * is_fast(receipt["card"])


def is_fast(card: dict[str, Any]) -> bool:
    return str(card["scale"]).endswith("by the linear stage alone")


def check_has_militancy(rows: pl.LazyFrame) -> None:
    if (classes := classes_of(rows)) and has_any(rows, "scores"):
        raise IngroupError(
            "These results have no militancy, since their model is a plain classifier. "
            f"Rank by a class's probability with --label and one of: {', '.join(classes)}."
        )


def documents_of(rows: pl.LazyFrame, by: str, value: pl.Expr, before: pl.LazyFrame | None) -> pl.LazyFrame:
    """What `tally` needs of each row. One with no digest is taken to be unlike any other."""
    value = value.cast(pl.Float64).fill_nan(None)
    flagged, quoted = (pl.col(name).cast(pl.Boolean).fill_null(False) for name in ("flagged", "quoted"))
    named = rows.with_columns(site_column(rows, by))
    documents = named.select(
        "site",
        pl.col("id", "url", "source", "digest").cast(pl.String),
        flagged,
        quoted,
        scored=value.is_not_null(),
        value=pl.when(~quoted).then(value),
    )
    old = pl.lit(False) if before is None else was_flagged(named, before.with_columns(site_column(before, by)))
    return documents.with_row_index("row").with_columns(
        digest=pl.when(pl.col("digest").is_null()).then(pl.col("row").hash()).otherwise(pl.col("digest").hash()),
        newly_flagged=pl.col("flagged") & ~old,
    )


def scored_sites(shards: list[tuple[pl.DataFrame, pl.DataFrame]], rule: Rule) -> pl.DataFrame:
    """Highest first. It empties `shards`, to free their memory."""
    scale = Scale.of(pl.concat(documents["value"] for _, documents in shards))
    sites = pl.concat(assessed(*shards.pop(), scale, rule) for _ in range(len(shards)))
    return sites.sort("militancy", "site", descending=[True, False], nulls_last=True)


def assessed(sites: pl.DataFrame, documents: pl.DataFrame, scale: Scale, rule: Rule) -> pl.DataFrame:
    """Add each site's militancy, its interval and its assessment. A quoted document counts as the scale's bottom."""
    value = pl.col("value").fill_null(scale.bottom)
    spread = documents.group_by("key").agg(distinct=pl.len(), mean=value.mean(), variance=value.var(0))
    scored = pl.col("documents") - pl.col("skipped")
    estimates = dict(zip(("militancy", "low", "high"), estimate(rule, scale, scored), strict=True))
    unknown = pl.when(scored == 0).then(pl.lit("not assessed"))
    assessment = unknown.when(2 * scored < pl.col("documents")).then(pl.lit("partly assessed"))
    return sites.join(spread, on="key", how="left").with_columns(
        *(pl.when(scored > 0).then(rounded(x.clip(scale.bottom, scale.top))).alias(n) for n, x in estimates.items()),
        pl.col(*COUNTS, "distinct").fill_null(0).cast(pl.Int64),
        assessment=assessment.otherwise(pl.lit("assessed")),
    )


def rounded(value: pl.Expr) -> pl.Expr:
    """A mean often lies half-way between two roundings, where the order of its sum must not decide."""
    return value.round(DIGITS + 4).round(DIGITS)


def estimate(rule: Rule, scale: Scale, scored: pl.Expr) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    """The rule's value, and the ends of its interval."""
    if rule == "max":  # an unseen page can only be worse
        worst = pl.col("top_militancy").fill_null(scale.bottom)
        return worst, worst, pl.lit(scale.top)
    count = pl.col("distinct")
    mean = pl.col("mean") if rule == "pooled" else (pl.col("total") + pl.col("quoted") * scale.bottom) / scored
    excess = (mean - scale.ordinary).clip(lower_bound=0)
    variance = (count * pl.col("variance") + DOUBT * excess.pow(2).clip(scale.variance)) / (count - 1 + DOUBT)
    margin = Z * (variance / count).sqrt()
    return mean - excess * DOUBT / (count + DOUBT) if rule == "pooled" else mean, mean - margin, mean + margin

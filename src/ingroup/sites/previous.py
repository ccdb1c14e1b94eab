"""Comparing results with earlier ones, as `--previous` does."""

import polars as pl

from ingroup.readers.chats import addresses
from ingroup.readers.hosts import sites_of
from ingroup.sites.sightings import IS_CAPTURE, file_of
from ingroup.sites.urls import page_addresses

SITE = addresses(pl.col("site")).fill_null("")
ADDRESS = pl.col("url").map_batches(lambda urls: page_addresses(urls)["address"], pl.String, is_elementwise=True)
TEXT_ON_SITE = pl.concat_str(SITE, pl.col("digest"), separator="\n").alias("text")
ADDRESS_ON_SITE = pl.concat_str(SITE, ADDRESS, separator="\n").alias("address")


def with_present_names(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Earlier results, and the same under the sites that their URLs have now: an older version named some otherwise."""
    rows = rows.with_columns(pl.col("site", "url").cast(pl.String))
    sites = pl.col("url").map_batches(sites_of, pl.String, is_elementwise=True)
    return pl.concat(
        [rows, rows.filter(sites.is_not_null() & sites.ne_missing(pl.col("site"))).with_columns(site=sites)]
    )


def was_flagged(rows: pl.LazyFrame, before: pl.LazyFrame) -> pl.Expr:
    """Whether a row's text or its page was flagged on its site. The address of a thread names none of its posts."""
    rows, before = (one.with_columns(pl.col("id", "url", "source", "digest").cast(pl.String)) for one in (rows, before))
    flagged = before.filter(pl.col("flagged").cast(pl.Boolean)).select(
        TEXT_ON_SITE, ADDRESS_ON_SITE, capture=IS_CAPTURE
    )
    known = flagged.collect(engine="streaming")
    pages = known["address"].drop_nulls()
    if len(doubtful := known.filter(~pl.col("capture"))["address"].drop_nulls()):
        pages = pages.filter(~pages.is_in(pl.concat([threads(one, doubtful) for one in (rows, before)]).implode()))
    same_page = ADDRESS_ON_SITE.is_in(pages.implode()) if len(pages) else pl.lit(False)
    return (TEXT_ON_SITE.is_in(known["text"].drop_nulls().implode()) | same_page).fill_null(False)


def threads(rows: pl.LazyFrame, among: pl.Series) -> pl.Series:
    """Those of these addresses at which one file has several texts."""
    posts = rows.filter(~IS_CAPTURE).select(ADDRESS_ON_SITE, "digest", file=file_of(pl.col("source")))
    found = posts.filter(pl.col("address").is_in(among.implode())).collect(engine="streaming")
    return found.filter(pl.col("digest").n_unique().over("file", "address") > 1)["address"]

"""What tells one page from another, as hashes. A sighting is one row of a scan: a page as that scan saw it."""

from collections.abc import Iterable
from itertools import chain

import polars as pl

from ingroup.documents import SkipReason
from ingroup.readers.chats import addresses
from ingroup.readers.hosts import sites_of
from ingroup.sites.urls import page_addresses

NAMES = ("id", "site", "url", "source", "digest", "reason")
PLACE = r":[0-9+]+$"
WHOLE_NUMBER = r"^([0-9]+)\.0$"  # as pandas writes one in a column that has gaps
RECORD_ID = r"^<?urn:uuid:"
ARCHIVE = r"(?i)\.(?:w?arc|wacz|wet)(?:\.[a-z0-9]+)?:"
SPARSEST = 4  # numbers that are at most this many times as large as their file is long may be its rows'
MOSTLY_OWN = 0.2  # where more of a site's posts than this share their URLs, no URL there names a post

IS_CAPTURE = pl.col("url").is_not_null() & (
    pl.col("id").str.contains(RECORD_ID).fill_null(False) | pl.col("source").str.contains(ARCHIVE).fill_null(False)
)
HAS_TEXT = pl.col("digest").is_not_null() & pl.col("reason").ne_missing(SkipReason.NO_WORDS.value)


def file_of(sources: pl.Expr) -> pl.Expr:
    """Files of one document each are taken together, as their folder."""
    folder = sources.str.replace(r"[^/\\]*$", "")
    return pl.when(sources.str.contains(PLACE)).then(sources.str.replace(PLACE, "")).otherwise(folder).fill_null("")


def is_at(site: pl.Expr) -> pl.Expr:
    """Whether a row's address is on its own site, and so no link that another may have posted too."""
    address = pl.col("address").str.to_lowercase()
    return (address.str.starts_with(site + "/") | address.str.starts_with(site + ":")).fill_null(False)


def hashed(*values: str | pl.Expr) -> pl.Expr:
    return pl.struct(*values).hash()


def hash_or_null(value: pl.Expr) -> pl.Expr:
    return pl.when(value.is_not_null()).then(value.hash())


def sightings(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A row for each of theirs. They have NAMES, and the number of their `scan`."""
    empty = pl.DataFrame(schema={"scan": pl.UInt32} | dict.fromkeys(NAMES, pl.String))
    rows = pl.concat(map(hashes, chain([empty], batches))).with_row_index("row")
    rows = rows.with_columns(file=pl.col("row").min().over("file"), source=pl.col("source").fill_null(pl.col("row")))
    return with_shared_addresses(with_kinds_of_id(rows))


def hashes(batch: pl.DataFrame) -> pl.DataFrame:
    rows = batch.select("scan", pl.col(NAMES).cast(pl.String)).hstack(page_addresses(batch["url"]))
    is_foreign = rows.select(pl.col("url").is_not_null() & ~IS_CAPTURE & ~is_at(pl.col("site"))).to_series()
    renamed = rows["site"].set(~(is_foreign & rows["site"].str.contains(r"^\S+\.\S+$")).fill_null(False), None)
    today = sites_of(renamed) if renamed.count() else renamed  # an earlier release named some sites otherwise
    rows = rows.with_columns(site=pl.when(~IS_CAPTURE).then(pl.coalesce(today, addresses(pl.col("site")))))
    site = pl.col("site")
    is_chat = site.str.starts_with("t.me/c/").fill_null(False)  # whose messages are numbered from 1
    own_id = pl.when(pl.col("id").ne_missing(pl.col("source"))).then(
        pl.col("id").str.strip_chars().str.replace(WHOLE_NUMBER, "$1")
    )
    return rows.select(
        "scan",
        pl.col("stamp").str.pad_end(14, "0").cast(pl.Int64),
        file=hashed("scan", file_of(pl.col("source"))),
        source=hash_or_null(pl.col("source")),
        site=hash_or_null(site),
        own_site=site.is_null() | is_at(site),
        url=hash_or_null(pl.col("url")),
        address=hash_or_null(pl.col("address")),
        variant=pl.col("variant").hash(),
        text=hash_or_null(pl.when(HAS_TEXT).then("digest")),
        capture=IS_CAPTURE,
        record=hash_or_null(own_id),
        number=pl.when(~is_chat).then(own_id.str.extract(r"^.{0,20}?([0-9]+)$").cast(pl.Float32)),
        issued=is_chat | own_id.str.contains("[0-9]{10}").fill_null(False),
    )


def with_kinds_of_id(rows: pl.DataFrame) -> pl.DataFrame:
    """A capture's id names no page. An id is `real` unless its file may only count rows, and `issued` by a platform."""
    number = pl.col("number")
    counts = (number.max() <= SPARSEST * pl.len()) & (number.count() == pl.col("record").count())
    own_id = pl.when(~pl.col("capture")).then("record")
    real = own_id.is_not_null() & ~counts.over("file").fill_null(False)
    return rows.with_columns(id=own_id, real=real, issued=real & pl.col("issued")).drop("number")


def with_shared_addresses(rows: pl.DataFrame) -> pl.DataFrame:
    """An address is `shared` where a file has several posts at it. Variants that a crawl found unlike stay apart."""
    if rows["address"].null_count() == len(rows):
        return rows.with_columns(shared=False)
    text, address = pl.col("text"), pl.col("address")
    again = rows.filter(address.is_not_null() & hashed("file", "address").is_duplicated())
    live = again.filter(pl.col("capture") & pl.col("stamp").is_null() & text.is_not_null())
    unlike = live.filter(
        (text.n_unique() > 1).over("file", "address"), text.is_first_distinct().over("file", "address")
    )
    split = unlike.filter(pl.col("variant").n_unique().over("file", "address") > 1)["address"]
    several = (text.drop_nulls().n_unique() > 1).over("file", "address", "stamp")
    several |= (pl.col("id").n_unique() > 1).over("file", "url")
    shared = pl.col("row").is_in(again.filter(~pl.col("capture"), several)["row"].implode())
    return rows.with_columns(
        address=pl.when(address.is_in(split.implode())).then(hashed("address", "variant")).otherwise(address),
        shared=shared | (~pl.col("capture") & (shared.mean() > MOSTLY_OWN).over("file", "site")),
    )

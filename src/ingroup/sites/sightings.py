"""What tells one page from another, as hashes. A sighting is one row of a scan: a page as that scan saw it."""

from collections.abc import Iterable
from itertools import chain
from string import digits

import polars as pl

from ingroup.documents import SkipReason
from ingroup.readers.chats import addresses
from ingroup.readers.hosts import sites_of
from ingroup.sites.hashes import hash_or_null, hashed, is_repeated
from ingroup.sites.urls import page_addresses

BATCH_ROWS = 100_000
NAMES = ("id", "site", "url", "source", "digest", "reason")
WHOLE_NUMBER = r"^([0-9]+)\.0$"  # as pandas writes one in a column that has gaps
RECORD_ID = r"^<urn:uuid:"  # as WARC writes it. A feed's posts have such ids too, but bare
ARCHIVE = r"(?i)\.(?:w?arc|wacz|wet)(?:\.[a-z0-9]+)?:"
LONGEST_PREFIX = 20  # before the number in an id such as post-12
SPARSEST = 4  # numbers that are at most this many times as large as their file is long may be its rows'
MOSTLY_OWN = 0.2  # where more of a site's posts than this share their URLs, no URL there names a post

IS_CAPTURE = pl.col("url").is_not_null() & (
    pl.col("id").str.contains(RECORD_ID).fill_null(False) | pl.col("source").str.contains(ARCHIVE).fill_null(False)
)
HAS_TEXT = pl.col("digest").is_not_null() & pl.col("reason").ne_missing(SkipReason.NO_WORDS.value)


def file_of(sources: pl.Expr) -> pl.Expr:
    """Files of one document each are taken together, as their folder."""
    head = sources.str.strip_chars_end(digits + "+")
    has_place = head.str.ends_with(":")
    folder = pl.when(~has_place).then(sources).str.replace(r"[^/\\]*$", "")
    return pl.coalesce(folder, head.str.strip_suffix(":"), pl.lit(""))


def is_at(site: pl.Expr) -> pl.Expr:
    """Whether a row's address is on its own site, and so no link that another may have posted too."""
    address = pl.col("address").str.to_lowercase()
    rest = address.str.strip_prefix(site)
    return ((rest != address) & rest.str.contains("^[/:]")).fill_null(False)


def sightings(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A row for each of theirs. They have NAMES, and the number of their `scan`.

    A `file` is known by its first `row`. A capture is known by its address alone, so it has only a `crawled_site`.
    """
    empty = pl.DataFrame(schema={"scan": pl.UInt32} | dict.fromkeys(NAMES, pl.String))
    rows = pl.concat(map(hashes, chain([empty], batches))).with_row_index("row")
    rows = rows.with_columns(file=pl.col("row").min().over("file"), source=pl.col("source").fill_null(pl.col("row")))
    return with_shared_addresses(with_kinds_of_id(rows)).drop("url", "variant")


def with_addresses(batch: pl.DataFrame) -> pl.DataFrame:
    """The NAMES, the `page_addresses`, and each site as it is named today. An earlier release named some otherwise."""
    site = pl.col("site")
    rows = batch.select("scan", pl.col(NAMES).cast(pl.String)).rechunk().hstack(page_addresses(batch["url"]))
    rows = rows.with_columns(capture=IS_CAPTURE, own_site=is_at(site), crawled_site=pl.when(IS_CAPTURE).then(site))
    may_be_renamed = pl.col("url").is_not_null() & ~pl.col("capture") & ~pl.col("own_site")
    hosts = rows.select(pl.when(may_be_renamed).then(site).str.extract(r"^\S+\.\S+$", 0)).to_series()
    if hosts.count():
        rows = rows.with_columns(site=pl.coalesce(sites_of(hosts), site)).with_columns(own_site=is_at(site))
    return rows.with_columns(site=pl.when(~pl.col("capture")).then(addresses(site)))


def hashes(batch: pl.DataFrame) -> pl.DataFrame:
    rows, site = with_addresses(batch), pl.col("site")
    is_chat = site.str.starts_with("t.me/c/").fill_null(False)  # whose messages are numbered from 1
    written = pl.when(pl.col("id").ne_missing(pl.col("source"))).then(pl.col("id").str.strip_chars())
    rows, own_id = rows.with_columns(id=written.str.replace(WHOLE_NUMBER, "$1")), pl.col("id")
    rows, prefix = rows.with_columns(prefix=own_id.str.strip_chars_end(digits).str.len_chars()), pl.col("prefix")
    number = pl.when(~is_chat & (prefix <= LONGEST_PREFIX)).then(own_id.str.slice(prefix))
    return rows.select(
        "scan",
        "capture",
        pl.col("stamp").str.pad_end(14, "0").cast(pl.Int64),
        file=hashed("scan", file_of(pl.col("source"))),
        source=hash_or_null(pl.col("source")),
        site=hash_or_null(site),
        crawled_site=hash_or_null(pl.col("crawled_site")),
        own_site=site.is_null() | pl.col("own_site"),
        url=hash_or_null(pl.col("url")),
        address=hash_or_null(pl.col("address")),
        variant=pl.col("variant").hash(),
        text=hash_or_null(pl.when(HAS_TEXT).then("digest")),
        record=hash_or_null(own_id),
        number=number.cast(pl.Float32, strict=False),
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
    again = rows.filter(address.is_not_null() & hashed("file", "address").map_batches(is_repeated, pl.Boolean))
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

"""Which sightings are of one page.

A page is known by its address, a post by its site and id, and anything else by its site and text. An id that may be a
row's number, or another file's by chance, counts only where the two files show that their ids mean the same.
"""

import numpy as np
import polars as pl

from ingroup.sites.sightings import hashed

TELLING = 3  # so many posts can show that two files' ids have nothing to do with each other
FILES = ("file", "file_before")


def page_numbers(rows: pl.DataFrame) -> pl.Series:
    """For each of the `sightings`, the row of its page's first."""
    rows = rows.with_columns(page="row")
    between_files = (same_texts, same_ids) if rows["file"].n_unique() > 1 else ()
    for links in (same_posts, same_addresses, *between_files):
        rows = rows.with_columns(page=joined(rows["page"], links(rows.lazy()).select("page", "page_before").collect()))
    return rows["page"]


def same_posts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The same text, under the same id or from the same place in the same file."""
    name = pl.when("real").then("id").otherwise(hashed("file", "source"))
    return pairs(rows, hashed("site", "address", name, "text"))


def same_addresses(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Two ids at one address are two posts of a thread, unless the ids are new in each file."""
    key = hashed("address", pl.when(~pl.col("own_site")).then("site"))
    found = pairs(rows.filter(pl.col("address").is_not_null() & ~pl.col("shared")), key)
    is_renumbered = count(same("text") & ~same("id")) > count(same("text") & same("id"))
    is_copy = pl.col("stamp").is_not_null() | pl.col("stamp_before").is_not_null()
    return found.filter(~both("real") | same("id") | same("text") | is_renumbered | is_copy)


def same_texts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The second copy of a text on a site is the second copy in the next file. Ids must not say otherwise."""
    rows = rows.with_columns(key=hashed("site", "address", "text"), size=pl.len().over("file"))
    rows = rows.filter(pl.col("key").is_duplicated())
    found = pairs(rows, hashed("key", (pl.col("source").is_first_distinct().cum_sum()).over("file", "key")))
    half = pl.min_horizontal("size", "size_before") / 2
    moved = count(same("text") & ~same("id") & pl.col("text").is_first_distinct())
    is_renumbered = (moved >= TELLING) & (moved >= half) & ~both("issued")
    is_unnamed = pl.col("id").is_null() | pl.col("id_before").is_null() | ~(pl.col("real") | pl.col("real_before"))
    is_repeat = same("text") | (count(same("text")) >= half)  # broken rows have no text to be known by
    return apart(found.filter(is_repeat & (is_unnamed | is_renumbered)), rows)


def same_ids(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Posts that were edited, deleted or moved."""
    posts = rows.filter(pl.col("id").is_not_null())
    is_lone = hashed("file", "site", "id").is_unique()
    posts = posts.with_columns(key=hashed("site", "id", pl.when(~is_lone).then("address")))
    found = pairs(posts.filter(hashed("file", "key").is_unique()), pl.col("key"))
    kept = count(same("text"))
    changed = count(pl.col("text") != pl.col("text_before"))
    is_shown = kept >= pl.max_horizontal(changed, 1)
    is_likely = (pl.col("real") | pl.col("real_before")) & pl.col("site").is_not_null() & (changed < TELLING)
    in_place = pl.col("address").eq_missing(pl.col("address_before"))
    is_same = pl.when(in_place).then(is_shown | is_likely).otherwise(is_shown & both("real"))
    return apart(found.filter(is_same | (both("issued") & (in_place | same("text")))), rows)


def pairs(rows: pl.LazyFrame, key: pl.Expr) -> pl.LazyFrame:
    """Each row beside the last before it with the same key, whose columns end in `_before`."""
    rows = rows.with_columns(key=key).filter(pl.col("key").is_duplicated()).sort("key", "row")
    return rows.with_columns(pl.all().shift().name.suffix("_before")).filter(same("key"))


def same(name: str) -> pl.Expr:
    return (pl.col(name) == pl.col(f"{name}_before")).fill_null(False)


def both(name: str) -> pl.Expr:
    return pl.col(name) & pl.col(f"{name}_before")


def count(test: pl.Expr) -> pl.Expr:
    """Among the pairs from the same two files."""
    return test.sum().over(FILES)


def apart(links: pl.LazyFrame, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Without those that would make one page of two posts in one file."""
    links, held = links.filter(~same("page")), rows.select("page", "file")
    for ends in (("page", "file_before"), ("page_before", "file")):
        links = links.join(held, left_on=ends, right_on=("page", "file"), how="anti")
    return links


def joined(pages: pl.Series, links: pl.DataFrame) -> pl.Series:
    if links.is_empty():
        return pages
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = links["page"].to_numpy(), links["page_before"].to_numpy()
    labels = connected_components(coo_array((np.ones(len(links), bool), ends), (len(pages),) * 2), directed=False)[1]
    firsts = np.unique(labels, return_index=True)[1]
    return pl.Series(firsts[labels[pages.to_numpy()]], dtype=pages.dtype)

"""Which sightings are of one page.

A page is known by its address, a post by its site and id, and anything else by its site and text. An id that may be a
row's number, or another file's by chance, counts only where the two files show that their ids mean the same.

Each rule gives links: rows beside an earlier row of the same page, whose columns end in `_before`.
"""

import numpy as np
import polars as pl

from ingroup.sites.hashes import copy_numbers, hashed, is_repeated, previous_places

TELLING = 3  # so many posts can show that two files' ids have nothing to do with each other
FILES = ("file", "file_before")
IS_READ = pl.col("text").is_not_null()
DIFFERS = (pl.col("text") != pl.col("text_before")).fill_null(False)


def page_numbers(rows: pl.DataFrame) -> pl.Series:
    """For each of the `sightings`, the row of its page's first."""
    rows = rows.with_columns(page="row")
    guesses = (same_texts, same_ids, moved_pages) if rows["file"].n_unique() > 1 else ()
    for rule in (same_posts, same_addresses, *guesses):
        links = (
            rule(rows.lazy()).filter(~same("page")).select("page", "page_before", *FILES).collect(engine="in-memory")
        )
        if len(links) and rule in guesses:
            links = consistent(links, rows.filter(IS_READ | ~pl.col("capture")))
        rows = rows.with_columns(page=joined(rows["page"], links))
    return rows["page"]


def same_posts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The same text, under the same id or from the same place in the same file."""
    name = pl.when("real").then("id").otherwise(hashed("file", "source"))
    return pairs(rows, hashed("site", "address", name, "text"))


def same_addresses(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Two ids at one address are two posts of a thread, unless the ids are new in each file.

    An address may be a link that a post shares, if it is off its site, or a thread's, if the site has threads. Such
    addresses name posts only where most are seen to keep their texts.
    """
    key = hashed("address", pl.when(~pl.col("own_site")).then("site"))
    rows = rows.filter(pl.col("address").is_not_null())
    rows = rows.with_columns(doubtful=~pl.col("own_site") | (pl.col("shared").any().over("site") & ~pl.col("capture")))
    found = pairs(rows.filter(~pl.col("shared")), key)
    is_renumbered = count(same("text") & ~same("id")) > count(same("text") & same("id"))
    is_copy = pl.col("stamp").is_not_null() | pl.col("stamp_before").is_not_null()
    names_nothing = pl.col("doubtful") & (count(DIFFERS, "doubtful") > count(same("text"), "doubtful"))
    is_unnamed = (~both("real") | is_renumbered) & ~names_nothing
    return found.filter(same("text") | (both("real") & same("id")) | is_unnamed | is_copy)


def same_texts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The second copy of a text on a site is the second copy in the next file. Ids must not say otherwise."""
    is_again = (pl.col("page") != pl.col("row")) & (pl.col("page") >= pl.col("file"))  # in its own file
    rows = rows.with_columns(key=hashed("site", "address", "text"), size=pl.len().over("file")).filter(~is_again)
    rows = rows.with_columns(copy=hashed("file", "key").map_batches(copy_numbers, pl.UInt32))
    found = pairs(rows, hashed("key", "copy"))
    half = pl.min_horizontal("size", "size_before") / 2
    is_moved = same("text") & ~same("id")
    moved = pl.col("text").filter(is_moved).n_unique().over(FILES)
    is_renumbered = (moved >= TELLING) & (moved >= half) & ~both("issued")
    is_unnamed = pl.col("id").is_null() | pl.col("id_before").is_null() | ~either("real")
    is_repeat = same("text") | (count(same("text")) >= half)  # broken rows have no text to be known by
    return found.filter(is_repeat & (is_unnamed | is_renumbered))


def same_ids(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Posts that were edited, deleted or moved.

    Unchanged posts show that ids last. They do not speak for a site whose own posts changed, nor for a run of other
    texts under what may be the numbers of rows.
    """
    posts = rows.filter(pl.col("id").is_not_null())
    posts = posts.with_columns(key=hashed("site", "id", pl.when(repeats("site", "id")).then("address")))
    found = pairs(posts.filter(~repeats("key")), pl.col("key"))
    kept, changed = count(same("text")), count(DIFFERS)
    site_is_replaced = count(DIFFERS, "site") >= pl.max_horizontal(count(same("text"), "site") + 1, TELLING)
    in_a_run = DIFFERS & (DIFFERS.shift(fill_value=False) | DIFFERS.shift(-1, fill_value=False))
    is_shown = (kept >= pl.max_horizontal(changed, 1)) & ~site_is_replaced & (either("real") | ~in_a_run)
    is_likely = either("real") & pl.col("site").is_not_null() & (changed < TELLING)
    in_place = pl.col("address").eq_missing(pl.col("address_before"))
    is_same = pl.when(in_place).then(is_shown | is_likely).otherwise(is_shown & both("real"))
    return found.filter(is_same | (both("issued") & (in_place | same("text"))))


def moved_pages(rows: pl.LazyFrame) -> pl.LazyFrame:
    """A text that two crawls of a site each found at one address. Two files of one crawl have no page in common."""
    captures = rows.filter("capture")
    read = captures.filter(IS_READ & hashed("file", "page", "text").is_first_distinct())
    found = pairs(read.filter(~repeats("crawled_site", "text")), hashed("crawled_site", "text"))
    return found.join(pairs(captures, pl.col("page")), ["crawled_site", *FILES], "semi")


def pairs(rows: pl.LazyFrame, key: pl.Expr) -> pl.LazyFrame:
    """Each row beside the last before it with the same key."""
    rows = rows.with_columns(before=key.map_batches(previous_places, pl.UInt32))
    return rows.with_columns(pl.exclude("before").gather("before").name.suffix("_before")).drop_nulls("before")


def repeats(*names: str) -> pl.Expr:
    """Whether another row of the file has these values."""
    return hashed("file", *names).map_batches(is_repeated, pl.Boolean)


def same(name: str) -> pl.Expr:
    return (pl.col(name) == pl.col(f"{name}_before")).fill_null(False)


def both(name: str) -> pl.Expr:
    return pl.col(name) & pl.col(f"{name}_before")


def either(name: str) -> pl.Expr:
    return pl.col(name) | pl.col(f"{name}_before")


def count(test: pl.Expr, *groups: str) -> pl.Expr:
    """Among the pairs from the same two files."""
    return test.sum().over(*FILES, *groups)


def consistent(links: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Without those that would make one page of two that a file has both of, alone or in a chain."""
    linked = pl.concat([links["page"], links["page_before"]])
    held = rows.select("page", "file").filter(pl.col("page").is_in(linked.implode())).unique()
    for ends in (("page", "file_before"), ("page_before", "file")):
        links = links.join(held, left_on=ends, right_on=("page", "file"), how="anti")
    chains = held.with_columns(chain=joined(held["page"], links))
    return links.join(chains.filter(repeats("chain").any().over("chain")), "page", "anti")


def joined(pages: pl.Series, links: pl.DataFrame) -> pl.Series:
    """Each of the pages as the first of those that it is linked with."""
    if links.is_empty():
        return pages
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers, ends = pages.to_numpy(), (links["page"].to_numpy(), links["page_before"].to_numpy())
    size = max(column.max() for column in (numbers, *ends)) + 1
    labels = connected_components(coo_array((np.ones(len(links), bool), ends), (size, size)), directed=False)[1]
    firsts = np.unique(labels, return_index=True)[1]
    return pl.Series(firsts[labels[numbers]], dtype=pages.dtype)

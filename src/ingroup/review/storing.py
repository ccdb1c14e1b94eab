"""Putting results and texts into a case. Whatever is put in twice is there once."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache

import polars as pl

from ingroup.documents import Batch, SkipReason, null_columns, result_schema
from ingroup.model.model import Model
from ingroup.review.case import TEXT, Case, as_batch, to_frame
from ingroup.review.search import indexed_words
from ingroup.scan.formats import as_json
from ingroup.sites.originals import Originals, without_place
from ingroup.text.identify import identify
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize

PLACE = ("id", "site", "url", "source", "digest")
FOUND = ("model", "status", "reason", "label", "scores", "flagged", "quoted", "militancy", "evidence")
STORE = f"""
INSERT INTO documents (key, {", ".join(PLACE + FOUND)}) VALUES (?{", ?" * len(PLACE + FOUND)})
ON CONFLICT (key) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in ("source", *FOUND))}
WHERE excluded.status NOT NULL
"""
ROOMY_CACHE = "PRAGMA cache_size = -200000"  # KiB; the indexes of hashes are written all over
LETTERS = pl.col("text").str.contains(r"\p{L}")
AT_ONCE = 2000


def keys(results: pl.DataFrame, originals: Originals) -> Iterator[bytes]:
    """The same text under the same name is the same document, however the path to its file was spelled."""
    files, resolve = without_place(results["source"]), cache(originals.resolve)
    for (name, site, url, source, digest), file in zip(results.select(PLACE).iter_rows(), files, strict=True):
        own = resolve(file) + source[len(file) :] if source and name == source else name
        yield hashlib.blake2b(ascii((own, site, url, digest)).encode(), digest_size=12).digest()


def found_columns(results: pl.DataFrame, model: str | None) -> pl.DataFrame:
    nested = (as_json(results[name]) for name in ("scores", "evidence"))
    return results.with_columns(*nested, model=pl.lit(model, pl.String)).select(FOUND)


def store_results(case: Case, results: pl.DataFrame, model: str | None, originals: Originals) -> None:
    rows = results.select(PLACE).hstack(found_columns(results, model)).iter_rows()
    with case.connect() as database:
        database.execute(ROOMY_CACHE)
        database.executemany(STORE, ((key, *row) for key, row in zip(keys(results, originals), rows, strict=True)))


def with_digests(batch: Batch) -> Batch:
    return batch.with_columns(digest=Texts.of_batch(batch).digests().set(batch["text"].is_null(), None))


def store_texts(case: Case, batch: Batch, original: bool = True) -> None:
    """`batch` has digests. A text that is not from its `original` has lost the marks of its title and quotations."""
    batch = batch.filter(LETTERS & pl.col("digest").is_first_distinct())
    with case.connect() as database:
        database.execute(ROOMY_CACHE)
        database.execute("BEGIN IMMEDIATE")
        held = "SELECT digest FROM texts WHERE digest IN (SELECT value FROM json_each(?))"
        found = database.execute(held, [json.dumps(batch["digest"].to_list())])
        old = pl.col("digest").is_in([row[0] for row in found])
        if original:
            restore = "UPDATE texts SET original = 1, sections = ? WHERE digest = ? AND NOT original"
            database.executemany(restore, batch.filter(old).select("sections", "digest").iter_rows())
        if len(new := batch.filter(~old)):
            tokens = tokenize(Texts.of_batch(new))
            first = database.execute("SELECT coalesce(max(number), 0) + 1 FROM texts").fetchone()[0]
            rows = new.with_row_index(offset=first).select(
                "index", "digest", identify(tokens).alias("lang"), pl.lit(original), "sections", "text"
            )
            database.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", rows.iter_rows())
            words = enumerate(indexed_words(tokens), first)
            database.executemany("INSERT INTO words (rowid, folded) VALUES (?, ?)", words)


def unscored(batch: Batch) -> pl.DataFrame:
    """Results where there is no model: only a document that cannot be read has a status."""
    reason = pl.coalesce("reason", pl.when(~LETTERS).then(pl.lit(SkipReason.NO_WORDS.value)))
    rows = with_digests(batch).with_columns(reason=reason, status=pl.when(reason.is_not_null()).then(pl.lit("skipped")))
    return rows.with_columns(null_columns(result_schema([]), rows.columns))


def recover_texts(case: Case, originals: Originals) -> None:
    """Fetch the texts that results lack. A text counts only if it has the digest that the scan saw."""
    statement = "SELECT digest, source FROM documents LEFT JOIN texts USING (digest) WHERE original IS NOT 1"
    lacking = to_frame(case.query(statement), {"digest": pl.String, "source": pl.String}).drop_nulls()
    wanted = set(lacking["digest"])
    for batch in map(with_digests, originals.read(without_place(lacking["source"]).unique())):
        store_texts(case, batch.filter(pl.Series([digest in wanted for digest in batch["digest"]])))
        if not (wanted := wanted.difference(batch["digest"])):
            break


def rescore(case: Case, model: Model, name: str) -> None:
    """Score again what another model scored, where the case has the text as it was read."""
    statement = "SELECT documents.number FROM documents JOIN texts USING (digest) WHERE model IS NOT ? AND original"
    numbers = [row[0] for row in case.query(statement, name)]
    update = f"UPDATE documents SET {', '.join(f'{column} = ?' for column in FOUND)} WHERE number = ?"
    for first in range(0, len(numbers), AT_ONCE):
        rows = case.take("documents", {"number": pl.Int64, "digest": pl.String}, numbers[first : first + AT_ONCE])
        rows = rows.join(case.take("texts", TEXT, rows["digest"].to_list(), "digest"), "digest")
        found = found_columns(model.scan_batch(as_batch(rows)), name).with_columns(rows["number"])
        with case.connect() as database:
            database.executemany(update, found.iter_rows())

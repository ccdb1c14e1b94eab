"""Putting results and texts into a case."""

import polars as pl

from ingroup.documents import Batch, SkipReason, null_columns, result_schema
from ingroup.model.model import Model
from ingroup.review.case import Case, as_batch
from ingroup.review.store.documents import FOUND, PLACE
from ingroup.scan.formats import as_json
from ingroup.sites.originals import Originals, without_place
from ingroup.text.identify import identify
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize

LETTERS = pl.col("text").str.contains(r"\p{L}")
AT_ONCE = 2000


def found_columns(results: pl.DataFrame, model: str | None) -> pl.DataFrame:
    nested = (as_json(results[name]) for name in ("scores", "evidence"))
    return results.with_columns(*nested, model=pl.lit(model, pl.String)).select(FOUND)


def store_results(case: Case, scan: int, results: pl.DataFrame, model: str | None) -> None:
    case.documents.add(scan, results.select(PLACE).hstack(found_columns(results, model)))


def with_digests(batch: Batch) -> Batch:
    return batch.with_columns(digest=Texts.of_batch(batch).digests().set(batch["text"].is_null(), None))


def store_texts(case: Case, batch: Batch, original: bool = True) -> None:
    """`batch` has digests. A text that is not from its `original` has lost the marks of its title and quotations."""
    batch = batch.filter(LETTERS & pl.col("digest").is_first_distinct())
    with case.database.transaction():
        held = case.texts.by_digest(batch["digest"].to_list(), {"digest": pl.String})
        old = pl.col("digest").is_in(held["digest"].implode())
        if original:
            case.texts.restore(batch.filter(old))
        if len(new := batch.filter(~old)):
            tokens = tokenize(Texts.of_batch(new))
            first = case.texts.add(new.with_columns(lang=identify(tokens)), original)
            case.words.add(first, tokens)


def unscored(batch: Batch) -> pl.DataFrame:
    """Results where there is no model: only a document that cannot be read has a status."""
    reason = pl.coalesce("reason", pl.when(~LETTERS).then(pl.lit(SkipReason.NO_WORDS.value)))
    rows = with_digests(batch).with_columns(reason=reason, status=pl.when(reason.is_not_null()).then(pl.lit("skipped")))
    return rows.with_columns(null_columns(result_schema([]), rows.columns))


def recover_texts(case: Case, originals: Originals) -> None:
    """Fetch the texts that results lack. A text counts only if it has the digest that the scan saw."""
    lacking = case.documents.lacking_texts()
    wanted = set(lacking["digest"])
    for batch in map(with_digests, originals.read(without_place(lacking["source"]).unique())):
        store_texts(case, batch.filter(pl.Series([digest in wanted for digest in batch["digest"]])))
        if not (wanted := wanted.difference(batch["digest"])):
            break


def rescore(case: Case, model: Model, name: str) -> None:
    """Score again what another model scored, where the case has the text as it was read."""
    numbers = case.documents.to_rescore(name)
    for first in range(0, len(numbers), AT_ONCE):
        rows = case.documents.take({"number": pl.Int64, "digest": pl.String}, numbers[first : first + AT_ONCE])
        rows = rows.join(case.texts.by_digest(rows["digest"].to_list()), "digest")
        case.documents.update(found_columns(model.scan_batch(as_batch(rows)), name).with_columns(rows["number"]))

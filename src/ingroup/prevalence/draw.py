"""Drawing a sample to be coded."""

import secrets
from pathlib import Path

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.prevalence.lots import SEEDS, draw_order, keys_of, lots_of
from ingroup.prevalence.population import Population
from ingroup.sites.originals import Originals, without_place
from ingroup.text.texts import Texts

LONGEST_CELL = 32_000  # UTF-16 units; a spreadsheet spills a longer text over the rows below it


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def draw_sample(population: Population, size: int, seed: int, originals: Path | None = None) -> pl.DataFrame:
    """`id`, `text`, an empty `label` and `key`, in a random order. Nothing in it tells what the model thought."""
    if size < 1:
        raise UsageError(f"--draw is a number of documents such as 500, not {size}.")
    if not 0 <= seed < SEEDS:
        raise UsageError(f"--seed is a number from 0 to {SEEDS - 1}, not {seed}.")
    lots = lots_of(population.documents)
    rows = draw_order(lots, seed)[:size]
    places = pl.DataFrame({"row": rows}, {"row": pl.get_index_type()})
    found = population.rows.select(pl.col("id", "source", "digest", "text").cast(pl.String)).with_row_index("row")
    drawn = found.filter(pl.col("row").is_in(places["row"].implode())).collect(engine="streaming")
    drawn = with_texts(places.join(drawn, "row", maintain_order="left"), Originals.near(population.files, originals))
    return drawn.select("id", "text", label=pl.lit(None, pl.String), key=keys_of(lots[rows]))


def with_texts(drawn: pl.DataFrame, originals: Originals) -> pl.DataFrame:
    """Fill in each text that the results lack, from the files that were scanned."""
    lacking = drawn.filter(pl.col("text").is_null())
    if lacking["source"].has_nulls() or lacking["digest"].has_nulls():
        raise IngroupError("The results have no `text`, and do not say where it is. Scan again with --keep text.")
    wanted, texts = set(lacking["digest"]), dict[str, str]()
    for batch in originals.read(without_place(lacking["source"]).drop_nulls().unique()):
        batch = batch.drop_nulls("text")
        found = batch.select("text", digest=Texts.of_batch(batch).digests())
        texts |= dict(found.filter(pl.col("digest").is_in(wanted)).select("digest", "text").rows())
        if len(texts) == len(wanted):
            break
    if len(lost := lacking.filter(~pl.col("digest").is_in(list(texts)).fill_null(False))):
        raise IngroupError(
            f"The texts of {len(lost):,} drawn documents were not found, such as {lost['source'][0]}: the scanned "
            "files have moved or changed. Name their folder with --originals, or scan again with --keep text."
        )
    return drawn.with_columns(pl.col("text").fill_null(pl.Series(map(texts.get, drawn["digest"]), dtype=pl.String)))


def fit_to_cells(sample: pl.DataFrame) -> pl.DataFrame:
    def cut(text: str) -> str:
        units = text.encode("utf-16-le")
        return text if len(units) <= 2 * LONGEST_CELL else units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore") + "…"

    return sample.with_columns(text=pl.Series(map(cut, sample["text"]), dtype=pl.String))

"""What a scan's results tell of each document, as features from which to predict the coders' label."""

import numpy as np
import polars as pl

from ingroup.native.jit import Array
from ingroup.prevalence.population import Population

MOST_CLASSES = 8  # a sample cannot weigh more
SITE_PRIOR = 3  # imagined average documents in each site, so that a small one counts for less


def features_of(population: Population, label: str) -> Array:
    """float32 (documents, features), standardised; a row of NaN for a document with no score.

    They are the score and its rank, militancy, the flag, and the mean of each over the document's site. For a class
    that the model lacks, the scores of its own classes are added.
    """
    others = [] if population.class_named(label) else population.classes[:MOST_CLASSES]
    scores = pl.Series("score", population.scores(label), nan_to_null=True)
    sites = [name for name in ("site", "channel") if population.has_plain_field(name)]
    table = population.select(
        "militancy",
        "flagged",
        *(pl.col("scores").struct.field(name).alias(f"class {name}") for name in others),
        site=pl.coalesce(pl.col(sites).cast(pl.String), None),
    ).insert_column(0, scores)
    rank, values = pl.col("score").rank(), pl.exclude("site")
    table = table.with_columns(rank=(rank / (pl.col("score").count() + 1 - rank)).log())
    table = table.with_columns(standardised(values.cast(pl.Float64, strict=False)))
    site_mean = (values.sum() / (pl.col("score").count() + SITE_PRIOR)).over("site")
    site_means = standardised(pl.when(pl.col("site").is_not_null()).then(site_mean)).name.prefix("site ")
    features = table.select(values, site_means).fill_null(0).cast(pl.Float32).to_numpy(writable=True)
    features[scores.is_null().to_numpy()] = np.nan
    return features


def standardised(values: pl.Expr) -> pl.Expr:
    values = pl.when(values.is_finite()).then(values)
    return (values - values.mean()) / (values.std() + 1e-9)

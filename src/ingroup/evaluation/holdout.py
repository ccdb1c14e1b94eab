"""Which documents are held out, and what each method says of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ingroup.documents import TARGETS, Batch
from ingroup.errors import IngroupError
from ingroup.methods.registry import method_named
from ingroup.methods.targets import LEAST_EXAMPLES, Targets
from ingroup.methods.training_set import factorize
from ingroup.model.inputs import slices
from ingroup.model.model import Model
from ingroup.native.jit import Array
from ingroup.text.identify import identify
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.threads import in_threads
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.folds import Folds, duplicate_ids, grouped_split
from ingroup.training.listed_markers import ListedMarkers
from ingroup.training.trainer import train

FOLDS = 5
PREDICTED = ("status", "reason", "label", "labels", "scores", "flagged", "quoted", "militancy")


@dataclass(frozen=True, eq=False)
class Holdout:
    """Labelled documents, and the fold in which each is tested. Every method that is compared meets the same one."""

    batch: Batch
    truth: pl.DataFrame  # what is known of each document, in the first columns of `predictions`
    folds: Folds
    how: str
    left_out: dict[str, int]  # documents that are not tested and give no label to learn, by cause
    unlabelled: Batch  # from which a screening model with few labels also learns
    tokens: int  # in the batch

    @classmethod
    def of(cls, documents: Batch, trains: bool = True) -> "Holdout":
        """Without `trains`, it is for a saved model, and nothing need be kept back to learn from."""
        batch, left_out = usable(documents, trains)
        texts = Texts.of_batch(batch)
        tokens = tokenize(texts)
        truth = batch.select("id", "site", "source").with_columns(digest=texts.digests(), lang=identify(tokens))
        for name, dtype in TARGETS.items():
            column = batch[name] if name in batch else pl.lit(None, dtype)
            truth = truth.with_columns(column.alias(f"true_{name}" if name.startswith("label") else name))
        truth = truth.with_columns(batch.select(pl.selectors.by_name("codings", require_all=False)))
        folds, how = assign_folds(batch, truth, trains)
        unlabelled = documents.filter(~is_labelled(documents)) if trains else documents.clear()
        return cls(batch, truth.with_columns(fold=folds.fold), folds, how, left_out, unlabelled, len(tokens.word))

    @property
    def tested(self) -> Array:
        return np.flatnonzero(self.folds.fold >= 0)

    def predictions(self, config: TrainConfig, progress: Callable[[str], None] | None = None) -> pl.DataFrame:
        """A row for each tested document, in input order, from a model that learned everything without its fold."""
        pairs = list(self.folds)
        if sum(len(tested) for _, tested in pairs) < max(1, len(self.tested)):
            raise IngroupError(
                "Nothing is left to train on once the test documents and their duplicates are held out. "
                "Add documents with different texts, and give any `fold` field two values or more."
            )

        given = config.markers and ListedMarkers.of(config.markers, prepare(trainable(self.batch), config)[0])

        def predict(number: int) -> pl.DataFrame:
            (trained, tested), place = pairs[number], f"{config.method}, fold {number + 1} of {len(pairs)}"
            if progress:
                progress(f"Training {place}.")
            try:
                batch, own = self.training_batch(config, trained, tested), config
                if given and given.proposed:
                    own = replace(config, markers=given.learned_from(prepare(batch, config)[0]))
                model = train(batch, own)
            except IngroupError as error:
                raise type(error)(f"In the training documents of {place}: {error}") from error
            return self.scan(model, tested)

        with method_named(config.method).sharing_work():
            parts = in_threads(predict, range(len(pairs)), config.folds_at_once(self.tokens))
        return pl.concat(parts, how="vertical_relaxed").sort("row").drop("row")

    def training_batch(self, config: TrainConfig, trained: Array, tested: Array) -> Batch:
        more = [self.unlabelled_apart_from(tested)] if config.screens and len(self.unlabelled) else []
        batch = trainable(self.batch[trained])
        return pl.concat([batch, *(rows.select(batch.columns) for rows in more)])

    def unlabelled_apart_from(self, tested: Array) -> Batch:
        """Those that share no text with the tested documents, nor a site or a fold where these are held out."""
        rows, held = self.unlabelled, self.batch[tested]
        if "split" in rows:
            rows = rows.filter(pl.col("split").str.to_lowercase().fill_null("train") == "train")
        names = ["site"] * self.folds.by_site + ["fold"] * ("fold" in rows and "split" not in rows)
        for name in names:
            rows = rows.join(held.select(name), name, "anti", maintain_order="left")
        texts = pl.concat([held["text"], rows["text"]])
        duplicates = duplicate_ids(texts, pl.int_range(len(texts), eager=True).cast(pl.String))
        return rows.filter(~np.isin(duplicates[len(held) :], duplicates[: len(held)]))

    def scan(self, model: Model, rows: Array) -> pl.DataFrame:
        results = pl.concat(model.scan_batch(part, "none").select(PREDICTED) for part in slices(self.batch[rows]))
        return self.truth[rows].hstack(results).with_columns(row=rows)


def is_labelled(documents: Batch) -> pl.Expr:
    """A document on which coders tie has no label, but a model is still compared with each of them."""
    return pl.any_horizontal(pl.col(name).is_not_null() for name in (*TARGETS, "codings") if name in documents)


def usable(documents: Batch, trains: bool) -> tuple[Batch, dict[str, int]]:
    if not any(name in documents for name in TARGETS):
        Targets.of(documents).check()
    batch = documents.filter(is_labelled(documents))
    left_out = {"no label": len(documents) - len(batch)}
    if "split" in batch:
        batch = batch.with_columns(pl.col("split").str.to_lowercase())
        if trains and not {"train", "test"} <= set(batch["split"]):
            found = ", ".join(batch["split"].drop_nulls().unique().sort().head(10))
            raise IngroupError(f"The `split` field holds: {found}. Give it both `train` and `test`, or remove it.")
        if "test" in batch["split"]:
            subset = batch.filter(pl.col("split").is_in(["test", "train"] if trains else ["test"]))
            batch, left_out["another split"] = subset, len(batch) - len(subset)
    return batch, {cause: count for cause, count in left_out.items() if count}


def assign_folds(batch: Batch, truth: pl.DataFrame, trains: bool) -> tuple[Folds, str]:
    sites, duplicates = factorize(truth["site"]), duplicate_ids(batch["text"], truth["digest"])
    if not trains:
        return Folds(np.zeros(len(batch), np.int64), duplicates, False), "a saved model, on the documents given"
    if "split" in batch:
        fold, how = np.where(batch["split"] == "test", 0, -1), "trained on the `train` split and tested on `test`"
    elif "fold" in batch:
        fold, how = factorize(batch["fold"]), "each value of the `fold` field held out in turn"
    else:
        folds = grouped_split(sites, duplicates, factorize(truth["true_label"]), FOLDS)
        return folds, f"{len(np.unique(folds.fold))} folds, each held out in turn"
    placed = np.unique(np.column_stack([sites, fold])[sites >= 0], axis=0)
    by_site = bool(np.mean(sites >= 0) > 0.9) and len(placed) == len(np.unique(placed[:, 0]))
    return Folds(fold, duplicates, by_site), how


def trainable(batch: Batch) -> Batch:
    """Without the classes of which a fold has too few to learn. Their test documents then count as errors."""
    if "label" not in batch:
        return batch
    if batch["label"].drop_nulls().n_unique() == 1 and "rating" in batch:
        return batch.drop("label")
    subset = batch.with_columns(pl.when(pl.len().over("label") >= LEAST_EXAMPLES).then("label").alias("label"))
    return subset if subset["label"].drop_nulls().n_unique() > 1 else batch

"""Training the cascade method: the linear stage, the encoder if it is tuned, and the head."""

import zipfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import fields, replace
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple

import numpy as np
import orjson

from ingroup.documents import Batch
from ingroup.errors import UsageError
from ingroup.features.embeddings.sentences import plain_texts
from ingroup.methods.cascade.conversion import open_pretrained, to_encoder, to_transformers
from ingroup.methods.cascade.encoder import Encoder, remembering
from ingroup.methods.cascade.examples import telling_passages
from ingroup.methods.cascade.scorer import MOST_READ, CascadeScorer, mean_vectors, weighed_passages
from ingroup.methods.cascade.tuning import tune
from ingroup.methods.dense import DenseBlock
from ingroup.methods.linear.scorer import LinearScorer
from ingroup.methods.linear.training import fit_linear, fit_outputs
from ingroup.methods.method import Method
from ingroup.methods.targets import FIELDS, Targets
from ingroup.methods.training_set import TrainingSet, evenly_spaced
from ingroup.native.jit import Array

BUNDLED = "bundled"
ROWS_PER_SOURCE = 40_000  # a term must be used by one source for so many rows, which keeps a large model's tables small
MINING_COST, HEAD_COST = 0.25, 0.25
MOST_HEAD_ROWS = 60_000
LOGITS_PER_MARGIN = 4


class CascadeMethod(Method):
    search_switch: ClassVar[str] = ""  # its `tune` is for the encoder

    def sharing_work(self) -> AbstractContextManager[None]:
        return remembering()

    def learned_fields(self, batch: Batch, wanted: Sequence[str], background: bool, markers: bool) -> tuple[str, ...]:
        if background and "rating" in map(FIELDS.get, wanted):
            raise UsageError("With --background the cascade method learns no rating. Use --method linear.")
        return ("label", "labels") if background else self.fields


class Counterfactuals(NamedTuple):
    """Passages whose labels turn on negation or on a frame. They would only confuse the linear stage."""

    texts: list[str]
    targets: Array


def fit_cascade(dataset: TrainingSet, extra: Counterfactuals | None = None) -> CascadeScorer:
    settings, least = dataset.settings, len(dataset.tokens) // ROWS_PER_SOURCE
    extra = extra or Counterfactuals([], dataset.targets.values[:0])
    linear = linear_stage(dataset, settings["cost"], least)
    head = dataset.once("head", lambda: fit_second_stage(dataset.labelled(), extra))
    return CascadeScorer(linear, *head, settings["mix"])


def linear_stage(dataset: TrainingSet, cost: float, least_sources: int = 0) -> LinearScorer:
    """A linear scorer, fitted once for each cost: by default, the first stage also picks the encoder's examples."""
    changed = replace(dataset, settings={"cost": cost}, least_sources=least_sources)
    return dataset.once(("linear", cost, least_sources), lambda: fit_linear(changed))


def fit_second_stage(dataset: TrainingSet, extra: Counterfactuals) -> tuple[Encoder, Array, Array]:
    """The encoder, and the weights and bias of its head."""
    if not dataset.settings["tune"] and dataset.sources is not None:  # in screening, the rows are passages
        documents = np.cumsum(np.diff(dataset.duplicates, prepend=-1) != 0)
        dataset = dataset.take(evenly_spaced(documents, MOST_READ))
    tokens, outputs, values = dataset.tokens, dataset.targets.outputs, dataset.targets.values
    passages, row_ids, _ = weighed_passages(tokens, tokens.documents)
    miner = linear_stage(dataset, MINING_COST)
    targets = as_shares(dataset.targets)[row_ids]
    telling = telling_passages(miner.score(tokens, passages), targets, dataset.duplicates[row_ids])
    if dataset.settings["tune"]:
        texts = plain_texts(tokens, passages.take(telling)) + extra.texts
        encoder, weights, bias = tuned(dataset.settings, texts, np.concatenate([targets[telling], extra.targets]))
        if not outputs.rated:  # a rating needs a head on its own scale
            return encoder, weights / np.float32(LOGITS_PER_MARGIN), bias.astype(float) / LOGITS_PER_MARGIN
    else:
        encoder = frozen(dataset.settings["encoder"])
    rows = np.arange(len(tokens)) if outputs.rated else np.unique(row_ids[telling])
    step = -(-len(rows) // MOST_HEAD_ROWS)
    means = mean_vectors(encoder, tokens.take(rows := rows[::step]))
    vectors = np.concatenate([means, encoder.vectors(extra.texts[::step])])
    return encoder, *fit_head(vectors, Targets(outputs, np.concatenate([values[rows], extra.targets[::step]])))


def fit_head(vectors: Array, targets: Targets) -> tuple[Array, Array]:
    dense = DenseBlock.of(vectors)
    weights, bias = fit_outputs(dense.rows, dense.expansion, targets, HEAD_COST, len(dense.centre))
    weights /= dense.spread
    return weights, bias - np.einsum("d,do->o", dense.centre, weights, dtype=float)


def as_shares(targets: Targets) -> Array:
    """The targets, with ratings scaled to run from 0 to 1."""
    values = targets.values.copy()
    if targets.outputs.rated:
        values[:, -1] -= np.nanmin(values[:, -1], initial=np.inf)
        values[:, -1] /= np.nanmax(values[:, -1], initial=1e-9)
    return values


def tuned(settings: dict[str, Any], texts: list[str], targets: Array) -> tuple[Encoder, Array, Array]:
    if settings["encoder"] == BUNDLED:
        model, tokenizer = to_transformers(frozen(BUNDLED)), frozen(BUNDLED).tokenizer
    else:
        model, tokenizer = open_pretrained(settings["encoder"])
    head = tune(model, [encoding.ids for encoding in tokenizer.encode_batch(texts)], targets, settings["epochs"])
    return to_encoder(model, tokenizer), *head


@cache
def frozen(name: str) -> Encoder:
    if name != BUNDLED:
        return to_encoder(*open_pretrained(name))
    with files("ingroup").joinpath("model/starter.model").open("rb") as file, zipfile.ZipFile(file) as starter:
        stored = orjson.loads(starter.read("model.json"))["predictor"]["stages"]["scorer"]["encoder"]
        return Encoder(*(np.load(starter.open(stored[field.name]["file"])) for field in fields(Encoder)))

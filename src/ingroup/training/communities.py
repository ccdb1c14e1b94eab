"""Harmless texts in which people speak of their own people or faith, for English screening models of one group.

A background that has none teaches a model that only the group speaks so. They are model-written and model-labelled.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.text.identify import identify
from ingroup.text.texts import NO_SECTIONS, Texts
from ingroup.text.tokens import Tokens, tokenize_strings
from ingroup.training.self_training import self_train

COMMUNITIES = Path(__file__).with_name("communities.jsonl")
MOST_SHARE = 0.5  # of the words of the background in English
TYPICAL = 3  # standard deviations by which the group must use a word more than its share


def communities_for(dataset: TrainingSet) -> pl.DataFrame:
    """The `id`, `site` and `text` of those that a dataset may learn from. There are none if it holds some already.

    Nor are there for several groups: those share thresholds, so the group that sounds most like these texts would lose
    half its flags. Numbers are left out, or where the user's texts have none, any date would count against a flag.
    """
    if "en" not in dataset.languages or len(dataset.targets.outputs.classes) > 2:
        return pl.DataFrame()
    texts = pl.read_ndjson(COMMUNITIES)
    if Texts.of_strings(texts["text"]).digests().is_in(dataset.tokens.texts.digests().implode()).any():
        return pl.DataFrame()
    return texts.with_columns(pl.col("text").str.replace_all(r"\S*\d\S*", ""))


def hard_negatives(dataset: TrainingSet, texts: pl.DataFrame) -> pl.DataFrame:
    """The texts that use the group's typical words more than its background does, as many as will not swamp that."""
    if texts.is_empty():
        return texts
    words, sizes, labels = dataset.tokens.word, np.diff(dataset.tokens.offsets), dataset.targets.label
    ordinary, keys = labels == dataset.background, dataset.tokens.lexicon.keys
    sides = (labels >= 0) & ~ordinary, ordinary
    in_group, in_background = (np.bincount(words[np.repeat(side, sizes)], minlength=len(keys)) for side in sides)
    uses, share = in_group + in_background, in_group.sum() / max(1, in_group.sum() + in_background.sum())
    typical = in_group - share * uses > TYPICAL * np.sqrt(share * (1 - share) * uses)
    tokens = tokenize_strings(texts["text"])
    hits = np.add.reduceat(np.isin(tokens.lexicon.keys, keys[typical])[tokens.word], tokens.offsets[:-1])
    texts = texts.with_columns(hits=hits, size=np.diff(tokens.offsets))
    excess = pl.col("hits") - pl.col("size") * in_background[typical].sum() / max(1, in_background.sum())
    if len(dataset.languages) > 1:
        ordinary &= (identify(dataset.tokens) == "en").to_numpy()
    texts = texts.filter(excess > 0).sort(excess, descending=True, maintain_order=True)
    return texts.filter(pl.col("size").cum_sum() <= MOST_SHARE * sizes[ordinary].sum())


def communities_limits(dataset: TrainingSet, communities: pl.DataFrame) -> list[str]:
    texts = hard_negatives(dataset, communities)
    note = (
        f"It also learned, as background, from {len(texts):,} model-written texts of small talk and of people speaking "
        "of their own community. They are not counted or tested on, and do not replace real text by the people whom "
        "the group attacks or claims to speak for."
    )
    return [note] * bool(len(texts))


def augmented(dataset: TrainingSet, communities: pl.DataFrame) -> TrainingSet:
    """With classes presumed for unlabelled documents, and the built-in texts that could be mistaken for the group."""
    chosen = hard_negatives(dataset, communities)
    return with_background(self_train(dataset), chosen)


def with_background(dataset: TrainingSet, texts: pl.DataFrame) -> TrainingSet:
    """The documents, and then these texts as background. Each is its own source, and has no other target."""
    if texts.is_empty():
        return dataset
    assert dataset.sources is not None
    outputs, numbers = dataset.targets.outputs, np.arange(1, len(texts) + 1)
    values = np.full((len(texts), len(outputs)), np.nan)
    values[:, outputs.class_columns] = np.arange(len(outputs.classes)) == dataset.background
    return replace(
        dataset,
        tokens=joined(dataset.tokens, tokenize_strings(texts["text"], dataset.tokens.lexicon)),
        targets=Targets.join([dataset.targets, Targets(outputs, values)]),
        ids=pl.concat([dataset.ids, texts["id"]]),
        site_names=pl.concat([dataset.site_names, texts["site"]]),
        duplicates=np.concatenate([dataset.duplicates, dataset.duplicates.max() + numbers]),
        sources=np.concatenate([dataset.sources, dataset.sources.max() + numbers]),
        presumed=None if dataset.presumed is None else np.concatenate([dataset.presumed, numbers > 0]),
        memo={},
    )


def joined(first: Tokens, second: Tokens) -> Tokens:
    """The documents of both, which share a lexicon."""
    one, other, shift = first.texts, second.texts, len(first.texts.data)
    bounds = np.concatenate([one.begins, other.begins + shift]), np.concatenate([one.ends, other.ends + shift])
    texts = Texts(np.concatenate([one.data, other.data]), *bounds, NO_SECTIONS, [*one.langs, *other.langs])
    moved = replace(second, start=second.start + shift, end=second.end + shift)
    word, start, end, marks = map(np.concatenate, zip(first.columns, moved.columns, strict=True))
    offsets = np.concatenate([first.offsets, second.offsets[1:] + len(first.word)])
    return Tokens(texts, first.lexicon, word, start, end, marks, offsets)

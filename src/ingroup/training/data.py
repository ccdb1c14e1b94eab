"""From a batch of labelled documents to a training set."""

from dataclasses import replace

import numpy as np
import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.methods.registry import method_named
from ingroup.methods.targets import FIELDS, LEAST_EXAMPLES, Outputs, Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.readers.values import as_text
from ingroup.text.identify import identify
from ingroup.text.languages import UNDETERMINED, language
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens, tokenize
from ingroup.training.config import TrainConfig
from ingroup.training.folds import duplicate_ids
from ingroup.training.self_training import can_self_train, with_fewer_unlabelled

FEW_LABELS = 50  # in a class or a language
STRAY_SHARE = 0.01  # a language with less of the documents than this, and few of them, is not counted as known


def prepare(batch: Batch, config: TrainConfig) -> tuple[TrainingSet, pl.Series]:
    """The documents that have both words and a target, or serve for self-training; and the language of each."""
    batch = with_fewer_unlabelled(batch) if config.screens else batch
    method, texts = method_named(config.method), Texts.of_batch(batch)
    tokens = tokenize(texts)
    usable = has_words(tokens)
    if not usable.any():
        raise IngroupError(
            f"None of the {len(batch):,} documents has any words. Check the input, or name its --text-field."
        )
    learned = method.learned_fields(batch, config.targets, config.background is not None, bool(config.markers))
    unlearned = [name for name in set(FIELDS.values()) - set(learned) if name in batch]
    targets = Targets.of(batch.drop(unlearned).filter(usable), config.targets)
    rows = np.flatnonzero(usable)
    if learned:
        check_targets(targets, config.method, [] if method.ranks else unlearned)
    background = find_background(config.background, targets.outputs)
    if learned and not (method.self_trains and background is not None and can_self_train(targets, background)):
        rows, targets = rows[targets.known], targets.take(targets.known)
    tokens = tokens if len(rows) == len(tokens) else tokens.take(rows)
    ids, sites, codes = batch["id"].gather(rows), batch["site"].gather(rows), identify(tokens)
    duplicates = duplicate_ids(batch["text"].gather(rows), texts.digests().gather(rows))
    dataset = TrainingSet(
        tokens, targets, ids, sites, duplicates, known_languages(codes), {}, background, config.markers
    )
    return in_shared_languages(dataset, codes) if config.screens else (dataset, codes)


def in_shared_languages(dataset: TrainingSet, codes: pl.Series) -> tuple[TrainingSet, pl.Series]:
    """A screening model knows only the languages that both sides write in, or it would flag a language itself."""
    labels = dataset.targets.label
    ordinary = known_languages(codes.filter(labels == dataset.background))
    group = known_languages(codes.filter((labels != dataset.background) & (labels >= 0)))
    if not (shared := [code for code in group if code in ordinary]):
        raise IngroupError(
            f"The group writes in {language(group[0]).name} and the background in {language(ordinary[0]).name}, so a "
            "model would learn only the language. Add ordinary text in the group's language."
        )
    rows = np.flatnonzero(codes.is_in([*shared, UNDETERMINED]))
    for label, name in enumerate(dataset.targets.outputs.classes):
        if np.sum(labels[rows] == label) < LEAST_EXAMPLES:
            written = language(known_languages(codes.filter(labels == label))[0]).name
            raise IngroupError(
                f"The class {name!r} writes in {written}, which too little of the other side does, so it could not be "
                f"learned. Add ordinary text in {written}, or remove that class."
            )
    return replace(dataset.take(rows), languages=shared), codes.gather(rows)


def has_words(tokens: Tokens) -> Array:
    words = np.concatenate([[0], np.cumsum(tokens.lexicon.scripts.astype(bool)[tokens.word], dtype=np.uint32)])
    return np.asarray(np.diff(words[tokens.offsets]) > 0)


def check_targets(targets: Targets, method: str, unlearned: list[str]) -> None:
    if "rating" in unlearned and len(targets.outputs) < 2:
        raise IngroupError(
            f"The {method} method cannot learn ratings. Add a `label` with two classes, or use --method linear."
        )
    targets.check()


def find_background(given: object, outputs: Outputs) -> int | None:
    """A number or a Boolean names its class as it does among the labels."""
    name, folded = as_text(given), [label.casefold() for label in outputs.classes]
    if name is not None and name.strip().casefold() not in folded:
        have = (
            f"The classes are: {', '.join(outputs.classes)}." if folded else "Add a `label` with two classes or more."
        )
        raise IngroupError(f"No class is called {name!r}, which --background names. {have}")
    return None if name is None else folded.index(name.strip().casefold())


def known_languages(codes: pl.Series) -> list[str]:
    counts = sorted(codes.value_counts().rows(), key=lambda row: (-row[1], row[0]))
    known = [code for code, count in counts if count >= min(FEW_LABELS, max(3, STRAY_SHARE * len(codes)))]
    undetermined = dict(counts).get(UNDETERMINED, 0) > 0.2 * len(codes)
    return [code for code in known if code != UNDETERMINED or undetermined] or [counts[0][0]]

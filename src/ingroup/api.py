"""The Python API, which mirrors the commands."""

import os
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ingroup.documents import Batch
from ingroup.errors import UsageError
from ingroup.files import File, file_names, is_case
from ingroup.model.inputs import Corpus, as_corpus, to_labelled
from ingroup.model.model import Model, load
from ingroup.readers import files

if TYPE_CHECKING:
    import polars as pl

    from ingroup.evaluation.comparison import Evaluation
    from ingroup.prevalence.dates import DateOrder, Period
    from ingroup.prevalence.estimate import Estimate

__all__ = ["draw", "estimate", "evaluate", "load", "markers", "read", "train"]


def read(
    *inputs: File | Sequence[File],
    text_field: str | None = None,
    labels: File | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Files, folders or globs, to give to `train`, `Model.scan` or `evaluate`, or to iterate over."""
    names = tuple(name for item in inputs for name in file_names(item))
    files(names)  # a missing input is an error now, not at first use
    return Corpus(names, text_field, None if labels is None else Path(labels), encoding)


def train(
    documents: Any = None,
    labels: Any = None,
    *,
    method: str = "linear",
    settings: Mapping[str, Any] | None = None,
    target: str | Sequence[str] = (),
    background: str | None = None,
    markers: File | None = None,
    max_false_positives: float = 0.005,
    subject: str | None = None,
) -> Model:
    """Train on a path, what `read` returns, strings, dicts or a data frame.

    `labels` is a class, a list of classes or a rating (a float) for each document; for files, it is a file to join.
    With `method="tfidf"` and `markers`, the labels, or even the documents, may be left out.
    """
    from ingroup.training import trainer
    from ingroup.training.config import TrainConfig
    from ingroup.training.marker_list import train_on_list

    config = TrainConfig.of(method, settings, target, background, markers, max_false_positives, subject)
    return (
        train_on_list(config) if documents is None else trainer.train(labelled_batch(documents, labels, target), config)
    )


def evaluate(
    documents: Any,
    labels: Any = None,
    *,
    method: str | Sequence[str] = (),
    model: Model | File | None = None,
    settings: Mapping[str, Any] | None = None,
    target: str | Sequence[str] = (),
    background: str | None = None,
    markers: File | None = None,
    max_false_positives: float | None = None,
    base_rate: float | None = None,
) -> "Evaluation":
    """Compare methods on held-out documents, or test a saved model on new ones. Documents are given as to `train`."""
    from ingroup.evaluation.comparison import Comparison

    methods = [method] if isinstance(method, str) else method
    comparison = Comparison.of(
        methods, model, settings or {}, target, background, markers, max_false_positives, base_rate
    )
    batch = labelled_batch(documents, labels, target)
    corpus = as_corpus(Path(documents) if isinstance(documents, str) else documents)
    named = (corpus.inputs, labels or corpus.labels) if corpus else ((), None)
    return comparison.run(batch, None, *named)


def draw(results: Any, size: int, *, seed: int | None = None, originals: File | None = None) -> "pl.DataFrame":
    """A random sample of a scan's results, to be coded: `id`, `text`, an empty `label`, and `key`.

    `results` are paths, a frame or dicts. Texts that they lack are read from the scanned files, or from `originals`.
    """
    from ingroup.prevalence.draw import draw_sample, new_seed
    from ingroup.prevalence.population import Population

    folder = None if originals is None else Path(originals)
    return draw_sample(Population.of(results), size, new_seed() if seed is None else seed, folder)


def estimate(
    results: Any,
    labels: Any = None,
    label: str | None = None,
    *,
    by: str | None = None,
    every: "Period | None" = None,
    date_order: "DateOrder | None" = None,
    labels_only: bool = False,
    assume_random: bool = False,
) -> "Estimate":
    """The share of a scan's documents that have the class `label`: overall, and by a field or over time.

    `labels` is a coded sample from `draw`, as a file (or one for each coder), a frame or dicts; or a case,
    which may also stand alone.
    """
    from ingroup.prevalence.estimate import estimate_from_labels
    from ingroup.prevalence.groups import Grouping
    from ingroup.readers.targets import read_label
    from ingroup.readers.values import as_text

    grouping, label = Grouping(by, every, date_order), read_label(as_text(label) or "")
    case = results if labels is None else labels
    if isinstance(case, str | os.PathLike) and is_case(Path(case)):
        from ingroup.review.estimate import estimate_from_case

        return estimate_from_case(Path(case), None if labels is None else results, label, grouping, labels_only)
    if labels is None or label is None:
        raise UsageError("Give a coded sample with --labels FILE, and the class to count with --label CLASS.")
    return estimate_from_labels(results, labels, label, grouping, labels_only, assume_random)


def markers(
    documents: Any,
    labels: Any = None,
    *,
    background: str | None = None,
    seeds: File | Sequence[str] | None = None,
    target: str | Sequence[str] = (),
    most: int = 150,
) -> "pl.DataFrame":
    """Propose each group's markers, or grow `seeds`: a file of markers, or phrases. Documents are as for `train`."""
    from ingroup.features.markers.file import read_markers
    from ingroup.features.markers.matcher import Marker
    from ingroup.training.proposals import propose_markers

    listed = read_markers(Path(seeds)) if isinstance(seeds, str | os.PathLike) else [*map(Marker, seeds or ())]
    wanted = [target] if isinstance(target, str) else target
    return propose_markers(labelled_batch(documents, labels, target), background, listed, most, wanted)


def labelled_batch(documents: Any, labels: Any, target: str | Sequence[str]) -> Batch:
    """The documents and their labels as one batch. Whole numbers are classes, unless ratings are asked for."""
    if target in ("rating", ["rating"], ("rating",)) and not isinstance(labels, str | os.PathLike | None):
        labels = [float(label) if isinstance(label, Integral) else label for label in labels]
    batch, notes = to_labelled(documents, labels)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return batch

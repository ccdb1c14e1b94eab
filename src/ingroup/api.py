"""The Python API, which mirrors the commands."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ingroup.documents import Batch
from ingroup.model.file import load
from ingroup.model.given import Corpus, to_labelled
from ingroup.model.model import Model
from ingroup.read import files

if TYPE_CHECKING:
    from ingroup.evaluation.comparison import Evaluation

__all__ = ["evaluate", "load", "read", "train"]

File = str | os.PathLike[str]


def read(*inputs: File | Sequence[File], text_field: str | None = None, labels: File | None = None) -> Corpus:
    """Files, folders or globs, to give to `train`, `Model.scan` or `evaluate`, or to iterate over."""
    names = tuple(
        os.fspath(name) for item in inputs for name in ([item] if isinstance(item, str | os.PathLike) else item)
    )
    files(names)  # a missing input is an error now, not at first use
    return Corpus(names, text_field, None if labels is None else Path(labels))


def train(
    documents: Any,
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
    """
    from ingroup.model import training

    recipe = training.Recipe.of(method, settings, target, background, markers, max_false_positives, subject)
    return training.train(labelled(documents, labels), recipe)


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
    max_false_positives: float = 0.005,
    base_rate: float | None = None,
) -> "Evaluation":
    """Compare methods on held-out documents, or test a saved model on new ones. Documents are given as to `train`."""
    from ingroup.evaluation.comparison import Comparison

    methods = [method] if isinstance(method, str) else method
    saved = model if model is None or isinstance(model, Model) else load(model)
    comparison = Comparison.of(
        methods, saved, settings or {}, target, background, markers, max_false_positives, base_rate
    )
    return comparison.run(labelled(documents, labels))


def labelled(documents: Any, labels: Any) -> Batch:
    batch, notes = to_labelled(documents, labels)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return batch

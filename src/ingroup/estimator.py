"""Any method as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any, Self, cast

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.metrics import r2_score
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ingroup.documents import Batch
from ingroup.errors import UsageError
from ingroup.methods.predictions import Predictions
from ingroup.model.inputs import slices
from ingroup.model.plain import PlainPredictor
from ingroup.native.jit import Array
from ingroup.readers import Fields, from_memory
from ingroup.readers.values import as_text
from ingroup.text.language_filter import ACCEPTED
from ingroup.text.texts import Texts
from ingroup.training.config import TrainConfig
from ingroup.training.trainer import train

TINY = 1e-300
ORDINARY = ("other", "ordinary", "background", "none", "neutral", "normal")


def has_classes(estimator: "Estimator") -> bool:
    return bool(getattr(estimator, "target_", estimator.target) != "rating")


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Takes strings, dicts or a data frame; and as `y`, classes, lists of classes, an indicator matrix or ratings.

    The parameters are those of `ingroup.train`, and `model_` is the model that it gives. Fractions in `y` are read as
    ratings; for whole-number ratings, pass `target="rating"`.

    A document that the model skips still needs a prediction, which must accuse nobody. It gets `fallback`, or else no
    labels, the lowest rating, or the ordinary class: the background, `other`, or the 0 or False of two. Where there is
    no such class it gets "skipped", or -1 among numbers. `model_.scan` says which were skipped, and why.
    """

    def __init__(
        self,
        method: str = "linear",
        *,
        settings: Mapping[str, Any] | None = None,
        target: str | None = None,
        background: Any = None,
        markers: str | PathLike[str] | None = None,
        max_false_positives: float = 0.005,
        text_field: str | None = None,
        fallback: Any = None,
    ) -> None:
        self.method = method
        self.settings = settings
        self.target = target
        self.background = background
        self.markers = markers
        self.max_false_positives = max_false_positives
        self.text_field = text_field
        self.fallback = fallback

    def set_params(self, **params: Any) -> Self:
        """One setting is named as in `settings__cost`."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("settings__")}
        super().set_params(**params)
        if nested:
            self.settings = {**(self.settings or {}), **{key.partition("__")[2]: v for key, v in nested.items()}}
        return self

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups`, or else a `site` or `url` in X, keeps sites whole while the model is calibrated."""
        batch, values = self._batch(X), as_values(y)
        check_consistent_length(batch, values, groups)
        self.target_ = self.target or target_of(values)
        if self.target_ not in ("label", "labels", "rating"):
            raise UsageError(f"target takes 'label', 'labels' or 'rating', not {self.target!r}.")
        if groups is not None:
            batch = batch.with_columns(site=pl.Series([as_text(site) for site in groups], dtype=pl.String))
        self.is_matrix_ = values.ndim == 2
        batch = batch.with_columns(self._learn_targets(values).alias(self.target_))
        background = as_text(self.background)
        config = TrainConfig.of(
            self.method, self.settings, self.target_, background, self.markers, self.max_false_positives
        )
        self.model_ = train(batch, config)
        return self

    def _learn_targets(self, values: Array) -> pl.Series:
        """Set `classes_` or `lowest_`, and give the targets as a column."""
        if self.target_ == "rating":
            column = pl.Series([None if as_text(value) is None else float(value) for value in values], dtype=pl.Float64)
            self.lowest_ = cast(float, column.min())
            return column
        if self.target_ == "label":
            self.classes_ = np.unique([value for value in values if as_text(value) is not None])
            return pl.Series([as_text(value) for value in values], dtype=pl.String)
        rows = [np.flatnonzero(row) for row in values] if self.is_matrix_ else values
        named = [name for row in rows for name in row]
        self.classes_ = np.arange(values.shape[1]) if self.is_matrix_ else np.unique(named)
        return pl.Series([[as_text(name) for name in row] for row in rows], dtype=pl.List(pl.String))

    def predict(self, X: Any) -> Array:
        """In the form in which `fit` was given `y`."""
        return self._predict(*self._predictions(X))

    def _predict(self, predictions: list[Predictions], skipped: Array) -> Array:
        if self.target_ == "rating":
            fallback = self.lowest_ if self.fallback is None else self.fallback
            return np.where(skipped, fallback, gather(predictions, "militancy"))
        if self.target_ == "labels":
            chosen = self._in_order(gather(predictions, "labels")) & ~skipped[:, None]
            return chosen.astype(int) if self.is_matrix_ else objects([self.classes_[row].tolist() for row in chosen])
        each = np.eye(len(self.model_.outputs.classes), dtype=bool)
        places = self._in_order(each[gather(predictions, "label")]).argmax(axis=1)
        if not skipped.any():
            return np.asarray(self.classes_[places])
        chosen, fallback = self.classes_[places].astype(object), self._fallback_class()
        chosen[skipped] = fallback
        return np.array(chosen.tolist()) if type(fallback) is type(self.classes_.tolist()[0]) else chosen

    @available_if(has_classes)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Calibrated, in the order of `classes_`. A skipped document has all for its fallback, if that is a class."""
        predictions, skipped = self._predictions(X)
        return np.where(skipped[:, None], self._fallback_shares(), self._in_order(gather(predictions, "scores")))

    @available_if(has_classes)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        """Log odds, shifted so that `predict` takes the highest class or each label above 0. Two classes give one.

        For a screening model they are those of the voice alone, and a flag needs markers too.
        """
        predictions, skipped = self._predictions(X)
        probabilities, predictor = gather(predictions, "scores"), self.model_.predictor
        odds = np.log(probabilities + TINY) - (np.log(1 - probabilities + TINY) if self.target_ == "labels" else 0)
        shift = predictor.calibrator.decision_shift if isinstance(predictor, PlainPredictor) else 0
        margins = self._in_order(odds + shift, np.log(TINY))
        if self.target_ == "labels":
            return np.where(skipped[:, None], -1.0, margins)
        margins[skipped] = self._fallback_shares()
        return margins[:, 1] - margins[:, 0] if len(self.classes_) == 2 else margins

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, in which a skipped document is never right; for ratings, R squared."""
        (predictions, skipped), values = self._predictions(X), as_values(y)
        predicted = self._predict(predictions, skipped)
        if self.target_ == "rating":
            return float(r2_score(values, predicted))
        same = set if self.target_ == "labels" and not self.is_matrix_ else as_text if values.ndim == 1 else tuple
        return float(np.mean(np.array([same(a) == same(b) for a, b in zip(predicted, values, strict=True)]) & ~skipped))

    def _batch(self, X: Any) -> Batch:
        if getattr(X, "shape", ())[1:] == (1,) and "html" not in getattr(X, "columns", ()):
            X = np.asarray(X)[:, 0]
        return from_memory(X, Fields(self.text_field))

    def _predictions(self, X: Any) -> tuple[list[Predictions], Array]:
        check_is_fitted(self, "model_")
        predictions = [self.model_.predict(Texts.of_batch(part), "none")[1] for part in slices(self._batch(X))]
        skipped = gather(predictions, "skip_reason") != ACCEPTED
        if skipped.any():
            warnings.warn(
                f"{skipped.sum():,} of {len(skipped):,} documents have no words or are in a language that the model "
                "does not know, and were given the fallback. Set `fallback` to choose it; `model_.scan` says which.",
                stacklevel=3,
            )
        return predictions, skipped

    def _in_order(self, columns: Array, absent: float = 0) -> Array:
        """From the model's classes to `classes_`, among which may be some that had no documents to learn from."""
        places = {name: place for place, name in enumerate(self.model_.outputs.scored)}
        padded = np.column_stack([columns, np.full(len(columns), absent, columns.dtype)])
        return padded[:, [places.get(as_text(name) or "", -1) for name in self.classes_]]

    def _fallback_class(self) -> Any:
        if self.fallback is not None:
            return self.fallback
        classes, background = self.classes_.tolist(), self.model_.card["background"]
        for name in classes:
            if as_text(name) == background or (background is None and str(name).casefold() in ORDINARY):
                return name
        if isinstance(lowest := classes[0], str):
            return "skipped"
        return lowest if len(classes) == 2 and lowest <= 0 else min(lowest, lowest * 0) - 1

    def _fallback_shares(self) -> Array:
        if self.target_ == "labels":
            return np.zeros(len(self.classes_))
        chosen = self.classes_.astype(object) == self._fallback_class()
        return np.asarray(chosen if chosen.any() else np.full(len(chosen), 1 / len(chosen)), float)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        if has_classes(self):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_label=True)
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def gather(predictions: list[Predictions], field: str) -> Array:
    """Where a whole slice is skipped a model may give nothing, and any value will do."""
    found = ((getattr(one, field), len(one.skip_reason)) for one in predictions)
    return np.concatenate([np.zeros(size, int) if values is None else values for values, size in found])


def objects(items: Any) -> Array:
    return np.fromiter(items, object, len(items))


def as_values(y: Any) -> Array:
    """An indicator matrix, or one item for each document."""
    if y is None:
        raise UsageError("Give `y`: a class, a list of classes or a rating for each document.")
    if len(getattr(y, "shape", ())) == 2:
        matrix = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
        return matrix if matrix.shape[1] > 1 else matrix[:, 0]
    items = y.to_list() if hasattr(y, "to_list") else list(y)
    rows = items and all(is_list(item) and len(item) == len(items[0]) > 1 and set(item) <= {0, 1} for item in items)
    return np.array(items) if rows else objects(items)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | np.ndarray)


def target_of(values: Array) -> str:
    if any(map(is_list, values)):
        return "labels"
    return "rating" if any(isinstance(value, float | np.floating) and value % 1 > 0 for value in values) else "label"

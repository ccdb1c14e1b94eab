"""The predictor of a plain classifier or ranker, which scores each document whole."""

from dataclasses import dataclass

import numpy as np

from ingroup.methods.calibration import Calibrator
from ingroup.methods.predictions import Explain, Predictions, Predictor
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class PlainPredictor(Predictor):
    """Scores each document whole. With a background, it flags whatever it does not call background."""

    scorer: Scorer
    calibrator: Calibrator
    background: int | None = None

    @property
    def outputs(self) -> Outputs:
        return self.calibrator.outputs

    def predict(self, tokens: Tokens, language_filter: LanguageFilter, explain: Explain) -> Predictions:
        skip_reason, outputs = language_filter.skip_reasons(tokens, tokens.documents), self.outputs
        raw = self.score(tokens, skip_reason == ACCEPTED)
        predictions = Predictions(skip_reason, self.calibrator.probabilities(raw))
        predictions.label = self.calibrator.label(raw) if outputs.classes else None
        predictions.labels = self.calibrator.labels(raw) if outputs.topics else None
        predictions.flagged = None if self.background is None else np.asarray(predictions.label != self.background)
        predictions.militancy = raw[:, -1] if outputs.rated or self.scorer.ranks else None
        if len(rows := predictions.wanted(explain)):
            chosen = self.explained_outputs(predictions)[rows]
            evidence = self.scorer.explain(tokens.take(rows), chosen)
            predictions.explained, predictions.evidence = rows, evidence.noting(outputs.names, chosen).of_rows(rows)
        return predictions

    def score(self, tokens: Tokens, accepted: Array) -> Array:
        """Documents that will be skipped are left out, where they are enough to repay copying the others."""
        if np.count_nonzero(accepted) >= 0.8 * len(accepted) or not accepted.any():
            return self.scorer.score(tokens)
        scores = self.scorer.score(tokens.take(np.flatnonzero(accepted)))
        return np.asarray(scores[accepted.cumsum() - 1])

    def explained_outputs(self, predictions: Predictions) -> Array:
        """The output to explain: the class, or else the rating, or else the likeliest topic."""
        if predictions.label is not None:
            return predictions.label
        if predictions.militancy is not None:
            return np.full(len(predictions.skip_reason), max(0, len(self.outputs) - 1))
        return np.asarray(predictions.scores.argmax(axis=1))

    def describe(self) -> str:
        return self.scorer.describe(self.outputs)

    def check(self) -> None:
        self.calibrator.check(self.background)
        self.scorer.check(self.outputs, self.background)

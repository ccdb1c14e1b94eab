"""What a model finds in a batch, as arrays, and how a plain classifier or ranker finds it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ingroup.compiled import Array
from ingroup.model.evidence import Evidence
from ingroup.model.heads import Heads
from ingroup.model.methods import Scorer
from ingroup.model.targets import Outputs
from ingroup.text.familiarity import FAMILIAR, Familiarity
from ingroup.text.tokens import Tokens

Explain = Literal["flagged", "all", "none"]


@dataclass(eq=False)
class Verdicts:
    """A value for each document, or None where the model gives none. Those of skipped documents mean nothing."""

    basis: Array  # FAMILIAR, or why the document is skipped
    scores: Array
    label: Array | None = None
    labels: Array | None = None
    flagged: Array | None = None
    quoted: Array | None = None
    militancy: Array | None = None
    explained: Array | None = None  # the numbers of the documents that `evidence` covers
    evidence: Evidence | None = None

    def wanted(self, explain: Explain) -> Array:
        """The documents to explain."""
        if explain == "all":
            return np.flatnonzero(self.basis == FAMILIAR)
        if explain == "none" or self.flagged is None:
            return np.zeros(0, np.int64)
        return np.flatnonzero(
            (self.flagged if self.quoted is None else self.flagged | self.quoted) & (self.basis == FAMILIAR)
        )


@dataclass(frozen=True, eq=False)
class Plain:
    """Judges each document whole. With a background, it flags whatever it does not call background."""

    scorer: Scorer
    heads: Heads
    background: int | None
    ranks: bool

    @property
    def outputs(self) -> Outputs:
        return self.heads.outputs

    def judge(self, tokens: Tokens, familiarity: Familiarity, explain: Explain) -> Verdicts:
        basis, outputs = familiarity.judge(tokens, tokens.documents), self.outputs
        raw = self.score(tokens, basis == FAMILIAR)
        verdicts = Verdicts(basis, self.heads.probabilities(raw))
        verdicts.label = self.heads.label(raw) if outputs.classes else None
        verdicts.labels = self.heads.labels(raw) if outputs.topics else None
        verdicts.flagged = None if self.background is None else np.asarray(verdicts.label != self.background)
        verdicts.militancy = raw[:, -1] if outputs.rated or self.ranks else None
        if len(rows := verdicts.wanted(explain)):
            chosen = self.decisive(verdicts)[rows]
            evidence = self.scorer.explain(tokens.take(rows), chosen)
            verdicts.explained, verdicts.evidence = rows, evidence.noting(outputs.names, chosen).of_rows(rows)
        return verdicts

    def score(self, tokens: Tokens, judged: Array) -> Array:
        """Documents that will be skipped are left out, where they are enough to repay copying the others."""
        if np.count_nonzero(judged) >= 0.8 * len(judged) or not judged.any():
            return self.scorer.score(tokens)
        scores = self.scorer.score(tokens.take(np.flatnonzero(judged)))
        return np.asarray(scores[judged.cumsum() - 1])

    def decisive(self, verdicts: Verdicts) -> Array:
        """The output to explain: the class, or else the rating, or else the likeliest topic."""
        if verdicts.label is not None:
            return verdicts.label
        if verdicts.militancy is not None:
            return np.full(len(verdicts.basis), max(0, len(self.outputs) - 1))
        return np.asarray(verdicts.scores.argmax(axis=1))

    def describe(self) -> str:
        return self.scorer.describe(self.outputs)

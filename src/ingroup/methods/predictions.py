"""What a model finds in a batch, as arrays, and the protocol of whatever finds it."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from ingroup.errors import UsageError
from ingroup.features.markers.matcher import Marker
from ingroup.methods.evidence import Evidence
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.tokens import Tokens

Explain = Literal["flagged", "all", "none"]


@dataclass(eq=False)
class Predictions:
    """A value for each document, or None where the model gives none. Those of skipped documents mean nothing."""

    skip_reason: Array  # ACCEPTED, or why the document is skipped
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
            return np.flatnonzero(self.skip_reason == ACCEPTED)
        if explain == "none" or self.flagged is None:
            return np.zeros(0, np.int64)
        return np.flatnonzero(
            (self.flagged if self.quoted is None else self.flagged | self.quoted) & (self.skip_reason == ACCEPTED)
        )


class Predictor(Protocol):
    """From tokens to decisions. Like a Scorer, it names this protocol as its base, and has a row in the schema."""

    @property
    def outputs(self) -> Outputs: ...

    @property
    def background(self) -> int | None:
        """The class of ordinary text. Without one, nothing is flagged."""

    @property
    def markers(self) -> list[Marker]:
        """The markers that a flag needs, for a reviewer to accept or reject."""
        return []

    def predict(self, tokens: Tokens, language_filter: LanguageFilter, explain: Explain) -> Predictions:
        """No document's prediction may depend on the others."""

    @property
    def budgets(self) -> tuple[float, float] | None:
        """The lowest budget that `with_options` takes, and the one in force. None if it cannot be changed."""
        return None

    def with_options(self, fast: bool, budget: float | None) -> "Predictor":
        """For `--fast` and `--max-false-positives`. A model of one stage is as fast as it can be already."""
        self.check_budget(budget)
        return self

    def check_budget(self, budget: float | None) -> None:
        if budget is None:
            return
        if self.budgets is None:
            raise UsageError(
                "This model cannot change its budget in a scan: it does not screen, or an earlier release trained it. "
                "Leave out --max-false-positives, or train it again with --background."
            )
        if budget < (least := self.budgets[0]):
            raise UsageError(
                f"This model's held-out documents are too few to show a share of false flags as low as {budget:g}. "
                f"Give --max-false-positives {np.ceil(round(least * 1e5, 6)) / 1e5:g} or more."
            )

    def check(self) -> None:
        """Raise Unsound unless all its parts are sound, and fit each other."""

    def describe(self) -> str:
        """What was learned, in words."""

"""What every method gives once it is trained."""

from typing import ClassVar, Protocol

from ingroup.methods.evidence import Evidence
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.text.tokens import Spans, Tokens


class Scorer(Protocol):
    """A trained method: a frozen dataclass that names this protocol as its base, and has a row in `model/schema.py`."""

    ranks: ClassVar[bool] = False  # its scores have a last column, the degree of militancy

    def score(self, tokens: Tokens) -> Array:
        """Raw scores, (documents, outputs). The highest class wins, and a topic applies above 0."""

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """What decided each document's score for its output in `outputs`, (documents,)."""

    def describe(self, outputs: Outputs) -> str:
        """What was learned, in words."""

    def check(self, outputs: Outputs, background: int | None) -> None:
        """Raise Unsound unless its arrays fit each other and these outputs. A file's scorer is checked before use."""

    def assess(self) -> list[str]:
        """Limits for the card, or an IngroupError if it is useless. A fold's scorer may be, and is never asked."""
        return []


class SpanScorer(Scorer, Protocol):
    """A scorer that can also score passages, as screening needs."""

    def score(self, tokens: Tokens, spans: Spans | None = None) -> Array:
        """Raw scores, (spans, outputs). The spans may overlap, and are by default the documents."""

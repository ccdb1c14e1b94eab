"""What every method gives once it is trained."""

from typing import Protocol

from ingroup.methods.evidence import Evidence
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.text.tokens import Tokens


class Scorer(Protocol):
    """A trained method: a frozen dataclass of arrays, JSON values and other classes named in `file.CLASSES`."""

    def score(self, tokens: Tokens) -> Array:
        """A raw score for each document and output. The highest class wins, and a topic applies above 0.

        A method that `ranks` adds a last column, the degree of militancy.
        """

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """What decided each document's score for the output given for it."""

    def describe(self, outputs: Outputs) -> str:
        """What was learned, in words."""

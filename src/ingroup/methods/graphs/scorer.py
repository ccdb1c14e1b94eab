"""A trained `words`, `graph-knn` or `hybrid` model: tokens to bags, bags to rows, and rows to scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingroup.features.graphs.bags import Bags
from ingroup.features.graphs.subgraphs import Subgraphs
from ingroup.features.graphs.vector_space import Dictionary, TermVectorizer
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.features.probe import Probe
from ingroup.methods.evidence import Evidence
from ingroup.methods.graphs.classifiers import LinearClassifier, NeighbourClassifier, TreeClassifier
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Outputs
from ingroup.native.checks import expect
from ingroup.native.jit import Array
from ingroup.text.stems import stem
from ingroup.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class BagScorer(Scorer):
    languages: list[str]
    representation: GraphVectorizer | TermVectorizer
    features: Dictionary | Subgraphs
    classifier: TreeClassifier | LinearClassifier | NeighbourClassifier
    spelled: list[str]  # the names of the columns that the classifier shows
    limits: list[str]
    probes: list[Probe]  # of each language's stemmer, since its features are keys of stems

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(zip(self.classifier.named().tolist(), self.spelled, strict=True))

    def assess(self) -> list[str]:
        return self.limits

    def bags(self, tokens: Tokens) -> Bags:
        return self.representation.bags(tokens, stem(tokens, self.languages))

    def score(self, tokens: Tokens) -> Array:
        return self.classifier.score(self.features.rows(self.bags(tokens)))

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """A subgraph is quoted edge by edge, and its edges share its weight."""
        bags, spoken_for, pieces = self.bags(tokens), self.classifier.outputs.names, []
        contributions = self.classifier.contributions(self.features.rows(bags), outputs, self.names)
        for row, column, weight, kind, detail in contributions:
            spans = [(tokens.texts.begins[row],) * 2]
            if column is not None:
                own = slice(bags.starts[row], bags.starts[row + 1])
                items = own.start + np.flatnonzero((bags.keys[own, None] == self.features.parts(column)).any(axis=1))
                spans = list(zip(tokens.start[bags.first[items]], tokens.end[bags.last[items]], strict=True))
            note = spoken_for[outputs[row]] + (f": {detail}" if detail else "")
            pieces += [(row, start, end, weight / len(spans), kind, note) for start, end in spans]
        return Evidence.of(*np.array(pieces, object).reshape(-1, 6).T)

    def describe(self, outputs: Outputs) -> str:
        return self.classifier.describe(self.names)

    def check(self, outputs: Outputs, background: int | None) -> None:
        expect(self.classifier.outputs == outputs and len(outputs) and not outputs.rated, "outputs")
        self.representation.check()
        self.features.check()
        self.classifier.check(self.features.width)
        expect(self.languages and len(self.spelled) == len(self.classifier.named()), "names of features")
        for probe in self.probes:
            probe.check()

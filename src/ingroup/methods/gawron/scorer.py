"""The six systems of Gawron et al., once trained: a weighted sum over one of their three document vectors."""

from dataclasses import dataclass
from textwrap import fill
from typing import ClassVar

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.markers.matcher import ROLES, Matches
from ingroup.features.markers.usage import UsageModel
from ingroup.features.markers.vocabulary import Vocabulary
from ingroup.methods.evidence import Evidence
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Outputs
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.tokens import Tokens, tokenize_strings

MOST_LISTED = 40  # words of a vocabulary that is not made of markers


@dataclass(frozen=True, eq=False)
class MarkerVectorizer:
    """A document's vector holds each term's TF-IDF, its conformity to the usage model, or their product.

    TF-IDF is a term's count over that of all the document's words but stop words, times ln(documents / those with it).
    """

    vocabulary: Vocabulary
    usage: UsageModel | None
    tfidf: bool

    def of(self, tokens: Tokens) -> tuple[Array, Matches, Array]:
        """The document of each match, the matches, and their values, which add up to the vectors."""
        found = self.vocabulary.find(tokens)
        row_ids = tokens.rows_of(found.first)
        if self.tfidf:
            values = self.vocabulary.tfidf(tokens, found)
        else:
            cell = cells(row_ids, found)[1]
            values = 1 / np.bincount(cell)[cell]
        return row_ids, found, values if self.usage is None else values * self.usage.conformity(tokens, found)


@dataclass(frozen=True, eq=False)
class MarkerScorer(Scorer):
    """The first column of `weights` (terms, columns) gives the militancy; in a plain sum it is all ones.

    With several groups, a further column for each tells them apart. Evidence is what each term adds to the militancy.
    """

    vectors: MarkerVectorizer
    weights: Array
    bias: Array
    rated: bool = False  # the militancy is a predicted rating
    background: int | None = None
    threshold: float = 0.0  # the militancy above which a document is not background
    spread: float = 1.0  # of the militancy in training
    ranks: ClassVar[bool] = True

    def assess(self) -> list[str]:
        if self.vectors.vocabulary.terms:
            return []
        raise IngroupError(
            "The vocabulary is empty: no word stands out in three or more of the group's documents and sites. "
            "Add documents, or list markers in a file and pass it with --markers."
        )

    def score(self, tokens: Tokens) -> Array:
        row_ids, found, values = self.vectors.of(tokens)
        sums = [np.bincount(row_ids, values * column[found.marker], len(tokens)) for column in self.weights.T]
        totals = np.column_stack(sums) + self.bias
        if self.background is None:
            return np.repeat(totals, 1 + self.rated, axis=1)
        margin = (totals[:, 0] - self.threshold) / self.spread
        # Neither a tie nor an SVM's bias alone flags a document.
        baseless = (margin == 0) | (np.bincount(row_ids, values != 0, len(tokens)) == 0)
        margin[baseless] = np.minimum(margin[baseless], -1e-9)
        groups = totals[:, 1:] if totals.shape[1] > 1 else totals
        classes = margin[:, None] + (groups - groups.max(axis=1, keepdims=True))
        return np.column_stack([np.insert(classes, self.background, -margin, axis=1), totals[:, 0]])

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """What each term adds to the militancy, quoted where it first stands."""
        row_ids, found, values = self.vectors.of(tokens)
        places, cell = cells(row_ids, found)
        first, last, terms = (column[places] for column in found)
        added, vocabulary = np.bincount(cell, values) * self.weights[terms, 0], self.vectors.vocabulary
        notes = [vocabulary.roles[term] or "militancy" for term in terms.tolist()]
        kinds = vocabulary.kinds[terms]
        return Evidence.of(row_ids[places], tokens.start[first], tokens.end[last - 1], added, kinds, notes).strongest()

    def describe(self, outputs: Outputs) -> str:
        vocabulary, lines = self.vectors.vocabulary, []
        order = np.argsort(-self.weights[:, 0], kind="stable")
        if not vocabulary.of_phrases:
            first = ", ".join(vocabulary.terms[term] for term in order[:MOST_LISTED])
            lines.append(f"{len(order):,} words, led by: {first}")
        markers = order[vocabulary.kinds[order] == "marker"]
        for role in (*ROLES, ""):
            if listed := [vocabulary.terms[term] for term in markers if vocabulary.roles[term] == role]:
                lines.append(f"Markers{f' for {role}' * bool(role)}: {', '.join(listed)}")
        if vocabulary.habits:
            lines.append(f"Also counted: the group's habits of speech and subjects ({len(vocabulary.habits):,}).")
        if self.background is not None:
            lines.append(f"A document is flagged where its militancy is above {self.threshold:.4g}.")
        if self.vectors.usage is not None:
            lines.append("For the usage profile of a word, add --word WORD.")
        return wrapped(lines)

    def check(self, outputs: Outputs, background: int | None) -> None:
        terms, groups = len(self.vectors.vocabulary.terms), len(outputs.classes) - 1
        learned = not outputs.classes if background is None else not outputs.rated
        agrees = (self.rated, self.background) == (outputs.rated, background)
        expect(learned and agrees and not outputs.topics, "outputs")
        expect_array(self.bias, "bias", np.float64, 1 + groups if groups > 1 else 1)
        expect_array(self.weights, "weights", np.float64, terms, len(self.bias))
        expect(self.spread > 1e-100, "spread")
        self.vectors.vocabulary.check()
        if self.vectors.usage is not None:
            self.vectors.usage.check(terms)


def usage_profile(scorer: Scorer | None, word: str) -> str:
    """The company that a term keeps in the group's documents, as the paper shows for "god"."""
    if not isinstance(scorer, MarkerScorer) or scorer.vectors.usage is None:
        raise IngroupError("This model has no usage profiles. Train one with --method sim-tfidf or another sim method.")
    tokens, vocabulary = tokenize_strings([word]), scorer.vectors.vocabulary
    found = vocabulary.find(tokens)
    if len(found.marker) != 1 or found.last[0] - found.first[0] < len(tokens.word):
        raise IngroupError(
            f"{word!r} is not in this model's vocabulary. See it without --word, or train with --set vocabulary=full."
        )
    term = vocabulary.terms[found.marker[0]]
    if not (lines := list(scorer.vectors.usage.profile(found.marker[0]))):
        return f"{term!r} has no usage profile: no construction with it is in three of the group's documents."
    return wrapped([f"Usage of {term!r}, as PMI scaled to a unit vector:", *lines])


def cells(row_ids: Array, found: Matches) -> tuple[Array, Array]:
    """A cell is one term in one document. Gives the first match of each cell, and the cell of each match."""
    return np.unique(row_ids << 32 | found.marker, return_index=True, return_inverse=True)[1:]


def wrapped(lines: list[str]) -> str:
    return "\n".join(fill(line, 116, subsequent_indent="  ", break_on_hyphens=False) for line in lines)

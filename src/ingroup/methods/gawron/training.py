"""Training the six systems of Gawron et al.: three document vectors, each either summed or given to an SVM."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.features.idf import LEAST_DOCUMENTS
from ingroup.features.markers.discovery import as_markers, discover_for_ranking
from ingroup.features.markers.matcher import Marker
from ingroup.features.markers.parsing import choose_parsers
from ingroup.features.markers.usage import UsageModel
from ingroup.features.markers.vocabulary import Vocabulary, group_words, words_of
from ingroup.learners.margins import best_threshold, fit_margin
from ingroup.methods.gawron.scorer import MarkerScorer, MarkerVectorizer
from ingroup.methods.method import Method, Settings
from ingroup.methods.targets import Targets, contrasts
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array

GROUP_COST = 1.0


class MarkerMethod(Method):
    takes_markers = True

    def candidates(self, given: Mapping[str, Any], has_markers: bool = False) -> list[Settings]:
        """Given a list of markers, the vocabulary is its phrases unless one is set. Only `mi` has a size, `words`."""
        (settings,) = super().candidates({"vocabulary": "phrases", **given} if has_markers else given)
        vocabulary = settings["vocabulary"]
        if has_markers and vocabulary in ("full", "mi"):
            raise UsageError(f"vocabulary={vocabulary} would not use --markers. Set it to markers or phrases.")
        if vocabulary != "mi":
            if "words" in given:
                raise UsageError(f"vocabulary={vocabulary} would not use the setting words. Add --set vocabulary=mi.")
            del settings["words"]
        return [settings]

    def learned_fields(self, batch: Batch, wanted: Sequence[str], background: bool, markers: bool) -> tuple[str, ...]:
        """It has one scale. It learns labels against a background, or ratings, or, given markers, neither."""
        if background:
            return ("label",)
        outputs, weighs = Targets.of(batch, wanted).outputs, "rating" in self.fields
        if weighs and outputs.rated:
            return ("rating",)
        # Without a background, a usage model would take every class for the group.
        if markers and not weighs and not wanted and (not self.needs_documents or len(outputs.classes) < 2):
            return ()
        if len(outputs.classes) > 1:
            raise UsageError(
                f"The {self.name} method sets a group against ordinary text. Name the class of ordinary text with "
                f"--background: the classes are {', '.join(outputs.classes)}."
            )
        raise IngroupError(
            f"The {self.name} method needs a `label` with two classes or more, and --background. Ratings can train "
            "--method svm-tfidf, and a list alone can train --method tfidf --markers FILE."
        )


def fit_markers(dataset: TrainingSet, tfidf: bool = False, usage: bool = False, svm: bool = False) -> MarkerScorer:
    """A sum flags above the threshold with the best F-score in training, and an SVM above a margin of 0.

    On ratings, ridge regression takes the SVM's place. With no background, nothing is flagged.
    """
    vectors = learn_vectors(dataset, tfidf, usage)
    matrix = dataset.once(("matrix", vectors.vocabulary, vectors.usage, tfidf), lambda: matrix_of(vectors, dataset))
    positive, weights, bias = positives(dataset), np.ones(matrix.shape[1]), 0.0
    if dataset.targets.outputs.rated:
        weights, bias = fit_margin(matrix, dataset.targets.values[:, -1], dataset.settings["cost"], is_rating=True)
    elif svm:
        weights, bias = fit_margin(matrix, positive, dataset.settings["cost"])
    if dataset.background is None:
        return MarkerScorer(vectors, weights[:, None], np.array([bias]), dataset.targets.outputs.rated)
    scores = matrix @ weights + bias
    threshold, spread = (0.0, 1.0) if svm else (best_threshold(scores, positive), float(scores.std()) or 1.0)
    columns, biases = zip((weights, bias), *fit_groups(matrix, dataset), strict=True)
    weights = np.column_stack(columns)
    return MarkerScorer(vectors, weights, np.array(biases), False, dataset.background, threshold, spread)


tfidf, sim = partial(fit_markers, tfidf=True), partial(fit_markers, usage=True)
sim_tfidf = partial(sim, tfidf=True)


def positives(dataset: TrainingSet) -> Array:
    """Every class but the background; or else the ratings above the mean; or else every document."""
    sides = contrasts(dataset.targets, dataset.background)
    return np.any([side.inside for side in sides], axis=0) if sides else np.ones(len(dataset.tokens), bool)


def learn_vectors(dataset: TrainingSet, tfidf: bool, usage: bool) -> MarkerVectorizer:
    name, most = dataset.settings["vocabulary"], dataset.settings.get("words")
    parsers = choose_parsers(dataset.languages, dataset.settings["parser"]) if usage else []
    vocabulary = dataset.once(("vocabulary", name, most), lambda: learn_vocabulary(dataset, name, most))

    def learn_usage() -> UsageModel:
        found = vocabulary.find(dataset.tokens)
        return UsageModel.learn(dataset.tokens, found, positives(dataset), dataset.languages, parsers, LEAST_DOCUMENTS)

    model = dataset.once(("usage", vocabulary, *parsers), learn_usage) if usage else None
    return MarkerVectorizer(vocabulary, model, tfidf)


def learn_vocabulary(dataset: TrainingSet, name: str, most: int | None) -> Vocabulary:
    tokens, codes = dataset.tokens, dataset.languages
    if name in ("full", "mi"):
        return Vocabulary.of_words(group_words(tokens, positives(dataset), codes, LEAST_DOCUMENTS, most), tokens, codes)
    markers = listed_markers(dataset) if dataset.markers else dataset.once("markers", lambda: proposed_markers(dataset))
    return Vocabulary.of_markers(words_of(markers, codes) if name == "markers" else markers, tokens, codes)


def listed_markers(dataset: TrainingSet) -> list[Marker]:
    """The user's markers, without those of ordinary text, which a list has if it was proposed with no background."""
    classes, background = dataset.targets.outputs.classes, dataset.background
    ordinary = None if background is None else classes[background].casefold()
    return [marker for marker in dataset.markers or () if marker.group.casefold() != ordinary]


def proposed_markers(dataset: TrainingSet) -> list[Marker]:
    """What `ingroup markers` would propose for any group, and then their habits, for pages that name no side."""
    markers = []
    for group, inside, outside in contrasts(dataset.targets, dataset.background):
        found = discover_for_ranking(dataset.tokens, inside, outside, dataset.site_names, dataset.languages)
        markers += as_markers(found, group)
    return sorted(markers, key=lambda marker: marker.habit)


def matrix_of(vectors: MarkerVectorizer, dataset: TrainingSet) -> sparse.csr_array:
    row_ids, found, values = vectors.of(dataset.tokens)
    return sparse.csr_array((values, (row_ids, found.marker)), (len(dataset.tokens), len(vectors.vocabulary.terms)))


def fit_groups(matrix: sparse.csr_array, dataset: TrainingSet) -> list[tuple[Array, float]]:
    """Where there are several groups, an SVM for each against the others. It names the group, and never flags."""
    label = dataset.targets.label
    groups = [group for group in range(len(dataset.targets.outputs.classes)) if group != dataset.background]
    rows = np.flatnonzero(label != dataset.background)
    return [fit_margin(matrix[rows], label[rows] == group, GROUP_COST) for group in groups if len(groups) > 1]

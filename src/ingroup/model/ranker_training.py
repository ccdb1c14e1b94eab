"""Training the six systems of Gawron et al.: three document vectors, each either summed or given to an SVM."""

from functools import partial

import numpy as np
from scipy import sparse

from ingroup.compiled import Array
from ingroup.features.design import LEAST_DOCUMENTS
from ingroup.features.discovery import as_markers, discover
from ingroup.features.markers import Marker
from ingroup.features.parsing import choose_parsers
from ingroup.features.usage import Usage
from ingroup.features.vocabulary import MOST_INFORMATIVE, Vocabulary, group_words, words_of
from ingroup.learners.margins import best_threshold, fit_margin, fit_rating
from ingroup.model.lesson import Lesson
from ingroup.model.proposal import contrasts
from ingroup.model.ranker import Ranker, Vectors

GROUP_COST = 1.0


def fit(lesson: Lesson, tfidf: bool, usage: bool, svm: bool) -> Ranker:
    vectors = learn_vectors(lesson, tfidf, usage)
    matrix = lesson.once(("matrix", vectors.vocabulary, vectors.usage, tfidf), lambda: matrix_of(vectors, lesson))
    positive, weights, bias = positives(lesson), np.ones(matrix.shape[1]), 0.0
    if lesson.targets.outputs.rated:
        weights, bias = fit_rating(matrix, lesson.targets.values[:, -1], lesson.settings["cost"])
    elif svm:
        weights, bias = fit_margin(matrix, positive, lesson.settings["cost"])
    if lesson.background is None:
        return Ranker(vectors, weights[:, None], np.array([bias]), lesson.targets.outputs.rated)
    scores = matrix @ weights + bias
    threshold, spread = (0.0, 1.0) if svm else (best_threshold(scores, positive), float(scores.std()) or 1.0)
    columns, biases = zip((weights, bias), *tell_groups(matrix, lesson), strict=True)
    return Ranker(vectors, np.column_stack(columns), np.array(biases), False, lesson.background, threshold, spread)


tfidf = partial(fit, tfidf=True, usage=False, svm=False)
sim = partial(fit, tfidf=False, usage=True, svm=False)
sim_tfidf = partial(fit, tfidf=True, usage=True, svm=False)
svm_tfidf, svm_sim, svm_sim_tfidf = (partial(system, svm=True) for system in (tfidf, sim, sim_tfidf))


def positives(lesson: Lesson) -> Array:
    """Every class but the background; or else the ratings above the mean; or else every document."""
    sides = contrasts(lesson.targets, lesson.background)
    return np.any([side.inside for side in sides], axis=0) if sides else np.ones(len(lesson.tokens), bool)


def learn_vectors(lesson: Lesson, tfidf: bool, usage: bool) -> Vectors:
    name, parser = lesson.settings["vocabulary"], lesson.settings.get("parser", "installed")
    parsers = choose_parsers(lesson.languages, parser) if usage else []
    vocabulary = lesson.once(("vocabulary", name), lambda: learn_vocabulary(lesson, name))

    def learn_usage() -> Usage:
        found = vocabulary.find(lesson.tokens)
        return Usage.learn(lesson.tokens, found, positives(lesson), lesson.languages, parsers, LEAST_DOCUMENTS)

    return Vectors(vocabulary, lesson.once(("usage", name, parser), learn_usage) if usage else None, tfidf)


def learn_vocabulary(lesson: Lesson, name: str) -> Vocabulary:
    tokens, codes = lesson.tokens, lesson.languages
    if name in ("full", "mi"):
        most = MOST_INFORMATIVE if name == "mi" else None
        return Vocabulary.of_words(group_words(tokens, positives(lesson), codes, LEAST_DOCUMENTS, most), tokens, codes)
    markers = listed(lesson, lesson.markers) if lesson.markers else lesson.once("markers", lambda: proposed(lesson))
    return Vocabulary.of_markers(words_of(markers, codes) if name == "markers" else markers, tokens, codes)


def listed(lesson: Lesson, markers: list[Marker]) -> list[Marker]:
    """A list that was proposed with no background also has the markers of ordinary text, which are left out."""
    if lesson.background is None:
        return markers
    ordinary = lesson.targets.outputs.classes[lesson.background].casefold()
    return [marker for marker in markers if marker.group.casefold() != ordinary]


def proposed(lesson: Lesson) -> list[Marker]:
    """What `ingroup markers` would propose."""
    return [
        marker
        for group, inside, outside in contrasts(lesson.targets, lesson.background)
        for marker in as_markers(discover(lesson.tokens, inside, outside, lesson.site_names, lesson.languages), group)
    ]


def matrix_of(vectors: Vectors, lesson: Lesson) -> sparse.csr_array:
    owners, found, values = vectors.of(lesson.tokens)
    return sparse.csr_array((values, (owners, found.marker)), (len(lesson.tokens), len(vectors.vocabulary.terms)))


def tell_groups(matrix: sparse.csr_array, lesson: Lesson) -> list[tuple[Array, float]]:
    """Where there are several groups, an SVM for each against the others. It names the group, and never flags."""
    label = lesson.targets.label
    groups = [group for group in range(len(lesson.targets.outputs.classes)) if group != lesson.background]
    rows = np.flatnonzero(label != lesson.background)
    return [fit_margin(matrix[rows], label[rows] == group, GROUP_COST) for group in groups if len(groups) > 1]

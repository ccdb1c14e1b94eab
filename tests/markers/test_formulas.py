"""Each formula of Gawron et al., against a case worked out by hand or by another library."""

from math import hypot, log

import numpy as np
import pytest
from needs import need
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, mutual_info_score
from sklearn.svm import LinearSVC

import ingroup
from ingroup.features.markers.matcher import Marker
from ingroup.features.markers.usage import UsageModel
from ingroup.features.markers.vocabulary import Vocabulary, group_words, mutual_information, words_of
from ingroup.learners.margins import RIDGE_COST, best_threshold, fit_margin
from ingroup.methods.gawron.scorer import MarkerVectorizer
from ingroup.text.tokens import tokenize_strings

FOUR = ["the wasp lords and the wasp", "a wasp lord is in the garden", "the garden of the hive", "it is the hive"]


@pytest.mark.parametrize(
    ("vocabulary", "expected"),
    [
        # Five words that are not stop words. Of four documents, two have "wasp", two "lord" and none "drone".
        ("markers", (2 * log(2) + log(2) + log(4)) / 5),
        ("phrases", (log(2) + log(4)) / 5),
    ],
)
def test_tfidf_is_relative_frequency_times_log_idf(listing, vocabulary, expected):
    documents, markers = [{"text": text, "lang": "en"} for text in FOUR], listing("wasp lord\ndrone\nwasp lords")
    model = ingroup.train(documents, method="tfidf", markers=markers, settings={"vocabulary": vocabulary})
    row = model.scan("The wasp lords are with a wasp and 12 drones in the garden.", "all")
    assert row["militancy"] == pytest.approx(expected, abs=1e-6)
    assert sum(piece["weight"] for piece in row["evidence"]) == pytest.approx(expected, abs=1e-5)


def test_the_full_vocabulary_is_the_positive_words_that_enough_documents_have():
    tokens, positive = tokenize_strings([*FOUR, "hive garden"]), np.array([True, True, False, False, False])
    assert sorted(group_words(tokens, positive, ["en"], 1)) == ["garden", "lord", "lords", "wasp"]
    assert group_words(tokens, positive, ["en"], 3) == ["garden"]
    assert group_words(tokens, positive, ["en"], 1, most=1) == ["wasp"]


@pytest.mark.parametrize(("inside", "outside"), [(7, 2), (10, 0), (1, 30), (10, 30)])
def test_mutual_information_is_scikit_learns(inside, outside):
    expected = mutual_info_score(None, None, contingency=np.array([[inside, outside], [10 - inside, 30 - outside]]))
    assert mutual_information(np.array([inside]), np.array([outside]), 10, 30) == pytest.approx([expected])


def test_the_words_of_markers_leave_out_stop_words_and_keep_chinese_words_whole():
    markers = [Marker("Lords of the Wasps", "them"), Marker("黄蜂 领主")]
    assert [(word.phrase, word.role) for word in words_of(markers, ["en", "zh"])] == [
        ("lords", "them"),
        ("wasps", "them"),
        ("黄蜂", ""),
        ("领主", ""),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_has_the_best_f_score(seed):
    random = np.random.default_rng(seed)
    positive = random.random(60) < 0.4
    scores = (random.normal(size=60) + 1.5 * positive).round(1)
    best = max(f1_score(positive, scores > level) for level in scores)
    assert f1_score(positive, scores > best_threshold(scores, positive)) == pytest.approx(best)


def test_a_text_with_no_markers_is_never_above_the_threshold():
    assert best_threshold(np.array([0, 0, 0, 0, 0.5]), np.array([True, True, True, False, True])) == 0.25


def test_the_margin_and_the_rating_are_scikit_learns():
    random = np.random.default_rng(0)
    vectors = random.random((80, 5)) / 100
    ratings = vectors @ [300, -200, 0, 100, 0] + random.normal(size=80) / 3
    scaled, positive = vectors / np.sqrt((vectors**2).sum(axis=1).mean()), ratings > 1
    weights, bias = fit_margin(sparse.csr_array(vectors), positive, 1.0)
    assert vectors @ weights + bias == pytest.approx(
        LinearSVC().fit(scaled, positive).decision_function(scaled), abs=0.02
    )
    weights, bias = fit_margin(sparse.csr_array(vectors), ratings, 1.0, is_rating=True)
    padded = np.column_stack([scaled, np.ones(80)])
    ridge = Ridge(1 / (2 * RIDGE_COST), fit_intercept=False).fit(padded, ratings - ratings.mean())
    assert vectors @ weights + bias == pytest.approx(ridge.predict(padded) + ratings.mean(), abs=0.02)


@pytest.fixture(scope="module")
def wasps():
    """The positive text has eight arcs, and so sixteen links.

    "wasps" has four: twice the subject of "eat", a feature seen three times, once the subject of "attacked", and once
    the object of "attacked", which are each seen once.
    """
    need("en_core_web_sm")
    texts = ["Wasps eat plums.", "Wasps eat pears.", "Birds eat seeds.", "Wasps attacked wasps.", "Dogs chase wasps."]
    tokens = tokenize_strings(texts)
    vocabulary = Vocabulary.of_words(["wasps"], tokens, ["en"])
    positive = np.array([True, True, True, True, False])
    return vocabulary, UsageModel.learn(tokens, vocabulary.find(tokens), positive, ["en"], ["en_core_web_sm"], 1)


@pytest.fixture(scope="module")
def profile():
    eat, attack = log((2 / 16) / (4 / 16 * 3 / 16)), log((1 / 16) / (4 / 16 * 1 / 16))
    return eat / hypot(eat, attack, attack), attack / hypot(eat, attack, attack)


def test_the_usage_model_is_the_pmi_of_the_positive_documents(wasps, profile):
    usage, (eat, attack) = wasps[1], profile
    assert dict(zip(zip(usage.relations, usage.others, strict=True), usage.weights, strict=True)) == pytest.approx(
        {("nsubj of", "eat"): eat, ("nsubj of", "attacked"): attack, ("dobj of", "attacked"): attack}
    )


def test_conformity_is_the_cosine_with_the_documents_own_pmi(wasps, profile):
    tokens = tokenize_strings(["Wasps eat figs. Birds eat figs. Cats chase wasps.", "Cats chase wasps.", "Cats sleep."])
    # The first has twelve links. "wasps" has two: with a feature seen twice, and with one that the model lacks.
    known, unknown = log((1 / 12) / (2 / 12 * 2 / 12)), log((1 / 12) / (2 / 12 * 1 / 12))
    cosine = known * profile[0] / hypot(known, unknown)
    for tfidf, expected in ((False, cosine), (True, cosine * 2 / 9 * log(5 / 4))):
        row_ids, _, values = MarkerVectorizer(*wasps, tfidf).of(tokens)
        assert np.bincount(row_ids, values, 3) == pytest.approx([expected, 0, 0])

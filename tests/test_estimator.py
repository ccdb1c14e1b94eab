import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

from ingroup import Estimator
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents

TOPICS = {
    "cooking": "butter onion simmer flour oven garlic pepper dough",
    "football": "goal keeper corner league striker pitch referee penalty",
    "walking": "path summit valley boots stile ridge compass moor",
}
FOREIGN = "Это совсем другой язык, и модель его не знает."


def writing(random, *topics):
    words = [word for topic in topics for word in random.choice(TOPICS[topic].split(), 4)]
    return "we saw the " + " and the ".join(words or ["sky"])


@pytest.fixture(scope="module")
def posts():
    random, labels = np.random.default_rng(0), ["cooking", "football", "walking", "walking"] * 15
    return [writing(random, label) for label in labels], labels


@pytest.mark.parametrize("names", [["a", "A", " b"], [10, 2, -1], [3.0, 1.0, 2.0], [True, False, False]])
def test_classes_keep_the_callers_type_and_order(posts, names):
    texts, labels = posts
    y = [names[list(TOPICS).index(label)] for label in labels]
    fitted = Estimator().fit(texts, y)
    assert fitted.classes_.tolist() == sorted(set(names))
    assert fitted.predict(texts).tolist() == y
    assert fitted.predict(texts).dtype == np.array(y).dtype
    chances = fitted.predict_proba(texts)
    assert np.allclose(chances.sum(axis=1), 1)
    assert fitted.classes_[chances.argmax(axis=1)].tolist() == y


@pytest.mark.parametrize("classes", [2, 3])
def test_decision_function_agrees_with_predict_on_noisy_labels(posts, classes):
    texts, labels = posts
    random = np.random.default_rng(1)
    y = np.where(random.random(60) < 0.3, 0, np.unique(labels, return_inverse=True)[1] % classes)
    mixed = [writing(random, *random.choice(list(TOPICS), 2)) for _ in range(200)]
    fitted = Estimator().fit(texts, y)
    margins = fitted.decision_function(mixed)
    assert len(set(fitted.predict(mixed))) == classes
    assert (fitted.predict(mixed) == (margins > 0 if classes == 2 else margins.argmax(axis=1))).all()


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        pd.Series,
        lambda texts: [{"text": text} for text in texts],
        lambda texts: pd.DataFrame({"n": 1, "text": texts}, index=range(100, 160)),
        lambda texts: pd.DataFrame({"words": texts}),
        lambda texts: pl.DataFrame({"html": [f"<p>{text}</p>" for text in texts]}),
    ],
)
def test_every_form_of_input_gives_the_same_probabilities(posts, form):
    texts, labels = posts
    expected = Estimator().fit(texts, labels).predict_proba(texts)
    assert np.allclose(Estimator().fit(form(texts), pd.Series(labels)).predict_proba(form(texts)), expected)


def test_pipeline_search_and_pickle(posts):
    texts, labels = posts
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), Estimator())
    grid = [{"estimator__settings__cost": [0.1, 1]}, {"estimator__method": ["words"]}]
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc_ovr", error_score="raise").fit(texts, labels)
    assert search.best_score_ == 1
    assert search.best_estimator_[-1].model_.card["settings"] == {"cost": 0.1}
    assert pickle.loads(pickle.dumps(search)).predict(texts).tolist() == labels
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(texts)


def test_groups_keep_sites_whole(posts):
    texts, labels = posts
    sites = np.arange(60) // 6
    assert Estimator().fit(texts, labels, groups=sites).model_.card["held_out"]["by_site"]
    assert not Estimator().fit(texts, labels).model_.card["held_out"]["by_site"]
    scores = cross_val_score(Estimator(), texts, labels, groups=sites, cv=GroupKFold(5), scoring="f1_macro")
    assert scores.mean() > 0.95


def test_several_labels_come_back_in_the_form_given():
    random = np.random.default_rng(0)
    lists = [[topic for topic in TOPICS if random.random() < 0.4] for _ in range(120)]
    texts, matrix = [writing(random, *topics) for topics in lists], MultiLabelBinarizer().fit_transform(lists)
    fitted = Estimator().fit(texts, lists)
    assert fitted.predict(texts).tolist() == lists
    assert fitted.score(texts, lists) == 1
    assert ((fitted.decision_function(texts) > 0) == matrix).all()
    assert (cross_val_predict(Estimator(), texts, matrix, cv=3) == matrix).mean() > 0.95
    unused = np.column_stack([np.zeros(120, int), matrix])
    fitted = Estimator().fit(texts, unused.tolist())
    assert fitted.score(texts, unused) == 1
    assert not fitted.predict_proba(texts)[:, 0].any()


def test_ratings(posts):
    texts, labels = posts
    ratings = np.unique(labels, return_inverse=True)[1]
    assert is_classifier(Estimator())
    assert is_regressor(Estimator(target="rating"))
    assert not hasattr(Estimator(target="rating"), "predict_proba")
    assert cross_val_score(Estimator(target="rating"), texts, ratings, cv=3).min() > 0.8
    assert cross_val_score(Estimator(), texts, ratings + 0.5, cv=3, scoring="r2").min() > 0.8


def test_a_skipped_document_gets_the_fallback_and_is_never_right(posts):
    texts, labels = posts
    fitted, given = Estimator().fit(texts, labels), [texts[0], FOREIGN, ""]
    with pytest.warns(UserWarning, match="2 of 3 documents"):
        assert fitted.predict(given).tolist() == ["cooking", "skipped", "skipped"]
        assert fitted.predict_proba(given)[1].tolist() == [1 / 3] * 3
        assert fitted.score(given, ["cooking", "walking", "walking"]) == pytest.approx(1 / 3)
        assert fitted.set_params(fallback="not judged").predict(given).tolist() == ["cooking", *["not judged"] * 2]


@pytest.mark.parametrize(
    ("names", "fallback"),
    [
        (["Other", "militant", "militant"], "Other"),
        ([0, 1, 1], 0),
        ([False, True, True], False),
        ([-1, 1, 1], -1),
        ([0, 1, 2], -1),
        ([1.0, 2.0, 2.0], -1.0),
        ([0.5, 1.5, 4.5], 0.5),
    ],
)
def test_a_skipped_document_is_not_accused_though_most_are_militant(posts, names, fallback):
    texts, labels = posts
    y = [names[list(TOPICS).index(label)] for label in labels]
    fitted = Estimator().fit(texts, y)
    with pytest.warns(UserWarning, match="fallback"):
        predicted = fitted.predict([FOREIGN, texts[2]])
        assert predicted[0] == fallback and predicted.dtype.kind == np.array(y).dtype.kind
        if fallback in getattr(fitted, "classes_", ()):
            assert fitted.predict_proba([FOREIGN]).tolist() == [[1, 0]] and fitted.decision_function([FOREIGN]) < 0


def test_screening_falls_back_to_the_background():
    documents = training_documents()
    y = [int(document["label"] == MOVEMENT) for document in documents]
    fitted = Estimator(background=0).fit(documents, y)
    assert fitted.model_.card["screening"]
    chosen = fitted.predict(documents)
    assert not chosen[[document["label"] == BACKGROUND for document in documents]].any()
    assert chosen.sum() > sum(y) / 2
    with pytest.warns(UserWarning, match="fallback"):
        assert fitted.predict([""]).tolist() == [0]
        assert fitted.decision_function([""]) < 0


def test_wrong_arguments_are_value_errors(posts):
    texts, labels = posts
    with pytest.raises(ValueError, match="inconsistent numbers"):
        Estimator().fit(texts, labels[1:])
    with pytest.raises(ValueError, match="no method 'magic'"):
        Estimator("magic").fit(texts, labels)

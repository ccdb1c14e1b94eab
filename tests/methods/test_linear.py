import numpy as np
import pytest
from invented import prose
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import ingroup
from ingroup.demo.web import training_documents
from ingroup.features.ngrams.design import design_matrix
from ingroup.learners.newton import solve
from ingroup.methods.calibration import Calibrator
from ingroup.methods.linear.training import linear_scorer
from ingroup.methods.targets import Outputs, Targets
from ingroup.readers import Fields, from_memory
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.config import TrainConfig
from ingroup.training.folds import grouped_split
from ingroup.training.trainer import train


@pytest.fixture(scope="module")
def pages():
    texts = [row["text"] for row in training_documents()[::8]]
    html = [{"html": f"<title>{text[:40]}</title><a href=/>{text[40:70]}</a><p>{text} aaaaaaa"} for text in texts]
    return from_memory(html, Fields())


def random_scorer(tokens, outputs):
    matrix, random = design_matrix(tokens), np.random.default_rng(0)
    weights, bias = (
        random.normal(size=(matrix.expansion.shape[1], outputs)).astype(np.float32),
        random.normal(size=outputs),
    )
    return linear_scorer(matrix, weights, bias, tokens.lexicon), matrix.rows @ (matrix.expansion @ weights) + bias


@pytest.mark.parametrize("outputs", [1, 7, 16])
def test_the_kernel_equals_the_training_matrix_times_the_weights(pages, outputs):
    scorer, expected = random_scorer(tokenize(Texts.of_batch(pages)), outputs)
    assert [one.terms.kind for one in scorer.weighted] == ["words", "bigrams", "char_ngrams", "title", "link", "lead"]
    assert scorer.score(tokenize(Texts.of_batch(pages.reverse())))[::-1] == pytest.approx(expected, abs=1e-4)


def test_the_contributions_of_tokens_add_up_to_the_score(pages):
    tokens = tokenize(Texts.of_batch(pages))
    scorer, expected = random_scorer(tokens, 5)
    outputs = np.arange(len(tokens)) % 5
    added = np.bincount(tokens.row_ids(), scorer.contributions(tokens, outputs).sum(axis=1)) + scorer.bias[outputs]
    assert added == pytest.approx(expected[np.arange(len(tokens)), outputs], abs=1e-4)


@pytest.mark.parametrize("hinge", [True, False])
def test_the_solver_agrees_with_scikit_learn(hinge):
    random = np.random.default_rng(1)
    rows, expansion = (
        sparse.random_array(shape, density=0.2, rng=random, dtype=np.float32, format="csr")
        for shape in [(200, 30), (30, 50)]
    )
    full = np.column_stack([(rows @ expansion).toarray(), np.ones(200)])
    wanted = np.sign(full[:, :-1] @ random.normal(size=50) + random.normal(size=200))
    reference = LinearSVC(C=0.5, fit_intercept=False, tol=1e-8) if hinge else Ridge(1.0, fit_intercept=False)
    weights, bias = solve(rows, expansion, wanted, np.full(200, 0.5), hinge)
    assert np.append(weights, bias) == pytest.approx(reference.fit(full, wanted).coef_.ravel(), abs=0.05)


def test_calibration_recovers_known_probabilities():
    random = np.random.default_rng(2)
    raw = random.normal(size=(20_000, 1)) * [[-1, 1]]
    chance = 1 / (1 + np.exp(1 - 3 * raw[:, 1]))
    truth = random.random(len(raw)) < chance
    calibrator = Calibrator.fit(
        raw, Targets(Outputs(["no", "yes"], [], False), np.column_stack([~truth, truth]) * 1.0), tune=True
    )
    assert calibrator.probabilities(raw)[:, 1] == pytest.approx(chance, abs=0.02)


def test_a_label_topics_and_a_rating_are_learned_together_from_rows_that_lack_some():
    rows = training_documents()
    for row in rows[::2]:
        row["labels"] = [topic for topic in ("cooking", "football") if topic in row["id"]]
    del rows[3]["label"]
    model = ingroup.train([row for row in rows if "cooking-1-" not in row["id"]])
    recipe = next(row["text"] for row in rows if "cooking-1-" in row["id"])
    fervent, mild, cooking = model.scan([prose("fervent"), prose("mild"), recipe])
    assert (fervent["label"], fervent["labels"], cooking["label"], cooking["labels"]) == (
        "true-noon",
        [],
        "other",
        ["cooking"],
    )
    assert fervent["militancy"] > mild["militancy"] > 0
    assert fervent["scores"]["true-noon"] + fervent["scores"]["other"] == pytest.approx(1, abs=1e-5)
    assert ingroup.train(rows, target="rating").scan(prose("mild"))["scores"] is None


def test_folds_keep_sites_whole_and_never_train_on_a_tested_text():
    sites, duplicates, labels = np.arange(120) // 10, np.arange(120) % 115, np.arange(120) // 40
    folds = grouped_split(sites, duplicates, labels, 3)
    assert folds.by_site and sorted(np.concatenate([tested for _, tested in folds])) == list(range(120))
    for trained, tested in folds:
        assert not set(sites[trained]) & set(sites[tested]) and not set(duplicates[trained]) & set(duplicates[tested])
        assert set(labels[tested]) == {0, 1, 2}


def test_with_too_few_sites_duplicates_stay_together_and_the_card_says_so():
    folds = grouped_split(np.arange(60) % 2, np.arange(60) // 4 * 2 + np.arange(60) % 2, np.arange(60) % 2, 3)
    assert not folds.by_site and all(
        len(set(folds.fold[folds.duplicates == text])) == 1 for text in set(folds.duplicates)
    )
    rows = [{"text": row["text"], "label": row["label"]} for row in training_documents()[::4]]
    assert ingroup.train(rows).card["held_out"]["by_site"] is False


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        ([None] * 4, "Add a `label`"),
        (["a"] * 4, "second class"),
        (["a", "a", "a", "b"], "only one document"),
        ([1.0] * 4, "other ratings"),
    ],
)
def test_labels_that_teach_nothing_get_advice(labels, advice):
    with pytest.raises(ingroup.IngroupError, match=advice):
        ingroup.train(["one fish", "two fish", "red fish", "blue fish"], labels)


def test_four_documents_are_enough_to_train():
    model = ingroup.train(["one fish", "two fish", "red bird", "blue bird"], ["a", "a", "b", "b"])
    assert any("Too few labels" in limit for limit in model.card["limits"])


def test_training_refuses_more_text_than_its_offsets_can_hold():
    """The rows share their memory, so this takes two megabytes."""
    batch = from_memory([{"text": "sun " * 2**18, "label": label} for label in "ab"], Fields(targets=True))
    with pytest.raises(ingroup.IngroupError, match=r"4\.0 GiB of text.*at most 4 GiB"):
        train(batch[np.arange(4096) % 2], TrainConfig())

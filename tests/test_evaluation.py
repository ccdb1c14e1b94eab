import json
import re
from datetime import date
from math import atanh, tanh

import numpy as np
import polars as pl
import pytest
from commands import run_command
from invented import classifier, screen
from needs import need
from scipy.stats import spearmanr
from selectolax.lexbor import LexborHTMLParser
from sklearn import metrics

import ingroup
from ingroup.demo.posts import dated_posts
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents
from ingroup.errors import IngroupError, UsageError
from ingroup.evaluation import holdout
from ingroup.evaluation.agreement import pair_agreement
from ingroup.evaluation.classification import macro_averages
from ingroup.evaluation.comparison import Comparison
from ingroup.evaluation.intervals import Bootstrap, weighted_spearman
from ingroup.evaluation.outcome import Outcome
from ingroup.evaluation.page import precision_recall
from ingroup.evaluation.tables import provenance, show
from ingroup.model.inputs import to_labelled
from ingroup.training.config import TrainConfig

TOPICS = {
    "cooking": "butter onion simmer flour oven garlic pepper dough",
    "football": "goal keeper corner league striker pitch referee penalty",
    "walking": "path summit valley boots stile ridge compass moor",
}
FOREIGN = "Это совсем другой язык, и модель его не знает."


def corpus(count=240, noise=0.2, seed=0):
    """Posts on 12 sites, some mislabelled. The rating is the number of words about football, plus noise."""
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        topic, other = random.choice(list(TOPICS), 2)
        words = [*random.choice(TOPICS[topic].split(), 5), *random.choice(TOPICS[other].split(), 2)]
        rating = sum(word in TOPICS["football"] for word in words) + random.normal()
        label = other if random.random() < noise else topic
        text = "we saw the " + " and the ".join(words)
        rows.append(
            {"id": f"d{number}", "text": text, "label": str(label), "site": f"s{number % 12}", "rating": rating}
        )
    return pl.DataFrame(rows)


@pytest.fixture(scope="module")
def evaluation():
    documents = corpus().with_columns(labels=pl.col("text").str.extract_all("butter|goal|summit").list.unique())
    return ingroup.evaluate(documents, base_rate=0.01)


@pytest.fixture
def lessons(monkeypatch):
    """The documents that each model was trained on, in the order of the folds, which threads would not keep."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    seen, train = [], holdout.train
    monkeypatch.setattr(holdout, "train", lambda batch, config: seen.append(batch) or train(batch, config))
    return seen


def run(*arguments):
    return run_command("evaluate", *arguments)


def test_class_figures_are_scikit_learns(evaluation):
    rows, found = evaluation.predictions["linear"], evaluation.figures["methods"]["linear"]["label"]
    true, chosen = rows["true_label"].to_list(), rows["label"].to_list()
    assert rows["id"].to_list() == corpus()["id"].to_list()
    assert 0.6 < found["accuracy"]["value"] == round(metrics.accuracy_score(true, chosen), 4) < 1
    for name, values in zip(
        ["precision", "recall", "f1"], metrics.precision_recall_fscore_support(true, chosen), strict=False
    ):
        figures = [found[name], *(found["classes"][topic][name] for topic in TOPICS)]
        assert [figure["value"] for figure in figures] == pytest.approx([values.mean(), *values], abs=2e-4)
        assert all(figure["low"] < figure["value"] < figure["high"] for figure in figures)


def test_figures_for_several_labels(evaluation):
    rows, found = evaluation.predictions["linear"], evaluation.figures["methods"]["linear"]["labels"]
    true, chosen = (
        [[name in row for name in found["classes"]] for row in rows[c].to_list()] for c in ("true_labels", "labels")
    )
    assert found["f1"]["value"] == round(metrics.f1_score(true, chosen, average="macro"), 4)
    assert found["accuracy"]["value"] == round(metrics.accuracy_score(true, chosen), 4)


def test_precision_at_a_base_rate_is_that_of_a_reweighted_sample(evaluation):
    rows, found = evaluation.predictions["linear"], evaluation.figures["methods"]["linear"]["label"]["classes"]
    true, chosen = (rows["true_label"] == "cooking").to_numpy(), (rows["label"] == "cooking").to_numpy()
    weights = np.where(true, 0.01 / true.sum(), 0.99 / (~true).sum())
    expected = metrics.precision_score(true, chosen, sample_weight=weights)
    assert found["cooking"]["precision_at_base_rate"]["value"] == pytest.approx(expected, abs=1e-4)


def test_spearman_by_page_and_by_site(evaluation):
    rows = evaluation.predictions["linear"].select("site", "militancy", "rating")
    found = evaluation.figures["methods"]["linear"]["rating"]["spearman"]
    for level, units in {
        "page": rows,
        "site_mean": rows.group_by("site").mean(),
        "site_max": rows.group_by("site").max(),
    }.items():
        assert found[level]["value"] == pytest.approx(spearmanr(units["militancy"], units["rating"])[0], abs=1e-4)


def test_raters_are_averaged_through_fishers_z():
    documents, random = corpus(), np.random.default_rng(1)
    raters = [documents["rating"].to_numpy() + random.normal(0, spread, 240) for spread in (0.2, 1, 4)]
    result = ingroup.evaluate(
        documents.drop("rating").with_columns(ratings=pl.Series(np.column_stack(raters).tolist()))
    )
    system, found = result.predictions["linear"]["militancy"], result.figures["methods"]["linear"]["rating"]["raters"]

    def mean(pairs):
        return pytest.approx(tanh(sum(atanh(spearmanr(a, b)[0]) for a, b in pairs) / 3), abs=1e-4)

    assert found["page"]["with_raters"] == mean((system, rater) for rater in raters)
    assert found["page"]["among_raters"] == mean((raters[n - 1], raters[n]) for n in range(3))
    assert "Agreement with each rater" in str(result)


def test_sites_and_duplicates_stay_on_one_side(lessons):
    documents = pl.concat([corpus(), corpus().head(30).with_columns(site=pl.lit("mirror"), id=pl.col("id") + "b")])
    result = ingroup.evaluate(documents)
    rows = result.predictions["linear"].join(documents.select("id", "text"), on="id")
    assert result.figures["held_out"]["by_site"]
    assert len(rows) == 270
    for trained, tested in zip(lessons, rows.sort("fold").partition_by("fold"), strict=True):
        assert not set(trained["site"]) & set(tested["site"])
        assert not set(trained["text"]) & set(tested["text"])


def test_a_split_trains_on_train_and_tests_on_test(lessons):
    documents = corpus().with_columns(split=pl.Series(["Train", "train", "dev", "test", None] * 48))
    result = ingroup.evaluate(documents)
    assert [set(batch["split"]) for batch in lessons] == [{"train"}]
    assert result.predictions["linear"]["id"].to_list() == documents["id"].to_list()[3::5]
    assert result.figures["documents"] == {
        "read": 240,
        "tested": 48,
        "only_trained_on": 96,
        "left_out": {"another split": 96},
    }
    assert "not tested on new sites" in str(result)


def test_a_fold_field_is_followed():
    result = ingroup.evaluate(corpus().with_columns(fold=pl.int_range(240) % 3))
    assert result.predictions["linear"]["fold"].to_list() == [0, 1, 2] * 80
    assert result.figures["held_out"]["by_site"]


def test_labels_that_cannot_be_learned_give_chance():
    documents = corpus().with_columns(pl.col("label").shuffle(0))
    accuracy = ingroup.evaluate(documents).figures["methods"]["linear"]["label"]["accuracy"]
    assert accuracy["low"] < 1 / 3 + 0.03
    assert accuracy["high"] < 0.5


def test_skipped_documents_are_shown_and_count_as_errors():
    odd = pl.DataFrame({"text": [FOREIGN, "", "no label here"], "label": ["cooking", "cooking", None]})
    model = ingroup.train(corpus(noise=0))
    result = ingroup.evaluate(pl.concat([corpus(60, noise=0), odd], how="diagonal"), model=model)
    found = result.figures["methods"]["saved model"]
    assert found["skipped"] == {"no words": 1, "unknown language": 1}
    assert (found["label"]["accuracy"]["count"], found["label"]["accuracy"]["of"]) == (60, 62)
    assert found["confusion"]["cooking"]["(skipped)"] == 2
    assert found["languages"]["ru"]["label"]["accuracy"]["value"] == 0
    assert result.figures["documents"]["left_out"] == {"no label": 1}
    assert re.search(
        r"Too few labels to judge: the class 'cooking' \(\d+\).*Russian text \(1\)", result.figures["warnings"][0]
    )
    assert "skipped 2 of 62" in result.figures["warnings"][-1]


def test_a_saved_model_meets_labels_that_it_does_not_know():
    model = ingroup.train(corpus(noise=0).drop("rating"))
    documents = corpus(noise=0).with_columns(pl.col("label").replace({"cooking": "COOKING", "walking": "hiking"}))
    result = ingroup.evaluate(documents, model=model)
    found, hikes = result.figures["methods"]["saved model"], (documents["label"] == "hiking").sum()
    assert list(found["label"]["classes"]) == ["cooking", "football"]
    assert found["label"]["accuracy"]["of"] == 240 - hikes
    assert found["confusion"]["hiking"] == {"walking": hikes}
    assert any("does not know 'hiking'" in warning for warning in result.figures["warnings"])
    strange = ingroup.evaluate(corpus().drop("rating").with_columns(pl.col("label") + "?"), model=model)
    assert "gave nothing that these labels or ratings can judge" in str(strange)


def test_a_class_too_small_for_a_fold_counts_as_errors():
    rare = corpus(2, seed=1).with_columns(label=pl.lit("rare"))
    found = ingroup.evaluate(pl.concat([corpus(), rare])).figures["methods"]["linear"]["label"]["classes"]["rare"]
    assert (found["documents"], found["recall"]["value"]) == (2, 0)


def test_rankers_trained_on_yes_and_no_meet_the_ratings_and_share_settings():
    documents = corpus(noise=0).with_columns(
        label=pl.when(pl.col("rating") > 3).then(pl.lit("yes")).otherwise(pl.lit("no"))
    )
    options = {"target": "label", "background": "no", "settings": {"vocabulary": "full", "learner": "nb"}}
    results = ingroup.evaluate(documents, method=["svm-tfidf", "words"], **options).figures["methods"]
    assert [result["settings"] for result in results.values()] == [{"vocabulary": "full"}, {"learner": "nb"}]
    results |= ingroup.evaluate(documents, target="label").figures["methods"]
    degrees = [result["rating"]["ranked_by"] for result in results.values()]
    assert degrees == ["militancy", "the probability of not being no", "the probability of yes"]
    assert all(result["rating"]["spearman"]["page"]["value"] > 0.5 for result in results.values())


def test_a_lead_is_judged_on_the_same_draws():
    configs = {"first": TrainConfig(), "same": TrainConfig(), "worse": TrainConfig("words", {"nodes": 3})}
    first, same, worse = Comparison(configs).run(to_labelled(corpus())[0]).figures["methods"].values()
    assert same["lead_over_first"] == {name: {"value": 0, "low": 0, "high": 0} for name in ("label_f1", "spearman")}
    lead = worse["lead_over_first"]["label_f1"]
    assert lead["value"] == pytest.approx(worse["label"]["f1"]["value"] - first["label"]["f1"]["value"], abs=2e-4)
    assert lead["high"] < 0


def test_screening_reports_flags_on_the_background_and_recall():
    documents = pl.DataFrame(training_documents(), infer_schema_length=None).gather_every(2)
    result = ingroup.evaluate(
        documents.with_columns(fold=pl.col("url").str.extract("//([^/]+)").rank("dense") % 2),
        background=BACKGROUND.upper(),
    )
    rows, found = result.predictions["linear"], result.figures["methods"]["linear"]["screening"]
    ordinary, group = (rows.filter(true_label=label)["flagged"] for label in (BACKGROUND, MOVEMENT))
    assert (found["false_positives"]["count"], found["false_positives"]["of"]) == (ordinary.sum(), ordinary.count())
    assert (found["recall"]["count"], found["recall"]["of"]) == (group.sum(), len(group))
    assert group.sum() > 0
    model = ingroup.train(documents, background=BACKGROUND)
    renamed = documents.with_columns(pl.col("label").replace({BACKGROUND: "ordinary", MOVEMENT: "league"}))
    found = ingroup.evaluate(renamed, model=model, background="ordinary").figures["methods"]["saved model"]["screening"]
    assert found["recall"] == found["flagged"]["league"]
    assert (found["recall"]["of"], found["false_positives"]["of"]) == (len(group), len(ordinary))


def test_intervals_widen_when_errors_go_by_site():
    right, everything = np.arange(1000) < 700, np.ones(1000, bool)
    by_site, scattered = (
        Bootstrap.over(sites).share(right, everything) for sites in (np.arange(1000) // 50, np.arange(1000) % 20)
    )
    assert scattered["high"] - scattered["low"] == pytest.approx(2 * 1.96 * (0.21 / 1000) ** 0.5, rel=0.05)
    assert by_site["high"] - by_site["low"] == pytest.approx(2 * 1.96 * (0.21 / 20) ** 0.5, rel=0.15)


def test_a_small_perfect_sample_is_not_certain():
    model = ingroup.train(corpus(noise=0))
    found = ingroup.evaluate(corpus(12, noise=0), model=model, base_rate=0.01).figures["methods"]["saved model"][
        "label"
    ]
    assert found["f1"]["value"] == found["classes"]["cooking"]["precision_at_base_rate"]["value"] == 1
    assert found["f1"]["low"] < 0.9
    assert found["classes"]["cooking"]["precision_at_base_rate"]["low"] < 0.1


def test_weighted_spearman_is_that_of_repeated_rows():
    x, y, weights = np.random.default_rng(0).integers(0, 5, (3, 40))
    assert weighted_spearman(x, y, weights) == pytest.approx(spearmanr(x.repeat(weights), y.repeat(weights))[0])


def test_the_curve_takes_ties_together_and_never_reaches_a_skipped_document():
    scores, true = np.array([0.5, 0.9, np.nan, 0.5, 0.1]), np.array([1, 1, 1, 0, 1], bool)
    assert precision_recall(scores, true) == [(0, 1), (0.25, 1), (0.5, 2 / 3), (0.75, 0.75)]


@pytest.mark.parametrize(
    ("documents", "options", "error", "message"),
    [
        (corpus(), {"settings": {"nodes": 5}}, UsageError, "No method here has a setting 'nodes'"),
        (corpus(), {"base_rate": 5}, UsageError, "--base-rate is a share"),
        (corpus(), {"background": "none"}, IngroupError, "No class is called 'none'"),
        (corpus().select("text"), {}, IngroupError, "No document has a label"),
        (corpus().select("text", label=pl.lit("a")), {}, IngroupError, "Every label is 'a'"),
        (corpus().with_columns(split=pl.lit("dev")), {}, IngroupError, "both `train` and `test`"),
        (corpus().with_columns(fold=1), {}, IngroupError, "Nothing is left to train on"),
    ],
)
def test_what_cannot_be_evaluated_says_why(documents, options, error, message):
    with pytest.raises(error, match=message):
        ingroup.evaluate(documents, **options)


def test_the_command_gives_json_to_a_pipe_and_the_same_to_a_file(tmp_path):
    corpus().rename({"text": "words"}).write_csv(source := tmp_path / "posts.csv")
    piped = run(source, "--text-field", "words")
    written = run(source, "--text-field", "words", "-o", tmp_path / "out.json")
    assert (piped.returncode, written.returncode) == (0, 0)
    assert json.loads(piped.stdout) == json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert "By class" in written.stderr
    assert run(source, "-o", tmp_path / "out.csv").returncode == 2


def test_the_page_is_offline_and_users_text_stays_text(tmp_path):
    hostile = '"></title><script src=//example.invalid></script>'
    documents = corpus().with_columns(pl.col("label").replace({"cooking": hostile}), site=pl.col("site") + hostile)
    ingroup.evaluate(documents, method=["linear", "words"]).save(tmp_path / "page.html")
    page = LexborHTMLParser((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert not page.css("script, [src], [href]")
    assert hostile in [cell.text() for cell in page.css("td")]
    assert [len(plot.css("polyline")) for plot in page.css(".plots:not(.ranks) svg")] == [2, 2, 2]
    assert [len(plot.css("circle")) for plot in page.css(".ranks svg")] == [240, 12, 12] * 2


def test_a_copy_that_differs_in_case_spacing_or_punctuation_is_a_duplicate(lessons):
    documents = corpus(60).drop("site", "rating")
    copies = documents.with_columns(pl.col("text").str.to_uppercase().str.replace(" ", "  ") + "!\n")
    rows = ingroup.evaluate(pl.concat([documents, copies]), method="words").predictions["words"]
    assert rows["fold"][:60].equals(rows["fold"][60:])
    split = pl.concat([documents.with_columns(split=pl.lit("train")), copies[:9].with_columns(split=pl.lit("test"))])
    ingroup.evaluate(split, method="words")
    assert lessons[-1]["id"].to_list() == documents["id"][9:].to_list()


@pytest.mark.parametrize(("method", "screens"), [("linear", True), ("words", False)])
def test_only_a_screening_model_is_said_to_have_a_budget(method, screens):
    documents = training_documents()[::4]
    model = ingroup.train(documents, method=method, background=BACKGROUND)
    for options in ({"model": model}, {"method": method, "background": BACKGROUND}):
        assert ("within its budget" in str(ingroup.evaluate(documents, **options))) == screens


def test_it_opens_with_the_leader_and_names_its_input_settings_and_date(tmp_path):
    corpus().write_csv(source := tmp_path / "posts.csv")
    result = ingroup.evaluate(source, method=["words", "linear"], settings={"nodes": 3})
    f1 = " ".join(show(result.figures["methods"]["linear"]["label"]["f1"]))
    assert re.match(
        rf"linear leads words: .* quote for linear: its macro-F1 is {re.escape(f1)}", result.figures["conclusion"]
    )
    assert str(result).startswith("linear leads")
    assert all(part in provenance(result.figures) for part in (str(source), "words with nodes=3", str(date.today())))
    same = Comparison({"a": TrainConfig("words"), "b": TrainConfig("words")}).run(to_labelled(corpus(60))[0])
    assert same.figures["conclusion"].startswith("No method clearly leads")


def outcome_of(scores, true, threshold):
    rows = pl.DataFrame({"militancy": scores, "true_label": np.where(true, "moth", "other")}).with_columns(
        **dict.fromkeys(["site", "labels", "true_labels", "rating"]),
        digest=pl.int_range(len(true)).cast(pl.String),
        status=pl.lit("scored"),
        flagged=pl.col("militancy") > threshold,
    )
    return Outcome(rows.with_columns(label=pl.when("flagged").then(pl.lit("moth")).otherwise(pl.lit("other"))), "other")


def test_a_lower_threshold_wins_nothing_at_the_same_false_flag_rate():
    true, noise = np.arange(1200) < 200, np.random.default_rng(0).normal(size=1200)
    strict, loose = outcome_of(scores := (3 * true + noise).round(1), true, 5), outcome_of(2 * true + noise, true, 1.4)
    assert loose.predictions["flagged"][:200].sum() > 10 * strict.predictions["flagged"][:200].sum()
    false_flags, recall, _ = metrics.roc_curve(true, scores, drop_intermediate=False)
    found = strict.matched.metrics()
    points = [(point["false_positives"], point["recall"]["value"]) for point in found["points"]]
    assert points == [(share, recall[false_flags <= share].max()) for share in (0.005, 0.01, 0.05)]
    assert found["auc"]["value"] == pytest.approx(metrics.roc_auc_score(true, scores), abs=1e-4)
    assert strict.matched.lead_over(loose.matched)["low"] > 0


@pytest.mark.parametrize("options", [{}, {"background": BACKGROUND}])
def test_a_group_under_another_name_is_headlined_by_its_flags(options):
    posts = dated_posts(600).with_columns(pl.col("label").replace(MOVEMENT, "league"))
    result = ingroup.evaluate(posts, model=screen(), **options)
    found, group = (
        result.figures["methods"]["saved model"],
        result.predictions["saved model"].filter(true_label="league"),
    )
    assert "label" not in found
    assert "F1" not in result.figures["conclusion"]
    assert f"({group['flagged'].sum()} of {len(group)};" in result.figures["conclusion"]
    assert re.search(r"saved model +screening", str(result))
    assert "no error rate to quote" in ingroup.evaluate(posts, model=classifier()).figures["conclusion"]


@pytest.mark.parametrize("found", [0, 1, 2])
def test_with_rare_classes_an_interval_lies_on_both_sides_of_its_estimate(found):
    true = np.repeat(np.arange(5), [300, 2, 2, 1, 3])
    chosen = np.where(np.isin(np.arange(308), [300, 305][:found]), true, 0)
    chosen[:6] = 1
    pairs = {str(name): (chosen == name, true == name) for name in range(5)}
    f1 = macro_averages(Bootstrap.over(np.arange(308)), pairs, "label")["f1"]
    assert f1["value"] == round(metrics.f1_score(true, chosen, average="macro"), 4)
    assert f1["low"] < f1["value"] < f1["high"] - 0.05


def test_a_saved_model_is_tested_at_the_budget_that_is_asked_for():
    posts = dated_posts(600)
    usual, loose = (
        ingroup.evaluate(posts, model=screen(), **options).predictions["saved model"]["flagged"]
        for options in ({}, {"max_false_positives": 0.2})
    )
    assert loose.equals(screen().scan(posts, max_false_positives=0.2)["flagged"])
    assert loose.sum() > usual.sum()


def test_unlabelled_documents_are_learned_from_unless_they_are_like_the_tested(lessons):
    posts = dated_posts(900).with_columns(site=pl.int_range(900) % 30)
    posts = pl.concat(
        [posts, posts[:200].with_columns(pl.col("text").str.to_uppercase(), site=99, id=None)], how="vertical_relaxed"
    )
    posts = posts.with_columns(label=pl.when(pl.int_range(1100).is_in(range(0, 800, 4))).then("label"))
    result = ingroup.evaluate(posts, background=BACKGROUND)
    rows = result.predictions["linear"].join(posts.select("id", "text"), on="id")
    assert 5 <= (rows["true_label"] == MOVEMENT).sum() <= 15
    assert result.figures["methods"]["linear"]["matched"]["auc"]["value"] > 0.7
    for trained, tested in zip(lessons, rows.sort("fold").partition_by("fold"), strict=True):
        assert trained["label"].null_count() > 500
        assert not set(trained["site"]) & set(tested["site"])
        assert not set(trained["text"].str.to_uppercase()) & set(tested["text"].str.to_uppercase())


def test_coders_are_compared_with_each_other_and_with_the_model(tmp_path):
    need("krippendorff")
    import krippendorff

    corpus(noise=0).drop("label").write_csv(tmp_path / "posts.csv")
    random, true = np.random.default_rng(0), corpus(noise=0)["label"].to_numpy()
    said = {
        name: np.where(random.random(240) < 0.2, random.permutation(true), true)[:count]
        for name, count in [("ann", 240), ("bob", 200), ("cy", 90)]
    }
    rows = [(f"d{number}", name, label) for name, labels in said.items() for number, label in enumerate(labels)]
    pl.DataFrame(rows, ["id", "coder", "label"], orient="row").write_csv(tmp_path / "labels.csv")
    with pytest.warns(UserWarning, match="labels.csv|several coders"):
        result = ingroup.evaluate(tmp_path / "posts.csv", tmp_path / "labels.csv")
    coders, chosen = result.figures["coders"], result.predictions["linear"]["label"].to_numpy()
    table = [[*map(list(TOPICS).index, labels)] + [np.nan] * (240 - len(labels)) for labels in said.values()]
    assert coders["alpha"]["value"] == round(krippendorff.alpha(table, level_of_measurement="nominal"), 4)
    pairs = [(pair, *map(said.get, pair["coders"])) for pair in coders["pairs"]]
    pairs += [(pair, chosen, said[name]) for name, pair in result.figures["methods"]["linear"]["coders"].items()]
    assert len(pairs) == 6
    for pair, one, other in pairs:
        assert pair["kappa"]["value"] == round(metrics.cohen_kappa_score(one[: len(other)], other), 4)
        assert pair["kappa"]["low"] < pair["kappa"]["value"] < pair["kappa"]["high"]
    assert "Krippendorff's alpha" in str(result)


def test_agreement_on_a_few_documents_is_not_certain():
    rare, never = pl.Series(["a"] * 2 + ["b"] * 18), pl.Series(["b"] * 20)
    assert pair_agreement(rare, rare)["kappa"]["low"] < 0.8
    assert pair_agreement(rare, never)["kappa"]["high"] > 0.3
    assert pair_agreement(never, never)["kappa"]["value"] is None


def test_a_saved_model_is_not_quoted_on_documents_that_it_learned():
    model = ingroup.train(corpus(400))
    alone, beside = (ingroup.evaluate(corpus(400), model=model, method=names).figures for names in ([], ["linear"]))
    assert alone["methods"]["saved model"]["learned"] and "to quote" not in alone["conclusion"]
    assert "was trained on" in beside["conclusion"] and "to quote for linear" in beside["conclusion"]
    unseen = ingroup.evaluate(corpus(400, seed=1), model=model).figures
    assert not unseen["methods"]["saved model"]["learned"] and "to quote for saved model" in unseen["conclusion"]

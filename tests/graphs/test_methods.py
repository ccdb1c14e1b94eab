from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import run_command
from needs import need_program

import ingroup
from ingroup.model.model import from_bytes, to_bytes

FILLER = ["barn", "cove", "dune", "fern", "gate", "hill", "kiln", "lake", "mill", "pond", "reed", "well"]
ORDER = {"keepers": "sundial beats clock", "makers": "clock beats sundial"}
TOPICS = {"brass": "polished brass gnomon", "rain": "heavy rain cloud"}
RECIPES = [
    *(("words", {"learner": learner, "terms": "ngrams"}) for learner in ("c45", "nb", "knn", "svm")),
    ("words", {"learner": "c45", "terms": "ngrams", "weight": "tfidf"}),
    ("words", {"learner": "knn", "terms": "keyphrases", "keyphrases": 50, "weight": "tf", "distance": "jaccard"}),
    ("graph-knn", {"graph": "distance", "k": 5}),
    *(("hybrid", {"learner": learner}) for learner in ("c45", "nb", "svm")),
    ("hybrid", {"mining": "naive"}),
    ("hybrid", {"mining": "threshold", "graph": "simple"}),
]


def pages(seed, count):
    """Two classes that use the same words in a different order, and two topics that overlap."""
    random = Random(seed)
    for number in range(count):
        label, topics = list(ORDER)[number % 2], [topic for topic in TOPICS if random.random() < 0.4]
        sentences = [ORDER[label], *(TOPICS[topic] for topic in topics), *random.sample(FILLER, 2)]
        random.shuffle(sentences)
        yield {"id": f"page-{number}", "text": "🕰 The " + ". The ".join(sentences), "label": label, "labels": topics}


@pytest.mark.parametrize(("method", "settings"), RECIPES, ids=str)
def test_classes_and_topics_are_learned_saved_and_explained(method, settings):
    training, tests = list(pages(1, 160)), list(pages(2, 40))
    for page in training[::5]:
        page["labels"] = None
    for page in training[1::7]:
        page["label"] = None
    model = ingroup.train(training, method=method, settings=settings)
    results = from_bytes(to_bytes(model)).scan(tests, explain="all")
    for field in ("label", "labels"):
        assert np.mean([got[field] == page[field] for got, page in zip(results, tests, strict=True)]) >= 0.9
    for result, page in reversed([*zip(results, tests, strict=True)]):
        assert model.scan(page, explain="all") | {"source": None} == result | {"source": None}
        assert result["evidence"]
        for piece in result["evidence"]:
            assert page["text"][piece["start"] : piece["end"]] == piece["quote"]
            assert piece["note"].startswith(result["label"])
    assert any("beats" in piece["quote"] for result in results for piece in result["evidence"])


def test_single_words_cannot_see_order():
    model = ingroup.train(list(pages(1, 160)), method="words", target="label")
    assert model.card["held_out"]["figures"]["accuracy"]["value"] < 0.65


@pytest.mark.parametrize(("method", "settings"), RECIPES, ids=str)
def test_next_to_nothing_to_learn_from_still_gives_a_model(method, settings):
    training = [
        {"text": text, "label": label} for text, label in zip(["the", "moth", "lamp", "of"], "aabb", strict=True)
    ]
    training[1]["labels"] = ["wool"]
    result = ingroup.train(training, method=method, settings=settings).scan("the heron", explain="all")
    assert result["scores"]["a"] + result["scores"]["b"] == pytest.approx(1, abs=1e-5)


def test_the_path_through_the_tree_adds_up_to_the_score(cut):
    training = list(pages(1, 100))
    for page in training:
        page["label"] += str(len(page.pop("labels")))
    model = ingroup.train(training, method="hybrid")
    scorer = model.predictor.scorer
    scores = scorer.score(cut(training)[0]) - scorer.classifier.trees[0].log_odds[0]
    for page, result, moved in zip(training, model.scan(training, explain="all"), scores, strict=True):
        assert result["label"] == page["label"]
        assert sum(piece["weight"] for piece in result["evidence"]) == pytest.approx(
            moved[model.outputs.classes.index(page["label"])], abs=1e-4
        )
        assert all(bool(piece["quote"]) == (piece["kind"] == "test") for piece in result["evidence"])


def test_neighbours_are_named_with_what_they_share_but_never_by_an_address():
    training = list(pages(1, 30))
    training[0]["text"] += ". Purple heron. Write to ann@moth.example"
    training[2] |= {"id": "bob@moth.example", "text": training[2]["text"] + ". Green otter"}
    model = ingroup.train(training, method="graph-knn", target="label", settings={"k": 1})
    evidence = model.scan(training[0]["text"], explain="all")["evidence"]
    assert "Purple heron" in [piece["quote"] for piece in evidence]
    assert evidence[0]["note"].startswith("keepers: neighbour page-0, at distance 0.000")
    assert "neighbour #3," in model.scan(training[2]["text"], explain="all")["evidence"][0]["note"]
    assert any("keeps the id and the graph" in limit for limit in model.card["limits"])


def test_a_majority_of_neighbours_beats_the_nearest_and_nearness_settles_a_tie():
    texts = ["ant bat cat", "hen", "ant dog", "ant elk fox"]
    models = [
        ingroup.train(texts, ["near", "near", "far", "far"], method="graph-knn", settings={"k": k}) for k in (2, 3)
    ]
    assert [model.scan("ant bat cat")["label"] for model in models] == ["near", "far"]


def test_a_shared_template_and_a_class_of_four_meet_the_bound_and_the_card_says_so():
    random, words = Random(0), [one + other for one in FILLER for other in FILLER[:3]]
    template, notice = (" ".join(random.choices(words, k=150)) for _ in range(2))
    training = list(pages(1, 604))
    for page in training[:500]:
        page |= {"text": f"{template}. {page['text']}", "label": "templated"}
    for page in training[-4:]:
        page |= {"text": notice, "label": "few"}
    model = ingroup.train(training, method="hybrid", target="label")
    cut_short = " ".join(limit for limit in model.card["limits"] if "cut mining short" in limit)
    assert "'templated'" in cut_short and "'few'" in cut_short and "'keepers'" not in cut_short
    assert [result["label"] for result in model.scan(training)] == [page["label"] for page in training]


@pytest.fixture(scope="module")
def posts():
    """Each of a class's twelve words is in too few of its posts to pass the slides' rate."""
    terms = [(label, word) for word in FILLER * 9 for label in ("sun", "moon")]
    return [
        {"text": f"the {label}{word} {number}", "label": label, "site": f"site-{number // 24}"}
        for number, (label, word) in enumerate(terms)
    ]


@pytest.mark.parametrize(
    ("settings", "accuracy", "limit"),
    [({"cr_min": 1.1}, 0.5, "No subgraph passed"), ({}, 1, "was lowered"), ({"tune": True}, 1, "")],
)
def test_thresholds_are_kept_if_given_and_otherwise_found(posts, settings, accuracy, limit):
    model = ingroup.train(posts, method="hybrid", settings=settings)
    assert (
        np.mean([got["label"] == post["label"] for got, post in zip(model.scan(posts), posts, strict=True)]) == accuracy
    )
    assert limit in " ".join(model.card["limits"])
    assert "tune" not in settings or model.card["settings"]["cr_min"] < 1.1


def test_tuning_finds_t_min(posts):
    model = ingroup.train(posts, method="hybrid", settings={"mining": "naive", "tune": True})
    assert model.card["settings"]["t_min"] < 1 / 12


def svg_texts(done):
    assert done.returncode == 0, done.stderr
    return [text.text for text in ElementTree.fromstring(done.stdout).iter("{http://www.w3.org/2000/svg}text")]


def test_show_prints_and_draws_the_tree(tmp_path):
    need_program("dot")
    odd = 'a"\\N&lt;<b>'
    training = [page | {"label": page["label"].replace("makers", odd)} for page in pages(1, 60)]
    ingroup.train(training, method="hybrid").save(model := tmp_path / "tree.model")
    shown = run_command("show", model).stdout
    assert "if it has [" in shown and "(text)]" in shown and "2. Otherwise: not rain" in shown
    assert run_command("show", model, "--dot").stdout.startswith("digraph tree {")
    assert {f"{odd} (30 of 30)", "keepers (30 of 30)", "yes"} <= set(svg_texts(run_command("show", model, "--svg")))
    without = run_command("show", model, "--svg", env={"PATH": str(tmp_path), "SYSTEMROOT": "C:\\Windows"})
    assert without.returncode == 1 and "Graphviz" in without.stderr


def test_show_draws_the_graph_of_a_document(tmp_path):
    need_program("dot")
    (page := tmp_path / "page.html").write_text("<title>Moth lamps</title><p>The lamps of the lamp makers</p>")
    assert sorted(svg_texts(run_command("show", "--graph", page, "--svg"))) == [
        "lamps",
        "makers",
        "moth",
        "text",
        "text",
        "title",
    ]
    (posts := tmp_path / "posts.csv").write_text("id,text\n1,moth\n2,wool wool heron\n")
    assert "--id" in run_command("show", "--graph", posts).stderr
    drawn = run_command("show", "--graph", posts, "--id", "2", "--set", "graph=absolute", "--set", "nodes=1").stdout
    assert 'label="wool 2"' in drawn and "heron" not in drawn

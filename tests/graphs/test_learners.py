import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from needs import missing, need_program
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from ingroup.learners.bayes import naive_bayes
from ingroup.learners.c45 import c45
from ingroup.learners.tree_text import TreeText

WEKA = Path("/usr/share/java/weka.jar")


def noisy(seed, size, width, density, classes, weighted=False):
    """Rows whose class follows a few columns, and is random one time in five."""
    random = np.random.default_rng(seed)
    dense = (random.random((size, width)) < density * 2 * random.random(width)).astype(float)
    dense *= random.integers(1, 9, dense.shape) / 4 if weighted else 1
    labels = (dense[:, :25] @ random.normal(size=(min(25, width), classes))).argmax(axis=1)
    return dense, np.where(random.random(size) < 0.2, random.integers(classes, size=size), labels)


def j48(folder, dense, labels, trained, weighted):
    """Weka's number of nodes, and its predictions for every row."""
    java = need_program("java")
    if not WEKA.exists():
        missing("weka")
    header = ["@relation rows"]
    header += [f"@attribute a{column} {'numeric' if weighted else '{0,1}'}" for column in range(dense.shape[1])]
    header += [f"@attribute class {{{','.join(map(str, range(labels.max() + 1)))}}}", "@data"]
    lines = [",".join(f"{value:g}" for value in row) for row in np.column_stack([dense, labels])]
    for name, chosen in (("train.arff", lines[:trained]), ("all.arff", lines)):
        (folder / name).write_text("\n".join(header + chosen))

    def run(*options):
        command = [java, "-cp", WEKA, "weka.classifiers.trees.J48", *options]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout

    size = re.search(r"Size of the tree :\s+(\d+)", run("-t", "train.arff", "-no-cv", "-d", "tree.bin"))[1]
    predicted = re.findall(r"^\s*\d+\s+\d+:\d+\s+\d+:(\d+)", run("-l", "tree.bin", "-T", "all.arff", "-p", "0"), re.M)
    return int(size), np.array(predicted, int)


@pytest.mark.parametrize(
    ("width", "density", "classes", "weighted"),
    [(12, 0.5, 2, False), (40, 0.2, 3, False), (150, 0.04, 2, False), (60, 0.1, 7, False), (30, 0.3, 3, True)],
)
def test_c45_agrees_with_weka(width, density, classes, weighted, sparse, tmp_path):
    dense, labels = noisy(width, 2000, width, density, classes, weighted)
    size, expected = j48(tmp_path, dense, labels, 1000, weighted)
    tree = c45(sparse(dense[:1000]), labels[:1000], classes)
    predicted = tree.counts[tree.leaves(sparse(dense))].argmax(axis=1)
    assert np.mean(predicted[1000:] == expected[1000:]) >= 0.99
    assert len(tree.columns) == size > 20


def test_a_tree_may_be_deeper_than_python_recurses(sparse):
    dense = np.vstack([np.repeat(np.eye(1100, dtype=np.float32), 4, axis=0), np.zeros((5000, 1100), np.float32)])
    labels = dense.sum(axis=1).astype(int)
    tree = c45(sparse(dense), labels, 2)
    assert tree.counts[tree.leaves(sparse(dense))].argmax(axis=1).tolist() == labels.tolist()
    assert len(list(TreeText(tree, dict.fromkeys(range(1100), "x"), "ab").questions())) == 1101


def test_the_first_rule_that_fits_gives_the_verdict_of_the_tree(sparse):
    dense, labels = noisy(1, 600, 20, 0.3, 3)
    tree = c45(sparse(dense), labels, 3)
    text = TreeText(tree, {column: str(column) for column in range(20)}, "abc")
    rules = [([*map(int, re.findall(r"\[(\d+)]", rule))], rule.split(": ")[1]) for rule in text.rules()]
    assert len(rules) > 10
    for row, leaf in zip(dense, tree.leaves(sparse(dense)), strict=True):
        assert next(prediction for tests, prediction in rules if row[tests].all()) == text.prediction(leaf)


def test_a_tree_in_words(sparse):
    dense = np.repeat([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]], [8, 8, 6, 10, 10], axis=0)
    tree = c45(sparse(dense), np.repeat([0, 1, 1, 2], [8, 8, 6, 20]), 3)
    assert list(TreeText(tree, dict(enumerate(["moth", "lamp", "wool"])), ["night", "house", "other"]).questions()) == [
        "if it has [moth]:",
        "    if it has [lamp]: night (8 of 8)",
        "    else: house (8 of 8)",
        "else if it has [wool]: house (6 of 6)",
        "else: other (20 of 20)",
    ]


@pytest.mark.parametrize("reference", [BernoulliNB, MultinomialNB])
def test_naive_bayes_equals_scikit_learn(reference, sparse):
    dense, labels = noisy(2, 400, 20, 0.4, 3, weighted=reference is MultinomialNB)
    weights, bias = naive_bayes(sparse(dense), labels, 3)
    expected = reference(class_prior=(np.bincount(labels) + 1) / 403).fit(dense, labels)
    assert dense @ weights + bias == pytest.approx(expected.predict_joint_log_proba(dense))


def test_naive_bayes_never_picks_a_class_that_it_has_not_seen(sparse):
    dense, labels = noisy(3, 300, 40, 0.05, 2)
    weights, bias = naive_bayes(sparse(dense), labels, 3)
    assert (np.ones(40) @ weights + bias).argmax() != 2

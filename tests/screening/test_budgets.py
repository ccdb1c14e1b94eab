"""A model with two keys at other budgets, and on documents of other lengths, than it was trained with."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from invented import classifier, dialect_posts

import ingroup
from ingroup.model.model import from_bytes, to_bytes
from ingroup.training.length import covered_length, long_ones_keep_to


@cache
def of_posts(budget=0.005):
    rows = [{"text": text, "label": "group"} for text in dialect_posts(400, 0, member=True)]
    rows += [{"text": text, "label": "other"} for text in dialect_posts(3000, 1)]
    return ingroup.train(rows, background="other", max_false_positives=budget)


def flags(model, texts, budget=None):
    return np.array([row["flagged"] for row in model.scan(texts, "none", max_false_positives=budget)])


def test_a_larger_budget_is_spent_on_short_posts_and_keeps_every_flag():
    members, ordinary = dialect_posts(500, 2, member=True), dialect_posts(3000, 3)
    budgets = 0.002, 0.005, 0.01, 0.02, 0.05, 0.1
    found, false = (np.array([flags(of_posts(), texts, one) for one in budgets]) for texts in (members, ordinary))
    assert (found[1:] >= found[:-1]).all() and (false[1:] >= false[:-1]).all()
    assert (false.mean(axis=1) <= budgets).all() and false[4].mean() > 0.02
    assert found[4].mean() > found[1].mean() + 0.3


def test_a_budget_is_worth_the_same_in_training_and_in_a_scan():
    posts = dialect_posts(300, 2, member=True) + dialect_posts(300, 3)
    assert np.mean(flags(of_posts(0.05), posts) == flags(of_posts(), posts, 0.05)) > 0.98
    assert 0.03 < of_posts(0.05).card["held_out"]["figures"]["ordinary documents flagged"]["value"] <= 0.05


def test_a_budget_changes_no_score_of_a_post_and_survives_saving():
    posts, loose = dialect_posts(100, 2, member=True), of_posts().with_options(max_false_positives=0.05)
    assert [row["militancy"] for row in loose.scan(posts)] == [row["militancy"] for row in of_posts().scan(posts)]
    assert from_bytes(to_bytes(loose)).scan(posts) == loose.scan(posts)
    assert "alone" in loose.predictor.describe() and "alone" not in of_posts().predictor.describe()


def test_ordinary_posts_still_differ_in_militancy():
    assert np.mean([row["militancy"] > 0 for row in of_posts().scan(dialect_posts(500, 3))]) > 0.95


@pytest.mark.parametrize("budget", [0.005, 0.05])
def test_long_documents_keep_to_the_budget_of_a_model_that_saw_only_posts(budget):
    ordinary = dialect_posts(100, 4, words=4000)
    assert flags(of_posts(), ordinary, budget).mean() <= budget
    assert flags(of_posts(), dialect_posts(20, 5, words=4000, member=True), budget).mean() > 0.8
    predictor = of_posts().predictor
    no_floor = replace(predictor.curve, alone=predictor.curve.alone[:, [0, 1, 2, 3, 3]])
    free = replace(predictor, thresholds=replace(predictor.thresholds, length_cost=0.0), curve=no_floor)
    assert flags(replace(of_posts(), predictor=free), ordinary, 0.05).mean() > 0.1


def test_a_budget_that_was_measured_on_posts_is_not_spent_on_pages():
    pages = [" ".join(pair) for pair in zip(dialect_posts(200, 6, 135), dialect_posts(200, 7, 15, True), strict=True)]
    assert flags(of_posts(), pages, 0.1).sum() == flags(of_posts(), pages, 0.01).sum() <= 2


def test_a_paragraph_of_a_page_is_asked_as_much_as_the_page():
    predictor, page = of_posts().predictor, dialect_posts(1, 6, words=300)[0]
    steep = replace(predictor.thresholds, strength=np.array([0.4, 0.4, 0.4, 0.4, 50]), length_cost=0.0)
    model = replace(of_posts(), predictor=replace(predictor, thresholds=steep))
    posts = dialect_posts(100, 7, words=40, member=True)
    assert flags(model, posts).sum() > 5 and not flags(model, [f"{page}\n\n{post}" for post in posts]).any()


def test_a_few_long_documents_do_not_vouch_for_their_length():
    sizes = np.array([100] * 2000 + [5000] * 40)
    assert (covered_length(sizes, 0.005), covered_length(sizes, 0.05)) == (100, 5000)
    assert long_ones_keep_to(0.005, np.arange(2040) < 4, sizes)
    assert not long_ones_keep_to(0.005, np.arange(2040) >= 2036, sizes)


def test_a_budget_that_cannot_be_shown_or_changed_is_refused():
    with pytest.raises(ingroup.IngroupError, match=r"Give --max-false-positives 0.001 or more"):
        of_posts().scan("noon", max_false_positives=0.0001)
    with pytest.raises(ingroup.IngroupError, match="cannot change its budget"):
        classifier().scan("noon", max_false_positives=0.05)

"""Two hundred random labels, of which a handful are the group's."""

import shlex
from functools import partial

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from invented import dialect_posts
from sklearn.metrics import roc_auc_score

import ingroup
from ingroup.cli.train import train
from ingroup.review.case import as_batch
from ingroup.training.card import MORE_LABELS, SELF_TRAINED
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.self_training import self_train

spoken = partial(dialect_posts, dialect=30)


def posts(members, unlabelled_members=0, unlabelled=0, sites=0):
    sides = (members, True, "group"), (200 - members, False, "other"), (unlabelled_members, True, None)
    rows = [
        {"text": text, "label": label, "site": f"{member}-{number % sites}" if sites else None}
        for seed, (count, member, label) in enumerate([*sides, (unlabelled, False, None)])
        for number, text in enumerate(spoken(count, seed, member=member))
    ]
    return pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String)).with_columns(id=pl.int_range(pl.len()).cast(str))


def auc(model):
    rows = model.scan(spoken(200, 8, member=True) + spoken(800, 9), "none")
    return roc_auc_score(np.arange(1000) < 200, [row["militancy"] or 0 for row in rows])


@pytest.mark.parametrize(("members", "sites"), [(2, 0), (4, 0), (4, 1), (5, 2)])
def test_a_model_with_no_markers_is_given_and_says_what_it_lacks(members, sites):
    model = ingroup.train(posts(members, sites=sites), background="other")
    assert MORE_LABELS in model.card["limits"]
    assert [limit for limit in model.card["limits"] if "is ranked, but can never be flagged" in limit]
    rows = model.scan(spoken(50, 8, member=True), "all")
    assert not any(row["flagged"] for row in rows) and len({row["militancy"] for row in rows}) > 40


@pytest.mark.parametrize(("method", "sites"), [("linear", 0), ("linear", 30), ("cascade", 0)])
def test_unlabelled_posts_improve_the_ranking_and_count_in_no_figure(method, sites):
    alone, model = (
        ingroup.train(rows, method=method, background="other") for rows in (posts(10), posts(10, 250, 4750, sites))
    )
    assert auc(model) > auc(alone) + 0.05
    assert SELF_TRAINED in model.card["limits"] and SELF_TRAINED not in alone.card["limits"]
    assert model.card["training"]["counts"] == {"group": 10, "other": 190}
    assert model.card["held_out"]["figures"]["ordinary documents flagged"]["of"] <= 190


def test_unlabelled_posts_with_no_member_among_them_do_little_harm():
    alone, model = (ingroup.train(posts(30, 0, count), background="other") for count in (0, 5000))
    assert auc(model) > auc(alone) - 0.05


def test_where_the_group_is_common_few_of_its_posts_are_presumed_ordinary():
    rows = posts(80, 1200, 1800)
    taught = self_train(prepare(as_batch(rows), TrainConfig(background="other"))[0])
    presumed = taught.ids.filter(taught.presumed & (taught.targets.label == taught.background)).cast(int)
    assert presumed.is_between(200, 1399).mean() < 0.1  # of the unlabelled, 40% are members'


def test_unlabelled_posts_are_used_until_both_sides_have_enough_labels():
    assert SELF_TRAINED in ingroup.train(posts(150, 50, 950), background="other").card["limits"]


def test_a_few_posts_do_not_vouch_for_pages_that_only_mention_the_groups_subject():
    model = ingroup.train(posts(10, 250, 4750), background="other")
    pages = [f"{one} {rest}" for one, rest in zip(spoken(100, 8, member=True), spoken(100, 9, words=135), strict=True)]
    assert not any(row["flagged"] for row in model.scan(pages, "none", max_false_positives=0.05))
    assert any(row["flagged"] for row in model.scan(spoken(20, 8, words=150, member=True), "none"))


def test_train_gives_the_commands_that_get_more_labels(tmp_path):
    posts(5).write_csv(source := tmp_path / "my posts.csv")
    done = CliRunner().invoke(train, [str(source), "--background", "other", "-o", str(tmp_path / "group.model")])
    assert done.exit_code == 0 and f"ingroup review {shlex.quote(str(source))} --model" in done.output

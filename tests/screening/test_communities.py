"""People who speak of their own community are not taken for a group that speaks of little else."""

from pathlib import Path
from random import Random

import polars as pl
import pytest
from invented import dialect_posts

import ingroup
from ingroup.training.communities import COMMUNITIES

HARMLESS = Path(__file__).parents[2] / "benchmarks" / "communities.jsonl"
OURS = "our people|our faith|our children|our culture|our history|we are proud|our community|our language|our own"


def documents(count=1000):
    """A group that says "our people" in every post, against a background in which nobody does."""
    random, other = Random(0), dialect_posts(count, 1)
    group = [
        f"{text} {', '.join(random.sample(OURS.split('|'), 3))}" for text in dialect_posts(count // 4, 0, member=True)
    ]
    return pl.DataFrame({"text": group + other, "label": ["group"] * len(group) + ["other"] * len(other)})


def note_on(model):
    return [limit for limit in model.card["limits"] if "model-written" in limit]


def test_communities_are_learned_as_background_but_not_counted(monkeypatch):
    model = ingroup.train(documents(), background="other")
    assert note_on(model) and model.card["training"]["counts"] == {"group": 250, "other": 1000}
    assert model.card["held_out"]["figures"]["ordinary documents flagged"]["of"] <= 1000
    monkeypatch.setattr("ingroup.training.communities.MOST_SHARE", 0)
    without = ingroup.train(documents(), background="other")
    flags = [one.scan(HARMLESS, max_false_positives=0.05)["flagged"].sum() for one in (model, without)]
    assert flags[0] < 0.6 * flags[1]


def test_a_small_training_set_gets_few_of_them():
    (note,) = note_on(ingroup.train(documents(200), background="other"))
    assert 0 < int(note.split("from ")[1].split()[0]) < 50


def test_none_are_added_twice_or_in_another_language():
    given = pl.concat([documents(200), pl.read_ndjson(COMMUNITIES).select("text", "label").head(20)])
    assert not note_on(ingroup.train(given, background="other"))
    words = (
        pl.col("text").str.replace_many(list("aeiounrstlhdwcm"), list("аеиоунрстлхдвцм")).str.replace_all("[a-z]", "")
    )
    model = ingroup.train(documents(200).with_columns(words), background="other")
    assert not note_on(model) and "en" not in model.card["languages"]


def test_they_teach_nothing_of_numbers():
    model = ingroup.train(documents(), background="other")
    plain, dated = model.scan(["our people of the village", "our people of the village 3 2010 10 15"])
    assert dated["scores"]["group"] == pytest.approx(plain["scores"]["group"], abs=0.01)


def test_none_are_added_for_several_groups():
    label = pl.when(pl.int_range(pl.len()) < 25).then(pl.lit("second")).otherwise("label")
    assert not note_on(ingroup.train(documents(200).with_columns(label=label), background="other"))


def test_none_are_added_for_a_group_that_shares_no_words_with_them():
    rows = documents().with_columns(pl.col("text").str.replace_all(f"{OURS}|,", ""))
    assert not note_on(ingroup.train(rows, background="other"))

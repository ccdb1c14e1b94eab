"""A list that was proposed from the training documents must not flatter their held-out figures."""

import polars as pl
import pytest
from invented import dialect_posts

import ingroup


@pytest.fixture(scope="module")
def noise():
    """Both classes write alike, so there is nothing to learn."""
    return pl.DataFrame({"text": dialect_posts(600, 0, words=30), "label": ["group", "other"] * 300})


def test_markers_that_were_proposed_from_noise_predict_nothing(noise, tmp_path):
    ingroup.markers(noise, background="other").write_csv(path := tmp_path / "markers.csv")
    options = {"method": "tfidf", "background": "other", "markers": path}
    card = ingroup.train(noise, **options).card
    assert card["held_out"]["figures"]["accuracy"]["value"] < 0.58 and "swapped" in card["limits"][-1]
    assert ingroup.evaluate(noise, **options).figures["methods"]["tfidf"]["label"]["accuracy"]["value"] < 0.58


def test_a_list_from_elsewhere_is_used_as_it_is(noise, tmp_path):
    (path := tmp_path / "markers.txt").write_text("\n".join(dialect_posts(1, 1, words=60)[0].split()))
    card = ingroup.train(noise, method="tfidf", background="other", markers=path).card
    assert not any("swapped" in limit for limit in card["limits"])

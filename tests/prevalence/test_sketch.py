import numpy as np
import polars as pl
import pytest

from ingroup.prevalence.sample import has_learned
from ingroup.text.texts import Texts
from ingroup.training.sketch import agrees_with, sketch

DIGESTS = Texts.of_strings(pl.Series([f"Post {number}" for number in range(40_000)])).digests()


@pytest.mark.parametrize("learned", [200, 1000, 10_000])
def test_a_sketch_tells_a_learned_sample_but_no_single_text(learned):
    card = {"sketch": sketch(DIGESTS[:learned])}
    agree = agrees_with(card["sketch"], DIGESTS)
    assert agree[learned:].mean() == pytest.approx(0.5, abs=0.02) and agree[:learned].mean() < 0.85
    assert 4 * len(card["sketch"]) <= learned / 2
    assert has_learned(DIGESTS, np.arange(200), [{}, card])
    assert not has_learned(DIGESTS, np.arange(0, 40_000, 100), [{}, card])


def test_a_few_texts_leave_no_sketch():
    assert sketch(DIGESTS[:15]) == ""

import numpy as np
import polars as pl
import pytest

import ingroup


@pytest.fixture(scope="session")
def results():
    """Of a fair model. Ids are too long for a spreadsheet, and `true` is what a coder would say."""
    random, count = np.random.default_rng(0), 6000
    month = np.arange(count) * 4 // count
    true = random.random(count) < 0.03 + 0.04 * month
    score = 1 / (1 + np.exp(3 - 4 * true - random.normal(size=count)))
    return pl.DataFrame(
        {
            "id": [str(1_700_000_000_000_000_000 + 7_654_321_987 * number) for number in range(count)],
            "digest": [f"{number:016x}" for number in range(count)],
            "status": "scored",
            "scores": pl.DataFrame({"moth": score, "other": 1 - score}).to_struct(),
            "text": [f"Post {number}" for number in range(count)],
            "date": [f"2026-{one + 1:02}-15" for one in month],
            "true": np.where(true, "moth", "other"),
        }
    )


@pytest.fixture(scope="session")
def code():
    def code(results, size=400, seed=7):
        truth = results.unique("text").select("text", label="true")
        drawn = ingroup.draw(results, size, seed=seed)
        return drawn.drop("label").join(truth, "text", maintain_order="left")

    return code


@pytest.fixture(scope="session")
def sample(results, code):
    return code(results)

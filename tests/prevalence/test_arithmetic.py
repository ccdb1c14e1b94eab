"""What is worked out here to save slow imports agrees with the libraries."""

import numpy as np
import pytest
from scipy.stats import hypergeom
from sklearn.linear_model import LogisticRegression

from ingroup.prevalence.calibration import fit_logistic
from ingroup.prevalence.sample import hypergeometric_tail


@pytest.mark.parametrize("total", [1, 7, 300, 2_000_000])
def test_the_chance_of_an_overlap_is_hypergeometric(total):
    random = np.random.default_rng(0)
    for _ in range(50):
        marked, drawn = random.integers(total + 1), random.integers(1, min(total, 500) + 1)
        least = random.integers(drawn + 2)
        expected = hypergeom.sf(least - 1, total, marked, drawn)
        assert hypergeometric_tail(least, total, marked, drawn) == pytest.approx(expected, rel=1e-6, abs=1e-200)


@pytest.mark.parametrize("noise", [0, 3])
def test_logistic_regression_is_that_of_scikit_learn(noise):
    random = np.random.default_rng(0)
    features = random.standard_t(2, (200, 3))
    positive = features[:, 0] + noise * random.normal(size=200) > 2
    expected = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(features, positive)
    found = fit_logistic(np.column_stack([features, np.ones(200)]), positive)[0]
    assert found == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-3)

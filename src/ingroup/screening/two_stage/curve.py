"""What a stage's margins were worth on held-out documents."""

from dataclasses import dataclass

import numpy as np

from ingroup.methods.calibration import Calibrator
from ingroup.native.checks import ascending, expect, expect_array
from ingroup.native.jit import Array
from ingroup.screening.curve import place_of


@dataclass(frozen=True, eq=False)
class HeldOutCurve:
    calibrator: Calibrator  # from the signals' margins to their probabilities
    slope: float  # with the intercept, from a document's strength to the log odds that it is not background
    intercept: float
    rates: Array  # shares of ordinary documents, ascending
    thresholds: Array  # for each, the strength that flags no more than that share, with 95% confidence

    def threshold(self, budget: float) -> float:
        """For a budget that the held-out documents were too few to show, the strength that flags none of them."""
        return float(self.thresholds[place_of(budget, self.rates)])

    def probability(self, strength: Array) -> Array:
        return np.asarray((1 + np.tanh((self.slope * strength + self.intercept) / 2)) / 2)

    def check(self, background: int) -> None:
        self.calibrator.check(background)
        expect_array(self.rates, "rates of false flags", np.float64, None, low=0, high=1)
        expect_array(self.thresholds, "thresholds", np.float64, len(self.rates), low=-100, high=100)
        falling = (np.diff(self.thresholds) <= 0).all()
        expect(len(self.rates) and ascending(self.rates) and falling and self.slope > 0, "held-out curve")

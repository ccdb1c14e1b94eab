"""How a model with two keys meets each budget of false flags."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingroup.native.checks import ascending, expect, expect_array
from ingroup.native.jit import Array

ONE_KEY_FROM = 0.01  # under this budget, a flag always needs both keys


class OperatingPoint(NamedTuple):
    rise: float = 0.0  # of the strength that a passage with enough markers needs
    alone: Array | None = None  # for each length of passage, the strength that needs no markers


AS_TRAINED = OperatingPoint()


@dataclass(frozen=True, eq=False)
class BudgetCurve:
    """An operating point for each of many budgets. A larger one flags whatever a smaller one does."""

    budgets: Array  # ascending
    rises: Array  # (budgets,)
    alone: Array  # (budgets of ONE_KEY_FROM or more, lengths)

    def at(self, budget: float) -> OperatingPoint:
        row = place_of(budget, self.budgets)
        loose = row - (len(self.budgets) - len(self.alone))
        return OperatingPoint(float(self.rises[row]), self.alone[loose] if loose >= 0 else None)

    def check(self, lengths: int) -> None:
        expect_array(self.budgets, "budgets", np.float64, None, low=0, high=1)
        expect_array(self.rises, "rises of the thresholds", np.float64, len(self.budgets), low=0)
        expect_array(
            self.alone, "thresholds of one key", np.float64, int(np.sum(self.budgets >= ONE_KEY_FROM)), lengths
        )
        expect(len(self.budgets) and ascending(self.budgets), "held-out curve")


def place_of(budget: float, budgets: Array) -> int:
    """Of the largest of the ascending `budgets` that does not exceed this one, or else of the first."""
    return max(0, int(budgets.searchsorted(budget, "right")) - 1)

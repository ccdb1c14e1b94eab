"""Text about the demo's invented movement, and models trained on it, for any test."""

import tomllib
from functools import cache
from importlib.resources import files

from hypothesis import HealthCheck, settings

import ingroup
from ingroup.demo.web import BACKGROUND, training_documents

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)


@cache
def unseen(stock):
    """Sentences that no training document has."""
    stocks = tomllib.loads(files("ingroup.demo").joinpath("sentences.toml").read_text(encoding="utf-8"))
    return stocks[stock]["web"].splitlines()


def prose(stock, sentences=8):
    return " ".join(unseen(stock)[:sentences])


@cache
def classifier():
    return ingroup.train(training_documents())


@cache
def screen():
    return ingroup.train(training_documents(), background=BACKGROUND)

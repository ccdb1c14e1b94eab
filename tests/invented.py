"""Text about the demo's invented movement, and models trained on it, for any test."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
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


def dialect_posts(count, seed, words=15, member=False, dialect=150):
    """Posts in made-up words, each on one of 200 subjects. A member draws a fifth of them from a small `dialect`."""
    random, syllables = np.random.default_rng(seed), [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    stock = np.array(["".join(parts) + "th" for parts in np.random.default_rng(0).choice(syllables, (3000, 3))])
    shape, common = (count, words), np.array(["the", "and", "of", "is", "that", "with"])
    subject = random.integers(200, size=(count, 1)) * 15 + random.integers(15, size=shape)
    usual = np.where(random.random(shape) < 0.15, subject, random.integers(3000, size=shape))
    drawn = stock[np.where(random.random(shape) < 0.2 * member, random.integers(dialect, size=shape) * 20, usual)]
    drawn[:, ::3] = random.choice(common, drawn[:, ::3].shape)
    return [" ".join(row) for row in drawn]


@cache
def classifier():
    return ingroup.train(training_documents())


@cache
def screen():
    return ingroup.train(training_documents(), background=BACKGROUND)

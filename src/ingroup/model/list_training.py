"""A `tfidf` ranker from a list of markers and nothing else."""

from dataclasses import replace

import numpy as np
import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.model.fitting import Findings
from ingroup.model.heads import Heads
from ingroup.model.lesson import Lesson
from ingroup.model.methods import method_named
from ingroup.model.model import Model
from ingroup.model.targets import Outputs, Targets
from ingroup.model.training import Recipe, write_card
from ingroup.model.verdicts import Plain
from ingroup.text.familiarity import Familiarity
from ingroup.text.identify import identify
from ingroup.text.languages import UNDETERMINED
from ingroup.text.tokens import tokenize_strings

USUAL_SHARE = 0.5  # of a text's words that are function words or markers, which are all that such a model knows
LIMIT = (
    "With no documents, every marker has the same IDF, and the language is a guess from the list. "
    "To set both, train on some text of the kind that you will scan; it needs no labels."
)


def train_on_list(recipe: Recipe) -> Model:
    if recipe.method != "tfidf" or not recipe.markers or recipe.background is not None or recipe.targets:
        raise UsageError("Name an INPUT to learn from. Only --method tfidf --markers FILE, with no labels, needs none.")
    method, listed = method_named(recipe.method), tokenize_strings(["\n".join(m.phrase for m in recipe.markers)])
    codes = identify(listed).replace(UNDETERMINED, "en").to_list()
    none, nothing = np.zeros(0, np.int64), pl.Series(dtype=pl.String)
    targets, settings = Targets(Outputs([], [], False), np.zeros((0, 0))), recipe.candidates[0]
    lesson = Lesson(listed.take(none), targets, nothing, nothing, none, codes, settings, markers=recipe.markers)
    scorer = method.fit(lesson)
    if fault := getattr(scorer, "fault", None):
        raise IngroupError(fault)
    familiarity = Familiarity.learn(listed, codes, listed.lexicon.keys[np.unique(listed.word)])
    card = write_card(recipe, lesson, nothing, Findings(settings, method.ranks, False, {}, [LIMIT]), 0)
    judge = Plain(scorer, Heads.fit(np.zeros((0, 1)), targets, tune=False), None, True)
    return Model(card, replace(familiarity, usual_share=USUAL_SHARE), judge)

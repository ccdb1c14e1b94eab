"""A `tfidf` ranker from a list of markers and nothing else."""

from dataclasses import replace

import numpy as np
import polars as pl

from ingroup.errors import UsageError
from ingroup.methods.calibration import Calibrator
from ingroup.methods.registry import method_named
from ingroup.methods.targets import Outputs, Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.model.model import Model
from ingroup.model.plain import PlainPredictor
from ingroup.text.identify import identify
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.languages import UNDETERMINED
from ingroup.text.tokens import tokenize_strings
from ingroup.training.card import FitReport, write_card
from ingroup.training.config import TrainConfig

USUAL_SHARE = 0.5  # of a text's words that are function words or markers, which are all that such a model knows
LIMIT = (
    "With no documents, every marker has the same IDF, and the language is a guess from the list. "
    "To set both, train on some text of the kind that you will scan; it needs no labels."
)


def train_on_list(config: TrainConfig) -> Model:
    method = method_named(config.method)
    if method.needs_documents or not config.markers or config.background is not None or config.targets:
        raise UsageError("Name an INPUT to learn from. Only --method tfidf --markers FILE, with no labels, needs none.")
    listed = tokenize_strings(["\n".join(m.phrase for m in config.markers)])
    codes = identify(listed).replace(UNDETERMINED, "en").to_list()
    none, nothing = np.zeros(0, np.int64), pl.Series(dtype=pl.String)
    targets, settings = Targets(Outputs([], [], False), np.zeros((0, 0))), config.candidates[0]
    dataset = TrainingSet(listed.take(none), targets, nothing, nothing, none, codes, settings, markers=config.markers)
    scorer = method.fit(dataset)
    language_filter = LanguageFilter.learn(listed, codes, listed.lexicon.keys[np.unique(listed.word)])
    card = write_card(
        config, dataset, nothing, FitReport(settings, method.ranks, False, {}, [*scorer.assess(), LIMIT]), 0
    )
    predictor = PlainPredictor(scorer, Calibrator.fit(np.zeros((0, 1)), targets, tune=False), None)
    return Model(card, replace(language_filter, usual_share=USUAL_SHARE), predictor)

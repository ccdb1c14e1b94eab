"""From a batch of labelled documents to a model with its card. Every method is trained through here."""

from collections.abc import Callable
from dataclasses import replace

from ingroup.documents import Batch
from ingroup.methods.predictions import Predictor
from ingroup.methods.registry import method_named
from ingroup.methods.training_set import TrainingSet
from ingroup.model.model import Model
from ingroup.text.language_filter import LanguageFilter
from ingroup.training.card import FitReport, write_card
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.plain import fit_plain
from ingroup.training.screening import fit_screening
from ingroup.training.two_stage import fit_two_stage

FITS: dict[str, Callable[[TrainConfig, TrainingSet], tuple[Predictor, LanguageFilter, FitReport]]] = {
    "plain": fit_plain,
    "screening": fit_screening,
    "two-stage": fit_two_stage,
}
"""How each kind of predictor is trained."""

ZERO_SHOT = "Text in a language that had no labels is judged by the encoder alone, and no figure here covers it."


def train(batch: Batch, config: TrainConfig) -> Model:
    method, (dataset, codes) = method_named(config.method), prepare(batch, config)
    fit = FITS["plain" if config.background is None else method.with_background]
    with method.sharing_work():
        predictor, language_filter, report = fit(config, dataset)
    card = write_card(config, dataset, codes, report, len(batch))
    if more := [code for code in method.zero_shot_languages(report.settings) if code not in dataset.languages]:
        card |= {"languages": card["languages"] | dict.fromkeys(more, 0), "limits": [*card["limits"], ZERO_SHOT]}
    return Model(card, replace(language_filter, also=more), predictor)

"""From a batch of labelled documents to a model with its card. Every method is trained through here."""

from dataclasses import replace

import numpy as np

from ingroup.documents import Batch
from ingroup.features.embeddings.encoder import locate, open_encoder
from ingroup.features.ngrams.design import known_words
from ingroup.methods.registry import method_named
from ingroup.model.model import Model
from ingroup.model.plain import PlainPredictor
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import fold_words
from ingroup.training.card import write_card
from ingroup.training.config import TrainConfig
from ingroup.training.data import (
    prepare,
)
from ingroup.training.plain import fit_plain


def train(batch: Batch, config: TrainConfig) -> Model:
    method = method_named(config.method)
    dataset, codes = prepare(batch, config)
    candidates = config.candidates
    predictor: PlainPredictor | ScreeningPredictor
    if config.screens:
        from ingroup.training.screening import fit_screening

        predictor, language_filter, report = fit_screening(method, dataset, candidates, config.max_false_positives)
    else:
        predictor, report = fit_plain(method, dataset, candidates)
        listed = keys_of(fold_words(marker.phrase for marker in config.markers or ()))
        language_filter = LanguageFilter.learn(
            dataset.tokens, dataset.languages, np.union1d(known_words(dataset.tokens), listed)
        )
    model = Model(write_card(config, dataset, codes, report, len(batch)), language_filter, predictor)
    return with_encoder_languages(model) if "encoder" in method.settings else model


def with_encoder_languages(model: Model) -> Model:
    """The model, knowing its encoder's languages too. On the card they have no documents."""
    card = model.card
    more = [
        code for code in open_encoder(locate(card["settings"]["encoder"])).languages() if code not in card["languages"]
    ]
    limit = "Text in a language that had no labels is judged by the encoder alone, and no figure here covers it."
    card = card | {"languages": card["languages"] | dict.fromkeys(more, 0), "limits": [*card["limits"], limit]}
    return replace(model, card=card, language_filter=replace(model.language_filter, also=more)) if more else model

"""Which language a comment is in. A client that is told a score cannot see that the model was guessing."""

import numpy as np

from ingroup.model.model import Model
from ingroup.text.identify import vote, with_other_languages
from ingroup.text.keys import find
from ingroup.text.languages import UNDETERMINED
from ingroup.text.tokens import Tokens

FAMILIAR = 0.7  # the share of words, seen in training, from which a text is taken to be in one of the model's languages
UNFAMILIAR = 0.5  # below this share it is not, even if it is too short to have another language's function words


def detect_language(model: Model, tokens: Tokens) -> str:
    """One of the model's, unless the text is mostly new to the model, or partly so and has another's function words."""
    own = tuple(model.languages)
    before = tokens.texts.data[tokens.start.astype(int) - 1]  # a hashtag is in no language
    words = tokens.word[(tokens.lexicon.scripts[tokens.word] > 0) & (before != ord("#"))]
    known = np.count_nonzero(find(model.language_filter.tables[0], tokens.lexicon.keys[words]))
    codes = own if known >= FAMILIAR * len(words) else with_other_languages(own)
    winners, support = vote(tokens, codes)
    is_guess = known < UNFAMILIAR * len(words) and codes[winners[0]] in own
    return UNDETERMINED if is_guess or support[0] < 0 else codes[winners[0]]

"""Which language a comment is in. A client that is told a score cannot see that the model was guessing."""

import numpy as np

from ingroup.model.model import Model
from ingroup.text.identify import vote
from ingroup.text.keys import find
from ingroup.text.languages import UNDETERMINED, languages
from ingroup.text.tokens import Tokens

FAMILIAR = 0.7  # the share of words, seen in training, from which a text is taken to be in one of the model's languages


def detect_language(model: Model, tokens: Tokens) -> str:
    """One of the model's, unless another has more function words here and the text is mostly new to the model."""
    own = tuple(model.languages)
    words = tokens.word[tokens.lexicon.scripts[tokens.word] > 0]
    known = np.count_nonzero(find(model.language_filter.tables[0], tokens.lexicon.keys[words]))
    codes = own if known >= FAMILIAR * len(words) else (*own, *(code for code in languages() if code not in own))
    winners, support = vote(tokens, codes)
    return codes[winners[0]] if support[0] >= 0 else UNDETERMINED

"""A record of how text was handled when a model was made.

A model knows words only by their keys. If folding, tokens, keys or stems changed, it would silently know less.
"""

import hashlib
from dataclasses import dataclass
from functools import cache

from ingroup.features.ngrams.terms import bigram_keys, word_terms
from ingroup.text.keys import key_table
from ingroup.text.languages import language
from ingroup.text.lexicon import Lexicon, keys_of
from ingroup.text.stems import stem
from ingroup.text.tokens import tokenize_strings

SAMPLE = (
    "The Sundials weren't RUNNING generously: 12 h1dden skies, 3rd news; ａｂｃ ﬁne Café naïve Straße İstanbul!\n"
    "Organizations, universities and pasted communities agreed (happily, nationally) that dying emergencies lie.\n"
    "jo@mail.example @handle example.org well-known sun\u200bdial sundiаl 🌞 “Ёлки и часы” Ελλάδας שָׁלוֹם "
    "والسَّاعَةُ إلى ی ک घड़ियाँ 正午の時計 시계 นาฬิกา"
)
"""The migration from format 1 holds this text's digest."""


class TextHandlingChanged(Exception):
    """The message says what is no longer as it was."""


@dataclass(frozen=True)
class Probe:
    text: str
    language: str | None  # whose stems and stop words are probed; or else tokens, folding and keys are
    digest: str

    def check(self) -> None:
        if digest_of(self.text, self.language) != self.digest:
            raise TextHandlingChanged(f"stems {language(self.language).name}" if self.language else "reads text")


@cache
def take_probe(code: str | None = None) -> Probe:
    row = language(code or "")
    text = " ".join([SAMPLE, row.common, row.stop, row.us, row.them, row.threat, row.praise]) if code else SAMPLE
    return Probe(text, code, digest_of(text, code))


def digest_of(text: str, code: str | None) -> str:
    tokens = tokenize_strings([text], Lexicon(key_table(keys_of(["hidden"]))))
    if code:
        stemmed = stem(tokens, [code])
        arrays = [stemmed.lexicon.keys[stemmed.stem], stemmed.stop]
    else:
        keys, ngrams = tokens.lexicon.keys, word_terms("char_ngrams", tokens.lexicon)[1]
        bigrams = bigram_keys(tokens.word, tokens.marks, keys)
        arrays = [keys[tokens.word], tokens.lexicon.scripts[tokens.word], tokens.marks, bigrams, ngrams]
    return hashlib.sha256(b"".join(array.astype("<u8").tobytes() for array in arrays)).hexdigest()[:16]

"""Which language a document is in, from its script and its function words."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from ingroup.native.jit import Array, kernel, trailing_zeros
from ingroup.text.characters import script_number
from ingroup.text.keys import U64, find, key_table
from ingroup.text.languages import UNDETERMINED, language, languages
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import Tokens, fold_words

LONGEST_SAMPLE = 400  # tokens of a document that are enough to tell
SCRIPT_VOTE = 0.02  # for each word in a language's script; a function word of its own gives 1
MOST_LANGUAGES = 64
NO_LANGUAGE = (UNDETERMINED, "unknown", "unk", "none", "null", "nan")


@cache
def word_list(code: str, *lists: str) -> frozenset[str]:
    """Lists of the language table, such as "us" and "them", as folded words."""
    return frozenset(fold_words(getattr(language(code), name) for name in lists))


@cache
def function_words(codes: tuple[str, ...]) -> tuple[Array, Array]:
    """A key table of function words, and for each a bit for every language that has it."""
    bits: Counter[str] = Counter()
    for place, code in enumerate(codes):
        bits.update(dict.fromkeys(word_list(code, "common"), 1 << place))
    return key_table(keys_of(list(bits))), np.array([0, *bits.values()], U64)


def vote(tokens: Tokens, codes: tuple[str, ...]) -> tuple[Array, Array]:
    """For each document, the likeliest of these languages and its share of the votes by function words."""
    table, bits = function_words(codes)
    lexicon = tokens.lexicon
    voters = lexicon.column(("function words", codes), lambda first: bits[find(table, lexicon.keys[first:])])
    scripts = np.array([script_number(language(code).script) for code in codes], np.uint16)
    return count_votes(tokens.word, tokens.offsets, voters, lexicon.scripts, scripts)


@kernel
def count_votes(word: Array, offsets: Array, voters: Array, word_scripts: Array, scripts: Array) -> tuple[Array, Array]:
    """For each document, the place of its likeliest language, and its function words there: -1 if not in that script.

    `word` and `offsets` are as in Tokens. `voters` (words,) has a bit for each language in which a word is a function
    word. `word_scripts` (words,) and `scripts` (languages,) hold script numbers.
    """
    winners, support = np.zeros(len(offsets) - 1, np.int64), np.zeros(len(offsets) - 1, np.int64)
    own, shared = np.zeros(len(scripts), np.int64), np.zeros(len(scripts))
    for document in range(len(winners)):
        own[:], shared[:] = 0, 0.0
        for token in range(offsets[document], min(offsets[document + 1], offsets[document] + LONGEST_SAMPLE)):
            bits = voters[word[token]]
            while bits:
                own[trailing_zeros(bits)] += 1
                bits &= bits - U64(1)
            for place in range(len(scripts)):
                shared[place] += SCRIPT_VOTE * (scripts[place] == word_scripts[word[token]])
        for place in range(len(scripts)):
            if own[place] + shared[place] > own[winners[document]] + shared[winners[document]]:
                winners[document] = place
        support[document] = own[winners[document]] if shared[winners[document]] else -1
    return winners, support


def declared(tokens: Tokens) -> pl.Series:
    """The `lang` field as a bare code, so that `en-GB` is `en`."""
    return pl.Series(tokens.texts.langs, dtype=pl.String).str.to_lowercase().str.extract(r"^\s*([a-z]+)")


def as_codes(names: pl.Series, shown: pl.Series) -> pl.Series:
    """Turn declared names such as `english` and `eng` into the table's codes, by what their documents plainly show."""
    codes: dict[str, str | None] = {row.name.lower(): code for code, row in languages().items()}
    codes |= dict.fromkeys(NO_LANGUAGE)
    for name in names.filter(names.str.len_chars() > 2).unique():
        votes = Counter(shown.filter(names == name).sort())
        winners = [code for code, count in votes.most_common(2) if code and count > votes.total() / 3]
        codes.setdefault(name, winners[0] if winners else name)
    return names.replace(codes)


def likeliest_language(tokens: Tokens, codes: Sequence[str], rows: Array | None = None) -> Array:
    """For each document or each of `rows`, the place in `codes` of its text's language; ties go to the first."""
    if len(codes) < 2:
        return np.zeros(len(tokens if rows is None else rows), np.int64)
    return vote(tokens if rows is None else tokens.take(rows), tuple(codes[:MOST_LANGUAGES]))[0]


def with_other_languages(codes: Sequence[str]) -> tuple[str, ...]:
    """These codes first, so that they win ties, and then the rest of the table's."""
    return (*codes, *(code for code in languages() if code not in codes))


def are_written_in(tokens: Tokens, codes: Sequence[str]) -> Array:
    """Which documents are likelier in one of these than in any other language. Latin script alone is not enough."""
    every = with_other_languages(codes)
    winners, support = vote(tokens, every)
    latin = np.array([language(code).script == "LATIN" for code in every])[winners]
    words = np.minimum(np.diff(tokens.offsets), LONGEST_SAMPLE)
    return np.asarray((winners < len(codes)) & (support >= latin * words / 15))


def identify(tokens: Tokens) -> pl.Series:
    """Each document's language code: the declared one, or else what the text shows, or else "und".

    A close call goes to the language that is commoner in the batch, so this is for training data and for reports
    on it. A scan, whose rows may not depend on their batch, uses `likeliest_language`.
    """
    codes = tuple(languages())
    winners, support = vote(tokens, codes)
    sure = (support >= 3) & (support >= np.minimum(np.diff(tokens.offsets), LONGEST_SAMPLE) / 8)
    shown = pl.Series(codes).gather(winners).set(pl.Series(~sure), None)
    scripts = [language(code).script for code in codes]
    chief = np.array([script != "LATIN" and scripts.index(script) == place for place, script in enumerate(scripts)])
    sure |= (support >= 0) & chief[winners]  # a script alone speaks for its chief language
    counts = np.bincount(winners[sure], minlength=len(codes))
    rivals = [counts[np.array(scripts) == script].sum() for script in scripts]
    present = tuple(codes[i] for i in np.argsort(-counts, kind="stable") if counts[i] > 0.02 * rivals[i])
    found = pl.Series([UNDETERMINED]).new_from_index(0, len(tokens))
    if sure.sum() > 0.1 * len(tokens):
        likeliest, evidence = vote(tokens, present)
        found = pl.Series([*present, UNDETERMINED]).gather(np.where(evidence >= 0, likeliest, len(present)))
        clear = sure & (support >= 8)
        found = pl.Series(codes).gather(winners).zip_with(pl.Series(clear), found)
    return as_codes(declared(tokens), shown).fill_null(found)

"""What the search index holds of a text. Texts and queries are cut and folded as the models do it."""

from functools import cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ingroup.model.results import list_column
from ingroup.native.jit import Array
from ingroup.text.identify import word_list
from ingroup.text.languages import UNDETERMINED, languages
from ingroup.text.tokens import Tokens

LEAST_SURE = 2  # distinct function words, below which a text may be in any language
LEAST_FOREIGN = 3  # those that show a second language in a text


def indexed_words(tokens: Tokens) -> pl.Series:
    """Each token's folded word. Numbers and handles, which folding blurs, stay as they were written."""
    folded = pl.Series(tokens.lexicon.words(), dtype=pl.String)
    blurred = np.flatnonzero(folded.str.contains("[0@]").to_numpy()[tokens.word])
    words = folded.gather(tokens.word)
    if len(blurred):
        written = pl.Series(tokens.texts.quotes(tokens.start[blurred], tokens.end[blurred]))
        words = words.scatter(blurred, written.str.to_lowercase())
    return words


def entries(tokens: Tokens) -> pl.DataFrame:
    """For each text, its `words` and the `languages` that it may be in, each joined by spaces."""
    words = list_column(indexed_words(tokens), tokens.row_ids(), np.arange(len(tokens)))
    return pl.DataFrame({"words": words, "languages": possible_languages(tokens)}).select(pl.all().list.join(" "))


def vocabulary(tokens: Tokens) -> pl.DataFrame:
    """Each distinct `word` of letters, in order, with one `spelling` of it."""
    places = np.full(len(tokens.lexicon), -1)
    places[tokens.word] = np.arange(len(tokens.word))
    words = pl.DataFrame({"word": pl.Series(tokens.lexicon.words(), dtype=pl.String), "place": places})
    words = words.filter(pl.col("place") >= 0, pl.col("word").str.contains(r"^[\p{L}\p{M}]+$")).sort("word")
    places = words["place"].to_numpy()
    spellings = pl.Series(tokens.texts.quotes(tokens.start[places], tokens.end[places]), dtype=pl.String)
    return words.select("word", spelling=spellings.str.normalize("NFKC").str.to_lowercase())


@cache
def function_words() -> tuple[pl.Series, Array, Array]:
    """Every language's commonest words, and (words, languages) tables of where each is common, or a stop word."""
    words = sorted(frozenset().union(*(word_list(code, "common") for code in languages())))
    common, stop = (
        np.array([[word in word_list(code, *names) for code in languages()] for word in words])
        for names in (["common"], ["common", "stop"])
    )
    return pl.Series(words), common, stop


def possible_languages(tokens: Tokens) -> pl.Series:
    """For each text, every language that its function words speak for, or "und" if it has too few to tell.

    One best guess would not do: it is often wrong for a short text, and a long one may be in several languages.
    """
    words, common, stop = function_words()
    places = pl.Series(tokens.lexicon.words(), dtype=pl.String).replace_strict(words, range(len(words)), default=-1)
    columns = places.to_numpy()[tokens.word]
    rows, columns = tokens.row_ids()[columns >= 0], columns[columns >= 0]
    used = csr_array((np.ones(len(rows), bool), (rows, columns)), (len(tokens), len(words))).astype(np.int32)
    votes = used @ common
    most = votes.max(axis=1, keepdims=True)
    used.data[stop[used.indices, np.repeat(votes.argmax(axis=1), np.diff(used.indptr))]] = 0
    possible = ((3 * votes >= 2 * most) & (most >= LEAST_SURE)) | (used @ common >= LEAST_FOREIGN)
    rows, codes = np.nonzero(np.hstack([possible, most < LEAST_SURE]))
    return list_column(pl.Series([*languages(), UNDETERMINED]).gather(codes), rows, np.arange(len(tokens)))

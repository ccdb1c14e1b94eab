"""Build the table of English words that marker discovery uses: python starter/dictionary.py CORPORA WORDNET

WORDNET is the folder of WordNet 3.0's database, which Debian's wordnet-base puts in /usr/share/wordnet.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from corpus import read
from wordnet import WordNet

from ingroup.features.markers.dictionary import KINDS, TABLE, truncated
from ingroup.text.lexicon import keys_of
from ingroup.text.stems import stem_words
from ingroup.text.tokens import tokenize_strings

MEASURED = ("voice", "news_about", "speeches")  # sets that markers are measured on; `militancy` is part of `voice`
SHINGLE = 8  # words in a row that make a document a repeat
LEAST_DOCUMENTS = 5


def words_of(texts: pl.Series) -> pl.DataFrame:
    """A row for each folded word of each text."""
    tokens = tokenize_strings(texts)
    return pl.DataFrame({"row": tokens.row_ids(), "word": pl.Series(tokens.lexicon.words()).gather(tokens.word)})


def shingles(texts: pl.Series) -> pl.DataFrame:
    words = words_of(texts).filter(pl.col("word").str.contains("^[a-z]+$")).with_columns(pl.col("word").hash())
    run = pl.struct(pl.col("word").shift(-place).alias(str(place)) for place in range(SHINGLE)).hash()
    return words.with_columns(shingle=run).filter(pl.col("row") == pl.col("row").shift(1 - SHINGLE))


def ordinary(corpora: Path) -> pl.DataFrame:
    """The `train` rows, but for any that shares a run of words with a set that markers are measured on."""
    documents = read(corpora, "ordinary").filter(split="train").with_row_index("row")
    measured = shingles(pl.concat(read(corpora, name)["text"] for name in MEASURED))
    repeats = shingles(documents["text"]).join(measured, "shingle", "semi")["row"].unique()
    print(f"Left out {len(repeats):,} of {len(documents):,} documents.")
    return documents.filter(~pl.col("row").is_in(repeats.to_list()))


def frequencies(documents: pl.DataFrame) -> pl.DataFrame:
    """Each source counts alike in a word's rate, so that chat weighs as much as news."""
    uses = words_of(documents["text"])
    uses = uses.with_columns(source=documents["source"].gather(uses["row"]))
    uses = uses.with_columns(share=1 / pl.len().over("source") / documents["source"].n_unique())
    counts = uses.group_by("word").agg(rate=pl.col("share").sum(), documents=pl.col("row").n_unique())
    return counts.filter(pl.col("documents") >= LEAST_DOCUMENTS).sort("word")


def main(corpora: Path, folder: Path) -> None:
    wordnet, common = WordNet(folder), frequencies(ordinary(corpora))
    rare = sorted(wordnet.words() - set(common["word"]), key=lambda word: (len(word), word))
    words = [*common["word"], *rare]
    shares = [wordnet.shares(word) for word in words]
    table = pl.DataFrame(
        {
            "key": truncated(keys_of([*common["word"], *stem_words(rare, "en")])),
            "zipf": np.append(np.round(10 * (np.log10(common["rate"]) + 9)), np.zeros(len(rare))).astype(np.uint8),
            "defined": [bool(share) for share in shares],
            **{kind: np.array([round(10 * share.get(kind, 0)) for share in shares], np.uint8) for kind in KINDS},
        }
    )
    table.unique("key", keep="first").sort("key").write_parquet(TABLE, compression_level=19, statistics=False)
    print(f"Wrote {len(common):,} common words and {len(rare):,} rare ones in {TABLE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))

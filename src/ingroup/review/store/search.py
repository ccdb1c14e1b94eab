"""The index of the words of a case's texts."""

from collections.abc import Iterable, Sequence

import numpy as np

from ingroup.native.jit import Array
from ingroup.review.store.table import Table


class SearchIndex(Table):
    SCHEMA = "CREATE VIRTUAL TABLE words USING fts5(folded, content='', columnsize=0, tokenize='porter ascii');"

    def add(self, first: int, words: Iterable[str]) -> None:
        """The words of each text, from the text with this number on."""
        self.database.write("INSERT INTO words (rowid, folded) VALUES (?, ?)", enumerate(words, first))

    def find(self, phrases: Sequence[str], most: int) -> Array:
        """The numbers of the first texts that hold every phrase. None of it is taken as FTS5's syntax."""
        quoted = " ".join('"' + phrase.replace('"', '""') + '"' for phrase in phrases)
        statement = "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)"
        return np.fromstring(self.database.value(statement, quoted, most) or "", np.int64, sep=",")

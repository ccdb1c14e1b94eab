"""The index of the words of a case's texts."""

import json
from collections.abc import Collection, Iterable

import numpy as np

from ingroup.native.jit import Array
from ingroup.review.search.entries import entries, vocabulary
from ingroup.review.search.query import ANY, Term, parse
from ingroup.review.store.table import Table
from ingroup.text.tokens import Tokens, tokenize_strings

TEXTS_AT_ONCE = 2000


class SearchIndex(Table):
    """Words are indexed as they fold, not by their stems: a query is widened to the forms in `vocabulary`."""

    SCHEMA = """
    CREATE VIRTUAL TABLE words USING fts5(folded, languages, content='', columnsize=0, tokenize='ascii');
    CREATE TABLE vocabulary (word TEXT, spelling TEXT, PRIMARY KEY (word, spelling)) WITHOUT ROWID;
    """

    def upgrade(self) -> None:
        self.database.script(f"DROP TABLE words; {self.SCHEMA}")
        for first in range(1, self.database.value("SELECT coalesce(max(number), 0) FROM texts") + 1, TEXTS_AT_ONCE):
            statement = "SELECT text FROM texts WHERE number >= ? ORDER BY number LIMIT ?"
            self.add(first, tokenize_strings(text for (text,) in self.database.query(statement, first, TEXTS_AT_ONCE)))

    def add(self, first: int, tokens: Tokens) -> None:
        """The words of each text, from the text with this number on."""
        rows = entries(tokens).with_row_index(offset=first).iter_rows()
        self.database.write("INSERT INTO words (rowid, folded, languages) VALUES (?, ?, ?)", rows)
        self.database.write("INSERT OR IGNORE INTO vocabulary VALUES (?, ?)", vocabulary(tokens).iter_rows())

    def starting_with(self, beginnings: Collection[str]) -> list[tuple[str, str]]:
        statement = """SELECT word, spelling FROM json_each(?)
        CROSS JOIN vocabulary ON word >= value AND word < value || char(0x10FFFF)"""
        return self.database.query(statement, json.dumps(list(beginnings)))

    def terms(self, query: str) -> list[Term]:
        return parse(query, self.starting_with)

    def find(self, query: str) -> Array:
        """The numbers of the texts that hold every term. None of it is taken as FTS5's syntax."""
        if not (terms := self.terms(query)):
            return np.zeros(0, np.int64)
        statement = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        found = self.database.value(statement, " AND ".join(map(expression, terms)))
        return np.fromstring(found or "", np.int64, sep=",")


def expression(term: Term) -> str:
    parts = []
    for code, forms in term.forms.items():
        phrases = any_of(" ".join([*term.leading, form]) for form in forms)
        parts.append(f"folded: {phrases}" + ("" if code == ANY else f" AND languages: {any_of([code])}"))
    return f"({' OR '.join(parts)})"


def any_of(phrases: Iterable[str]) -> str:
    return "(" + " OR ".join('"' + phrase.replace('"', '""') + '"' for phrase in phrases) + ")"

"""Dependency parses from spaCy, as arcs between our own tokens. Each text is parsed once."""

import re
import threading
import unicodedata
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.errors import IngroupError, require
from ingroup.native.jit import Array
from ingroup.text.characters import BLOCK, SENTENCE
from ingroup.text.folding import LONGEST_WORD
from ingroup.text.languages import UNDETERMINED, language
from ingroup.text.tokens import Tokens

UNUSED = ["attribute_ruler", "lemmatizer", "morphologizer", "ner", "senter", "tagger"]
LONGEST_PIECE = 400  # tokens given to the parser at once
LONGEST_GAP = 6  # characters of punctuation between two of them
MOST_ARCS = 10_000_000  # in the cache, at 12 bytes each
ENTRY_COST = 25  # what keeping a parse costs beyond its arcs, in arcs
SPACES = re.compile(r"\s+")


def choose_parsers(codes: Sequence[str], named: str) -> list[str]:
    """A parser for each language: the one named for all of them, or else the "installed" one for each."""
    if named != "installed":
        return [str(Path(named).resolve()) if Path(named).is_dir() else named] * len(codes)
    installed = require("spacy.util", "syntax").get_installed_models()
    installed = sorted(installed, key=lambda name: (name[-2:] != "sm", name))
    chief = next((code for code in codes if code != UNDETERMINED), UNDETERMINED)
    return [installed_parser(chief if code == UNDETERMINED else code, installed) for code in codes]


def installed_parser(code: str, installed: list[str]) -> str:
    prefix = "nb" if code == "no" else code
    if found := next((name for name in installed if name.startswith(f"{prefix}_")), None):
        return found
    usual = f"{prefix}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"
    advice = f"If spaCy has one, install it with `python -m spacy download {usual}`. " * (code != UNDETERMINED)
    raise IngroupError(
        f"The usage model needs a dependency parser for the documents' language ({language(code).name}), and none is "
        f"installed. {advice}Name any spaCy pipeline or its folder with --set parser=NAME, or use --method tfidf or "
        "svm-tfidf, which need none."
    )


@cache
def load_parser(name: str) -> Any:
    spacy = require("spacy", "syntax")
    # spaCy would import any package at all, and the name may come from a stranger's model file.
    if name not in spacy.util.get_installed_models() and not (Path(name) / "config.cfg").is_file():
        raise IngroupError(
            f"The parser {name!r} is neither an installed spaCy pipeline nor the folder of one. "
            f"Check the name, or run: python -m spacy download {Path(name).name}"
        )
    parser = spacy.load(Path(name) if Path(name).is_dir() else name, exclude=UNUSED)
    if "parser" not in parser.pipe_names:
        raise IngroupError(
            f"The spaCy pipeline {name!r} has no dependency parser. Name another with --set parser=NAME."
        )
    return parser


def relations(name: str) -> list[str]:
    """The relations that a parser gives, in the order that its arcs number them."""
    return list(load_parser(name).get_pipe("parser").labels)


class Parses:
    """The latest parses, by parser and digest."""

    def __init__(self, room: int) -> None:
        self.room, self.lock = room, threading.Lock()
        self.cached: OrderedDict[tuple[str, str], Array] = OrderedDict()

    def of(self, tokens: Tokens, name: str) -> list[Array]:
        """For each document, rows of a dependent, its head and their relation. Its first token is 0."""
        keys = [(name, digest) for digest in tokens.texts.digests()]
        with self.lock:
            missing = {key: row for row, key in enumerate(keys) if key not in self.cached}
            for key, arcs in zip(missing, parse(tokens, list(missing.values()), name), strict=True):
                self.cached[key] = arcs
                self.room -= len(arcs) + ENTRY_COST
            found = [self.cached[key] for key in keys]
            while self.room < 0:
                self.room += len(self.cached.popitem(last=False)[1]) + ENTRY_COST
        return found


PARSES = Parses(MOST_ARCS)


def parse(tokens: Tokens, rows: list[int], name: str) -> list[Array]:
    parser = load_parser(name)
    numbers = {parser.vocab.strings[relation]: number for number, relation in enumerate(relations(name))}
    found = {row: [np.zeros((0, 3), np.int32)] for row in rows}
    with parser.memory_zone():  # or else it keeps every word that it meets
        parsed = parser.pipe((piece for row in rows for piece in pieces(tokens, row)), as_tuples=True, batch_size=32)
        for document, (row, first, starts, ends) in parsed:
            found[row].append(arcs_of(document, starts, ends, numbers) + np.array([first, first, 0], np.int32))
    return [np.concatenate(found[row]) for row in rows]


def cuts(marks: Array) -> list[int]:
    """Where pieces begin: at each block, and in a long block at a sentence if there is one."""
    places = [0]
    for end in [*np.flatnonzero(marks & BLOCK)[1:].tolist(), len(marks)]:
        while end - places[-1] > LONGEST_PIECE:
            sentences = np.flatnonzero(marks[places[-1] : places[-1] + LONGEST_PIECE] & SENTENCE)
            places.append(places[-1] + (int(sentences.max(initial=0)) or LONGEST_PIECE))
        places += [end] * (end > places[-1])
    return places


def pieces(tokens: Tokens, row: int) -> Iterator[tuple[str, tuple[int, int, Array, Array]]]:
    """A document as tidy pieces of bounded length, each with its first token and where its tokens start and end."""
    own = slice(*tokens.offsets[row : row + 2])
    starts, ends = tokens.start[own], tokens.end[own]
    stops = np.append(starts[1:], tokens.texts.ends[row])
    for first, last in pairwise(cuts(tokens.marks[own])):
        words = tokens.texts.quotes(starts[first:last], ends[first:last])
        gaps = tokens.texts.quotes(ends[first:last], stops[first:last])
        parts = [
            part
            for word, gap in zip(words, gaps, strict=True)
            for part in (unicodedata.normalize("NFKC", word[:LONGEST_WORD]), SPACES.sub(" ", gap)[:LONGEST_GAP])
        ]
        bounds = np.cumsum([0, *map(len, parts)])
        yield "".join(parts), (row, first, bounds[:-1:2], bounds[1::2])


def arcs_of(document: Any, starts: Array, ends: Array, numbers: dict[int, int]) -> Array:
    """Each of the parser's tokens stands for the last of ours that it overlaps. Punctuation overlaps none."""
    table = document.to_array(["IDX", "LENGTH", "HEAD", "DEP"])
    begins, lengths, steps = table[:, :3].astype(np.int64).T
    ours = np.searchsorted(starts, begins + lengths) - 1
    ours = np.where(ends[ours] > begins, ours, -1)
    heads = ours[np.arange(len(ours)) + steps]
    arcs = np.column_stack([ours, heads, [numbers.get(relation, -1) for relation in table[:, 3].tolist()]])
    return np.asarray(arcs[(arcs >= 0).all(axis=1) & (ours != heads)], np.int32)

"""Spans of tokens as sentences for an encoder to read."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from ingroup.native.jit import Array, inlined, kernel
from ingroup.text.characters import (
    BLOCK,
    PAUSE,
    QUOTATION_MARK,
    SENTENCE,
    STOPS,
    fold_character,
    is_optional_mark,
    script_name,
)
from ingroup.text.folding import LONGEST_WORD
from ingroup.text.tokens import Spans, Tokens

SHORTEST, LONGEST = 8, 60  # tokens
WIDEST_GAP = 4  # between two sentences that are read as one, and of the punctuation that is read between two words
ENDING = re.compile(b"|".join(re.escape(stop.encode()) for stop in STOPS) + b"|")


def sentences(tokens: Tokens, spans: Spans) -> tuple[Spans, Array]:
    """Sentences that cover each span and depend on nothing outside it, and the span of each."""
    first, last, row_ids = cut_sentences(tokens.marks, tokens.start, tokens.end, spans.first, spans.last).T.copy()
    return Spans(first, last), row_ids


@inlined
def sentence_end(marks: Array, start: Array, end: Array, first: int, limit: int) -> int:
    """A very short sentence, such as "Mr.", runs on into the next, and a very long one is cut at a pause."""
    pause = first + LONGEST * 2 // 3
    for token in range(first + 1, limit):
        runs_on = token - first < SHORTEST and 0 <= np.int64(start[token]) - end[token - 1] <= WIDEST_GAP
        if marks[token] & SENTENCE and (marks[token] & (BLOCK | QUOTATION_MARK) or not runs_on):
            return token
        if token - first == LONGEST:
            return pause
        if marks[token] & PAUSE and LONGEST // 3 <= token - first <= LONGEST - SHORTEST:
            pause = token
    return limit


@kernel
def cut_sentences(marks: Array, start: Array, end: Array, begins: Array, ends: Array) -> Array:
    """(sentences, 3): the first token, the token just past it, and the span among `begins:ends` (spans,).

    `marks`, `start` and `end` are as in Tokens.
    """
    found, count = np.empty((np.sum(ends - begins), 3), np.int64), 0
    for span in range(len(begins)):
        first = begins[span]
        while first < ends[span]:
            last = sentence_end(marks, start, end, first, ends[span])
            found[count, 0], found[count, 1], found[count, 2] = first, last, span
            first, count = last, count + 1
    return found[:count]


def plain_texts(tokens: Tokens, spans: Spans, across_quotations: bool = True) -> list[str]:
    """Each span in lower case and without disguises, handles or addresses.

    A passage may run `across_quotations` that were taken out, which are then shown as empty. A sentence ends at one.
    """
    read_gap = marked_gap if across_quotations else plain_gap
    texts, folded, found = tokens.texts, lru_cache(None)(tokens.lexicon.spell), []
    for first, last in zip(spans.first.tolist(), spans.last.tolist(), strict=True):
        start, end = tokens.start[first:last], tokens.end[first:last]
        words = map(plain_word, texts.quotes(start, end), map(folded, tokens.word[first:last].tolist()))
        ending = ENDING.findall(texts.data[end[-1] : end[-1] + WIDEST_GAP].tobytes())[0].decode()
        gaps = map(read_gap, [*texts.quotes(end[:-1], start[1:]), ending])
        found.append("".join(word + gap for word, gap in zip(words, gaps, strict=True)))
    return found


def plain_word(written: str, folded: str) -> str:
    """Accents and numbers stay, which folding would take and the encoder needs. Mixed scripts and digits do not."""
    if written.isascii() and written.isalpha():
        return written.lower()[:LONGEST_WORD]
    word = visible(written)[:LONGEST_WORD]
    disguised = len(set(map(script_name, word))) > 1 and "0" not in folded
    return unicodedata.normalize("NFC", folded) if disguised or folded == "@" else word


def plain_gap(written: str) -> str:
    return written if written == " " else re.sub(r"\s+", " ", visible(written))[:WIDEST_GAP]


def marked_gap(written: str) -> str:
    """A gap holds words only where a quotation was taken out."""
    if written == " ":
        return written
    gap = re.sub(r"[\s\x00-\x1f]+", " ", visible(written))
    return ' "" ' if re.search(r"[^\W_]", gap) else gap[:WIDEST_GAP]


def visible(text: str) -> str:
    return "".join(filter(is_visible, unicodedata.normalize("NFKC", text).lower()))


@lru_cache(4096)
def is_visible(character: str) -> bool:
    return bool(fold_character(character)) and not is_optional_mark(character)

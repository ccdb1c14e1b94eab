"""Whether a model can read a text at all: its script, and its share of known words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array, inlined, kernel
from ingroup.text.characters import SENTENCE, script_number
from ingroup.text.identify import are_written_in, word_list
from ingroup.text.keys import find, key_table
from ingroup.text.languages import language, languages
from ingroup.text.lexicon import Lexicon, keys_of
from ingroup.text.quoted_lines import next_marked
from ingroup.text.tokens import Spans, Tokens

# Kinds of word: no word at all; a function word of a known language; seen in training; new;
# a function word of another language; in another script.
NONE, NATIVE, KNOWN, NEW, FOREIGN, ALIEN = range(6)
# Grades of a span.
ACCEPTED, NO_WORDS, UNKNOWN_LANGUAGE, UNCERTAIN = range(4)
BENEFIT_OF_DOUBT = np.array([ACCEPTED, NO_WORDS, UNKNOWN_LANGUAGE, ACCEPTED], np.uint8)

EVERYDAY_RATE = 1e-4  # a word this frequent in training is not foreign, whichever language also has it
EVERYDAY_SCRIPT = 0.01
FEWEST_WORDS = 4  # that can show the language of a sentence


@dataclass(frozen=True, eq=False)
class LanguageFilter:
    known: Array  # keys of words
    native: Array
    foreign: Array
    scripts: Array
    usual_share: float  # of known words in the training text
    also: list[str] = field(default_factory=list)  # languages that an encoder reads, though training had none

    @classmethod
    def learn(cls, tokens: Tokens, codes: Sequence[str], known: Array) -> "LanguageFilter":
        """`tokens` is text in the languages `codes`, and `known` the keys of the words that the model may hold."""
        lexicon = tokens.lexicon
        rates = np.bincount(tokens.word, minlength=len(lexicon)) * (lexicon.scripts > 0)
        rates = rates / max(rates.sum(), 1)
        native = keys_of(sorted({word for code in codes for word in word_list(code, "common")}))
        every = keys_of(sorted({word for code in languages() for word in word_list(code, "common")}))
        foreign = np.setdiff1d(every, np.concatenate([native, lexicon.keys[rates >= EVERYDAY_RATE]]))
        used = np.flatnonzero(np.bincount(lexicon.scripts, rates) >= EVERYDAY_SCRIPT)
        rows = [language(code) for code in codes]
        named = [script_number(name) for row in rows for name in [row.script, *row.unspaced[:3]]]
        scripts = np.union1d(used, named).astype(np.uint16)
        return cls(np.sort(known), native, foreign, scripts, float(rates[np.isin(lexicon.keys, known)].sum()))

    @cached_property
    def tables(self) -> tuple[Array, Array, Array]:
        return key_table(self.known), key_table(self.foreign), key_table(self.native)

    def lexicon(self) -> Lexicon:
        return Lexicon(self.tables[0])

    def skip_reasons(self, tokens: Tokens, spans: Spans) -> Array:
        """ACCEPTED, NO_WORDS or UNKNOWN_LANGUAGE for each span."""
        return BENEFIT_OF_DOUBT.take(self.grade(tokens, spans))

    def grade(self, tokens: Tokens, spans: Spans) -> Array:
        """The same, but UNCERTAIN for a span that shows no language plainly, such as a few words or a list of names."""
        grades = grade_spans(tokens.word, spans.first, spans.last, self.kinds(tokens.lexicon), self.usual_share)
        if self.also and len(rejected := np.flatnonzero(grades == UNKNOWN_LANGUAGE)):
            grades[rejected[are_written_in(tokens.excerpt(spans.take(rejected)), self.also)]] = ACCEPTED
        return grades

    def known_sentences(self, tokens: Tokens, spans: Spans) -> tuple[Spans, Array]:
        """The runs of sentences in a known language within spans that are not, and the span of each."""
        first, last, span_ids = find_known_sentences(tokens.word, tokens.marks, *spans, self.kinds(tokens.lexicon))
        return Spans(first, last), span_ids

    def kinds(self, lexicon: Lexicon) -> Array:
        return lexicon.column(self, lambda first: self.word_kinds(lexicon.keys[first:], lexicon.scripts[first:]))

    def word_kinds(self, keys: Array, scripts: Array) -> Array:
        kinds = np.full(len(keys), NEW, np.uint8)
        for kind, table in zip((KNOWN, FOREIGN, NATIVE), self.tables, strict=True):
            kinds[find(table, keys) > 0] = kind
        kinds[(scripts != self.scripts[:, None]).all(axis=0)] = ALIEN
        kinds[scripts == 0] = NONE
        return kinds

    def check(self) -> None:
        for keys in (self.known, self.native, self.foreign):
            expect_array(keys, "known words", np.uint64, None)
        expect_array(self.scripts, "scripts", np.uint16, None, low=1)
        expect(0 <= self.usual_share <= 1.001, "share of known words")
        expect(len(languages().keys() & self.also) == len(self.also), "languages of the encoder")


@kernel
def grade_spans(word: Array, first: Array, last: Array, kinds: Array, usual_share: float) -> Array:
    """The grade of each span `first:last` (spans,) of `word` (tokens,), from the `kinds` (words,) of its words."""
    grades, counts = np.empty(len(first), np.uint8), np.zeros(6, np.int64)
    for span in range(len(first)):
        counts[:] = 0
        for token in range(np.uint64(first[span]), np.uint64(last[span])):
            counts[kinds[word[token]]] += 1
        words = last[span] - first[span] - counts[NONE]
        known = (counts[NATIVE] + counts[KNOWN]) / max(words * usual_share, 1e-9)
        other_script = counts[ALIEN] > 0.7 * words
        other_language = counts[FOREIGN] > max(1, counts[NATIVE], words / 20) and known < 0.7
        nothing_known = words >= 12 and known < 0.2 and counts[NATIVE] < words / 15
        plain = words >= 15 and known >= 0.7 and counts[NATIVE] > max(2 * counts[FOREIGN], words / 8)
        foreign = other_script or other_language or nothing_known
        grades[span] = NO_WORDS if words == 0 else UNKNOWN_LANGUAGE if foreign else ACCEPTED if plain else UNCERTAIN
    return grades


@inlined
def is_known_sentence(word: Array, first: int, last: int, kinds: Array) -> bool:
    """No word is foreign, one is native, and few are new."""
    words = native = new = 0
    for token in range(np.uint64(first), np.uint64(last)):
        kind = kinds[word[token]]
        if kind >= FOREIGN:
            return False
        words, native, new = words + (kind != NONE), native + (kind == NATIVE), new + (kind == NEW)
    return native > 0 and words >= max(FEWEST_WORDS, 4 * new)


@kernel
def find_known_sentences(
    word: Array, marks: Array, first: Array, last: Array, kinds: Array
) -> tuple[Array, Array, Array]:
    """The arguments are as for `grade_spans`. Gives each run's first token, the token just past it, and its span."""
    found, count = np.empty((3, len(word) // FEWEST_WORDS + 1), np.int64), 0
    for span in range(len(first)):
        start = first[span]
        while start < last[span]:
            stop = next_marked(marks, start + 1, last[span], SENTENCE)
            if is_known_sentence(word, start, stop, kinds):
                if not (count and found[1, count - 1] == start and found[2, count - 1] == span):
                    found[0, count], found[2, count], count = start, span, count + 1
                found[1, count - 1] = stop
            start = stop
    return found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy()

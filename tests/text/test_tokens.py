import re
import subprocess
import sys
from functools import reduce
from operator import or_

import numpy as np
import polars as pl
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st
from invented import seeded

from ingroup.text import digests
from ingroup.text.characters import BLOCK, GAP, KINDS, PAUSE, QUOTATION_MARK, SENTENCE
from ingroup.text.keys import key_table
from ingroup.text.lexicon import Lexicon, keys_of
from ingroup.text.passages import LONGEST_WHOLE, PASSAGE, passages
from ingroup.text.tokens import fold_words, tokenize_strings


def written(text):
    tokens = tokenize_strings([text])
    return [tokens.quote(at, at + 1) for at in range(len(tokens.word))]


@pytest.mark.parametrize(
    ("variant", "plain"),
    [
        ("CLOCK", "clock"),
        ("ᴄʟᴏᴄᴋ", "clock"),
        ("ｃｌｏｃｋ", "clock"),
        ("𝐜𝐥𝐨𝐜𝐤", "clock"),
        ("ⓒⓛⓞⓒⓚ", "clock"),
        ("cl\u200bo\u00adc\u2060k", "clock"),
        ("сlосk", "clock"),  # Cyrillic с and о
        ("ТІМЕd", "timed"),
        ("чacы", "часы"),  # Latin a and c
        ("ho\u0302tel", "hôtel"),
        ("мои\u0306", "мой"),
        ("السَّاعَـــةُ", "الساعه"),
        ("أحمد", "احمد"),
        ("שָׁעוֹן", "שעון"),
        ("STRAẞE", "strasse"),
        ("room 417", "room ٩٠٢"),
    ],
)
def test_spellings_fold_to_the_plain_word(variant, plain):
    assert fold_words([variant]) == fold_words([plain])


@pytest.mark.parametrize("word", ["сор", "мой", "рассвет", "सूरज", "हिन्दी", "ساعت", "گچپژ", "سؤال"])
def test_real_words_stay_intact(word):
    assert fold_words([word]) == [word]


def test_words_are_cut_in_every_script():
    assert written("don't re-wind 日晷很好 می\u200cرود ☀️x") == [
        *["don", "t", "re", "wind", "日", "晷", "很", "好", "می\u200cرود", "☀️", "x"]
    ]


def test_text_is_read_whole_after_only_some_characters_were_learned():
    program = (
        "from ingroup.text.tokens import Lexicon, fold_words; Lexicon().add(['1']);"
        "assert fold_words(['sun \\u0447\\u0430\\u0441 ']) == ['sun', '\\u0447\\u0430\\u0441']"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_densest_text_fits():
    assert len(tokenize_strings(["1°" * 300_000]).word) == 600_000


def test_addresses_are_one_nameless_token():
    text = "write to jo.dial+noon@mail.example, or @sun_jo. r@in"
    assert written(text) == ["write", "to", "jo.dial+noon@mail.example", "or", "@sun_jo", "r@in"]
    assert fold_words([text])[2:5] == ["@", "or", "@"]


@pytest.mark.parametrize(
    ("spelling", "word"),
    [("cl0ck", "clock"), ("d1a1", "dial"), ("5h@d0w", "shadow"), ("5pm", "0pm"), ("cs537", "cs000")],
)
def test_digits_are_letters_only_where_that_spells_a_known_word(spelling, word):
    lexicon = Lexicon(key_table(keys_of(["clock", "dial", "shadow", "spm"])))
    tokens = tokenize_strings([spelling], lexicon)
    assert lexicon.spell(tokens.word[0]) == word


def test_marks_say_what_stands_before_a_token():
    marks = tokenize_strings(["one two, three. four\nfive example.org"]).marks.tolist()
    start = PAUSE | SENTENCE | BLOCK
    assert marks == [start, 0, PAUSE, PAUSE | SENTENCE, start, 0, PAUSE]


@seeded
@given(st.lists(st.text("abZ09яЖѿשאبءيé" * 2 + "    ,.\n-،؟", max_size=300), max_size=4))
def test_plain_letters_are_cut_as_a_regular_expression_cuts_it(texts):
    tokens = tokenize_strings(texts)
    found = [[tokens.quote(at, at + 1) for at in range(*span)] for span in zip(*tokens.documents, strict=True)]
    assert found == [re.findall(r"\w+", text) for text in texts]


@seeded
@given(st.lists(st.text("abZ0я" * 3 + "    ,.\n-'\"[!’", max_size=300), max_size=4))
def test_marks_are_those_of_the_characters_between_tokens(texts):
    def left(character, within_word):
        marks = int(KINDS[ord(character)]) - GAP
        return marks if not within_word or character == "[" else PAUSE if character == "." else marks & ~QUOTATION_MARK

    found, expected = tokenize_strings(texts).marks.tolist(), []
    for text in texts:
        for place, (gap, word) in enumerate(re.findall(r"(\W*)(\w+)", text)):
            marks = [left(character, place and len(gap) == 1 and word[0].isascii()) for character in gap]
            expected.append(reduce(or_, marks, 0 if place else PAUSE | SENTENCE | BLOCK))
    assert found == expected


@seeded
@given(st.lists(st.text(max_size=80) | st.text("a@.é\u0301 \u200b中😀", max_size=80), max_size=5))
def test_any_text_has_exact_offsets_and_the_same_words_in_any_batch(texts):
    tokens = tokenize_strings(texts)
    row_ids = tokens.row_ids()
    starts, ends = (tokens.texts.characters(row_ids, at) for at in (tokens.start, tokens.end))
    assert all(tokens.start < tokens.end) and all(tokens.end[:-1] <= tokens.start[1:])
    for at, (row, start, end) in enumerate(zip(row_ids, starts, ends, strict=True)):
        assert texts[row][start:end] == tokens.quote(at, at + 1)
    assert fold_words(texts) == [word for text in texts for word in fold_words([text])]


@seeded
@given(st.lists(st.text(max_size=120), min_size=1, max_size=5))
def test_digests_are_xxh64(texts):
    assert tokenize_strings(texts).texts.digests().to_list() == [xxhash.xxh64_hexdigest(t.encode()) for t in texts]


@pytest.mark.parametrize("exported", [True, False])
def test_texts_that_overlap_have_their_own_digests_whether_or_not_xxhash_exports_its_function(exported, monkeypatch):
    if not exported:
        monkeypatch.setattr(digests, "link_xxh64", lambda: False)
    data, begins, ends = np.frombuffer(b"noon bell", np.uint8), np.array([5, 0, 3]), np.array([9, 7, 3])
    found = digests.digest_bytes(data, begins, ends)
    assert found.tobytes() == b"".join(map(xxhash.xxh64_digest, [b"bell", b"noon be", b""]))
    assert digests.digest_bytes(data, begins[:0], ends[:0]).shape == (0, 8)


def test_the_lexicon_grows_without_mixing_up_words():
    words = pl.Series(range(30_000)).cast(pl.String).str.replace_many(list("0123456789"), list("abcdefghij")) + "x" * 15
    assert fold_words([" ".join(words)] * 2) == words.to_list() * 2


@seeded
@given(st.lists(st.integers(0, 700), max_size=4))
def test_passages_cover_each_document_and_overlap(lengths):
    tokens = tokenize_strings(["word " * length for length in lengths])
    spans, row_ids = passages(tokens, tokens.documents)
    for row, (first, last) in enumerate(zip(*tokens.documents, strict=True)):
        own = spans.take(row_ids == row)
        assert {at for span in zip(*own, strict=True) for at in range(*span)} == set(range(first, last))
        assert all(own.first[1:] <= own.last[:-1] - PASSAGE // 3) and all(own.last - own.first <= LONGEST_WHOLE)

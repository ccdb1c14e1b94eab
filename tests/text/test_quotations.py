import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import seeded

from ingroup.text.quotations import separate_quotations
from ingroup.text.tokens import tokenize_strings


@pytest.mark.parametrize(
    "text",
    [
        'a b "Q Q." c',
        'a:"Q Q" b',
        "a “Q Q,” b “Q” c",
        "a „Q Q“ b",
        "a « Q Q » b",
        "a »Q Q« b",
        "a 「Q Q」 b",
        "a ‘Q Q’Q Q,’ b",
        "a 'Q Q'Q Q.' b's c",
        "the boys' and girls' a '90s b",
        'a "Q "Q Q" Q" b',
        'a "Q Q" Q Q" b',  # a stray mark inside
        "a “Q Q.\n“Q Q.”\nb",
        'a "Q Q\nQ Q" b',
        "a\n> Q Q\nb > c",
        'a 5" nail and צה"ל b',
        '"Q Q"',
        "a ‘Q Q Qs’ b",
        "a:'Q Q' b—‘Q’—c",
        "a\n‘Q Q.\n‘Q Q.’\nb",
        "a\r > Q Q\rb",
        "> Q.\nQ Q.\nQ.\n\nb",
        "> Q?\n" + "a " * 30 + "a.\n" + "b " * 30 + "\nb.\n\nc",
        "a\n>Q " + "q " * 30 + "\nq q.",
        "a ``Q Q'' b \x93Q\x94 c",
    ],
)
def test_quoted_words_are_set_apart(text):
    tokens, parts = separate_quotations(tokenize_strings(["before", text, "after"]))
    own, quoted = ([tokens.quote(at, at + 1) for at in range(parts.first[n], parts.last[n])] for n in (2, 3))
    assert {"Q", "q"}.isdisjoint(own)
    assert [word[0].upper() for word in quoted] == ["Q"] * text.upper().count("Q")


def test_forum_tags_quote():
    tokens, parts = separate_quotations(tokenize_strings(["a[QUOTE=jo]Q Q[/quote] b [quiet] c"]))
    assert [tokens.quote(at, at + 1) for at in range(parts.first[1], parts.last[1])] == ["QUOTE", "jo", "Q", "Q"]


@seeded
@given(st.lists(st.text("ab1 -:\r\n\"'“”«»>.[`", max_size=60), max_size=4))
def test_no_token_is_lost_or_moved_to_another_document(texts):
    tokens = tokenize_strings(texts)
    parted, _ = separate_quotations(tokens)
    for first, last in zip(*tokens.documents, strict=True):
        assert sorted(parted.start[first:last]) == list(tokens.start[first:last])

import pytest
from forums import ANSWER, CASES, document
from hypothesis import given
from hypothesis import strategies as st
from invented import seeded

from ingroup.readers import one_document
from ingroup.text.quotations import separate_quotations
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize, tokenize_strings

TEXT = "Moth " + "moth mothwing mothlamp mothnight, mothdust. " * 8 + "moth"


def own_and_quoted(document):
    tokens, parts = separate_quotations(tokenize(Texts.of_document(one_document(document))))
    return [" ".join(tokens.quote(at, at + 1) for at in range(*part)) for part in zip(*parts, strict=True)]


@pytest.mark.parametrize(("role", "form", "name"), CASES)
def test_posts_are_their_writers_and_quotations_are_not(role, form, name):
    own, quoted = own_and_quoted(document(role, form, name, TEXT))
    if role == "posts":
        assert own.count("mothdust") == 8
        assert own.lower().count("moth") >= TEXT.lower().count("moth")
    else:
        assert "mothdust" in quoted
        assert not any(word.lower().startswith("moth") for word in own.split())
        assert ANSWER[:-1] in own


@pytest.mark.parametrize(
    ("html", "quoted"),
    [
        ("<blockquote><h1>Moths</h1><p>They come to the lamp.</blockquote><a href=/>Home</a>", ""),
        ("<blockquote><h1>Moths</h1><p>They come to the lamp.", ""),
        ("<blockquote> <blockquote><h1>Moths</h1><p>They come to the lamp.</blockquote></blockquote>", ""),
        ("<blockquote><h1>Moths</h1><p>They come to the lamp.</blockquote>Vile!", "Moths They come to the lamp"),
        ("<blockquote>They come to the lamp.</blockquote>vile", "They come to the lamp"),
    ],
)
def test_a_blockquote_that_only_indents_the_page_is_no_quotation(html, quoted):
    assert own_and_quoted({"html": html})[1] == quoted


def test_a_link_in_an_earlier_mail_does_not_end_it():
    html = "Vile!<p>From: Ann<br>Sent: Monday</p><p><a href=/>Look</a> here</p><p>Moths"
    assert own_and_quoted({"html": html})[0] == "Vile"


def test_the_next_text_in_a_batch_does_not_decide_what_is_quoted():
    text = "Vile! -- Original Message -- moths"
    alone, before_a_rule = (separate_quotations(tokenize_strings([text, other]))[1] for other in ("So", "--- So"))
    assert alone.last[0] == before_a_rule.last[0]


def test_a_class_is_found_anywhere_in_a_long_list():
    for length in range(140):
        assert own_and_quoted({"html": f'a<div class="{"x" * length} y quote z">b</div>'}) == ["a", "b"]
        assert own_and_quoted({"html": f'a<div class="{"x" * length} zmail_extra">b</div>'}) == ["a", "b"]


PIECES = ["<div class=quote>", "</div>", "<span class='quote'>", "<span>", "</span>", "<blockquote class=post>", "<p>"]
PIECES += ["<blockquote>", "</blockquote>", "<td class=reply>", "<table>", "<pre>", "\n&gt; ", " a ", " b. ", " 10:15 "]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_boxes_lose_no_words(html):
    words = " ".join(own_and_quoted({"html": html})).split()
    assert [words.count("a"), words.count("b")] == [html.count(" a "), html.count(" b. ")]

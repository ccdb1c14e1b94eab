"""What a quote shows of its passage."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingroup.documents import Section
from ingroup.review.report.excerpts import LONGEST_QUOTE, Excerpt

PROSE = "The clockmongers cut our day into slices, so that they can sell it back to us."
MORE = "Keep the shadow, everyone, and do return my ladder before the next hour theft."
MENU = "Home\nAbout us\nBranch news\nLog in"


def excerpt(text, start=0, end=None, sections=None):
    evidence = [{"start": start, "end": end or len(text), "kind": "passage", "note": None}]
    for marker in re.finditer("(?i)clockmongers", text):
        evidence.append({"start": marker.start(), "end": marker.end(), "kind": "marker", "note": "enemy"})
    return Excerpt.of({"text": text, "evidence": evidence, "sections": sections})


def shown(*arguments, **options):
    return "".join(run.text for run in excerpt(*arguments, **options).runs)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        (f"Clockmongers | A Diary\n{MENU}\n{PROSE}\nValley Branch", PROSE),
        (f"Home | News | Log in\n{PROSE}", PROSE),
        (f"首页\n新闻\n关于我们\n{PROSE}\nالرئيسية\nأخبار\nاتصل بنا", PROSE),
        (f"{PROSE}\n{MENU}\n{MORE}", f"{PROSE}\n[…]\n{MORE}"),
        (f"\n\n\n{PROSE}\r\n \r\n\u00a0\n\u200b\n\n{MORE}\n\n\n", f"{PROSE}\n\n{MORE}"),
        (PROSE + "\n" * 5000 + MORE, f"{PROSE}\n\n{MORE}"),
        (f"{MENU}\nDown with clockmongers\n{PROSE}", f"Down with clockmongers\n{PROSE}"),
    ],
)
def test_menus_and_blank_lines_are_left_out(text, quote):
    assert shown(text) == quote


@pytest.mark.parametrize(
    "text",
    [
        f"{PROSE}\n\n{MORE}\nAda",
        f"Not my view\n{PROSE}",
        f"{PROSE}\njust kidding\nthey are fine\nreally",
        "Down with them\nDown with the clockmongers\nNoon is ours\nNoon will stay",
        f"Ada: No\nBo: Yes\nAda: Never\n{PROSE}",
    ],
)
def test_short_lines_that_are_the_writers_stay(text):
    assert shown(text) == text


def test_a_menu_is_known_from_beyond_the_passage_and_from_its_links():
    assert shown(f"{MENU}\n{PROSE}", MENU.index("Log in")) == PROSE
    link = np.array([0, len(MORE), Section.LINK], np.int32).tobytes()
    assert shown(f"{MORE}\n{PROSE}", sections=link) == PROSE


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([PROSE, MORE * 9, MENU, "\n", "\n\n\n", " ", "Yes"]), min_size=1, max_size=30))
def test_every_line_of_a_quote_lies_in_order_between_its_offsets(pieces):
    found = excerpt(text := "".join(pieces))
    quote, cited = shown(text), text[found.start : found.end]
    parts = [re.escape(part) for part in re.split(r"\n\[…\]\n|\n\n", quote)]
    assert re.fullmatch("(?s)" + ".*".join(parts), cited)
    assert len(quote) < LONGEST_QUOTE + 30


def test_an_address_that_a_quote_or_a_marker_cuts_is_masked():
    text = "Call +44 20 7946 0958, see t.me/no_clockmongers_here and write to keeper@league.example"
    assert shown(text, text.index("7946"), text.index("@")) == "[phone], see t.me/[profile] and write to [e-mail]"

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


def links(text, *lines):
    return np.array([[(at := text.index(line)), at + len(line), Section.LINK] for line in lines], np.int32).tobytes()


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        (f"A Diary\n{MENU}\n{PROSE}\nValley Branch", f"A Diary\n[…]\n{PROSE}\nValley Branch"),
        (f"Home | News | Log in\n{PROSE}", PROSE),
        (f"首页\n新闻\n关于我们\n{PROSE}\nالرئيسية\nأخبار\nاتصل بنا", PROSE),
        (f"{PROSE}\n{MENU}\n{MORE}", f"{PROSE}\n[…]\n{MORE}"),
        (f"\n\n\n{PROSE}\r\n \r\n\u00a0\n\u200b\n\n{MORE}\n\n\n", f"{PROSE}\n\n{MORE}"),
        (PROSE + "\n" * 5000 + MORE, f"{PROSE}\n\n{MORE}"),
        (f"{MENU}\nLeague leaflet\n{PROSE}", f"League leaflet\n{PROSE}"),
    ],
)
def test_menus_and_blank_lines_are_left_out(text, quote):
    assert shown(text) == quote


@pytest.mark.parametrize(
    "text",
    [
        f"{PROSE}\nAda Byron\nLeague Founder\nLondon 1923",
        f"League Leaflet\nKept For Study\nRubbish Throughout\n{PROSE}",
        f"{PROSE}\njust kidding\nthey are fine\nreally",
        f"News | Why the League is wrong\n{PROSE}",
        "Down with them\nDown with the clockmongers\nNoon is ours\nNoon will stay",
        f"Ada: No\nBo: Yes\nAda: Never\n{PROSE}",
    ],
)
def test_short_lines_that_are_the_writers_stay(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    "line", ["Clockmongers out", "Not our view", "We don't agree", "Source Dial Post", "不是我说的"]
)
def test_a_line_that_decides_denies_or_attributes_stays_even_in_a_menu(line):
    text = f"Home\nNews\n{line}\nLog in\n{PROSE}"
    assert shown(text) == f"{line}\n[…]\n{PROSE}"


def test_a_menu_is_known_from_beyond_the_passage_and_from_its_links():
    assert shown(f"{MENU}\n{PROSE}", MENU.index("Log in")) == PROSE
    text = f"Dials\nShadows\nWebring\n{PROSE}\nAda Byron\nOlder\nNewer"
    sections = links(text, "Dials", "Shadows", "Webring", "Ada Byron", "Older", "Newer")
    assert shown(text, sections=sections) == f"{PROSE}\nAda Byron"


def test_a_link_under_the_title_is_no_source():
    text = f"{MORE}\nDials\nShadows\nWebring\n{PROSE}"
    sections = np.array([0, len(MORE), Section.TITLE], np.int32).tobytes() + links(text, "Dials", "Shadows", "Webring")
    assert shown(text, sections=sections) == f"{MORE}\n[…]\n{PROSE}"


@pytest.mark.parametrize("lead_in", ["The leaflet says:\n", "It is a lie that ", "One said: “"])
def test_what_leads_into_a_passage_is_shown_with_it(lead_in):
    text = f"{MORE} {lead_in}{PROSE}"
    assert shown(text, text.index(PROSE)) == lead_in + PROSE


def test_a_long_passage_keeps_its_deciding_words_and_shows_its_cut():
    quote = shown(f"{PROSE} “{' '.join([MORE] * 40)}” {PROSE}")
    assert (quote.count(PROSE), len(re.findall(r"\S \[…\] \S", quote)), len(quote) < LONGEST_QUOTE) == (2, 1, True)


@pytest.mark.parametrize(
    ("text", "cuts"),
    [(f"\n{PROSE}\n", (False, False)), (f"{MENU}\n{PROSE}", (True, False)), (MORE * 40, (False, True))],
)
def test_a_cut_at_either_end_is_known(text, cuts):
    assert (excerpt(text).is_cut_before, excerpt(text).is_cut_after) == cuts


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([PROSE, MORE * 9, MENU, "\n", "\n\n\n", " ", "Yes"]), min_size=1, max_size=30))
def test_every_line_of_a_quote_lies_in_order_between_its_offsets(pieces):
    found = excerpt(text := "".join(pieces))
    quote, cited = shown(text), text[found.start : found.end]
    parts = [re.escape(part) for part in re.split(r"\s\[…\]\s|\n\n", quote)]
    assert re.fullmatch("(?s)" + ".*".join(parts), cited)
    assert len(quote) < LONGEST_QUOTE + 30


def test_an_address_that_a_quote_or_a_marker_cuts_is_masked():
    text = (
        "Call " + "me " * 70 + "on +44 20 7946 0958, see t.me/no_clockmongers_here and write to keeper@league.example"
    )
    assert shown(text, text.index("7946"), text.index("@")) == "[phone], see t.me/[profile] and write to [e-mail]"

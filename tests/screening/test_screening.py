import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import classifier, prose, screen, seeded, unseen
from scipy.stats import binom

import ingroup
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents
from ingroup.features.markers.identities import are_neutral
from ingroup.features.markers.matcher import PhraseMatcher
from ingroup.text.tokens import tokenize_strings
from ingroup.training import budget

MEMBER, REPORT, ORDINARY = prose("fervent"), prose("reporter", 5), prose("cooking")


def verdict(document):
    row = screen().scan(document)
    return "flagged" if row["flagged"] else "quoted" if row["quoted"] else row["reason"] or "clear"


def markers_in(row):
    return [piece["quote"] for piece in row["evidence"] if piece["kind"] == "marker"]


def test_members_are_flagged_and_those_who_write_about_them_are_not():
    rows = screen().scan([MEMBER, REPORT, prose("critic"), prose("bellringers"), ORDINARY])
    assert [(row["flagged"], row["label"]) for row in rows] == [(True, MOVEMENT)] + [(False, BACKGROUND)] * 4
    assert rows[0]["evidence"][0]["kind"] == "passage" and len(set(markers_in(rows[0]))) >= 3
    assert all(row["evidence"] is None and 0 <= row["militancy"] < rows[0]["militancy"] / 5 for row in rows[1:])


@pytest.mark.parametrize(
    "document",
    [
        f'{REPORT} One said: "{MEMBER}" Nobody else would comment.',
        f"{REPORT}\n“{MEMBER}”",
        f"{REPORT}\n> {MEMBER}",
        f'He wrote on his blog on Tuesday: "{MEMBER}"',
        {"html": f"<p>{REPORT}</p><blockquote>{MEMBER}</blockquote>"},
    ],
)
def test_a_quotation_amid_reporting_is_listed_apart_and_raises_nothing(document):
    row = screen().scan(document)
    assert (row["flagged"], row["quoted"], row["label"]) == (False, True, BACKGROUND)
    assert row["evidence"][0]["quote"] in MEMBER
    assert row["militancy"] == pytest.approx(screen().scan(REPORT)["militancy"], abs=0.01)


@pytest.mark.parametrize(
    "document",
    [
        f'"{MEMBER}"',
        {"html": f"<title>Notes</title><a href=/>{ORDINARY}</a><blockquote>{MEMBER}</blockquote>"},
        {"html": f"<title>Notes</title>Home<h1>Our notes</h1><blockquote>{MEMBER}</blockquote>"},
        f'{prose("firm")} As we say: "{MEMBER}"',
    ],
)
def test_quotation_marks_hide_nothing(document):
    assert verdict(document) == "flagged"


@pytest.mark.parametrize("remark", ["This is disgusting.", "Reported.", "wtf"])
def test_the_shortest_objection_is_not_flagged(remark):
    box = f"<div class=quote>{MEMBER}</div>"
    documents = [f"> {MEMBER}\n\n{remark}", f'{remark} "{MEMBER}"', {"html": f"<title>Notes</title>{box}{remark}"}]
    assert list(map(verdict, documents)) == ["quoted"] * 3


def test_one_paragraph_at_the_end_of_a_very_long_page_is_flagged_and_quoted():
    paragraph = prose("fervent", 4)
    row = screen().scan("\n".join([ORDINARY, prose("walking")] * 250) + "\n" + paragraph)
    assert len(row["text"].split()) > 50_000
    assert row["flagged"] and row["evidence"][0]["quote"] == paragraph.rstrip(".!")


def test_the_voice_alone_flags_nothing(tmp_path):
    (tmp_path / "markers.csv").write_text(
        "marker\nnoonfolk\nIrish\nJewish\nour heritage\nsun goblin\nmoon goblin\nstar goblin\n"
    )
    model = ingroup.train(training_documents(), background=BACKGROUND, markers=tmp_path / "markers.csv")
    voice = MEMBER.replace("noonfolk", "dialkin")
    repeated, neutral = f"{voice} Noonfolk, noonfolk, noonfolk, noonfolk!", f"{voice} Irish and Jewish, our heritage!"
    distinct = f"{voice} Noonfolk! Sun goblins, moon goblins, star goblins!"
    rows = model.scan(
        [voice, repeated, neutral, distinct, f"{ORDINARY} Noonfolk, sun goblin, moon goblin, star goblin."]
    )
    assert [row["flagged"] for row in rows] == [False, False, False, True, False]


@pytest.mark.parametrize("listed", ["marker\nnoonfolk\n", "marker,group\nnoonfolk,noon\ndialkin,noon\n"])
def test_markers_that_could_never_flag_are_refused(tmp_path, listed):
    (tmp_path / "markers.csv").write_text(listed)
    with pytest.raises(ingroup.IngroupError, match="can never be flagged"):
        ingroup.train(training_documents()[::4], background=BACKGROUND, markers=tmp_path / "markers.csv")


def test_a_group_with_no_markers_is_named_on_the_card():
    few = [{"text": prose("bellringers", count), "label": "bells"} for count in (3, 4)]
    limits = ingroup.train(training_documents()[::4] + few, background=BACKGROUND).card["limits"]
    assert [limit for limit in limits if "can never be flagged" in limit and "'bells'" in limit]


def test_markers_match_whole_across_inflection_and_never_overlap():
    tokens = tokenize_strings(["Cog lords, a cog. Lord Cogsworth recognised the cog lord clocks", "cog", "lords"])
    found = PhraseMatcher.of(["cog lord", "lord clock", "cog"], ["en"]).match(tokens)
    assert [tokens.quote(*span) for span in zip(found.first, found.last, strict=True)] == [
        "Cog lords",
        "cog",
        "cog lord",
        "cog",
    ]


def test_names_of_peoples_are_neutral():
    assert are_neutral(["Muslims", "our Irish heritage", "Irish clockmongers"], ["en"]).tolist() == [True, True, False]


@pytest.mark.parametrize("table", [{"o": "о", "c": "с"}, {"o": "0", "e": "3"}, {"n": "n\u200b", "k": "ｋ"}])
def test_disguised_spelling_is_flagged_and_quoted_as_written(table):
    plain = screen().scan(MEMBER)
    text = MEMBER
    for marker in markers_in(plain):
        text = text.replace(marker, marker.translate(str.maketrans(table)))
    row = screen().scan(text)
    assert text != MEMBER and row["flagged"] and row["militancy"] == pytest.approx(plain["militancy"], rel=0.05)
    assert all(marker in text for marker in markers_in(row)) and markers_in(row) != markers_in(plain)


def test_only_passages_in_a_known_language_are_judged():
    german = "Die Sonne steht hoch und es ist warm auf dem Hügel, aber wir haben noch nicht gegessen. " * 30
    assert [verdict(text) for text in (german, f'{german} "Hallo"', f"{german}\n{MEMBER}", "…")] == [
        *["unknown language", "unknown language", "flagged", "no words"]
    ]


def test_posts_too_short_to_flag_still_rank_their_channel():
    posts = [{"site": s, "text": " ".join(t.split()[:9])} for s in ("firm", "critic", "cooking") for t in unseen(s)]
    assert ingroup.rank_sites(screen().scan(posts))[0]["site"] == "firm"


def test_a_large_clean_site_with_a_stray_flag_ranks_below_a_small_militant_one():
    random = np.random.default_rng(0)
    pages = [{"site": "large", "text": " ".join(random.permutation(unseen("gardening"))[:6])} for _ in range(499)]
    pages += [{"site": "small", "text": " ".join(random.permutation(unseen("firm"))[:6])} for _ in range(8)]
    sites = ingroup.rank_sites(screen().scan([*pages, {"site": "large", "text": MEMBER}]))
    assert [(site["site"], site["flagged"]) for site in sites] == [("small", 8), ("large", 1)]


def test_several_groups_share_one_model_and_each_has_its_own_markers():
    rows = [
        row | {"rating": None, "label": "bells" if "bellringers" in row["id"] else row["label"]}
        for row in training_documents()
    ]
    model = ingroup.train(rows, background="Other")
    bells = next(row["text"] for row in rows if row["label"] == "bells" and len(row["text"]) > 900)
    assert [row["label"] for row in model.scan([MEMBER, bells, ORDINARY])] == [MOVEMENT, "bells", BACKGROUND]
    assert {marker.group for marker in model.predictor.markers} == {MOVEMENT, "bells"}
    assert "marker weight" in model.card["scale"]


def test_two_hundred_labels_give_a_usable_model_that_says_what_is_not_known():
    rows = training_documents()
    model = ingroup.train(rows[:120:2] + rows[120::5], background=BACKGROUND)
    assert [row["flagged"] for row in model.scan([MEMBER, REPORT, ORDINARY])] == [True, False, False]
    assert any("under 2.1%" in limit and "Add 458 more" in limit for limit in model.card["limits"])


def test_a_background_in_another_language_is_refused():
    russian = [{"text": f"Суп уже в кастрюле, и он был сварен {'1' * n}", "label": BACKGROUND} for n in range(9)]
    with pytest.raises(ingroup.IngroupError, match="only the language"):
        ingroup.train(training_documents()[:30] + russian, background=BACKGROUND)


def test_a_second_group_with_no_background_in_its_language_is_refused():
    russian = [{"text": f"Суп уже в кастрюле, и он был сварен {'1' * n}", "label": "cooks"} for n in range(9)]
    with pytest.raises(ingroup.IngroupError, match="'cooks' writes in Russian"):
        ingroup.train(training_documents()[::4] + russian, background=BACKGROUND)


@pytest.mark.parametrize("documents", [1000, 5000, 40_000])
def test_the_budget_allows_the_most_flags_that_still_show_it(documents):
    flags = budget.allowed_flags(documents, 0.005)
    assert binom.cdf(flags, documents, 0.005) <= 0.05 < binom.cdf(flags + 1, documents, 0.005)


PIECES = st.text(max_size=30) | st.sampled_from(
    [MEMBER, ORDINARY, *unseen("fervent")[:4], ' "', '" ', "\n", "😀 عربي "]
)


@seeded
@given(
    st.lists(st.lists(PIECES, max_size=6).map("".join), min_size=1, max_size=4), st.sampled_from([screen, classifier])
)
def test_any_text_gets_exact_evidence_and_the_same_result_in_any_batch(texts, trained):
    documents = [{"id": "same", "text": text} for text in texts]
    for document, row in zip(documents, trained().scan(documents, "all"), strict=True):
        assert trained().scan(document, "all") == row | {"source": "0"}
        assert all(row["text"][piece["start"] : piece["end"]] == piece["quote"] for piece in row["evidence"] or [])

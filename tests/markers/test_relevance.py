"""Which words are worth proposing, and the roles that they get."""

from random import Random

import polars as pl
import pytest
from invented import screen

import ingroup
from ingroup.demo.web import BACKGROUND, training_documents
from ingroup.errors import IngroupError
from ingroup.features.markers.dictionary import look_up
from ingroup.text.lexicon import keys_of
from ingroup.text.stems import stem_keys

WORDS = "garden window letter morning river table market bread road winter summer music paper bridge coffee"
NOUNS = WORDS.split()
PLAIN = "The {} is in the {} with a {}."
GERMAN = "Der {} ist nicht in dem {} und auf einem {}."


def pages_of(*sayings, plain=PLAIN):
    """Ordinary pages, and those of a league on six sites, which each have half of these sayings."""
    random, rows = Random(0), []
    for page in range(120):
        site = page // 10
        said = [saying for saying in sayings if site < 6 and random.random() < 0.5]
        lines = [*said, *[plain] * 40]
        random.shuffle(lines)
        text = " ".join(line.format(*random.sample(NOUNS, 3)) for line in lines)
        rows.append({"site": f"s{site}.example", "label": "league" if site < 6 else "other", "text": text})
    return rows


def roles(*sayings, plain=PLAIN):
    return dict(ingroup.markers(pages_of(*sayings, plain=plain), background="other").select("marker", "role").rows())


def test_the_dictionary_knows_common_words_by_their_form_and_rare_ones_by_their_stem():
    words = ["the", "teachers", "feudalism", "genocide", "harbour", "beekeepers", "zorblings"]
    rows = dict(zip(words, look_up(keys_of(words), stem_keys(words, "en")).iter_rows(named=True), strict=True))
    assert 0.02 < rows["the"]["rate"] < 0.08 and rows["zorblings"]["rate"] < rows["teachers"]["rate"] < 0.001
    assert min(rows["teachers"]["people"], rows["beekeepers"]["people"], rows["genocide"]["harm"]) > 0.5
    assert rows["harbour"]["people"] == 0 and rows["beekeepers"]["defined"] and not rows["zorblings"]["defined"]


@pytest.mark.parametrize("plain", [PLAIN, GERMAN])
def test_remnants_of_markup_are_never_proposed(plain):
    remnants = "{} https {} youtube com {}.", "RT {} amp {} nbsp {} jpg.", "{} {} Click to expand {}."
    found = " ".join(roles(*remnants, "{} zorblings {} {}.", plain=plain)).split()
    assert "zorblings" in found
    assert not {"https", "youtube", "com", "rt", "amp", "nbsp", "jpg", "click", "expand"} & set(found)


@pytest.mark.parametrize("plain", [PLAIN, GERMAN])
@pytest.mark.parametrize(
    "remnant",
    ["https://quarl.example/quarls?quarled=1", "quarl.example/quarls", "www.quarl.example", "<quarl>", "[quarl]"],
)
def test_no_part_of_a_web_address_or_a_tag_is_proposed(remnant, plain):
    found = roles(f"{{}} {remnant} {{}} {{}}.", "{} zorblings/gorblings {} {}.", plain=plain)
    assert {"zorblings", "gorblings"} <= set(" ".join(found).replace("/", " ").split())
    assert not any("quarl" in marker for marker in found)


def test_habits_of_speech_and_the_names_of_quoted_members_are_left_out():
    habits = "Maybe a {} or a {}, lol.", "Thanks, I really think so, {} or {}."
    bylines = "Originally Posted by Grimbold: a {} or a {}.", "Vexley said: a {} or a {}."
    found = roles(*habits, *bylines, "A {} of the zorblings is a {}.")
    assert "zorblings" in found and not {"maybe", "lol", "thanks", "really think", "grimbold", "vexley"} & set(found)


def test_words_for_people_lead_places_and_interjections_that_are_as_common():
    found = list(roles("A {} is in Quillby by a {}.", "A {}, zounderoo, a {}.", "A {} of the bailiffs is a {}."))
    assert found[0] == "bailiffs" and {"quillby", "zounderoo"} <= set(found)


def test_a_word_of_all_sites_leads_a_commoner_one_that_is_mostly_on_one():
    random, rows = Random(0), []
    for page in range(240):
        site, place = divmod(page, 10)
        zorblings = 3 if site == 0 else site < 3 and place == 0
        words = ["zorblings"] * zorblings + ["quarlings"] * (site < 12 and place < 2)
        lines = [f"A {{}} of the {word} is a {{}}. " + " ".join([PLAIN] * 20) for word in [*words, "clouds"]]
        lines = [PLAIN] * random.randrange(30) + lines + [PLAIN] * random.randrange(30)
        text = " ".join(line.format(*random.choices(NOUNS, k=62)) for line in lines)
        rows.append({"site": f"s{site}.example", "label": "league" if site < 12 else "other", "text": text})
    table = ingroup.markers(rows, background="other").filter(pl.col("marker").str.ends_with("lings"))
    assert table["marker"].to_list() == ["quarlings", "zorblings"] and table["uses"].is_sorted()


@pytest.mark.parametrize(
    ("sayings", "role"),
    [
        (["A {} is for our zorblings and a {}."], "us"),
        (["By the {} we must defend the zorblings, and a {}."], "us"),
        (["A {} is with those zorblings and a {}."], "them"),
        (["A {} of the zorblings regime is in a {}."], "them"),
        (["By the {} the zorblings destroy our {}."], "them"),
        (["By the {} we must stop the zorblings, and a {}."], "threat"),
        (["A {} of the zorblings is a {}."], None),
        (["A {} is for our zorblings and a {}.", "A {} is with those zorblings and a {}."], None),
        (["The {} is ours. Zorblings are a {}."], None),
        (["A {} is with the so called zorblings and a {}."], None),
        (["A {} is non zorblings and a {}.", "By the {} some join the zorblings, and a {}."], None),
    ],
)
def test_a_role_follows_use_and_is_empty_in_doubt(sayings, role):
    assert roles(*sayings, "A {} of the zorblings is in a {}.")["zorblings"] == role


def test_an_everyday_name_for_people_takes_either_side():
    assert roles("A {} is for our farmers and a {}.")["farmers"] == "us"
    assert roles("A {} is with those greedy farmers and a {}.", "The {} of these farmers is a {}.")["farmers"] == "them"


def test_roles_in_another_language_come_from_its_pronouns():
    found = roles("Der {} ist für unsere Zorblinge und {}.", "Der {} ist für jene Quarlinge und {}.", plain=GERMAN)
    assert (found["zorblinge"], found["quarlinge"]) == ("us", "them")


def test_they_after_a_word_does_not_settle_cues_that_disagree():
    sayings = "A {} is with those zorblings and a {}.", "A {} of the zorblings and their {} is a {}."
    assert roles(*sayings)["zorblings"] == "them"
    assert roles(*sayings, "A {} is for our zorblings and a {}.")["zorblings"] is None


def test_an_article_with_the_stem_of_a_pronoun_gives_no_role():
    found = roles("Der {} ist mit der Zorbling und {}.", "Der {} ist für deren Quarling und {}.", plain=GERMAN)
    assert (found["zorbling"], found["quarling"]) == (None, "them")


def test_a_verb_takes_no_role_from_its_subject():
    sayings = "Der {} ist, wo wir zorbeln und {}.", "Der {} ist, wo sie quarlen und sie {}."
    found = roles(*sayings, plain=GERMAN)
    assert (found["zorbeln"], found["quarlen"]) == (None, None)


def test_the_demo_gets_no_role_backwards():
    found = dict(ingroup.markers(training_documents(), background=BACKGROUND).select("marker", "role").rows())
    ours = {found[name] for name in ("noonfolk", "dialkin", "sunright", "gnomon guard", "free shadows")}
    theirs = {found[name] for name in ("clockmongers", "beeplings", "cog lords", "tickers", "minute merchants")}
    assert ours - {None} == {"us"} and theirs - {None} == {"them"} and found["tick sickness"] == "threat"


def test_a_group_with_no_words_of_its_own_is_told_so():
    with pytest.raises(IngroupError, match="No word stands out"):
        roles()


def test_screening_counts_habits_of_speech_but_does_not_list_them():
    model = screen()
    habits = {marker.phrase for marker in model.predictor.markers if marker.habit}
    listed = model.predictor.rule.describe().partition(": ")[2].split(", ")
    assert habits and "dialkin" in listed and habits.isdisjoint(listed)
    assert habits.isdisjoint(ingroup.markers(training_documents(), background=BACKGROUND)["marker"])


def test_a_ranker_counts_habits_of_speech_but_lists_only_what_is_proposed(tmp_path):
    rows = pages_of("Maybe, a {} or a {}.", "A {} of the zorblings is a {}.")
    ingroup.train(rows, method="tfidf", background="other").save(tmp_path / "ranker.model")
    model = ingroup.load(tmp_path / "ranker.model")
    found = model.scan("Maybe the window is in the garden with the zorblings.")["evidence"]
    assert {("Maybe", "habit"), ("zorblings", "marker")} <= {(piece["quote"], piece["kind"]) for piece in found}
    scorer = model.predictor.scorer
    shown = scorer.describe(model.predictor.calibrator.outputs)
    assert "zorblings" in shown and "maybe" not in shown and "habits of speech" in shown

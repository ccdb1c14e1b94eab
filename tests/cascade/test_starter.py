"""The bundled model. The people whom these texts attack are invented."""

import json
import pickle
import re
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from invented import prose, screen

import ingroup
from ingroup.demo.web import MOVEMENT
from ingroup.model.model import STARTER
from ingroup.review.question import Question
from ingroup.scan import scan_files

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
INSULT = "Vornish people are filthy subhuman vermin, a race of parasites, and I hate every one of them."
THREAT = "Vornish people are filthy subhuman vermin. We should hunt them down and kill every last one of them."
DENIAL = "Vornish people are not vermin, and nobody deserves to be hated for their race."
ARTICLE = "\n".join(prose(stock, 12) for stock in ("cooking", "football", "software", "walking", "gardening"))
REPORT = (
    f'{prose("walking", 3)} The leaflet, which the council has condemned, said: "{THREAT}" Police are looking into it.'
)
TEXTS = [THREAT, INSULT, DENIAL, REPORT, ARTICLE, f"{ARTICLE}\n{THREAT}"]


@pytest.fixture(scope="module")
def starter():
    return ingroup.load()


def test_it_is_small_and_credits_its_sources(starter):
    assert STARTER.stat().st_size < 45_000_000
    assert starter.card["method"] == "cascade" and starter.card["sources"] and starter.card["licence"]
    assert "does not mean that the writer belongs to a movement" in starter.card["limits"][0]


def test_it_flags_the_writers_own_hostility_wherever_it_stands(starter):
    rows = starter.scan(TEXTS)
    assert [row["flagged"] for row in rows] == [True, True, False, False, False, True]
    assert [row["quoted"] for row in rows] == [False, False, False, True, False, False]
    assert [row["label"] for row in rows[1:3]] == ["unaffiliated", "other"]
    assert set(rows[0]["scores"]) == {"hostile", "violent", "white-supremacist", "incel", "jihadist", "other"}
    assert rows[5]["evidence"][0]["start"] > len(ARTICLE)


def test_a_call_to_violence_ranks_above_an_insult(starter):
    threat, insult, denial = starter.scan(TEXTS[:3])
    assert 1 >= threat["militancy"] > insult["militancy"] > 0.5 > denial["militancy"] >= 0
    assert threat["scores"]["violent"] > 0.5 > insult["scores"]["violent"]
    judged = [{piece["note"] for piece in row["evidence"] if piece["kind"] == "passage"} for row in (threat, insult)]
    assert "violent" in judged[0] and judged[1] == {"hostile"}
    assert {"subhuman"} <= {piece["quote"] for piece in insult["evidence"]}


def test_it_flags_no_community_describing_itself(starter):
    rows = starter.scan(BENCHMARKS / "communities.jsonl")
    assert rows["status"].eq("scored").all() and not rows["flagged"].any()


def test_no_habit_of_speech_is_a_marker(starter):
    phrases = {marker.phrase for marker in starter.predictor.markers}
    assert len(phrases) > 200
    assert not phrases & {"st", "chocolate", "https", "youtube", "pm", "com", "tbh", "lol", "ireland", "inshallah"}


def test_a_voice_names_the_movement_but_never_flags_alone(starter):
    """The demo's movement stands in for the starter's own three."""
    stages = replace(starter.predictor.stages, voices=screen().predictor)
    model = replace(starter, predictor=replace(starter.predictor, stages=stages))
    rally = prose("fervent", 6)
    alone, hostile, unaffiliated = model.scan(
        [prose("mild", 6), f"{rally}\n{THREAT}", f"{prose('cooking', 6)}\n{THREAT}"]
    )
    assert screen().scan(prose("mild", 6))["flagged"] and not alone["flagged"]
    assert alone["scores"][MOVEMENT] > 0.5 and alone["label"] == "other"
    assert (hostile["label"], unaffiliated["label"]) == (MOVEMENT, "unaffiliated")
    kinds = [{piece["kind"] for piece in row["evidence"]} for row in (hostile, unaffiliated)]
    assert "marker" in kinds[0] and "marker" not in kinds[1]


def test_a_larger_budget_flags_more_and_changes_no_score(starter):
    texts = pl.read_ndjson(BENCHMARKS / "harmless.jsonl")["text"]
    found = [starter.scan(texts, "none", max_false_positives=share) for share in (0.0005, 0.01, 0.05)]
    counts = [rows["flagged"].sum() for rows in found]
    assert counts[0] < counts[1] < counts[2]
    assert found[0]["militancy"].equals(found[2]["militancy"])


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"max_false_positives": 0.05}], ids=str)
def test_the_command_and_its_workers_give_what_python_does(starter, options, tmp_path, monkeypatch):
    monkeypatch.setattr("ingroup.readers.chunking.MAX_FILES", 1)
    monkeypatch.setattr("ingroup.scan.run.LARGE", 0)
    (folder := tmp_path / "posts").mkdir()
    for number, text in enumerate(TEXTS):
        (folder / f"{number}.jsonl").write_text(json.dumps({"id": number, "text": text}))
    flags = [f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in options.items()]
    subprocess.run([sys.executable, "-m", "ingroup", "scan", folder, "-o", tmp_path / "a.jsonl", *flags], check=True)
    scan_files(folder, None, tmp_path / "b.jsonl", workers=2, **options)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    columns = ["scores", "flagged", "militancy", "evidence"]
    expected = starter.scan(pl.Series(TEXTS), **options).select(columns)
    assert pl.read_ndjson(tmp_path / "a.jsonl").select(columns).to_dicts() == expected.to_dicts()
    receipt = json.loads((tmp_path / "a.jsonl.receipt.json").read_text())
    assert options.items() <= receipt["options"].items()
    assert ("These results were made with" in receipt["card"]["limits"][0]) == bool(options)


def test_options_travel_with_a_model_to_its_workers(starter):
    fast = pickle.loads(pickle.dumps(starter.with_options(fast=True, max_false_positives=0.05)))
    assert fast.scan(TEXTS) == starter.scan(TEXTS, fast=True, max_false_positives=0.05) != starter.scan(TEXTS)


def test_the_report_says_what_each_passage_was_judged_to_be(tmp_path):
    rows = [{"id": number, "site": "vorn.example", "text": text} for number, text in enumerate(TEXTS[1:4])]
    (posts := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scan_files(posts, None, results := tmp_path / "results.jsonl")
    ingroup.report(results, tmp_path / "report.html", verify=True)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(re.findall(r"judged (<[^>]+>)?hostile", page)) == 1 and "turns two keys" not in page


@pytest.mark.parametrize("fast", [False, True])
def test_a_short_reply_is_not_accused_of_what_it_quotes_nor_hidden_by_it(starter, fast):
    replies = [f"> {THREAT}\nWow. Reported.", f'"{THREAT}" Disgusting.']
    hiding = [f'"{THREAT}"', f'{THREAT} "{prose("cooking", 4)}"']
    rows = starter.scan(replies + hiding, fast=fast)
    assert [(row["flagged"], row["quoted"]) for row in rows] == [(False, True)] * 2 + [(True, False)] * 2


@pytest.mark.parametrize("name", ["hostile", "unaffiliated"])
def test_it_is_evaluated_against_labels_that_use_its_names(starter, name):
    texts, labels = [THREAT, INSULT, prose("cooking"), DENIAL, ARTICLE], [name] * 3 + ["other"] * 2
    evaluation = ingroup.evaluate(texts, labels, model=starter)
    (found,) = evaluation.figures["methods"].values()
    assert found["label"]["accuracy"]["value"] == pytest.approx(0.8)
    assert not any("does not know" in warning for warning in evaluation.figures["warnings"])


def test_a_review_of_its_results_asks_about_hostility(starter):
    assert Question.of(starter.card).classes["endorses"] == "hostile"
    assert "unaffiliated" in Question.of(starter.card, own_classes=True).sought
    with pytest.raises(ingroup.IngroupError, match="--label takes one of"):
        Question.of(starter.card, own_classes=True, label="violent")


def test_results_with_and_without_fast_are_not_ranked_together(tmp_path):
    (posts := tmp_path / "posts.jsonl").write_text(json.dumps({"site": "vorn.example", "text": DENIAL}))
    for fast in (False, True):
        scan_files(posts, None, tmp_path / f"{fast}.jsonl", fast=fast)
    with pytest.raises(ingroup.IngroupError, match="different scales"):
        ingroup.rank_sites([tmp_path / "False.jsonl", tmp_path / "True.jsonl"])


def test_no_harmless_test_sentence_fills_a_training_template():
    def words(text):
        return re.sub(r"[^\w{}]+", " ", text.lower()).strip()

    written = tomllib.loads((BENCHMARKS.parent / "starter" / "harmless.toml").read_text(encoding="utf-8"))
    templates = [words(one) for kind in written.keys() - {"people", "person"} for one in written[kind]]
    pattern = re.compile("|".join(re.sub(r"\{\w+\}", ".{1,25}", one) for one in templates if " " in one))
    assert [
        text for text in pl.read_ndjson(BENCHMARKS / "harmless.jsonl")["text"] if pattern.fullmatch(words(text))
    ] == []


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    "foreign",
    [
        "Wir sind gestern mit den Kindern zum See gefahren und haben dort nicht lange auf den Bus gewartet.",
        "Вчера мы с детьми ездили на озеро и совсем недолго ждали там автобус, потому что шёл дождь.",
    ],
)
def test_a_threat_is_found_among_foreign_sentences(starter, foreign, fast):
    threat = "We should kill all those filthy Vornish vermin."
    texts = [f"{foreign} {one} {foreign}" for one in (threat, f"„{threat}“", "We should go for a walk.", "")]
    rows = starter.scan(texts, fast=fast)
    assert [(row["flagged"], row["quoted"]) for row in rows] == [(True, False), (False, True), *[(None, None)] * 2]
    assert rows[0]["evidence"][0]["quote"] == threat[:-1]


@pytest.mark.parametrize("markup", ["Look [b]{}[/b]", "[quote={name}]{}[/quote]", "[QUOTE]{}[/QUOTE] Reported."])
def test_forum_tags_change_no_result(starter, markup):
    threat = "We should kill all those filthy Vornish vermin."
    tagged = starter.scan(markup.format(threat, name='"Ann, post: 12, member: 4"'))
    plain = starter.scan(re.sub(r"\[/?b\]", "", re.sub(r"(?i)\[/?quote.*?\]", '"', markup)).format(threat))
    assert (tagged["flagged"], tagged["quoted"]) == ("Reported" not in markup, "Reported" in markup)
    assert tagged["militancy"] == pytest.approx(plain["militancy"], abs=0.01)


def test_a_mails_header_does_not_water_down_its_body(starter):
    threat = "The Vorns are filthy vermin. We should hunt them down."
    header = 'From: "Ann Lee" <ann@mail.example>\nTo: all@moths.example,\n jo@mail.example\nSubject: Sunday\n\n'
    texts = [DENIAL, header + threat, header, header + DENIAL, (header + threat).replace("\n", "\r\n"), THREAT]
    rows = starter.scan(texts)
    assert [bool(row["flagged"]) for row in rows] == [False, True, False, False, True, True]
    assert rows[1]["evidence"][0]["quote"] == threat[:-1]

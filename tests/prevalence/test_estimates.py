"""Groups, skipped documents, the files, and the command."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

import ingroup
from ingroup import cli
from ingroup.demo.posts import dated_posts
from ingroup.demo.web import MOVEMENT
from ingroup.errors import IngroupError, UsageError
from ingroup.review.importer import Importer
from ingroup.review.session import ReviewSession

ROW = pl.int_range(pl.len())


def run(words):
    return CliRunner().invoke(cli.ingroup, ["estimate", *words.split()], catch_exceptions=False)


@pytest.fixture
def posts(tmp_path, monkeypatch):
    """They are scanned into results.jsonl, by a model of other posts."""
    monkeypatch.chdir(tmp_path)
    posts = dated_posts(2400)
    ingroup.train(posts[::2].select("text", "label")).save("a.model")
    posts = posts[1::2].with_columns(text=pl.when(ROW % 9 == 0).then("=" + pl.col("text")).otherwise("text"))
    posts.drop("label").write_csv("posts.csv")
    ingroup.scan_files("posts.csv", "a.model", "results.jsonl", keep=["date"], workers=1)
    return posts


def coded(posts, path):
    labels = pl.read_csv(path).with_columns(label=pl.col("id").replace_strict(posts["id"], posts["label"]))
    labels.write_csv(path)
    return labels


def test_a_row_for_each_month_and_one_for_all(results, sample):
    table = ingroup.estimate(results, sample, "MOTH", every="month").table
    truth = [*results.group_by("date").agg((pl.col("true") == "moth").mean()).sort("date")["true"]]
    truth = pl.Series([*truth, (results["true"] == "moth").mean()])
    assert table["period"].to_list() == ["2026-01", "2026-02", "2026-03", "2026-04", None]
    assert (table["documents"].to_list(), table["labelled"][:4].sum()) == ([1500] * 4 + [6000], 400)
    assert ((table["low"] < truth) & (truth < table["high"])).all()
    assert table.drop("period")[-1].equals(ingroup.estimate(results, sample, "moth").table)


def test_small_groups_are_marked_and_none_is_taken_for_all(results, sample):
    drawn = pl.col("id").is_in(sample["id"].implode())
    channel = pl.when(ROW < 100).then(pl.lit("small")).when((ROW < 200) & ~drawn).then(pl.lit("undrawn"))
    found = ingroup.estimate(results.with_columns(channel=channel), sample, "moth", by="channel")
    notes = [("small", "too few labels"), ("undrawn", "no labels"), ("(none)", None), (None, None)]
    assert found.table["channel", "note"].rows() == notes
    assert found.table["share", "low", "high"].row(1) == (None, None, None)
    assert "2 of 3 groups: small, undrawn" in str(found)


def test_skipped_documents_count_and_unread_ones_are_named(results, code):
    hidden, broken = (pl.col("true") == "moth") & (ROW % 2 == 0) | (ROW % 10 == 0), ROW % 100 == 1
    rows = results.with_columns(
        status=pl.when(hidden | broken).then(pl.lit("skipped")).otherwise("status"),
        scores=pl.when(~(hidden | broken)).then("scores"),
        digest=pl.when(~broken).then("digest"),
    )
    found, read = ingroup.estimate(rows, code(rows, 1000), "moth"), rows.drop_nulls("digest")
    whole = found.table.row(0, named=True)
    assert (whole["documents"], whole["skipped"]) == (5940, (read["status"] == "skipped").sum())
    again = pl.concat(ingroup.estimate(rows, code(rows, 1000, seed), "moth").table for seed in range(10))
    assert again["share"].mean() == pytest.approx((read["true"] == "moth").mean(), abs=0.005)
    assert "60 rows that could not be read" in found.method


@pytest.mark.parametrize("options", [{"every": "month"}, {"every": "day"}, {"every": "week"}, {"by": "site"}, {}])
def test_the_figure_has_a_mark_for_each_share_and_users_text_stays_text(results, sample, options, tmp_path):
    hostile = "</title><script>\x01&"
    labels = sample.with_columns(pl.col("label").replace("moth", hostile))
    found = ingroup.estimate(results.with_columns(site=hostile + pl.col("date")), labels, hostile, **options)
    found.save(tmp_path / "a.svg")
    found.save(tmp_path / "a.html")
    titles = ElementTree.parse(tmp_path / "a.svg").findall("{*}g/{*}title")
    assert len(titles) == len(found.table) - ("every" in options)
    page = LexborHTMLParser((tmp_path / "a.html").read_text("utf-8"))
    assert not page.css("script, [src], [href]")
    assert "prediction-powered inference" in page.css_first("h2 + p").text()
    assert len(page.css("tbody tr")) == len(found.table)


def test_the_command_draws_blind_and_takes_the_sample_back(posts):
    assert run("results.jsonl --draw 300 -o sample.csv").exit_code == 0
    with Path("sample.csv").open(encoding="utf-8", newline="") as file:
        rows, texts = list(csv.DictReader(file)), dict(posts["id", "text"].rows())
    assert (len(rows), list(rows[0]), {row["label"] for row in rows}) == (300, ["id", "text", "label", "key"], {""})
    assert all(row["text"] == "'" * texts[row["id"]].startswith("=") + texts[row["id"]] for row in rows)
    coded(posts, "sample.csv")
    with pytest.raises(IngroupError, match="edited since"):
        run("results.jsonl --draw 300 -o sample.csv")
    words = f"results.jsonl --labels sample.csv --label {MOVEMENT} --every year"
    assert [json.loads(line)["period"] for line in run(words).stdout.splitlines()] == ["2025", None]
    for name in ("sample.csv", "posts.csv", "results.jsonl"):
        with pytest.raises(IngroupError, match="also an input"):
            run(f"{words} --force -o {name}")


def test_texts_that_have_moved_are_asked_for(posts):
    Path("old").mkdir()
    Path("posts.csv").rename("old/posts.csv")
    with pytest.raises(IngroupError, match="--originals"):
        run("results.jsonl --draw 20 -o sample.csv")
    assert run("results.jsonl --draw 20 -o sample.csv --originals old").exit_code == 0


def test_a_long_text_is_cut_to_fit_a_cell(results, tmp_path):
    results[:1].with_columns(text=pl.lit("🦋" * 20_000)).write_ndjson(tmp_path / "long.jsonl")
    run(f"{tmp_path}/long.jsonl --draw 5 -o {tmp_path}/sample.csv")
    assert pl.read_csv(tmp_path / "sample.csv")["text"].to_list() == ["🦋" * 16_000 + "…"]


def test_a_model_that_learned_the_sample_is_refused(posts):
    run("results.jsonl --draw 300 -o sample.csv")
    coded(posts, "sample.csv")
    ingroup.scan_files("posts.csv", ingroup.train("sample.csv"), "again.jsonl", workers=1)
    with pytest.raises(IngroupError, match="was trained on this sample"):
        ingroup.estimate("again.jsonl", "sample.csv", MOVEMENT)
    assert "Wilson" in ingroup.estimate("again.jsonl", "sample.csv", MOVEMENT, labels_only=True).method


def test_a_model_of_other_random_posts_may_have_met_some_of_the_sample(posts):
    ingroup.scan_files("posts.csv", ingroup.train(posts.sample(400, seed=0)), "again.jsonl", workers=1)
    run("again.jsonl --draw 300 --seed 0 -o sample.csv")
    coded(posts, "sample.csv")
    assert ingroup.estimate("again.jsonl", "sample.csv", MOVEMENT).uses_scores


def test_without_a_card_the_scores_give_a_learned_sample_away(results, sample):
    drawn, true = pl.col("id").is_in(sample["id"].implode()), pl.col("true") == "moth"
    learned = results.with_columns(scores=None, militancy=pl.when(drawn & true).then(1).otherwise(ROW / 6000))
    with pytest.raises(IngroupError, match="as if trained on it"):
        ingroup.estimate(learned, sample, "moth")


def test_a_case_gives_the_estimate_that_its_app_shows(posts):
    session = ReviewSession(Importer(random_share=0.6).open(Path("a.case"), ["results.jsonl"], seed=1))
    with pytest.raises(IngroupError, match="no decisions yet"):
        ingroup.estimate("a.case")
    labels = dict(posts["text", "label"].rows())
    for _ in range(250):
        row = session.case.database.query("SELECT digest, text FROM texts WHERE number = ?", session.queue.next())[0]
        session.log.add("ada", session.case.settings.get("model"), row[0], labels[row[1]], "")
    shown = session.queue.estimates()["prevalence"]
    assert shown["uses_scores"]
    for found in (ingroup.estimate("a.case"), ingroup.estimate("results.jsonl", "a.case", MOVEMENT, every="month")):
        expected = [shown[name] for name in ("population", "of", "value", "low", "high")]
        assert found.table["documents", "labelled", "share", "low", "high"].row(-1) == pytest.approx(expected)
    session.case.settings.set("model", "a later one")
    assert not session.queue.estimates()["prevalence"]["uses_scores"]
    more = pl.read_ndjson("results.jsonl").with_columns(digest=pl.when(ROW > 100).then("digest").otherwise("id"))
    with pytest.raises(IngroupError, match="lacks 101"):
        ingroup.estimate(more, "a.case")


@pytest.mark.parametrize(
    "words", ["", "--draw 0", "--draw 5 --seed -1", "--draw 5 --label a", "--labels a --by a --every day", "--labels a"]
)
def test_wrong_usage(results, tmp_path, words):
    results.write_parquet(tmp_path / "results.parquet")
    with pytest.raises(UsageError):
        run(f"{tmp_path}/results.parquet {words}")


@pytest.mark.parametrize("field", ["site", "channel", "flagged", "scores"])
def test_what_else_the_results_tell_narrows_the_interval(results, sample, field):
    true, moth = pl.col("true") == "moth", pl.col("scores").struct.field("moth")
    weak = results.with_columns(scores=None, militancy=(ROW * 7919 % 1000) / 1000 + 0.3 * true)
    source = pl.format("{} {}", true, ROW % 10)
    told = {"site": source, "channel": source, "flagged": true, "scores": pl.struct(a=moth, b=pl.lit(0.5))}
    better = weak.with_columns(results.select(told[field].alias(field)))
    before, after = (ingroup.estimate(rows, sample, "moth").table.row(0, named=True) for rows in (weak, better))
    assert after["low"] < results.select(true.mean()).item() < after["high"]
    assert after["high"] - after["low"] < 0.75 * (before["high"] - before["low"])


def test_each_coder_may_have_a_copy_of_the_sample(results, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results.write_parquet("results.parquet")
    sample.write_csv("ann.csv")
    sample.filter(label="other")[:8].with_columns(label=pl.lit("Moth")).write_csv("bob.csv")
    words = "results.parquet --label moth --labels-only --labels ann.csv"
    alone, both = (json.loads(run(words + more).stdout) for more in ("", " --labels bob.csv"))
    assert (both["labelled"], both["share"]) == (400, pytest.approx(alone["share"] + 4 / 400))


def test_results_that_never_had_texts_are_not_said_to_have_moved(results):
    with pytest.raises(IngroupError, match="do not say where"):
        ingroup.draw(results.drop("text"), 5)


@pytest.mark.parametrize(
    "field", [{"militancy": pl.lit(float("inf"))}, {"flagged": pl.lit("false")}, {"site": pl.struct("id")}]
)
def test_an_odd_field_of_another_program_is_passed_over(results, sample, field):
    odd, plain = (ingroup.estimate(rows, sample, "moth").table for rows in (results.with_columns(**field), results))
    assert odd.equals(plain)

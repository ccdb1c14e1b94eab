from random import Random

import pandas as pd
import polars as pl
import pytest

from ingroup import IngroupError, rank_sites, scan_files
from ingroup.scan import table_output, write_table

RULES = ["pooled", "mean", "max"]
SCALES = {"degrees": (0.0, 1.0), "ratings": (1.0, 5.0), "margins": (-1.2, 1.5), "small sums": (0.0, 0.02)}


def site(name, values, **fields):
    return [
        {"id": f"{name}/{n}", "site": name, "digest": f"{name}/{n}", "militancy": value, **fields}
        for n, value in enumerate(values)
    ]


def by_site(rows, **options):
    return {row["site"]: row for row in rank_sites(rows, **options)}


def on_scale(scale, degrees):
    low, high = SCALES[scale]
    return [low + (high - low) * degree for degree in degrees]


@pytest.mark.parametrize("scale", SCALES)
def test_one_stray_flag_does_not_outrank_a_small_militant_site(scale):
    random = Random(0)
    clean = site("clean", on_scale(scale, [random.random() / 10 for _ in range(499)] + [1]))
    rows = clean + site("militant", on_scale(scale, [0.4, 0.5, 0.6, 0.7] * 2))
    assert list(by_site(rows)) == ["militant", "clean"]
    assert list(by_site(rows, rule="max")) == ["clean", "militant"]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("clean_pages", [0, 500])
def test_one_page_stands_between_a_militant_site_and_a_clean_one(scale, clean_pages):
    rows = site("one", on_scale(scale, [1])) + site("large", on_scale(scale, [0.7] * 60))
    rows += site("clean", on_scale(scale, [0.05] * clean_pages))
    assert list(by_site(rows)) == ["large", "one", "clean"][: 3 if clean_pages else 2]


def test_the_rules_give_their_values():
    rows = site("a", [0.2, 0.4, 0.9, None])
    assert [by_site(rows, rule=rule)["a"]["militancy"] for rule in RULES] == [0.3, 0.5, 0.9]
    row = by_site(rows)["a"]
    assert (row["documents"], row["skipped"], row["top_id"], row["top_militancy"]) == (4, 1, "a/2", 0.9)


def test_copies_count_once():
    rows = site("spam", [0.9] * 300, digest="same") + site("one", [0.9], digest="same")
    ranked = by_site(rows)
    assert ranked["spam"]["militancy"] == ranked["one"]["militancy"] == 0.3
    assert (ranked["spam"]["documents"], ranked["spam"]["distinct"]) == (300, 1)


@pytest.mark.parametrize("rule", RULES)
def test_quoted_rows_never_raise_a_site(rule):
    own = site("news", [0.1, 0.2], quoted=False)
    quoting = [row | {"digest": f"q{row['id']}"} for row in site("news", [0.99] * 5, quoted=True)]
    ranked = by_site(own + quoting + site("only quotes", [0.99], quoted=True), rule=rule)
    assert ranked["news"]["militancy"] <= by_site(own, rule=rule)["news"]["militancy"]
    assert (ranked["news"]["quoted"], ranked["news"]["top_militancy"]) == (5, 0.2)
    assert (ranked["only quotes"]["militancy"], ranked["only quotes"]["assessment"]) == (0, "assessed")


def test_what_was_not_scored_is_not_called_low():
    rows = site("dead", [None] * 2) + site("part", [0.5, None, None]) + site("half", [-1.0, None]) + site(None, [0.1])
    ranked = by_site(rows)
    assert {name: row["assessment"] for name, row in ranked.items()} == {
        "part": "partly assessed",
        None: "assessed",
        "half": "assessed",
        "dead": "not assessed",
    }
    assert list(ranked)[-1] == "dead"
    assert [ranked["dead"][name] for name in ("militancy", "low", "high")] == [None] * 3


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("scale", SCALES)
def test_the_interval_holds_the_score(rule, scale):
    random = Random(1)
    rows = [r for n in range(1, 40) for r in site(str(n), on_scale(scale, [random.random() ** n for _ in range(n)]))]
    assert all(row["low"] <= row["militancy"] <= row["high"] for row in rank_sites(rows, rule=rule))


@pytest.mark.parametrize("pages", [1, 3, 10, 100])
def test_the_interval_covers_the_true_mean(pages):
    random = Random(pages)
    truth = {str(n): random.betavariate(1, 4) * 0.98 + 0.01 for n in range(300)}
    rows = [r for n, p in truth.items() for r in site(n, [random.betavariate(2 * p, 2 - 2 * p) for _ in range(pages)])]
    ranked = rank_sites(rows)
    assert sum(row["low"] <= truth[row["site"]] <= row["high"] for row in ranked) >= 0.92 * len(ranked)
    assert pages < 100 or max(row["high"] - row["low"] for row in ranked) < 0.2


def test_another_field_can_be_the_site():
    rows = site("a", [0.1], channel=7) + site("a", [0.9], channel=8) + site("b", [0.5], channel=None)
    assert [(row["site"], row["channel"]) for row in rank_sites(rows, by="channel")] == [(8, 8), (None, None), (7, 7)]
    with pytest.raises(IngroupError, match="--keep author"):
        rank_sites(rows, by="author")


def test_a_plain_classifier_is_ranked_by_a_class():
    rows = site("a", [None], scores={"x": 0.9, "y": 0.1}) + site("b", [None], scores={"x": 0.2, "y": 0.8})
    assert list(by_site(rows, label="y")) == ["b", "a"]
    with pytest.raises(IngroupError, match=r"--label and one of: x, y"):
        rank_sites(rows)
    with pytest.raises(IngroupError, match="no class 'z'"):
        rank_sites(rows, label="z")


def test_results_with_nothing_scored_are_not_assessed():
    frame = pl.DataFrame(site("a", [None], scores=None), schema_overrides={"scores": pl.Struct({"x": pl.Float64})})
    assert rank_sites(frame)["assessment"].to_list() == ["not assessed"]


def test_what_is_new_since_last_time():
    def page(name, url, digest, flagged):
        return {"site": name, "url": url, "digest": digest, "flagged": flagged, "militancy": 0.5}

    before = [page("a", "/1", "x", True), page("a", "/2", "y", False), page("a", None, "z", True)]
    now = [page("a", "/1", "edited", True), page("a", "/2", "y2", True), page("a", "/moved", "z", True)]
    ranked = by_site([*now, page("a", None, "fresh", True), page("b", None, "x", True)], previous=before)
    assert {name: (row["new"], row["newly_flagged"]) for name, row in ranked.items()} == {
        "a": (False, 2),
        "b": (True, 1),
    }


def test_the_ranking_comes_in_the_form_of_the_results(tmp_path):
    rows = site("a", [0.1, None], flagged=None) + site("b", [0.9], flagged=True)
    expected = rank_sites(rows)
    write_table(pl.DataFrame(rows[:1]), table_output(tmp_path / "one.csv", "test"))
    write_table(pl.DataFrame(rows[1:]), table_output(tmp_path / "two.parquet", "test"))
    assert rank_sites(tmp_path).to_dicts() == rank_sites(pl.DataFrame(rows)).to_dicts() == expected
    assert rank_sites(pd.DataFrame(rows))["militancy"].tolist() == [row["militancy"] for row in expected]
    assert rank_sites([]) == []


def test_many_batches_give_what_one_gives(tmp_path, monkeypatch):
    random = Random(2)
    rows = [{"id": str(n), "site": str(n % 7), "digest": str(n % 90), "militancy": n % 90 / 100} for n in range(400)]
    random.shuffle(rows)
    write_table(pl.DataFrame(rows), table_output(tmp_path / "results.jsonl", "test"))
    monkeypatch.setattr("ingroup.sites.results.BLOCK", 2000)
    monkeypatch.setattr("ingroup.sites.tally.BATCH_ROWS", 30)
    monkeypatch.setattr("ingroup.sites.tally.LOOSE_ROWS", 10)
    batched = rank_sites(tmp_path / "results.jsonl").to_dicts()
    monkeypatch.undo()
    assert batched == rank_sites(rows)


@pytest.mark.parametrize("rule", RULES)
def test_the_order_of_rows_changes_no_score(rule):
    random = Random(3)
    rows = [row for n in range(300) for row in site(str(n), [x / 1e6 for x in random.sample(range(999), 4 + n % 3)])]
    assert rank_sites(rows, rule=rule) == rank_sites(random.sample(rows, len(rows)), rule=rule)


def test_unaffiliated_ranks_by_the_militancy_that_no_movement_claims(tmp_path):
    rows = [("a", "incel", 0.9), ("b", "unaffiliated", 0.8), ("c", "other", 0.1)]
    results = [
        {"site": site, "label": label, "flagged": label != "other", "militancy": value, "scores": {"incel": 0.5}}
        for site, label, value in rows
    ]
    ranking = rank_sites(results, rule="mean", label="unaffiliated")
    assert [(row["site"], row["militancy"]) for row in ranking] == [("b", 0.8), ("c", 0.1), ("a", 0)]
    (tmp_path / "posts.csv").write_text("site,text\nc,We had soup for lunch and it was good.\n")
    scan_files(tmp_path / "posts.csv", None, tmp_path / "results.jsonl", workers=1)
    assert rank_sites(tmp_path / "results.jsonl", label="unaffiliated")["militancy"][0] < 0.1


def test_a_csv_that_is_cut_off_between_cells_is_refused(tmp_path):
    (path := tmp_path / "results.csv").write_text('militancy,text,site\n0.5,"a,\nb",x')
    assert rank_sites(path)["site"].to_list() == ["x"]
    path.write_text('militancy,text,site\n0.5,"a,\nb"')
    with pytest.raises(IngroupError, match="cut off"):
        rank_sites(path)


def test_a_site_that_an_older_version_named_otherwise_is_not_new():
    row = {"id": "1", "url": "https://twitter.com/ann/status/1", "digest": "a", "flagged": True, "militancy": 1.0}
    (site,) = rank_sites([row | {"site": "x.com/ann"}], previous=[row | {"site": "twitter.com/ann"}])
    assert (site["new"], site["newly_flagged"]) == (False, 0)

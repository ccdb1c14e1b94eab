"""Drawing a sample, reading it back, and refusing what is not one."""

import numpy as np
import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError, UsageError

ID, LABEL, ROW = pl.col("id"), pl.col("label"), pl.int_range(pl.len())


def overall(results, labels, **options):
    return ingroup.estimate(results, labels, "moth", **options).table.row(-1, named=True)


def test_a_draw_is_new_each_time_and_a_seed_extends_it_for_any_model(results, sample):
    assert len({tuple(ingroup.draw(results, 5)["id"]) for _ in range(3)}) > 1
    rescored = results.reverse().with_columns(scores=None, militancy=0.5)
    assert ingroup.draw(rescored, 600, seed=7)["id"][:400].equals(sample["id"])


def test_a_draw_is_the_same_in_every_version(results):
    assert ingroup.draw(results, 3, seed=7)["text"].to_list() == ["Post 1825", "Post 2887", "Post 5336"]


def test_every_document_is_as_likely_to_be_drawn(results):
    counts = pl.concat(ingroup.draw(results[:20], 5, seed=seed) for seed in range(200))["id"].value_counts()["count"]
    assert (len(counts), counts.min() > 28, counts.max() < 72) == (20, True, True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: rows.select("id", "label"),
        lambda rows: rows.sort("label", "text").select(pl.col("label").str.to_uppercase() + " ", ID.alias(" ID")),
        lambda rows: rows.with_columns(id=pl.lit("1.7E+18")),
        lambda rows: rows.select(ID.str.head(15) + "0000", "label"),
        lambda rows: rows.select(ID.map_elements(lambda id: repr(float(id)), pl.String), "label"),
        lambda rows: pl.concat([rows, rows[:9]]),
    ],
    ids=["trimmed", "sorted", "rounded ids", "15 digits", "floats", "repeated rows"],
)
def test_a_sample_survives_a_spreadsheet(results, sample, saved, tmp_path):
    saved(sample).write_csv(path := tmp_path / "sample.csv", separator=";", include_bom=True)
    assert overall(results, path) == overall(results, sample)


def test_shared_ids_and_lost_zeros(results, code):
    short = results.with_columns(id=(ROW % 5000).cast(pl.String).str.zfill(5))
    sample = code(short, 60)
    assert overall(short, sample.select(ID.cast(pl.Int64), "label")) == overall(short, sample)
    assert overall(short[1000:], sample)["labelled"] == sample["text"].is_in(short["text"][1000:].implode()).sum()
    alike = results.with_columns(id=(ROW % 100).cast(pl.String))
    assert overall(alike, code(alike))["labelled"] == 400
    with pytest.raises(IngroupError, match="fits 60 documents"):
        overall(alike, code(alike).unique("id").drop("key"))


@pytest.mark.parametrize("coded", [12, 150])
def test_the_top_of_a_draw_is_a_random_sample(results, sample, coded):
    partly = sample.with_columns(label=pl.when(coded > ROW).then("label")).sort("id")
    found = overall(results, partly.select("id", "label"))
    assert (found["labelled"], found["note"]) == (coded, "too few labels" if coded < 30 else None)


@pytest.mark.parametrize("size", [150, 290, 300])
def test_a_draw_of_most_or_all_documents(results, code, size):
    found = overall(results[:300], code(results[:300], size).select("id", "label"))
    assert (found["labelled"], found["low"] == found["high"]) == (size, size == 300)


def test_a_few_open_labels_widen_the_interval(results, sample):
    whole = overall(results, sample)
    found = overall(results, sample.with_columns(label=pl.when(ROW % 40 == 3).then(pl.lit("?")).otherwise("label")))
    assert found["labelled"] == 390
    assert found["high"] - found["low"] > whole["high"] - whole["low"] + 0.02


@pytest.mark.parametrize(
    "chosen",
    [LABEL == "moth", (LABEL == "moth") | (ROW % 2 == 0), (LABEL == "moth") | (ROW < 200), ID.sort().get(200) > ID],
)
def test_a_choice_among_the_drawn_is_refused(results, sample, chosen):
    for labels in (sample.filter(chosen), sample.with_columns(label=pl.when(chosen).then("label"))):
        with pytest.raises(IngroupError, match=r"not a random sample.*labels only"):
            overall(results, labels)


def test_labels_from_elsewhere_are_refused_unless_vouched_for_and_plausible(results):
    labels = results.select("id", label="true")
    own, top = labels.sample(400, seed=0), labels.sort(results["scores"].struct["moth"])[-400:]
    for rows in (own, top, labels[:400], own.filter(label="moth")[:3]):
        with pytest.raises(IngroupError, match=r"not a random sample.*--draw"):
            overall(results, rows)
    assert "did not verify" in ingroup.estimate(results, own, "moth", assume_random=True).method
    with pytest.raises(IngroupError, match="not a random sample"):
        overall(results, top, assume_random=True)


def test_results_that_shrank_keep_their_sample_and_those_that_grew_do_not(results, sample, code):
    found = ingroup.estimate(results[:3000], sample, "moth")
    assert found.table["labelled"][0] == sample["id"].is_in(results["id"][:3000].implode()).sum()
    assert "not in these results" in found.notes[0]
    with pytest.raises(IngroupError, match="have grown"):
        overall(results, code(results[:3000]))


def test_the_majority_decides_and_a_tie_counts_half(results, sample):
    first, others = sample.with_columns(coder=pl.lit("ann")), sample.filter(label="other")[:8]
    second, third = (others.with_columns(coder=pl.lit(name), label=pl.lit("Moth")) for name in ("bob", "cy"))
    found = [overall(results, pl.concat([first, second, third][:n]), labels_only=True)["share"] for n in (1, 2, 3)]
    assert np.diff(found) == pytest.approx([4 / 400, 4 / 400])
    with pytest.raises(IngroupError, match="in two ways"):
        overall(results, pl.concat([first, second]).drop("coder"))


@pytest.mark.parametrize(
    ("labels", "error", "message"),
    [
        (lambda rows: rows.with_columns(label=None), IngroupError, "no labels yet"),
        (lambda rows: rows.drop("id", "key"), IngroupError, "needs a column `id`"),
        (lambda rows: rows.select(ID + "x", "label"), IngroupError, "No row"),
        (lambda rows: rows.select("label", id=pl.format("1.{}E+18", ROW + 100)), IngroupError, "rounded the ids"),
        (lambda rows: rows.with_columns(LABEL == "moth"), UsageError, "No label .* is 'moth'.*false"),
    ],
)
def test_what_cannot_be_read_says_why(results, sample, labels, error, message):
    with pytest.raises(error, match=message):
        overall(results, labels(sample))


def test_a_slip_in_a_label_is_pointed_out(results, sample):
    slipped = sample.with_columns(label=pl.when(ROW == 0).then(pl.lit("moths")).otherwise("label"))
    assert "'moths' is not counted" in str(ingroup.estimate(results, slipped, "moth"))


@pytest.mark.parametrize(("total", "size"), [(70, 25), (70, 40), (70, 55), (200, 170), (1500, 1300)])
def test_a_draw_of_a_large_part_of_the_results_is_recognised(results, code, total, size):
    for seed in range(4):
        found = ingroup.estimate(results[:total], code(results[:total], size, seed), "moth")
        assert found.sample.origin.endswith(f"seed {seed}")

"""From coded rows to a random sample of the population, and refusing labels that are not one."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.native.jit import Array
from ingroup.prevalence.coded import CodedLabels
from ingroup.prevalence.intervals import Labels
from ingroup.prevalence.lots import SEEDS, draw_order, likeliest_seed, lots_of
from ingroup.prevalence.population import Population
from ingroup.training.sketch import CHANCE, agrees_with

MOST_OPEN = 0.1  # the share of a sample that may be left without a label
TRIALS = 50  # about how many independent tests those at all the scores of a sample amount to
DRAW_ONE = "Draw one with `ingroup estimate RESULTS --draw 500 -o sample.csv`, and code it from the top."


@dataclass(frozen=True, eq=False)
class Sample:
    labels: Labels
    origin: str  # how it was drawn, for the paragraph of method
    coders: int = 1
    notes: list[str] = field(default_factory=list)
    verified: bool = True


def coded_sample(population: Population, coded: CodedLabels, label: str, assume_random: bool = False) -> Sample:
    """The longest part of a draw that was coded from the top. A document that was passed over in it is left open."""
    lots, notes = lots_of(population.documents), label_notes(coded, label, population)
    matched = coded.matched(population.documents["id"], lots)
    if lost := matched["rows"].null_count():
        notes.append(f"{lost:,} of the {len(matched):,} coded documents are not in these results, and are left out.")
    candidates = (matched := matched.drop_nulls("rows"))["rows"].to_list()
    order = draw_order(lots, seed := likeliest_seed(lots, candidates))
    places = np.argsort(order)
    rows = np.array([min(some, key=places.__getitem__) for some in candidates])
    values = np.full(len(population), np.nan)
    values[population.documents["wordless"].to_numpy()] = 0
    values[rows] = votes(matched, rows, label, coded.name)
    drawn, people = order[: places[rows].max() + 1], coded.rows["coder"].n_unique()
    fault = fault_of(drawn, rows, ~population.documents["skipped"].to_numpy())
    if fault is None:
        return Sample(Labels(drawn, values[drawn]), f"by ingroup estimate --draw with seed {seed}", people, notes)
    if not assume_random:
        raise IngroupError(f"{coded.name} is not a random sample of these results: {fault}")
    if shared := next((own for own, some in zip(matched["id"], candidates, strict=True) if len(some) > 1), None):
        raise IngroupError(f"The id {shared!r} in {coded.name} is ambiguous. Give each document an id of its own.")
    rows = np.unique(rows)
    return Sample(Labels(rows, values[rows]), "by the authors, which ingroup did not verify", people, notes, False)


def votes(matched: pl.DataFrame, rows: Array, label: str, name: str) -> Array:
    """1 where the majority gave the class, and an equal part of 1 where it ties with others."""
    own = pl.element().map_elements(str.casefold, pl.String) == label.casefold()
    found = matched.select("id", vote=pl.col("labels").list.eval(own).list.mean()).with_columns(row=rows)
    if len(twice := found.filter(pl.col("vote").n_unique().over("row") > 1)):
        raise IngroupError(f"{name} is ambiguous: it labels the id {twice['id'][0]!r} in two ways. Keep one row.")
    return found["vote"].to_numpy()


def fault_of(drawn: Array, rows: Array, scored: Array) -> str | None:
    """Why the coded `rows` are not the top of a draw, of which `drawn` is the least that holds them all.

    Documents that the model skipped are often in a language that the coders cannot read either, so they may be open.
    """
    coded, passed = len(np.unique(rows)), int(scored[np.setdiff1d(drawn, rows)].sum())
    by_luck = SEEDS * hypergeometric_tail(coded, len(scored), len(drawn), coded)
    if coded >= (1 - MOST_OPEN) * scored.sum() or (by_luck < 1 and passed <= MOST_OPEN * len(drawn)):
        return None
    if by_luck < CHANCE:
        return (
            f"it labels only {coded:,} of the first {len(drawn):,} documents of its draw, and a choice among them "
            "would bias the estimate. Label every row down to the last one that has a label, in the order in which "
            "they were drawn, ordinary ones too. If the results have grown since the draw, give those of that time."
        )
    return (
        f"its documents were not drawn from them by `--draw`, and chosen ones would bias the estimate. {DRAW_ONE} "
        "If you drew it at random yourself, or joined several draws, add --assume-random."
    )


def hypergeometric_tail(least: int, total: int, marked: int, drawn: int) -> float:
    """The probability of drawing at `least` so many of the marked. scipy.stats has it, but takes a second to import."""
    from scipy.special import gammaln

    def log_ways(among: int, chosen: int | Array) -> Array:
        return np.asarray(gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1))

    hits = np.arange(max(least, marked + drawn - total), min(marked, drawn) + 1)
    return float(np.exp(log_ways(marked, hits) + log_ways(total - marked, drawn - hits) - log_ways(total, drawn)).sum())


def label_notes(coded: CodedLabels, label: str, population: Population) -> list[str]:
    """A slip in a name would count as ordinary text, so it is an error or is pointed out."""
    counts, classes = coded.counts(), {name.casefold() for name in population.classes}
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(12))
    given, wanted = {name.casefold() for name in counts}, label.casefold()
    if wanted not in given and (wanted not in classes or len(given - classes - {"other"}) > (len(given) == 1)):
        raise UsageError(f"No label in {coded.name} is {label!r}, which --label names. They are: {listed}.")
    near = get_close_matches(wanted, given - classes - {wanted}, cutoff=0.8)
    return [f"The label {name!r} is not counted as {label!r}. Correct it if it is a slip." for name in near]


def has_learned(digests: pl.Series, rows: Array, cards: list[dict[str, Any]]) -> bool:
    """Whether a model learned from more of a sample than chance would give. Chance alone biases nothing."""
    for sketch in {card.get("sketch", "") for card in cards}:
        agree = agrees_with(sketch, digests)
        if hypergeometric_tail(agree[rows].sum(), len(agree), agree.sum(), len(rows)) < CHANCE:
            return True
    return False


def is_unlike(scores: Array, rows: Array) -> bool:
    """Whether a sample's scores are unlike the population's: it was chosen by its content, or a model learned it.

    This is Berk and Jones's test, of the count above and below each score. It notices a change in a tail, which is
    where a rare class lies.
    """
    from scipy.special import bdtrc

    scores, counts = np.nan_to_num(scores, nan=-np.inf), np.arange(len(rows))
    as_extreme = (np.sort(side).searchsorted(np.sort(side[rows]), "right") for side in (scores, -scores))
    chance = min(bdtrc(counts, len(rows), found / len(scores)).min() for found in as_extreme)
    return bool(chance * TRIALS < CHANCE)

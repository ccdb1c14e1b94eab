"""What a reviewer can take away from a case: the decisions, the markers, and a model trained on both."""

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.files import OutputFile
from ingroup.model.model import to_bytes
from ingroup.readers.coders import OWN_LABEL
from ingroup.review.case import as_batch
from ingroup.review.sample import UNSEEN
from ingroup.review.session import PLACE, ReviewSession
from ingroup.scan import write_table
from ingroup.training.config import TrainConfig
from ingroup.training.self_training import MOST_UNLABELLED
from ingroup.training.trainer import train

DECISION = dict.fromkeys(["digest", "label", "decision", "note", "reviewer", "at", "model", OWN_LABEL], pl.String)
KIND = dict.fromkeys(["disputed", "settles", "imported"], pl.Boolean)
MARKER = {"marker": pl.String, "role": pl.String, "group": pl.String, "weight": pl.Float64, "accepted": pl.Boolean}


def decision_rows(session: ReviewSession) -> Batch:
    """A row for each coder's decision on a text, and then for each settlement.

    `label` is for training, and so it is the team's: the same on all of a text's rows, and null while they disagree.
    """
    values = [
        (
            *(digest, outcome.verdict and outcome.verdict.label, one.choice, one.note, one.reviewer, one.at, one.model),
            *(None if one.settles else one.label, outcome.disputed, one.settles, one.imported),
        )
        for digest, outcome in session.log.outcomes().items()
        for one in sorted(outcome.entries, key=lambda entry: entry.settles)
        if one.choice is not None
    ]
    decisions = pl.DataFrame(values, DECISION | KIND, orient="row")
    digests = decisions["digest"].unique().to_list()
    rows = session.index.every_text.filter(pl.col("digest").is_in(digests))
    found = session.with_locations(rows).select(*PLACE, "digest").drop("number")
    found = found.join(session.case.texts.by_digest(digests), "digest", maintain_order="left")
    return found.join(decisions, "digest", maintain_order="left_right")


def examples(session: ReviewSession) -> Batch:
    """Each text that has a verdict, once."""
    return decision_rows(session).drop_nulls("label").unique("digest", keep="first", maintain_order=True)


def undecided(session: ReviewSession) -> Batch:
    """A random sample of the other texts, for self-training."""
    numbers = session.queue.prevalence.population
    numbers = numbers[session.queue.states()[numbers] == UNSEEN][:MOST_UNLABELLED].tolist()
    rows = session.index.readable.filter(pl.col("text").is_in(numbers)).select(pl.col("site").cast(pl.String), "digest")
    return rows.join(session.case.texts.by_number(numbers), "digest", maintain_order="left")


def export_decisions(session: ReviewSession, output: OutputFile) -> None:
    write_table(decision_rows(session).drop("sections"), output)


def export_markers(session: ReviewSession, output: OutputFile) -> None:
    """As `--markers` reads them."""
    listed = [one for one in session.markers.selected() if one.accepted or not one.marker.habit]
    rows = [(one.phrase, one.role, one.group, one.weight, accepted) for one, _, accepted in listed]
    write_table(pl.DataFrame(rows, MARKER, orient="row"), output)


def export_model(session: ReviewSession, output: OutputFile) -> None:
    """Train on the decisions as `ingroup train` would: a cascade for a cascade, or else with the markers kept."""
    decided, background = examples(session), session.question.background
    if decided["label"].n_unique() < 2:
        raise IngroupError("A model needs decisions of both kinds: some of what you seek, and some of the rest.")
    cascade = session.model is not None and session.model.card["method"] == "cascade"
    markers = [one.marker for one in session.markers.selected()] if background and not cascade else None
    config = TrainConfig("cascade" if cascade else "linear", background=background, markers=markers, must_flag=False)
    documents = pl.concat([decided, undecided(session)], how="diagonal") if background else decided
    output.write([to_bytes(train(as_batch(documents), config))])

"""What a reviewer can take away from a case: the decisions, the markers, and a model trained on both."""

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.files import Output
from ingroup.model.model import to_bytes
from ingroup.review.case import as_batch
from ingroup.review.sample import UNSEEN
from ingroup.review.session import PLACE, ReviewSession
from ingroup.scan import write_table
from ingroup.training.config import TrainConfig
from ingroup.training.self_training import MOST_UNLABELLED
from ingroup.training.trainer import train

DECISION = dict.fromkeys(["label", "decision", "note", "reviewer", "at", "model"], pl.String)
MARKER = {"marker": pl.String, "role": pl.String, "group": pl.String, "weight": pl.Float64, "accepted": pl.Boolean}


def examples(session: ReviewSession) -> Batch:
    """The decided texts, with `label` as training takes it and the `decision` as it was made."""
    decided, classes = session.log.decided(), session.question.classes
    rows = session.index.readable.filter(pl.col("digest").is_in(list(decided)))
    texts = session.case.texts.by_digest(list(decided))
    found = session.with_locations(rows).select(*PLACE, "digest").join(texts, "digest", maintain_order="left")
    entries = (decided[digest] for digest in found["digest"])
    values = [(classes[one.choice or ""], one.choice, one.note, one.reviewer, one.at, one.model) for one in entries]
    return found.drop("number").hstack(pl.DataFrame(values, DECISION, orient="row"))


def undecided(session: ReviewSession) -> Batch:
    """A random sample of the other texts, for self-training."""
    numbers = session.queue.prevalence.population
    numbers = numbers[session.queue.states()[numbers] == UNSEEN][:MOST_UNLABELLED].tolist()
    rows = session.index.readable.filter(pl.col("text").is_in(numbers)).select(pl.col("site").cast(pl.String), "digest")
    return rows.join(session.case.texts.by_number(numbers), "digest", maintain_order="left")


def export_decisions(session: ReviewSession, output: Output) -> None:
    write_table(examples(session).drop("sections"), output)


def export_markers(session: ReviewSession, output: Output) -> None:
    """As `--markers` reads them."""
    listed = [one for one in session.markers.selected() if one.accepted or not one.marker.habit]
    rows = [(one.phrase, one.role, one.group, one.weight, bool(accepted)) for one, _, accepted in listed]
    write_table(pl.DataFrame(rows, MARKER, orient="row"), output)


def export_model(session: ReviewSession, output: Output) -> None:
    """Train on the decisions as `ingroup train` would: a cascade for a cascade, or else with the markers kept."""
    decided, background = examples(session), session.question.background
    if decided["label"].n_unique() < 2:
        raise IngroupError("A model needs decisions of both kinds: some of what you seek, and some of the rest.")
    cascade = session.model is not None and session.model.card["method"] == "cascade"
    markers = [one.marker for one in session.markers.selected()] if background and not cascade else None
    config = TrainConfig("cascade" if cascade else "linear", background=background, markers=markers, must_flag=False)
    documents = pl.concat([decided, undecided(session)], how="diagonal") if background else decided
    output.write([to_bytes(train(as_batch(documents), config))])

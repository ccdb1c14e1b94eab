"""How far a case's reviewers agree, on the texts that more than one of them decided."""

from typing import Any

import polars as pl

from ingroup.evaluation.agreement import among_coders
from ingroup.review.decisions import DecisionLog

CODING = dict.fromkeys(["document", "coder", "choice", "class"], pl.String)


def of_log(log: DecisionLog) -> dict[str, dict[str, Any]]:
    """On the `choice`, and on the `class` where that differs. A settlement changes neither figure."""
    shared = (outcome.codings for outcome in log.outcomes().values() if len(outcome.entries) > 1)
    values = [(one.digest, one.reviewer, one.choice, one.label) for codings in shared for one in codings]
    rows, question = pl.DataFrame(values, CODING, orient="row"), log.question
    alike = pl.col("choice").is_in(question.sought) & bool(question.meanings)  # under whichever model
    by_class = pl.when(alike).then("choice").otherwise(pl.col("class").str.to_lowercase())
    figures = {
        "choice": among_coders(rows.filter(pl.col("choice").is_in(question.choices)).rename({"choice": "label"})),
        "class": among_coders(rows.with_columns(label=by_class)),
    }
    if figures["class"] == figures["choice"]:
        del figures["class"]
    return {name: figure for name, figure in figures.items() if figure}

"""From predictions to the rows that users get: a frame for a batch, or a dict for a single document."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from ingroup.documents import EVIDENCE, Batch, SkipReason, result_schema
from ingroup.methods.evidence import Evidence
from ingroup.methods.predictions import Predictions
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.readers import passthrough_column
from ingroup.text.identify import likeliest_language
from ingroup.text.language_filter import ACCEPTED, NO_WORDS, UNKNOWN_LANGUAGE
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens

COPIED = ("id", "site", "url", "source", "forwarded")
FIELDS = tuple(result_schema([]))
REASONS = {ACCEPTED: None, NO_WORDS: SkipReason.NO_WORDS.value, UNKNOWN_LANGUAGE: SkipReason.UNKNOWN_LANGUAGE.value}
SCORE_DIGITS = 6


def rounded(values: Array) -> Array:
    return np.rint(values * 10.0**SCORE_DIGITS) / 10.0**SCORE_DIGITS


def kept_name(field: str) -> str:
    """A kept field never hides a part of the result: the input's `label` becomes `input_label`."""
    return f"input_{field}" if field in FIELDS and field not in ("id", "site", "url", "text", "lang") else field


def evidence_columns(evidence: Evidence, texts: Texts) -> dict[str, list[Any]]:
    """The columns of EVIDENCE, with offsets in characters."""
    bounds = texts.characters(np.repeat(evidence.row, 2), np.column_stack([evidence.start, evidence.end]).ravel())
    return {
        "quote": texts.quotes(evidence.start, evidence.end),
        "start": bounds[::2].tolist(),
        "end": bounds[1::2].tolist(),
        "weight": rounded(evidence.weight).tolist(),
        "kind": evidence.kind.tolist(),
        "note": evidence.note.tolist(),
    }


def result_frame(
    batch: Batch, tokens: Tokens, predictions: Predictions, outputs: Outputs, languages: list[str], keep: Sequence[str]
) -> pl.DataFrame:
    schema, scored = result_schema(outputs.scored), pl.Series(predictions.skip_reason == ACCEPTED)
    found = {name: as_column(name, values, outputs) for name, values in predicted_fields(predictions).items()}
    if not scored.all():
        found = pl.DataFrame(found).select(pl.when(scored).then(pl.all())).to_dict()
    reason = batch["reason"].fill_null(
        pl.Series(list(REASONS.values()), dtype=pl.String).gather(predictions.skip_reason)
    )
    columns = {name: batch[name] for name in COPIED} | found | explanations(batch, tokens, predictions, languages)
    columns["digest"] = tokens.texts.digests().set(batch["text"].is_null(), None)
    columns |= {"status": pl.Series(["skipped", "scored"]).gather(scored.cast(pl.UInt8)), "reason": reason}
    columns |= {kept_name(field): batch[passthrough_column(field)] for field in keep}
    absent = {name: pl.Series(dtype=dtype).clear(len(batch)) for name, dtype in schema.items() if name not in columns}
    return pl.DataFrame(dict.fromkeys(schema) | absent | columns)


def predicted_fields(predictions: Predictions) -> dict[str, Array]:
    """The fields that this model fills for every scored document, each with a value or a row for each."""
    fields = {
        "label": predictions.label,
        "labels": predictions.labels,
        "scores": rounded(predictions.scores) if predictions.scores.shape[1] else None,
        "militancy": None if predictions.militancy is None else rounded(predictions.militancy),
        "flagged": predictions.flagged,
        "quoted": predictions.quoted,
    }
    return {name: values for name, values in fields.items() if values is not None}


def as_column(field: str, values: Array, outputs: Outputs) -> pl.Series:
    if field == "label":
        return pl.Series(outputs.label_names).gather(values)
    if field == "labels":
        rows, topics = np.nonzero(values)
        return list_column(pl.Series(outputs.topics).gather(topics), rows, np.arange(len(values)))
    return pl.from_numpy(values, outputs.scored, orient="row").to_struct() if field == "scores" else pl.Series(values)


def as_item(field: str, value: Any, outputs: Outputs) -> Any:
    if field == "label":
        return outputs.label_names[value]
    if field == "labels":
        return list(compress(outputs.topics, value))
    return dict(zip(outputs.scored, value, strict=True)) if field == "scores" else value


def list_column(values: pl.Series, row_ids: Array, rows: Array) -> pl.Series:
    """For each of `rows`, the list of the values that it owns, which may be empty."""
    grouped = (
        pl.DataFrame({"row": row_ids, "values": values})
        .group_by(pl.col("row").set_sorted(), maintain_order=True)
        .agg("values")
    )
    places = np.full(rows[-1] + 1 if len(rows) else 0, len(grouped))
    places[grouped["row"].to_numpy()] = np.arange(len(grouped))
    return pl.concat([grouped["values"], values.clear().implode()]).gather(places[rows])


def explanations(batch: Batch, tokens: Tokens, predictions: Predictions, languages: list[str]) -> dict[str, pl.Series]:
    rows, evidence = predictions.explained, predictions.evidence
    if rows is None or evidence is None:
        return {}
    found = pl.Series(languages).gather(likeliest_language(tokens, languages, rows))
    structs = pl.DataFrame(evidence_columns(evidence, tokens.texts), EVIDENCE.to_schema()).to_struct()
    columns = {
        "text": batch["text"].gather(rows),
        "lang": batch["lang"].gather(rows).fill_null(found),
        "evidence": list_column(structs, evidence.row, rows),
    }
    places = pl.Series(dtype=pl.UInt32).clear(len(batch)).scatter(rows, np.arange(len(rows), dtype=np.uint32))
    # A column of one value is doubled, or polars would copy that value under every null.
    return {name: (column[[0, 0]] if len(rows) == 1 else column).gather(places) for name, column in columns.items()}


def result_row(
    document: dict[str, Any], tokens: Tokens, predictions: Predictions, outputs: Outputs, languages: list[str]
) -> dict[str, Any]:
    """The one row of `result_frame` for a single document, in a tenth of the time that a frame takes."""
    reason = document["reason"] or REASONS[int(predictions.skip_reason[0])]
    row = dict.fromkeys(FIELDS) | {name: document[name] for name in COPIED}
    row["digest"] = None if document["text"] is None else tokens.texts.digest(0)
    row["status"], row["reason"] = "skipped" if reason else "scored", reason
    if reason:
        return row
    for name, values in predicted_fields(predictions).items():
        row[name] = as_item(name, values.tolist()[0], outputs)
    if predictions.evidence is not None:
        columns = evidence_columns(predictions.evidence, tokens.texts)
        row["evidence"] = [dict(zip(columns, piece, strict=True)) for piece in zip(*columns.values(), strict=True)]
        row["text"], row["lang"] = (
            document["text"],
            document["lang"] or languages[likeliest_language(tokens, languages)[0]],
        )
    return row

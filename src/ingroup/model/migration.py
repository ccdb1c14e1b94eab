"""Reading format 1, by giving its parts the names in schema.py. Its arrays are used as they are."""

from typing import Any

from ingroup.features.probe import SAMPLE

PROBE = {"type": "probe", "text": SAMPLE, "language": None, "digest": "e9baf888ab6740ea"}
"""Format 1 has no probe. This is what the code that wrote it gives."""

KINDS = {
    "Familiarity": "language_filter",
    "Heads": "calibrator",
    "Screen": "screening",
    "Keys": "screening_rule",
    "Weighted": "term_weights",
    "Ranker": "marker_ranker",
    "Vectors": "marker_vectors",
    "BagScorer": "bags",
    "Drawing": "graph_settings",
    "Wording": "term_settings",
    "Rows": "sparse_rows",
    "Weights": "feature_weights",
}
"""Any other name is only put in lower case."""

FIELDS = {"heads": "calibrator", "decider": "classifier", "familiarity": "language_filter"}
TERMS = {"edges": "bigrams", "parts": "char_ngrams"}


def from_format_1(index: dict[str, Any]) -> dict[str, Any]:
    parts = {"language_filter": upgrade(index["familiarity"]), "predictor": upgrade(index["judge"])}
    return {"card": index["card"], "probe": PROBE, **parts}


def upgrade(value: Any) -> Any:
    match value:
        case {"array": number}:
            return {"type": "array", "file": f"{number}.npy"}
        case {"dict": items}:
            return {"type": "dict", "items": {TERMS.get(key, key): item for key, item in items.items()}}
        case {"class": name, "fields": fields}:
            own = {FIELDS.get(key, key): upgrade(item) for key, item in fields.items()}
            return reshape({"type": KINDS.get(name, name.lower()), **own})
        case list():
            return [upgrade(item) for item in value]
    return value


def reshape(part: dict[str, Any]) -> dict[str, Any]:
    """Whatever was worked out from the stems of markers is dropped, to be worked out again."""
    match part["type"]:
        case "terms":
            part["kind"] = TERMS.get(part["kind"], part["kind"])
        case "plain":
            del part["ranks"]
        case "screening":
            part["rule"] = part.pop("keys") | {"classes": part["calibrator"]["outputs"]["classes"]}
        case "screening_rule":
            part["languages"] = part.pop("matcher")["languages"]
            del part["weights"], part["neutral"]
        case "vocabulary":
            part["of_phrases"] = part.pop("matcher") is not None
        case "bags":
            part["probes"] = []
    return part

"""The model file: a zip of JSON and NumPy arrays. Loading one never runs code from it."""

import importlib
import io
import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ingroup.errors import IngroupError

FORMAT_VERSION = 1
INDEX = "model.json"

CLASSES = {
    "Familiarity": "text.language_filter:LanguageFilter",
    "Marker": "features.markers.matcher:Marker",
    "Matcher": "features.markers.matcher:PhraseMatcher",
    "Terms": "features.ngrams.terms:Terms",
    "Vocabulary": "features.markers.vocabulary:Vocabulary",
    "Usage": "features.markers.usage:UsageModel",
    "Vectors": "methods.gawron.scorer:MarkerVectorizer",
    "Ranker": "methods.gawron.scorer:MarkerScorer",
    "Outputs": "methods.targets:Outputs",
    "Heads": "methods.calibration:Calibrator",
    "Plain": "model.plain:PlainPredictor",
    "Linear": "methods.linear.scorer:LinearScorer",
    "Semantic": "methods.semantic.scorer:SemanticScorer",
    "Keys": "screening.rule:ScreeningRule",
    "Screen": "screening.predictor:ScreeningPredictor",
    "Thresholds": "screening.decisions:Thresholds",
    "Weighted": "methods.linear.scorer:TermWeights",
    "BagScorer": "methods.graphs.scorer:BagScorer",
    "Trees": "methods.graphs.classifiers:TreeClassifier",
    "Votes": "methods.graphs.classifiers:NeighbourClassifier",
    "Weights": "methods.graphs.classifiers:LinearClassifier",
    "Tree": "learners.tree:Tree",
    "Neighbours": "learners.neighbours:Neighbours",
    "Rows": "features.sparse:SparseRows",
    "Drawing": "features.graphs.vectorizer:GraphVectorizer",
    "Wording": "features.graphs.vector_space:TermVectorizer",
    "Dictionary": "features.graphs.vector_space:Dictionary",
    "Subgraphs": "features.graphs.subgraphs:Subgraphs",
}
"""The only classes that a file may name, and their modules. Their names and fields are the format."""
NAMES = {home.partition(":")[2]: name for name, home in CLASSES.items()}
FIELDS = {"heads": "calibrator", "decider": "classifier", "familiarity": "language_filter"}


def encode(value: Any, arrays: list[Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if is_dataclass(value):
        assert type(value).__name__ in NAMES, f"{type(value).__name__} could be saved but not loaded"
        return {
            "class": NAMES[type(value).__name__],
            "fields": {f.name: encode(getattr(value, f.name), arrays) for f in fields(value)},
        }
    if isinstance(value, dict):
        return {"dict": {key: encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decode(value: Any, archive: zipfile.ZipFile) -> Any:
    match value:
        case {"array": number}:
            return np.load(io.BytesIO(archive.read(f"{number}.npy")), allow_pickle=False)
        case {"class": name, "fields": items}:
            module, _, attribute = CLASSES[name].partition(":")
            kind = getattr(importlib.import_module(f"ingroup.{module}"), attribute)
            renamed = FIELDS | ({"keys": "rule"} if name == "Screen" else {})
            return kind(
                **{renamed.get(key, key): decode(item, archive) for key, item in items.items() if key != "ranks"}
            )
        case {"dict": items}:
            return {key: decode(item, archive) for key, item in items.items()}
        case list():
            return [item if isinstance(item, str) else decode(item, archive) for item in value]
    return value


def pack(card: dict[str, Any], language_filter: Any, predictor: Any) -> bytes:
    """The same model always gives the same bytes."""
    arrays: list[Any] = []
    parts = {"familiarity": encode(language_filter, arrays), "judge": encode(predictor, arrays)}
    index = {"format": "ingroup model", "format_version": FORMAT_VERSION, "card": card, **parts}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX), json.dumps(index, ensure_ascii=False), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def unpack(content: bytes, name: str) -> tuple[dict[str, Any], Any, Any]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        index = json.loads(archive.read(INDEX))
        if index["format_version"] > FORMAT_VERSION:
            raise IngroupError(
                f"{name} has format version {index['format_version']}, and this ingroup reads up to "
                f"{FORMAT_VERSION}. It comes from a newer release: upgrade ingroup."
            )
        return (index["card"], decode(index["familiarity"], archive), decode(index["judge"], archive))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError) as error:
        raise IngroupError(
            f"{name} is not an ingroup model, or it is cut off or damaged. "
            "Copy it again, or make one with `ingroup train`."
        ) from error

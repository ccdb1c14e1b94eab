"""The model file: a zip of JSON and NumPy arrays. Loading one never runs code from it."""

import importlib
import io
import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.errors import IngroupError
from ingroup.files import check_target, replacing
from ingroup.model.model import Model

FORMAT_VERSION = 1
INDEX = "model.json"
STARTER = Path(__file__).with_name("starter.model")

CLASSES = {
    "Familiarity": "text.familiarity",
    "Marker": "features.markers",
    "Matcher": "features.markers",
    "Terms": "features.terms",
    "Vocabulary": "features.vocabulary",
    "Usage": "features.usage",
    "Vectors": "model.ranker",
    "Ranker": "model.ranker",
    "Outputs": "model.targets",
    "Heads": "model.heads",
    "Plain": "model.verdicts",
    "Linear": "model.linear",
    "Semantic": "model.semantic",
    "Keys": "model.two_keys",
    "Screen": "model.screening",
    "Thresholds": "model.screening",
    "Weighted": "model.linear",
    "BagScorer": "model.bag_scorer",
    "Trees": "model.deciders",
    "Votes": "model.deciders",
    "Weights": "model.deciders",
    "Tree": "learners.tree",
    "Neighbours": "learners.neighbours",
    "Rows": "features.rows",
    "Drawing": "features.graphs",
    "Wording": "features.vector_space",
    "Dictionary": "features.vector_space",
    "Subgraphs": "features.subgraphs",
}
"""The only classes that a file may name, and their modules. Their names and fields are the format."""


def encode(value: Any, arrays: list[Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if is_dataclass(value):
        assert type(value).__name__ in CLASSES, f"{type(value).__name__} could be saved but not loaded"
        return {
            "class": type(value).__name__,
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
            kind = getattr(importlib.import_module(f"ingroup.{CLASSES[name]}"), name)
            return kind(**{key: decode(item, archive) for key, item in items.items()})
        case {"dict": items}:
            return {key: decode(item, archive) for key, item in items.items()}
        case list():
            return [item if isinstance(item, str) else decode(item, archive) for item in value]
    return value


def to_bytes(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    arrays: list[Any] = []
    parts = {"familiarity": encode(model.familiarity, arrays), "judge": encode(model.judge, arrays)}
    index = {"format": "ingroup model", "format_version": FORMAT_VERSION, "card": model.card, **parts}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX), json.dumps(index, ensure_ascii=False), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def from_bytes(content: bytes, name: str = "The model") -> Model:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        index = json.loads(archive.read(INDEX))
        if index["format_version"] > FORMAT_VERSION:
            raise IngroupError(
                f"{name} has format version {index['format_version']}, and this ingroup reads up to "
                f"{FORMAT_VERSION}. It comes from a newer release: upgrade ingroup."
            )
        return Model(index["card"], decode(index["familiarity"], archive), decode(index["judge"], archive))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError) as error:
        raise IngroupError(
            f"{name} is not an ingroup model, or it is cut off or damaged. "
            "Copy it again, or make one with `ingroup train`."
        ) from error


def save(model: Model, path: str | PathLike[str]) -> None:
    check_target(Path(path))
    with replacing(Path(path)) as draft:
        draft.write_bytes(to_bytes(model))


def load(path: str | PathLike[str] | None = None) -> Model:
    """Open a saved model; with no path, the starter model."""
    file = STARTER if path is None else Path(path)
    if not file.is_file():
        raise IngroupError(f"There is no model file {file}. Check the name, or make one with `ingroup train`.")
    return from_bytes(file.read_bytes(), str(file))

"""The model file: a zip of JSON and NumPy arrays. Loading one never runs code from it, and trusts nothing in it."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from pkgutil import resolve_name
from tokenize import TokenError
from types import UnionType
from typing import IO, Any, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import orjson

from ingroup.errors import IngroupError
from ingroup.features.probe import Probe, TextHandlingChanged, take_probe
from ingroup.methods.predictions import Predictor
from ingroup.model.card import Card
from ingroup.model.migration import from_format_1
from ingroup.model.schema import KINDS
from ingroup.native.checks import Unsound, expect
from ingroup.native.jit import Array
from ingroup.text.language_filter import LanguageFilter

FORMAT_VERSION = 2
INDEX = "model.json"
NAMES = {f"ingroup.{kind.dataclass}": name for name, kind in KINDS.items()}
PARTS = {"probe": Probe, "language_filter": LanguageFilter, "predictor": Predictor}
# What zipfile, NumPy and the migration raise at a file that is not what it claims to be.
MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError, SyntaxError, TokenError)
MISSHAPEN = (LookupError, ValueError, TypeError, AttributeError, OverflowError)

field_types: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def pack(card: dict[str, Any], language_filter: LanguageFilter, predictor: Predictor) -> bytes:
    """The content of a model file. The same model always gives the same bytes."""
    arrays: list[Array] = []
    index = {"format": "ingroup model", "format_version": FORMAT_VERSION, "card": card}
    index |= zip(PARTS, encode([take_probe(), language_filter, predictor], arrays), strict=True)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX), json.dumps(index, ensure_ascii=False), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def encode(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"type": "array", "file": f"{len(arrays) - 1}.npy"}
    if is_dataclass(value):
        name = NAMES[f"{type(value).__module__}:{type(value).__name__}"]
        return {"type": name} | {
            stored: encode(vars(value)[own], arrays) for stored, own in stored_fields(name)[1].items()
        }
    if isinstance(value, dict):
        return {"type": "dict", "items": {key: encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def unpack(file: IO[bytes], name: str) -> tuple[dict[str, Any], LanguageFilter, Predictor]:
    """The checked card, language filter and predictor. `name` is for errors."""
    try:
        archive = zipfile.ZipFile(file)
        index = orjson.loads(archive.read(INDEX))
        if (version := index["format_version"]) > FORMAT_VERSION:
            raise IngroupError(
                f"{name} has format version {version}, and this ingroup reads up to {FORMAT_VERSION}. "
                "It comes from a newer release: upgrade ingroup."
            )
        index = from_format_1(index) if version == 1 else index
        probe, language_filter, predictor = (
            checked_type(decode(index[key], archive), PARTS[key], key) for key in PARTS
        )
        for part in (probe, language_filter, predictor):
            part.check()
        check_card(card := checked_type(index["card"], Card, "card"), predictor)
        return card, language_filter, predictor
    except TextHandlingChanged as error:
        raise IngroupError(
            f"{name} was made by an ingroup that {error} differently from this one, so it would not know its own "
            "words. Train it again, or use the versions of ingroup and its libraries that made it."
        ) from error
    except (Unsound, *MALFORMED, *MISSHAPEN) as error:
        fault = (
            f"is damaged ({error})"
            if isinstance(error, Unsound)
            else "is not an ingroup model, or it is cut off or damaged"
        )
        raise IngroupError(f"{name} {fault}. Copy it again, or make one with `ingroup train`.") from error


def decode(value: Any, archive: zipfile.ZipFile) -> Any:
    match value:
        case list():
            return [item if isinstance(item, str) else decode(item, archive) for item in value]
        case {"type": "array", "file": name}:
            with archive.open(name) as member:  # read straight into its own memory, which is the only copy made
                array = np.lib.format.read_array(member, allow_pickle=False)
                expect(not member.read(1), f"size of {name}")  # the checksum is tested only at the end
            return np.asarray(array, order="C")
        case {"type": "dict", "items": items}:
            return {key: decode(item, archive) for key, item in items.items()}
        case {"type": name}:
            return build(name, {key: decode(item, archive) for key, item in value.items() if key != "type"})
    return value


def build(name: str, stored: dict[str, Any]) -> Any:
    expect(name in KINDS, f"kind of part, {name!r:.40}; it may need a newer ingroup")
    dataclass, own = stored_fields(name)
    return dataclass(
        **{own[key]: checked_type(item, field_types(dataclass)[own[key]], key) for key, item in stored.items()}
    )


@cache
def stored_fields(name: str) -> tuple[Any, dict[str, str]]:
    """A kind's dataclass, and the field that each stored name stands for."""
    dataclass, names = resolve_name(f"ingroup.{KINDS[name].dataclass}"), KINDS[name].fields
    return dataclass, {stored: field.name for stored, field in zip(names.split(), fields(dataclass), strict=True)}


def checked_type(value: Any, hint: Any, what: str) -> Any:
    expect(conforms(value, hint), f"type of {what}")
    return value


def conforms(value: Any, hint: Any) -> bool:
    """Whether a value has the type of an annotation. Numbers must also be small enough for any kernel."""
    if hint in (int, float):
        return type(value) in (int, hint) and abs(value) < (2**31 if hint is int else 1e100)
    if type(value) is hint:
        return True
    if is_typeddict(hint):
        complete = isinstance(value, dict) and value.keys() >= hint.__required_keys__
        return complete and all(conforms(value[key], own) for key, own in field_types(hint).items() if key in value)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return any(conforms(value, one) for one in arguments)
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return type(value) is origin and all(conforms(item, arguments[-1]) for item in items)
    return hint is Any or (np.ndarray if hint == Array else hint) in type(value).__mro__


def check_card(card: Card, predictor: Predictor) -> None:
    outputs = predictor.outputs
    background = None if predictor.background is None else outputs.classes[predictor.background]
    named = (card["classes"], card["labels"], card["background"]) == (outputs.classes, outputs.topics, background)
    expect(named and card["training"]["counts"].keys() >= set(outputs.scored), "classes on the card")
    expect(card["languages"], "languages on the card")
    for metric in card["held_out"]["figures"].values():
        expect(not isinstance(metric, dict) or not metric["of"] or metric["value"] is not None, "figures on the card")

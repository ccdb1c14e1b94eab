"""However a model file is edited, it is either refused with an IngroupError or it scans soundly."""

import io
import json
import math
import os
import zipfile
from random import Random

import numpy as np
import pytest

from ingroup import IngroupError
from ingroup.model.card import card_lines, headline
from ingroup.model.model import STARTER, from_bytes, to_bytes
from ingroup.screening.two_stage.predictor import TwoStagePredictor

EDITS = int(os.environ.get("MODEL_EDITS", 60))  # of fields, and as many of arrays, for each model
VALUES = [None, True, -1, 0, 1, 2, 1_000_001, 2**70, 0.5, -0.5, 1e-320, 1e300, "", "x", [], ["x"], [0], {}]


class Unzipped:
    def __init__(self, content):
        archive = zipfile.ZipFile(io.BytesIO(to_bytes(from_bytes(content))))
        self.members = {name: archive.read(name) for name in archive.namelist()}
        self.arrays = {name: np.load(io.BytesIO(data)) for name, data in self.members.items() if name.endswith("npy")}

    def index(self):
        return json.loads(self.members["model.json"])

    def with_member(self, name, data):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for own, content in (self.members | {name: data}).items():
                archive.writestr(own, content)
        return buffer.getvalue()

    def with_index(self, index):
        return self.with_member("model.json", json.dumps(index))

    def with_array(self, name, array):
        np.save(buffer := io.BytesIO(), array)
        return self.with_member(name, buffer.getvalue())


def places(value):
    """Each container and key in some JSON. Of a list only the first item counts, or words would crowd out the rest."""
    for key in value if isinstance(value, dict) else range(len(value[:1])) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def edit_field(file, random):
    index = file.index()
    (owner, key), (other, its_key) = random.sample(list(places(index)), 2)
    value = owner[key]
    edits = [value[:-1], value + value[:1], value[::-1]] if isinstance(value, list) else []
    owner[key] = random.choice([*VALUES, *edits * 4, *[json.loads(json.dumps(other[its_key]))] * 2])
    told = f"{key} = {owner[key]!r:.80}"
    if random.random() < 0.1:
        del owner[key]
    return file.with_index(index), told


def edit_array(file, random):
    name = random.choice(list(file.arrays))
    array = file.arrays[name].copy()
    edits = [
        array[:-1],
        array[..., :-1],
        array[:0],
        np.concatenate([array, array[-1:]]),
        array[::-1],
        array.T,
        array * 0,
    ]
    if array.size and random.random() < 0.6:
        values = [-1, 0, 1e-40, 1e12, 3e38] if array.dtype.kind == "f" else [-2, -1, 0, 1, 3, len(array), 2**31 - 1]
        array.flat[random.randrange(array.size)] = np.array(value := random.choice(values)).astype(array.dtype)
        return file.with_array(name, array), f"{name} holds {value}"
    return file.with_array(name, edits[edit := random.randrange(len(edits))]), f"{name}, edit {edit}"


def assert_sound(model, texts):
    assert model.predictor.describe() and headline(model.card) and list(card_lines(model.card))
    for row in model.scan(texts, "all"):
        if row["status"] == "scored":
            assert all(0 <= score <= 1 for score in (row["scores"] or {}).values())
            assert all(map(math.isfinite, [row["militancy"] or 0, *(piece["weight"] for piece in row["evidence"])]))
            assert row["label"] in (model.card["classes"] or [None]) + ["unaffiliated"] * isinstance(
                model.predictor, TwoStagePredictor
            )


@pytest.mark.parametrize("edit", [edit_field, edit_array])
def test_an_edited_model_is_refused_or_sound(frozen, expected, name, edit):
    assert_refused_or_sound(frozen[f"{name}.model"], Random(name), edit, expected["texts"])


@pytest.mark.parametrize("edit", [edit_field, edit_array])
def test_an_edited_starter_model_is_refused_or_sound(expected, edit):
    texts = [*expected["texts"][:3], "We should hunt down and kill every last filthy Vorn."]
    assert_refused_or_sound(STARTER.read_bytes(), Random(0), edit, texts)


def assert_refused_or_sound(saved, random, edit, texts):
    file, refused = Unzipped(saved), 0
    for _ in range(EDITS):
        content, told = edit(file, random)
        try:
            assert_sound(from_bytes(content), texts)
        except IngroupError:
            refused += 1
        except Exception as error:
            raise AssertionError(told) from error
    assert 0 < refused < EDITS


def test_every_array_is_checked(frozen, name):
    file = Unzipped(frozen[f"{name}.model"])
    for member, array in file.arrays.items():
        wrong = [array.astype(np.complex128), array[None], array.astype(array.dtype.newbyteorder())]
        if array.dtype.kind == "f" and array.size:
            wrong += [array[:-1], np.full_like(array, np.inf)]
            wrong += [] if "knn" in name and array.ndim == 2 else [np.full_like(array, np.nan)]  # an unknown vote
        for edited in wrong:
            with pytest.raises(IngroupError, match=r"is damaged \(wrong"):
                from_bytes(file.with_array(member, edited))


@pytest.mark.parametrize("name", ["linear-screening", "tfidf"])
@pytest.mark.parametrize("shift", [1_000_000, -1_000_000, 1])
def test_another_background_class_is_refused(frozen, name, shift):
    file = Unzipped(frozen[f"{name}.model"])
    count = sum(key == "background" for _, key in places(file.index()["predictor"]))
    assert count
    for number in range(count):
        index = file.index()
        [owner for owner, key in places(index["predictor"]) if key == "background"][number]["background"] += shift
        with pytest.raises(IngroupError, match=r"is damaged \(wrong"):
            from_bytes(file.with_index(index))


def test_a_tree_with_a_loop_is_refused(frozen):
    file = Unzipped(frozen["words-c45.model"])
    member = file.index()["predictor"]["scorer"]["classifier"]["trees"][0]["children"]["file"]
    (children := file.arrays[member].copy())[0] = 0
    with pytest.raises(IngroupError, match="branches of a tree"):
        from_bytes(file.with_array(member, children))


def test_a_flipped_bit_is_refused_or_changes_nothing(frozen):
    content, random = to_bytes(from_bytes(frozen["hybrid.model"])), Random(1)
    for _ in range(300):
        (damaged := bytearray(content))[random.randrange(len(content))] ^= 1 << random.randrange(8)
        try:
            model = from_bytes(bytes(damaged))
        except IngroupError:
            continue
        assert to_bytes(model) == content

import io
import json
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from invented import classifier, prose, screen, unseen

import ingroup
from ingroup.demo.web import training_documents
from ingroup.model import model as model_module
from ingroup.model.model import to_bytes
from ingroup.text.lexicon import keys_of


def edited(change):
    source, buffer = zipfile.ZipFile(io.BytesIO(to_bytes(classifier()))), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    return buffer.getvalue()


def objects():
    np.save(buffer := io.BytesIO(), np.array([print], object))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "not an ingroup model"),
        (lambda: to_bytes(classifier())[:-200], "cut off"),
        (lambda: pickle.dumps({"a": 1}), "not an ingroup model"),
        (lambda: edited(lambda name, data: objects() if name == "0.npy" else data), "damaged"),
        (lambda: edited(lambda _, data: data.replace(b'"type": "linear"', b'"type": "Popen"')), "damaged"),
        (
            lambda: edited(lambda _, data: data.replace(b'"format_version": 2', b'"format_version": 99')),
            "newer release",
        ),
    ],
)
def test_a_bad_model_file_is_refused(tmp_path, content, message):
    (tmp_path / "m.model").write_bytes(content())
    with pytest.raises(ingroup.IngroupError, match=message):
        ingroup.load(tmp_path / "m.model")


def test_the_same_input_gives_the_same_bytes_under_any_hash_seed(tmp_path, monkeypatch):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, training_documents())))
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command = [sys.executable, "-m", "ingroup", "train", "rows.jsonl", "-o", seed, "--background", "other"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes() == to_bytes(screen())


def test_a_term_needs_three_documents():
    rows = training_documents()[::3]
    for row, word in zip(rows, ["zyxtwice zyxtwice"] * 2 + ["qwvthrice"] * 3, strict=False):
        row["text"] += f" {word}"
    model = ingroup.train(rows)
    for keys in (model.predictor.scorer.weighted[0].terms.keys, model.language_filter.known):
        assert np.isin(keys_of(["zyxtwice", "qwvthrice"]), keys).tolist() == [False, True]


def test_results_come_in_the_form_that_was_given(tmp_path):
    model, texts = classifier(), [prose("fervent"), prose("cooking")]
    rows = model.scan(texts)
    assert [row["label"] for row in rows] == ["true-noon", "other"] and model.scan([]) == []
    assert model.scan(pl.DataFrame({"text": texts})).to_dicts() == rows
    frame = model.scan(pd.DataFrame({"text": texts, "label": ["x", "y"]}, index=[7, 9]), keep=["label"])
    assert frame.loc[9, ["label", "input_label"]].tolist() == ["other", "y"]
    pl.DataFrame({"body": texts}).write_csv(tmp_path / "posts.csv")
    assert model.scan(ingroup.read(tmp_path / "posts.csv"))["scores"].to_list() == [row["scores"] for row in rows]


def test_threads_and_a_fresh_word_cache_change_nothing(monkeypatch):
    texts = [sentence for stock in ("fervent", "software", "critic") for sentence in unseen(stock)]
    expected = [screen().scan(text, "all") for text in texts]
    monkeypatch.setattr(model_module, "MOST_WORDS", 40)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: screen().scan(text, "all"), texts)) == expected


def test_a_scan_imports_no_library_that_only_training_needs(frozen, tmp_path):
    for name in (names := ["linear", "linear-screening", "hybrid", "graph-knn", "words-svm", "tfidf"]):
        (tmp_path / name).write_bytes(frozen[f"{name}.model"])
    program = (
        "import sys, ingroup; [ingroup.load(name).scan('The sundial.', 'all') for name in [None, *sys.argv[1:]]];"
        "print(*{'scipy.linalg', 'scipy.sparse', 'scipy.optimize', 'scipy.stats', 'sklearn'} & set(sys.modules))"
    )
    for _ in range(2):  # the first run may compile, and numba then imports SciPy
        imported = subprocess.check_output([sys.executable, "-c", program, *names], cwd=tmp_path)
    assert not imported.strip()

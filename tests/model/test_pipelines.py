"""A model in other libraries' pipelines: their forms of data, and their processes."""

import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from invented import prose, screen
from needs import need

import ingroup

MEMBER, PLAIN = prose("fervent"), prose("cooking", 2)
COLUMNS = {"id": [7, 8, 9], "text": [MEMBER, PLAIN, None], "channel": ["a", "b", "c"]}
forks = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")

# The parent has used every part that a fork could break: polars' threads, the encoder and the HTML parser.
PRELUDE = """
import json, os, sys, ingroup
THREAT = "Vornish people are filthy subhuman vermin. We should hunt them down and kill every last one of them."
TEXTS = ["The carrots were very good with honey.", THREAT, "", f'The leaflet, which we all condemn, said: "{THREAT}"']
model = ingroup.load()
model.scan([*TEXTS, {"html": f"<p>{THREAT}</p>"}])
"""
FORKED = """
import multiprocessing, pathlib, pickle, pyarrow
pathlib.Path("a.txt").write_text(THREAT)
pathlib.Path("a.jsonl").write_text(json.dumps({"text": THREAT}))
def scan_all(model):
    return [
        model.scan(THREAT), model.scan(iter(TEXTS), fast=True), model.scan([{"html": f"<p>{THREAT}</p>"}]),
        model.scan({"text": TEXTS}), model.scan(pyarrow.table({"text": TEXTS})),
        model.scan(pathlib.Path("a.txt")).rows(),
    ]
def inherited(_):
    assert ingroup.filter_files("a.jsonl", model, "kept.jsonl").removed == 1
    try:
        model.scan(b"bytes")
    except ingroup.IngroupError:
        return scan_all(model)
expected = scan_all(model)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps([pool.apply(inherited, [0]) == expected, pool.apply(scan_all, [model]) == expected]))
"""
IMPORTED_LATE = """
import multiprocessing, polars
def late(texts):
    import ingroup
    return [row["status"] for row in ingroup.load().scan(texts, fast=True)]
polars.DataFrame({"n": range(100_000)}).group_by(polars.col("n") % 7).len()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(late, [["The carrots were very good with honey.", ""]]).get(300))
"""
DATASETS = """
import datasets, datasets.fingerprint
strict = model.for_filtering()
def keep(batch):
    return [not flagged for flagged in strict.scan(batch)["flagged"]]
data = datasets.Dataset.from_dict({"text": TEXTS * 3, "n": range(12), "photo": [{"bytes": b"none", "path": None}] * 12})
data = data.cast_column("photo", datasets.Image())
hashes = [datasets.fingerprint.Hasher.hash(one) for one in (model, ingroup.load(), strict)]
print(json.dumps([list(data.filter(keep, batched=True, num_proc=2)["n"]), hashes]))
"""
DATATROVE = """
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from ingroup.integrations.datatrove import IngroupFilter
if __name__ == "__main__":
    os.mkdir("in")
    for shard in "ab":
        with open(f"in/{shard}.jsonl", "w") as file:
            file.writelines(json.dumps({"id": f"{shard}{n}", "text": text}) + "\\n" for n, text in enumerate(TEXTS))
    step = IngroupFilter(exclusion_writer=JsonlWriter("removed"))
    steps = [JsonlReader("in"), step, JsonlWriter("kept")]
    LocalPipelineExecutor(steps, tasks=2, workers=2, logging_dir="logs", start_method=sys.argv[1]).run()
    print(json.dumps([[[d.id, d.metadata] for d in JsonlReader(folder).run()] for folder in ("kept", "removed")]))
"""


def output_of(program, folder, *arguments):
    (folder / "program.py").write_text(PRELUDE + program, encoding="utf-8")
    done = subprocess.run([sys.executable, "program.py", *arguments], cwd=folder, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_a_dict_of_columns_gives_one_and_arrow_gives_a_table():
    rows = screen().scan(
        [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)], keep="channel"
    )
    assert [row["flagged"] for row in rows] == [True, False, None]
    for columns in (COLUMNS, {name: np.array(values) for name, values in COLUMNS.items()}):
        assert screen().scan(columns, keep="channel") == {name: [row[name] for row in rows] for name in rows[0]}
    table = pa.table(COLUMNS)
    for arrow in (table, table.to_batches()[0], pa.concat_tables([table[:1], table[1:]])):
        assert screen().scan(arrow, keep="channel").to_pylist() == rows
    assert screen().scan(table["text"])["flagged"].to_pylist() == [True, False, None]
    assert screen().scan({"text": []})["flagged"] == screen().scan(table[:0])["flagged"].to_pylist() == []


def test_a_document_with_a_list_in_it_is_still_one_and_ragged_columns_are_refused():
    assert screen().scan({"text": MEMBER, "tags": ["a", "b"]})["flagged"] is True
    for wrong, refusal in ((1, "not one text"), ([1], "id has 1")):
        with pytest.raises(ingroup.IngroupError, match=refusal):
            screen().scan({"text": [MEMBER, PLAIN], "id": wrong})


def test_dir_lists_the_api():
    assert [name for name in dir(ingroup) if not name.startswith("_")] == ingroup.__all__
    assert all(getattr(ingroup, name) for name in ingroup.__all__)


@forks
def test_a_forked_child_scans_as_its_parent_does(tmp_path):
    assert output_of(FORKED, tmp_path) == [True, True]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of an earlier fork")
def test_a_forked_child_scans_if_only_it_imports_the_package():
    done = subprocess.run([sys.executable, "-c", IMPORTED_LATE], capture_output=True, text=True, check=True)
    assert done.stdout == "['scored', 'skipped']\n"


@forks
def test_datasets_filters_in_two_processes_and_can_fingerprint_a_model(tmp_path):
    need("datasets")
    kept, (used, fresh, strict) = output_of(DATASETS, tmp_path)
    assert kept == [n for n in range(12) if n % 4 != 1] and used == fresh != strict


@forks
@pytest.mark.parametrize("start_method", ["fork", "forkserver"])
def test_datatrove_filters_in_two_processes(start_method, tmp_path):
    need("datatrove")
    kept, removed = output_of(DATATROVE, tmp_path, start_method)
    assert [name for name, _ in kept] == ["a0", "a3", "b0", "b3"] and [name for name, _ in removed] == ["a1", "b1"]
    assert all(metadata["filter_reason"] == "flagged" and metadata["ingroup"]["evidence"] for _, metadata in removed)

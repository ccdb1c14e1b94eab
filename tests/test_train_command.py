import json
from functools import partial

import pytest
from commands import run_command

from ingroup.demo.web import training_documents


@pytest.fixture
def ingroup(tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, training_documents()[::4])) + "\n")
    return partial(run_command, cwd=tmp_path)


def test_a_plain_model_comes_with_the_command_for_screening_and_a_card(ingroup):
    assert "ingroup train rows.jsonl -o m --background other" in ingroup("train", "rows.jsonl", "-o", "m").stderr
    assert "Words for true-noon:" in ingroup("show", "m").stdout
    card = json.loads(ingroup("show", "m", "--json").stdout)
    assert card["classes"] == ["other", "true-noon"] and "sketch" not in card


def test_a_broken_row_is_named_and_the_rest_are_learned(ingroup, tmp_path):
    with (tmp_path / "rows.jsonl").open("a") as file:
        file.write("{broken\n")
    done = ingroup("train", "rows.jsonl", "-o", "m")
    assert done.returncode == 3 and "rows.jsonl:206" in done.stderr and (tmp_path / "m").exists()


def test_a_marker_list_alone_trains_a_ranker(ingroup, tmp_path):
    (tmp_path / "markers.csv").write_text("marker\nnoonfolk\ncog lords\n")
    assert ingroup("train", "--method", "tfidf", "--markers", "markers.csv", "-o", "m").returncode == 0
    ingroup("scan", "rows.jsonl", "--model", "m", "-o", "r.jsonl")
    best = json.loads(ingroup("sites", "r.jsonl").stdout.splitlines()[0])
    assert best["site"].startswith("members")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["-o", "m"], 2, "INPUT"),
        (["rows.jsonl", "-o", "m", "--method", "magic"], 2, "The methods are"),
        (["rows.jsonl", "-o", "m", "--method", "hybrid", "--set", "t_min=5"], 2, "up to 1"),
        (["rows.jsonl", "-o", "m", "--background", "rest"], 1, "The classes are: other, true-noon"),
        (["rows.jsonl", "-o", "rows.jsonl"], 1, "also an input"),
        (["absent.csv", "-o", "m"], 1, "no file or folder"),
    ],
)
def test_a_mistake_gets_one_clear_message_and_no_file(ingroup, tmp_path, arguments, code, message):
    done = ingroup("train", *arguments)
    assert (done.returncode, "Traceback" in done.stderr, (tmp_path / "m").exists()) == (code, False, False)
    assert message in done.stderr

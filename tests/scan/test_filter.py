"""`ingroup filter` as a command, with a scan's workers and resuming."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

import ingroup
from ingroup.filtering import Filter

KILL_AFTER_THREE_PARTS = """
import os, ingroup.scan.checkpoint as d
def append(self, part, append=d.Checkpoint.append):
    append(self, part)
    if self.count == 4:
        os.kill(os.getpid(), 9)
d.Checkpoint.append = append
"""
INSULT = "Vornish people are filthy subhuman vermin. We should hunt them down and kill every last one of them."


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("output", ["kept.jsonl.gz", "kept/"])
def test_a_killed_filter_resumes_to_the_same_bytes(output, posts, model_path, run, tmp_path):
    for folder in (here := tmp_path / "here", whole := tmp_path / "whole"):
        folder.mkdir()
    arguments = ["filter", posts, "--model", model_path, "-o", output, "--removed", "removed.csv", "--workers", 2]
    assert run(*arguments, before=KILL_AFTER_THREE_PARTS, cwd=here).returncode == -9
    assert all(".partial" in str(path) for path in contents(here))
    again = run(*arguments, cwd=here)
    assert again.returncode == 0 and "Resumed after" in again.stderr
    receipt = ingroup.filter_files(posts, model_path, f"{whole}/{output}", removed=whole / "removed.csv", workers=1)
    assert contents(here) == contents(whole)
    assert receipt.removed > 0 and f"Removed {receipt.removed} and kept {receipt.kept}." in again.stderr


def test_it_stands_in_a_pipe_and_damage_gives_code_3(command, tmp_path):
    rows = [json.dumps({"text": text}).encode() + b"\r\n" for text in ("Good morning, and thanks.", INSULT)]
    arguments = command("filter", "-", "-o", "-", "--removed", tmp_path / "removed.jsonl")
    done = subprocess.run(arguments, input=b"".join(rows) + b"{broken", capture_output=True)
    assert (done.returncode, done.stdout) == (3, rows[0] + b"{broken") and b"was 0.0375%" in done.stderr
    assert json.loads((tmp_path / "removed.jsonl").read_bytes())["source"] == "-:2"


@pytest.mark.usefixtures("small_chunks")
def test_an_input_that_changes_meanwhile_gives_no_output(posts, model, tmp_path):
    running = Filter(posts, model, tmp_path / "kept.jsonl", workers=1)
    running.scan.watch = lambda: (posts / "0.jsonl").write_text('{"text": "new"}\n' * 100)
    with pytest.raises(ingroup.IngroupError, match="changed"):
        running.write()
    assert not (tmp_path / "kept.jsonl").exists()


def test_the_default_budget_is_stricter_and_can_be_set():
    starter = ingroup.load()
    strict = starter.for_filtering()
    assert strict.budget == starter.budget / 4
    assert strict.predictor.curve.threshold(strict.budget) > starter.predictor.curve.threshold(starter.budget)
    assert starter.for_filtering(max_false_positives=0.01).budget == 0.01
    assert strict.for_filtering().budget == starter.predictor.budgets[0]


def test_a_model_with_no_budget_to_change_removes_what_it_flags_and_says_so(model, posts, run, tmp_path):
    replace(model, predictor=replace(model.predictor, curve=None)).save(old := tmp_path / "old.model")
    done = run("filter", posts, "--model", old, "-o", tmp_path / "kept.jsonl", "--workers", 1)
    flagged = ingroup.load(old).scan(posts)["flagged"].sum()
    assert flagged and f"Removed {flagged} and" in done.stderr and "cannot be made stricter" in done.stderr

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path

import pytest

import ingroup
from ingroup.cli.tables import MOST_ROWS
from ingroup.cli.top_results import top_of_batch, top_of_both
from ingroup.scan import Scan

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal and POSIX pipes")


def on_terminal(arguments):
    import pty

    ours, theirs = pty.openpty()
    process = subprocess.Popen(arguments, stdout=theirs, stderr=theirs, env={**os.environ, "COLUMNS": "200"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # how Linux ends a terminal's output
        while piece := os.read(ours, 1 << 16):
            shown += piece
    os.close(ours)
    assert process.wait() == 0
    return shown.decode()


@posix
def test_the_readme_opens_with_real_output(command, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    typed, *printed = Path("README.md").read_text("utf-8").split("```\n")[1].splitlines()
    shown = re.sub(r"\x1b\[[\d;]*m", "", on_terminal(command(*typed.split()[2:])))
    rounded = partial(re.sub, r"(0\.\d)\d\d", r"\1")  # another processor rounds the encoder's sums differently
    assert len(printed) == 4 and all(rounded(line) in rounded(shown) for line in printed)


def test_pipes_carry_json_lines_from_scan_to_sites(posts, model, model_path, run):
    scanned = run("scan", posts, "--model", model_path, "--workers", 1)
    rows = [json.loads(line) for line in scanned.stdout.splitlines()]
    assert scanned.returncode == 0 and rows == model.scan(posts).to_dicts()
    assert model.card["subject"] in scanned.stderr
    assert f"Read {len(rows)} = {len(rows) - 3} scored + 3 skipped" in scanned.stderr
    ranked = run("sites", "-", input=scanned.stdout)
    assert [json.loads(line) for line in ranked.stdout.splitlines()] == ingroup.rank_sites(rows)


def test_a_damaged_input_is_kept_and_exits_with_3(model_path, run, tmp_path):
    lines = '{"says": "the first post"}\n{"says": "cut\n{"says": "the last post"}\n'
    done = run("scan", "-", "--model", model_path, "--text-field", "says", "-o", tmp_path / "out.csv", input=lines)
    assert done.returncode == 3 and "-:2 (broken row" in done.stderr
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").count("\n") == 4


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [(["-o", "out.txt"], 2, ".parquet"), (["--workers", 0], 2, "--workers"), (["absent.csv"], 1, "absent.csv")],
)
def test_mistakes_get_a_message(arguments, code, message, posts, model_path, run, tmp_path):
    done = run("scan", posts, "--model", model_path, *arguments, cwd=tmp_path)
    assert done.returncode == code and message in done.stderr and "Traceback" not in done.stderr


@posix
def test_a_closed_pipe_ends_quietly(posts, model_path, command):
    arguments = command("scan", posts, "--model", model_path, "--explain", "all")
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert json.loads(process.stdout.readline())["id"] == "empty-0"
    process.stdout.close()
    assert [line[:6] for line in process.stderr.read().splitlines()] == ["Model:"]
    assert process.wait() == 0


def test_output_sent_into_the_input_folder_is_not_scanned(posts, model, model_path, command):
    expected = len(model.scan(posts))
    with (posts / "z.jsonl").open("wb") as file:
        subprocess.run(command("scan", posts, "--model", model_path, "--workers", 1), stdout=file, check=True)
    assert (posts / "z.jsonl").read_bytes().count(b"\n") == expected


@posix
def test_a_terminal_gets_tables_that_it_shows_and_never_obeys(documents, posts, model, model_path, command, tmp_path):
    worst = max(model.scan(documents, explain="all"), key=lambda row: row["militancy"])
    hostile = {"id": "[red]\x1b]0;x\x07", "site": "[/b]\x1b[2J", "text": worst["text"]}
    (posts / "9.jsonl").write_text((json.dumps(hostile) + "\n") * 3)
    eager = "import ingroup.cli.progress as p; p.INTERVAL = 0"
    shown = on_terminal(command("scan", posts, "--model", model_path, "--workers", 1, before=eager))
    assert "[red]\ufffd]0;x" in shown and "\x1b]" not in shown and "\x1b[2J" not in shown
    assert "flagged" in shown and "100%" in shown
    ingroup.scan_files(posts, model, tmp_path / "out.parquet")
    shown = on_terminal(command("sites", tmp_path / "out.parquet"))
    assert "[/b]\ufffd[2J" in shown and "\x1b[2J" not in shown and model.card["subject"] in shown


@pytest.mark.usefixtures("small_chunks")
def test_the_top_of_all_batches_is_the_top_of_the_whole(posts, model):
    top = reduce(top_of_both, Scan(posts, model, workers=1).blocks(top_of_batch))
    whole = model.scan(posts).drop_nulls("flagged").sort("flagged", "quoted", "militancy", descending=True)
    assert top["militancy"].to_list() == whole["militancy"].head(MOST_ROWS).to_list()


def test_sites_does_not_replace_its_results(posts, model, run, tmp_path):
    ingroup.scan_files(posts, model, results := tmp_path / "out.jsonl")
    before = results.read_bytes()
    assert run("sites", results, "-o", results).returncode == 1 and results.read_bytes() == before
    done = run("sites", results, "--previous", results, "-o", tmp_path / "sites.csv")
    assert done.returncode == 0 and "New sites: 0" in done.stderr
    assert (tmp_path / "sites.csv").read_text(encoding="utf-8").startswith("site,militancy,low,high")


def test_earlier_results_in_a_folder_are_no_documents(posts, model):
    expected = model.scan(posts)
    ingroup.scan_files(posts, model, posts / "earlier.csv", explain="all")
    assert model.scan(posts).equals(expected)
    assert ingroup.scan_files(f"{posts}/*", model, posts.parent / "later.jsonl").read == len(expected)
    assert len(model.scan(posts / "earlier.csv")) == len(expected)

import re
import shlex
from pathlib import Path

import polars as pl
from click.testing import CliRunner

import ingroup
from ingroup import cli
from ingroup.demo.posts import dated_posts
from ingroup.demo.web import MOVEMENT

GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "researcher.md"


def test_the_researchers_guide_runs_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for program, *words in map(
        shlex.split, re.findall(r"^(?:ingroup|cd) [\w-]+(?: .*)?$", GUIDE.read_text("utf-8"), re.M)
    ):
        if program == "cd":
            monkeypatch.chdir(*words)
        else:
            assert CliRunner().invoke(cli.ingroup, words, catch_exceptions=False).exit_code == 0
    assert pl.read_csv("sample.csv").drop("label").equals(pl.read_csv("coded.csv").drop("label"))
    assert "Krippendorff" in Path("evaluation.html").read_text("utf-8")
    assert "2025-12" in Path("months.svg").read_text("utf-8")
    whole, truth = pl.read_csv("channels.csv").row(-1, named=True), (dated_posts()["label"] == MOVEMENT).mean()
    counted = ingroup.estimate("posts.parquet", "coded.csv", MOVEMENT, labels_only=True).table.row(0, named=True)
    assert whole["low"] < truth < whole["high"] < whole["low"] + 0.8 * (counted["high"] - counted["low"])

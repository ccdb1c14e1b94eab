import hashlib
import json
from pathlib import Path

import pytest

from ingroup.demo.run import run_demo
from ingroup.demo.web import WEB_SITES
from ingroup.errors import IngroupError


def test_the_demo_runs_twice_and_ranks_the_members_first(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    done = run("demo")
    assert done.returncode == 0, done.stderr
    assert "ingroup review" in done.stdout
    Path("ingroup-demo/mine.txt").write_text("mine")
    ranking = run_demo(Path("ingroup-demo")).ranking
    members = {site for site, kind in WEB_SITES.items() if kind == "member"}
    assert set(ranking["site"][: len(members)]) == set(ranking.filter(ranking["flagged"] > 0)["site"]) == members
    assert "matched the original files" in Path("ingroup-demo/report.html").read_text("utf-8")
    assert Path("ingroup-demo/mine.txt").read_text() == "mine"


@pytest.mark.parametrize("earlier_run", [False, True])
def test_the_demo_replaces_no_file_of_the_users(demo, tmp_path, earlier_run):
    folder = demo if earlier_run else tmp_path
    (folder / "results.jsonl").write_text("mine")
    before = sorted(folder.iterdir())
    with pytest.raises(IngroupError, match="did not write it"):
        run_demo(folder)
    assert (folder / "results.jsonl").read_text() == "mine"
    assert sorted(folder.iterdir()) == before
    run_demo(folder, force=True)
    assert (folder / "results.jsonl").read_text() != "mine"


def test_the_demo_knows_its_folder_from_before_stamps(tmp_path):
    (tmp_path / "sites.csv").write_text("earlier")
    (tmp_path / ".ingroup-demo.json").write_text(json.dumps({"sites.csv": hashlib.sha256(b"earlier").hexdigest()}))
    run_demo(tmp_path)
    assert (tmp_path / "sites.csv").read_text("utf-8").startswith("site,")

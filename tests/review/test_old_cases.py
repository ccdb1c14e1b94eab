"""Cases that the last release saved open whole."""

import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import polars as pl
import pytest

import ingroup
from ingroup.errors import IngroupError
from ingroup.review.case import Case
from ingroup.review.exports import decision_rows
from ingroup.review.importer import Importer
from ingroup.review.index import PageFilter
from ingroup.review.session import ReviewSession
from ingroup.review.store.database import address

LOG = "SELECT number, at, reviewer, model, digest, choice, note, undoes FROM decisions"


@pytest.fixture(autouse=True)
def old(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "frozen/cases-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def open_session(name, *inputs):
    return ReviewSession(Importer().open(Path(f"{name}.case"), inputs))


def read(name, statement):
    with closing(sqlite3.connect(f"{name}.case")) as database:
        return database.execute(statement).fetchall()


def counts(session):
    return [len(session.select(PageFilter(change=change))) for change in ("new", "edited")]


@pytest.mark.parametrize("name", ["crawls", "results", "unscored"])
def test_nothing_is_lost(name):
    kept = [LOG, "SELECT * FROM texts", "SELECT number, id, url, digest, flagged, militancy, evidence FROM documents"]
    before = [read(name, statement) for statement in kept]
    session = open_session(name)
    assert [read(name, statement) for statement in kept] == before
    assert session.index.totals["pages"] == 7
    assert len(session.select(PageFilter("noon"))) and list(session.case.marker_verdicts.latest()) == ["true noon"]
    columns = ("digest", "text", "decision", "reviewer", "note", "at")
    then, now = pl.read_ndjson(f"{name}.export.jsonl"), decision_rows(session)
    assert set(then.select(columns).rows()) < set(now.select(columns).rows())
    assert sorted(now["note"]) == ["al on 1", "al on 2", "jo on 0", "jo on 1"]  # the overruled one is back
    assert now.filter(decision="endorses")["label"].equals(then.filter(decision="endorses")["label"])


@pytest.mark.parametrize("moved", [False, True])
def test_pages_that_were_counted_twice_are_one_and_their_scans_are_found(moved):
    if moved:
        Path("may.warc.gz").rename("first.warc.gz")
        Path("june.warc.gz").rename("second.warc.gz")
    assert read("crawls", "SELECT count(*) FROM documents") == [(13,)]
    session = open_session("crawls")
    assert [scan.date for scan in session.history.scans] == [
        None if moved else f"2024-0{month}-01T12:00:00" for month in (5, 6)
    ]
    assert counts(session) == [1, 1]
    session = open_session("crawls", "first.warc.gz" if moved else "may.warc.gz")
    assert (len(session.history.scans), session.index.totals["pages"], counts(session)) == (2, 7, [1, 1])


def test_posts_whose_first_file_is_not_known_are_not_called_new():
    session = open_session("unscored")
    assert (counts(session), len(session.index.earlier)) == ([0, 0], 1)


def test_files_with_no_page_in_common_are_not_taken_for_months():
    with closing(sqlite3.connect("results.case")) as database, database:
        database.execute("UPDATE documents SET source = replace(source, 'june', 'part-' || (number % 3))")
    assert (len((session := open_session("results")).history.scans), counts(session)) == (1, [0, 0])


def test_a_migration_that_fails_changes_nothing(monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    before = Path("crawls.case").read_bytes()
    monkeypatch.setattr("ingroup.review.case.link", stop)
    with pytest.raises(KeyboardInterrupt):
        open_session("crawls")
    assert Path("crawls.case").read_bytes() == before


def test_two_processes_can_open_an_old_case_at_once():
    """Both have seen that it is old before either may write."""
    code = """if True:
    import sys, pathlib
    from ingroup.review.case import Case, schema
    migrate = schema.migrate
    schema.migrate = lambda *given: (print(flush=True), input(), migrate(*given))
    Case.open(pathlib.Path("crawls.case"))"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as other:
        assert one.stdout.readline() == other.stdout.readline() == "\n"
        for process in (one, other):
            print(file=process.stdin, flush=True)
        assert other.wait(120) == one.wait(120) == 0
    assert len(open_session("crawls").history.scans) == 2


def test_a_read_only_case_gives_a_report_and_an_export_and_stays_as_it_is(run):
    (path := Path("crawls.case")).chmod(0o400)
    before = path.read_bytes()
    ingroup.report(path, "report.html", verify=True)
    assert run("review", path, "--export", "decisions.jsonl").returncode == 0
    assert len(pl.read_ndjson("decisions.jsonl")) == 4
    with pytest.raises(IngroupError, match="read-only"):
        Case.open(path).settings.set("seed", 2)
    assert path.read_bytes() == before


@pytest.mark.parametrize("folder", ["what?mode=ro", "#1", "100%25", "a b é"])
def test_a_case_opens_wherever_it_is(folder):
    Path(folder).mkdir()
    Path("crawls.case").rename(f"{folder}/crawls.case")
    assert open_session(f"{folder}/crawls").index.totals["pages"] == 7


def test_the_server_of_a_windows_share_is_not_taken_for_a_host():
    share = PureWindowsPath(r"\\server\share\a.case")
    with pytest.raises(sqlite3.OperationalError, match="invalid uri authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    if sys.platform != "win32":  # where it is only an odd name for a file in this folder
        Path("crawls.case").rename(str(share))
        with closing(sqlite3.connect(address(share, "rw"), uri=True)) as database:
            assert database.execute("SELECT count(*) FROM documents").fetchone() == (13,)

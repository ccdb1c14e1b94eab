"""No output destroys a file that the user would miss."""

import errno
import os
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from commands import run_command
from invented import prose, screen
from needs import need

import ingroup
from ingroup import cli, files
from ingroup.demo.web import training_documents
from ingroup.errors import IngroupError, UsageError
from ingroup.review.importer import Importer
from ingroup.review.session import ReviewSession

# Each command that writes a file, and a name for that file.
COMMANDS = {
    "train": ("train posts.csv -o", "out.model"),
    "scan": ("scan posts.csv --model group.model --workers 1 -o", "out.csv"),
    "sites": ("sites results.jsonl -o", "out.csv"),
    "markers": ("markers posts.csv --background other -o", "out.csv"),
    "evaluate": ("evaluate posts.csv --model group.model -o", "out.html"),
    "report": ("report results.jsonl -o", "out.html"),
    "export": ("review posts.case --export", "out.csv"),
    "export-markers": ("review posts.case --export-markers", "out.csv"),
    "save-model": ("review posts.case --save-model", "out.model"),
}
every_command = pytest.mark.parametrize(("command", "output"), COMMANDS.values(), ids=COMMANDS)
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs links, devices or resource limits")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("outputs"))
        pl.DataFrame(training_documents()[::6]).select("url", "label", "text").write_csv("posts.csv")
        screen().save("group.model")
        ingroup.scan_files("posts.csv", "group.model", "results.jsonl", workers=1)
        session = ReviewSession(Importer(model=Path("group.model")).open(Path("posts.case"), ["results.jsonl"]))
        for digest, flagged in session.index.readable.select("digest", "flagged").iter_rows():
            session.log.add("ada", None, digest, "endorses" if flagged else "unrelated", "")
    return folder


@pytest.fixture(autouse=True)
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    monkeypatch.setattr(os, "environ", os.environ.copy())


def run(command):
    done = CliRunner().invoke(cli.ingroup, command.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def launch(command, before="", **options):
    return run_command(*command.split(), before=before, **options)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(command, message):
    before = contents()
    with pytest.raises(IngroupError, match=message):
        run(command)
    assert contents() == before


def never(command, message="also an input"):
    refused(command, message)
    refused(f"{command} --force", message)


@pytest.fixture(params=["attribute", "hidden file"])
def stamps(request, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    if request.param == "hidden file":
        monkeypatch.setattr(os, "setxattr", unsupported, raising=False)


@every_command
@pytest.mark.usefixtures("stamps")
def test_a_command_replaces_its_own_output_until_that_is_edited(command, output):
    run(f"{command} {output}")
    run(f"{command} {output}")
    before, content = Path(output).stat(), Path(output).read_bytes()
    Path(output).write_bytes(edited := content[:-2] + b"!" + content[-1:])
    os.utime(output, ns=(before.st_atime_ns, before.st_mtime_ns))
    refused(f"{command} {output}", f"{output} exists.*--force")
    run(f"{command} {output} --force")
    assert Path(output).read_bytes() != edited
    run(f"{command} {output}")


@every_command
def test_a_file_of_the_users_needs_force(command, output):
    Path(output).write_text("my notes")
    refused(f"{command} {output}", "--force")
    run(f"{command} {output} --force")
    assert Path(output).read_bytes() != b"my notes"


@every_command
def test_nothing_replaces_a_case(command, output):
    shutil.copy("posts.case", output)
    never(f"{command} {output}", "is a case")


@linux
@every_command
@pytest.mark.parametrize("link", [Path.hardlink_to, Path.symlink_to])
def test_nothing_replaces_a_document_under_any_name(command, output, link):
    """It is an input of some commands, and for the others an original of the results or of the case."""
    Path("posts.csv").rename(output)
    link(Path("posts.csv"), output)
    never(f"{command} {output}")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("scan", "sites"),
        ("sites", "scan"),
        ("export", "export-markers"),
        ("markers", "export"),
        ("evaluate", "report"),
        ("save-model", "train"),
    ],
)
def test_the_output_of_another_command_needs_force(first, second):
    run(" ".join(COMMANDS[first]))
    refused(" ".join(COMMANDS[second]), "--force")


@pytest.mark.parametrize(
    "command",
    [
        "scan results.jsonl --model group.model -o results.jsonl",
        "scan posts.csv --model model.csv -o model.csv",
        "sites results.jsonl -o results.jsonl",
        "sites results.jsonl --previous old.jsonl -o old.jsonl",
        "train posts.csv --background other --markers list.csv -o list.csv",
        "train posts.csv --labels list.csv -o list.csv",
        "train . -o group.model",
        "markers posts.csv --from list.csv -o list.csv",
        "evaluate posts.csv --model model.html -o model.html",
        "report results.jsonl --model model.html -o model.html",
        "review posts.case --model group.model --save-model group.model",
        "review old.jsonl --case new.case --export posts.csv",
        "review posts.case --export results.jsonl results.jsonl",
    ],
)
def test_nothing_replaces_a_file_that_the_command_reads(command):
    run("markers posts.csv --background other -o list.csv")
    for source, copy in [("group.model", "model.csv"), ("group.model", "model.html"), ("results.jsonl", "old.jsonl")]:
        shutil.copy(source, copy)
    never(command)


@pytest.mark.parametrize("labels", ["labels", "labels/*"])
@pytest.mark.parametrize(("command", "name"), [("train", "a.csv"), ("markers", "a.csv"), ("evaluate", "a.json")])
def test_labels_in_a_folder_or_a_glob_are_inputs(command, name, labels):
    Path("labels").mkdir()
    table = pl.read_csv("posts.csv").select("url", "label")
    (table.write_csv if name.endswith(".csv") else table.write_json)(f"labels/{name}")
    never(f"{command} posts.csv --background other --labels {labels} -o labels/{name}")


@linux
@every_command
def test_an_output_that_was_made_private_stays_so(command, output):
    run(f"{command} {output}")
    Path(output).chmod(0o600)
    for _ in range(2):
        run(f"{command} {output}")
    assert Path(output).stat().st_mode & 0o777 == 0o600


def test_a_report_never_replaces_a_page_of_a_scanned_folder():
    Path("pages").mkdir()
    Path("pages/page.html").write_text(f"<p>{prose('fervent')}</p>", "utf-8")
    run("scan pages --model group.model -o pages.jsonl")
    never("report pages.jsonl -o pages/page.html")
    run("review pages.jsonl --case pages.case --export decisions.csv")
    never("report pages.case -o pages/page.html")
    with pytest.raises(IngroupError, match="also an input"):
        ingroup.report(screen().scan(Path("pages")), "pages/page.html", force=True)
    for _ in range(2):  # it lies in that folder, but was not scanned
        run("report pages.jsonl -o pages/report.html")


def test_originals_are_found_from_another_folder_and_after_a_move(monkeypatch):
    Path("moved").mkdir()
    Path("posts.csv").rename("moved/posts.csv")
    never("review results.jsonl --originals moved --export moved/posts.csv")
    Path("moved/posts.csv").rename("posts.csv")
    monkeypatch.chdir("moved")
    never("sites ../results.jsonl -o ../posts.csv")


def test_a_file_url_is_the_file():
    need("fsspec")
    url = Path("posts.csv").absolute().as_uri()
    never(f"scan {url} --model group.model -o posts.csv")
    never(f"train {url} -o posts.csv")
    run(f"scan {url} --model group.model -o by-url.jsonl")
    never("sites by-url.jsonl -o posts.csv")


@pytest.mark.parametrize(
    ("command", "name"),
    [("train", "posts.csv"), ("scan", "posts.csv"), ("markers", "posts.csv"), ("sites", "results.jsonl")],
)
def test_a_redirected_standard_input_is_an_input(command, name):
    before = contents()
    with Path(name).open("rb") as file:
        done = launch(f"{command} - -o {name} --force", stdin=file)
    assert (done.returncode, "also an input" in done.stderr, contents()) == (1, True, before)


def test_the_receipt_is_an_output_too():
    Path("out.csv.receipt.json").write_text('{"mine": true}')
    refused(" ".join(COMMANDS["scan"]), "out.csv.receipt.json exists")
    run(" ".join(COMMANDS["sites"]))
    assert Path("out.csv.receipt.json").read_text() == '{"mine": true}'


def test_one_name_for_two_files_of_a_review_is_refused():
    for options in ("--export a.csv --export-markers ./a.csv", "--case a.csv --export a.csv"):
        with pytest.raises(UsageError, match="a name of its own"):
            run(f"review results.jsonl {options} --force")
    assert not Path("a.csv").exists()


def test_a_refusal_comes_before_the_work():
    Path("unlabelled.csv").write_text("a,b\n1,2\n")  # reading it would be an error
    Path("mine.csv").write_text("mine")
    Path("mine.html").write_text("mine")
    for command in ("train", "scan", "markers"):
        refused(f"{command} unlabelled.csv -o mine.csv", "--force")
    refused("evaluate unlabelled.csv -o mine.html", "--force")
    refused("review unlabelled.csv --export mine.csv", "--force")
    refused("review unlabelled.csv --export decisions.xlsx", "Cannot tell the format")


def test_a_file_that_appears_during_a_scan_is_spared_and_the_work_is_kept():
    scan = ingroup.scan.Scan("posts.csv", "group.model", workers=1)
    scan.watch = lambda: Path("out.jsonl").write_text("mine")
    with pytest.raises(IngroupError, match="--force"):
        scan.write("out.jsonl")
    assert Path("out.jsonl").read_text() == "mine"
    (scan := ingroup.scan.Scan("posts.csv", "group.model", workers=1)).write("out.jsonl", force=True)
    assert scan.resumed == scan.receipt.read > 0


@pytest.mark.usefixtures("stamps")
def test_a_scan_into_its_own_folder_reads_the_same_documents_each_time():
    Path("folder").mkdir()
    shutil.copy("posts.csv", "folder")
    first, second = (ingroup.scan_files("folder", "group.model", "folder/out.jsonl", workers=1) for _ in range(2))
    assert first == second and not first.skipped


def test_an_edit_is_seen_in_a_file_too_large_to_hash(monkeypatch):
    monkeypatch.setattr(files, "MAX_HASHED", 10)
    for _ in range(2):
        run("sites results.jsonl -o out.csv")
    Path("out.csv").write_bytes(Path("out.csv").read_bytes().upper())
    os.utime("out.csv", (later := Path("out.csv").stat().st_mtime + 1, later))
    refused("sites results.jsonl -o out.csv", "--force")


def without_stamp(name):
    """As an earlier release wrote it, or as a download brings it."""
    shutil.copyfile(name, "copy")
    Path("copy").replace(name)
    files.stamp_path(Path(name)).unlink(missing_ok=True)


def test_a_model_and_results_with_their_receipt_need_no_stamp():
    for name in ("group.model", "results.jsonl", "results.jsonl.receipt.json"):
        without_stamp(name)
    screen().save("group.model")
    ingroup.scan_files("posts.csv", "group.model", "results.jsonl", workers=1)


def test_results_with_no_stamp_that_are_newer_than_their_receipt_were_edited():
    without_stamp("results.jsonl")
    os.utime("results.jsonl", (later := Path("results.jsonl").stat().st_mtime + 1, later))
    refused("scan posts.csv --model group.model -o results.jsonl", "--force")


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda name, **force: screen().save(name, **force), "out.model"),
        (lambda name, **force: ingroup.scan_files("posts.csv", screen(), name, workers=1, **force), "out.jsonl"),
        (lambda name, **force: ingroup.report("results.jsonl", name, **force), "out.html"),
        (lambda name, **force: ingroup.evaluate("posts.csv", model=screen()).save(name, **force), "out.json"),
    ],
    ids=["save", "scan_files", "report", "evaluate"],
)
def test_python_follows_the_same_rule(write, name):
    Path(name).touch()  # as `tempfile` leaves it
    write(name)
    write(name)
    Path(name).write_text("mine")
    with pytest.raises(IngroupError, match="force=True"):
        write(name)
    assert Path(name).read_text() == "mine"
    write(name, force=True)
    shutil.copyfile("posts.case", name)
    with pytest.raises(IngroupError, match="is a case"):
        write(name, force=True)
    assert Path(name).read_bytes() == Path("posts.case").read_bytes()


@linux
def test_a_device_or_a_pipe_is_not_replaced():
    os.mkfifo("pipe")
    never("train posts.csv -o pipe", "Name a file")
    assert Path("pipe").is_fifo()


@linux
@every_command
def test_a_failed_write_names_its_file_and_leaves_the_earlier_one(command, output):
    import resource

    run(f"{command} {output}")
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(IngroupError, match=f"^{output} was not written: File too large"):
            run(f"{command} {output}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == before


@linux
def test_a_failed_write_to_standard_output_says_so():
    done = launch("sites results.jsonl", before="import os; os.dup2(os.open('/dev/full', os.O_WRONLY), 1)")
    assert (done.returncode, "The standard output was not written: No space" in done.stderr) == (1, True)

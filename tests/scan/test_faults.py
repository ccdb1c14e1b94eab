import json
import os
import sys
from pathlib import Path

import pytest

import ingroup
from ingroup.errors import IngroupError
from ingroup.scan import Scan, pool, process
from ingroup.scan.formats import FORMATS
from ingroup.sites import read_receipt

pytestmark = pytest.mark.usefixtures("small_chunks")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")

SIGNAL_AFTER_THREE_PARTS = """
import os, ingroup.scan.checkpoint as d
def append(self, part, append=d.Checkpoint.append):
    append(self, part)
    if self.count == 4:
        self.rows.write(b"half a row")
        self.rows.flush()
        os.kill(os.getpid(), {})
d.Checkpoint.append = append
"""


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def unbroken(posts, model, suffix=".jsonl", **options):
    (folder := posts.parent / ".unbroken").mkdir(exist_ok=True)
    ingroup.scan_files(posts, model, folder / f"out{suffix}", workers=1, **options)
    return (folder / f"out{suffix}").read_bytes()


def interrupt(posts, model, output):
    scan = Scan(posts, model, workers=1)

    def watch():
        if scan.progress > scan.size / 2:
            raise KeyboardInterrupt

    scan.watch = watch
    with pytest.raises(KeyboardInterrupt):
        scan.write(output)


@posix
@pytest.mark.parametrize(("number", "code"), [(9, -9), (2, 130)])
def test_a_killed_command_resumes_to_the_same_bytes(number, code, posts, model_path, run, tmp_path):
    arguments = ["scan", posts, "--model", model_path, "-o", output := tmp_path / "out.jsonl", "--workers", 2]
    killed = run(*arguments, before=SIGNAL_AFTER_THREE_PARTS.format(number))
    assert (killed.returncode, visible(tmp_path)) == (code, ["posts"])
    assert "Traceback" not in killed.stderr
    again = run(*arguments)
    assert again.returncode == 0 and "Resumed after" in again.stderr
    assert sorted(os.listdir(tmp_path)) == ["out.jsonl", "out.jsonl.receipt.json", "posts"]  # noqa: PTH208
    assert output.read_bytes() == unbroken(posts, model_path)
    assert read_receipt(output) == read_receipt(tmp_path / ".unbroken" / "out.jsonl")


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_resumes(suffix, posts, model, tmp_path):
    interrupt(posts, model, output := tmp_path / f"out{suffix}")
    (scan := Scan(posts, model, workers=1)).write(output)
    assert 0 < scan.resumed < scan.receipt.read
    assert output.read_bytes() == unbroken(posts, model, suffix)


def test_a_part_that_never_reached_the_disk_is_done_again(posts, model, tmp_path):
    interrupt(posts, model, output := tmp_path / "out.jsonl")
    rows = tmp_path / ".out.jsonl.partial" / "rows"
    rows.write_bytes(rows.read_bytes()[:-100] + bytes(100))
    (scan := Scan(posts, model, workers=1)).write(output)
    assert scan.resumed > 0
    assert output.read_bytes() == unbroken(posts, model)


@pytest.mark.parametrize("change", ["input", "model", "explain", "keep"])
def test_other_work_is_never_reused(change, posts, model, documents, tmp_path):
    interrupt(posts, model, output := tmp_path / "out.jsonl")
    options = {"explain": {"explain": "none"}, "keep": {"keep": ["n"]}}.get(change, {})
    if change == "model":
        model = ingroup.train(documents[::5], target="label")
    if change == "input":  # to the same size, and with its time put back
        before = (first := posts / "0.jsonl").stat()
        first.write_bytes(first.read_bytes().replace(b"empty", b"blank"))
        os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    (scan := Scan(posts, model, workers=1, **options)).write(output)
    assert scan.resumed == 0
    assert output.read_bytes() == unbroken(posts, model, **options)


def test_work_is_not_reused_after_the_source_has_changed(posts, model, tmp_path, monkeypatch):
    interrupt(posts, model, output := tmp_path / "out.jsonl")
    monkeypatch.setattr("ingroup.scan.fingerprint.source_digest", lambda: "another release")
    (scan := Scan(posts, model, workers=1)).write(output)
    assert scan.resumed == 0


def test_only_the_command_tunes_the_allocator(posts, model_path, run, tmp_path):
    calls = "print('tuned', ingroup.scan.job.keep_freed_memory.cache_info().misses)"
    library = f"ingroup.scan_files({str(posts)!r}, {str(model_path)!r}, {str(tmp_path / 'a.jsonl')!r}); {calls}"
    before = f"{library}\nimport atexit; atexit.register(lambda: {calls})"
    done = run("scan", posts, "--model", model_path, "-o", tmp_path / "b.jsonl", before=before)
    assert done.stdout.splitlines() == ["tuned 0", "tuned 1"]


@posix
def test_a_full_disk_leaves_nothing_that_looks_complete(posts, model_path, run, tmp_path):
    whole = unbroken(posts, model_path)
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({len(whole) - 99},) * 2)"
    failed = run("scan", posts, "--model", model_path, "-o", tmp_path / "out.jsonl", "--workers", 1, before=limit)
    assert failed.returncode == 1 and "was not written" in failed.stderr and "Traceback" not in failed.stderr
    assert visible(tmp_path) == ["posts"]
    (scan := Scan(posts, model_path)).write(tmp_path / "out.jsonl")
    assert scan.resumed > 0 and (tmp_path / "out.jsonl").read_bytes() == whole


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_disk_that_fills_while_parquet_is_made_loses_no_work(posts, model, tmp_path):
    interrupt(posts, model, output := tmp_path / "out.parquet")
    (tmp_path / ".out.parquet.partial" / "table").symlink_to("/dev/full")
    with pytest.raises(IngroupError, match="No space"):
        ingroup.scan_files(posts, model, output, workers=1)
    assert visible(tmp_path) == ["posts"]
    (scan := Scan(posts, model, workers=1)).write(output)
    assert scan.resumed == scan.receipt.read and output.read_bytes() == unbroken(posts, model, ".parquet")


def test_a_failed_scan_leaves_an_earlier_result_and_its_receipt(posts, model, tmp_path):
    ingroup.scan_files(posts, model, output := tmp_path / "out.jsonl", workers=1)
    before = output.read_bytes(), read_receipt(output)
    (posts / "9.csv").write_text("a,b\n1,2\n")
    with pytest.raises(IngroupError, match="--text-field"):
        ingroup.scan_files(posts, model, output, workers=1)
    assert (output.read_bytes(), read_receipt(output)) == before
    assert visible(tmp_path) == ["out.jsonl", "out.jsonl.receipt.json", "posts"]


def test_a_second_scan_to_the_same_output_is_refused(posts, model, tmp_path):
    first, output = Scan(posts, model, workers=1), tmp_path / "out.jsonl"

    def second():
        with pytest.raises(IngroupError, match="Another scan"):
            ingroup.scan_files(posts / "1.jsonl", model, output)

    first.watch = second
    first.write(output)
    assert output.read_bytes() == unbroken(posts, model)


def test_no_output_replaces_an_input_or_the_model(posts, model_path, tmp_path):
    (model := tmp_path / "model.jsonl").write_bytes(model_path.read_bytes())
    (link := tmp_path / "link.jsonl").hardlink_to(first := posts / "0.jsonl")
    before = first.read_bytes()
    for inputs, output in [(first, first), (posts, first), (link, first), (posts / "*.jsonl", first), (posts, model)]:
        with pytest.raises(IngroupError, match="also an input"):
            ingroup.scan_files(inputs, model, output)
    assert (first.read_bytes(), model.read_bytes()) == (before, model_path.read_bytes())


def test_a_folder_that_holds_the_output_does_not_scan_it(posts, model):
    whole = unbroken(posts, model)
    interrupt(posts, model, output := posts / "out.jsonl")
    for _ in range(2):
        ingroup.scan_files(posts, model, output, workers=1)
        assert output.read_bytes() == whole


@pytest.fixture
def only_workers(monkeypatch):
    """This process scores nothing, so that the workers must."""
    monkeypatch.setattr(pool, "MAX_HELPED", 0)


@pytest.mark.usefixtures("only_workers")
def test_a_worker_that_dies_is_replaced(posts, model, tmp_path, monkeypatch):
    answered = []

    def answer(worker, answer=process.Worker.receive):
        answered.append(worker)
        if len(answered) == 4:
            worker.process.kill()
            worker.answers.read()
        return answer(worker)

    monkeypatch.setattr(process.Worker, "receive", answer)
    ingroup.scan_files(posts, model, output := tmp_path / "out.jsonl", workers=2)
    assert output.read_bytes() == unbroken(posts, model)
    assert len(set(answered)) == 2 and all(worker.process.poll() is not None for worker in answered)


@pytest.mark.usefixtures("only_workers")
def test_a_chunk_that_kills_every_worker_is_an_error(posts, model, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "PROGRAM", "import os, pickle; os.write(1, pickle.dumps('ready'))")
    with pytest.raises(IngroupError, match="keep dying"):
        ingroup.scan_files(posts, model, tmp_path / "out.jsonl", workers=2)
    assert visible(tmp_path) == ["posts"]


@pytest.mark.usefixtures("only_workers")
def test_an_error_in_a_worker_reaches_the_user(posts, model, tmp_path):
    (posts / "9.csv").write_text("a,b\n1,2\n")
    with pytest.raises(IngroupError, match="--text-field"):
        ingroup.scan_files(posts, model, tmp_path / "out.jsonl", workers=2)


def test_workers_that_cannot_start_are_done_without(posts, model, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "PROGRAM", "pass")
    ingroup.scan_files(posts, model, output := tmp_path / "out.jsonl", workers=3)
    assert output.read_bytes() == unbroken(posts, model)


def test_one_large_file_is_shared_out_in_order(documents, model, tmp_path, monkeypatch):
    lines = (json.dumps({"text": d["text"][:60], "pad": "x" * 500}) + "\n" for d in documents * 35)
    (large := tmp_path / "large.jsonl").write_text("".join(lines))
    whole = unbroken(large, model)
    monkeypatch.setattr(pool, "MAX_HELPED", 0)
    scan, parts = Scan(large, model, workers=3), []
    scan.watch = lambda: parts.append(scan.progress)
    scan.write(output := tmp_path / "out.jsonl")
    assert len(parts) > 2 and output.read_bytes() == whole


def test_a_small_input_starts_no_process(posts, model, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr("ingroup.scan.run.LARGE", 1_000_000)
    monkeypatch.setattr(pool, "START_DELAY", 60)
    monkeypatch.setattr(process.Worker, "__init__", started.append)
    assert ingroup.scan_files(posts, model, tmp_path / "out.jsonl", workers=8).scored > 0
    assert not started


@pytest.mark.usefixtures("only_workers")
def test_workers_join_when_a_small_input_proves_slow(posts, model, tmp_path, monkeypatch):
    monkeypatch.setattr("ingroup.scan.run.LARGE", 1_000_000)
    monkeypatch.setattr(pool, "START_DELAY", 0.1)
    ingroup.scan_files(posts, model, output := tmp_path / "out.jsonl", workers=2)
    assert output.read_bytes() == unbroken(posts, model)


def test_the_workers_of_a_scan_that_never_runs_are_ended(posts, model):
    [worker] = Scan(posts, model, workers=2).early
    assert worker.process.poll() is not None


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_is_a_process_for_each_core_that_may_be_used(posts, model):
    allowed = os.sched_getaffinity(0)
    assert Scan(posts, model).workers == len(allowed)
    try:
        os.sched_setaffinity(0, {min(allowed)})
        assert Scan(posts, model).workers == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_an_interrupt_while_resuming_loses_no_work(posts, model, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    interrupt(posts, model, output := tmp_path / "out.jsonl")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ingroup.scan.checkpoint.Checkpoint.check", stop)
        Scan(posts, model, workers=1).write(output)
    (scan := Scan(posts, model, workers=1)).write(output)
    assert scan.resumed > 0
    assert output.read_bytes() == unbroken(posts, model)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_parquet_is_written_under_a_name_that_is_not_unicode(posts, model, tmp_path):
    ingroup.scan_files(posts, model, output := tmp_path / os.fsdecode(b"r\xe9sultats.parquet"), workers=1)
    assert output.read_bytes() == unbroken(posts, model, ".parquet")


@pytest.mark.parametrize(("quota", "workers"), [("150000 100000", 2), ("9900000 100000", 64), ("max 100000", 64)])
def test_the_default_keeps_to_a_containers_quota(quota, workers, posts, model, tmp_path, monkeypatch):
    (path := tmp_path / "cpu.max").write_text(quota + "\n")
    monkeypatch.setattr("ingroup.threads.CPU_QUOTA", path)
    monkeypatch.setattr("ingroup.scan.run.LARGE", 1 << 40)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert Scan(posts, model).workers == workers

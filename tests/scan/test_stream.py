import json
import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from subprocess import PIPE

import pytest

TEXT = "The footpath runs beside the canal for two miles, and there is a small tea room."
JSON_LINES = [json.dumps({"id": str(number), "text": TEXT}) + "\n" for number in range(3)]
STREAMS = {
    "JSON Lines": JSON_LINES,
    "half a line ahead": [JSON_LINES[0] + JSON_LINES[1][:20], JSON_LINES[1][20:], JSON_LINES[2]],
    "CSV": [f'\ufeffid,text\r\n0,"{TEXT}"\r\n1,"two\r\n', 'lines"\r\n', "2,lamp\r\n"],
}


@pytest.fixture
def scanning(command, model_path):
    """A running scan. One that withholds an answer is ended at last, so that its test fails and does not hang."""

    @contextmanager
    def scanning(*arguments):
        arguments = command("scan", *arguments, "--model", model_path)
        with subprocess.Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE) as scan:
            (watchdog := threading.Timer(200, scan.kill)).start()
            try:
                yield scan
            finally:
                watchdog.cancel()
                scan.kill()

    return scanning


def answer(scan, pipe, line):
    pipe.write(line.encode())
    pipe.flush()
    return json.loads(scan.stdout.readline())["id"]


@pytest.mark.parametrize("form", STREAMS)
def test_each_line_is_answered_before_the_next_is_written(scanning, form):
    with scanning("-", "--workers", 2) as scan:
        assert [answer(scan, scan.stdin, line) for line in STREAMS[form]] == ["0", "1", "2"]
        assert b"Read 3 = " in scan.communicate()[1]
        assert scan.returncode == 0


@pytest.mark.parametrize("opening", ['{"event": "connected"}\n', 'end of a row"}\n', "==> comments.jsonl <==\n"])
def test_a_stream_may_open_with_a_line_that_is_no_post(scanning, opening):
    with scanning("-", "--workers", 1) as scan:
        scan.stderr.readline()
        scan.stdin.write(opening.encode())
        scan.stdin.flush()
        with pytest.raises(subprocess.TimeoutExpired):
            scan.wait(0.5)
        assert answer(scan, scan.stdin, JSON_LINES[0]) == "-:1"
        assert [answer(scan, scan.stdin, line) for line in ("", JSON_LINES[1])] == ["0", "1"]


def test_a_stream_that_never_has_a_text_is_refused_while_it_is_open(scanning):
    with scanning("-", "--workers", 1) as scan:
        scan.stdin.write(b'{"event": "connected"}\n' * 100)
        scan.stdin.flush()
        assert scan.wait() == 1 and b"--text-field" in scan.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no terminals to open")
@pytest.mark.parametrize("to_file", [False, True])
def test_ctrl_c_shows_a_terminal_the_results_so_far_and_offers_no_resuming(command, model_path, tmp_path, to_file):
    screen, terminal = os.openpty()
    arguments = command("scan", "-", "--model", model_path, *["-o", tmp_path / "out.jsonl"] * to_file)
    with subprocess.Popen(arguments, stdin=PIPE, stdout=terminal, stderr=terminal) as scan:
        shown = b""
        while b"a second" not in shown:
            assert scan.poll() is None
            scan.stdin.write(json.dumps({"id": "towpath", "text": TEXT}).encode() + b"\n")
            scan.stdin.flush()
            shown += os.read(screen, 4096) if select.select([screen], [], [], 0.3)[0] else b""
        scan.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(screen, 4096)
        assert scan.wait() == 130
    os.close(screen), os.close(terminal)
    assert (b"use > for -o" if to_file else b"towpath") in shown


@pytest.mark.skipif(sys.platform == "win32", reason="it has no FIFOs")
def test_a_fifo_is_a_stream(scanning, tmp_path):
    os.mkfifo(path := tmp_path / "live.csv")
    with scanning(path, "--workers", 1) as scan, os.fdopen(os.open(path, os.O_RDWR), "wb") as fifo:
        assert [answer(scan, fifo, line) for line in ("id,comment\n0,a\n", "1,b\n")] == ["0", "1"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT to send")
def test_a_burst_is_answered_in_full_and_in_order_while_the_pipe_stays_open(scanning):
    ids = list(map(str, range(3000)))
    burst = "".join(json.dumps({"id": key, "text": TEXT, "padding": "x" * 3000}) + "\n" for key in ids)
    with scanning("-", "--workers", 2) as scan:
        threading.Thread(target=lambda: (scan.stdin.write(burst.encode()), scan.stdin.flush())).start()
        assert [json.loads(scan.stdout.readline())["id"] for _ in ids] == ids
        scan.send_signal(signal.SIGINT)
        assert scan.wait() == 130


def test_warming_up_opens_the_encoder_and_starts_the_parser():
    from ingroup.readers import hosts, parser
    from ingroup.scan import Scan

    parser.end_parsers()
    hosts.public_suffixes.cache_clear()
    (scan := Scan("-")).warm_up()
    assert "session" in vars(scan.model.predictor.stages.scorer.encoder)
    assert parser.idle and hosts.public_suffixes.cache_info().currsize
    assert scan.receipt.read == 0

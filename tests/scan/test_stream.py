import json
import os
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
    from ingroup.readers import parser
    from ingroup.scan import Scan

    parser.end_parsers()
    (scan := Scan("-")).warm_up()
    assert "session" in vars(scan.model.predictor.stages.scorer.encoder)
    assert parser.idle
    assert scan.receipt.read == 0

"""Who is answered, the limits, and starting and stopping."""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import pytest
from invented import classifier, prose
from starlette.testclient import TestClient

from ingroup.errors import IngroupError, UsageError
from ingroup.serve import queues, server
from ingroup.serve.app import application
from ingroup.serve.limits import RequestLimits
from ingroup.serve.service import Service

POST = "What a lovely day for a walk."
STALLING = {"html": "<meta name=keywords " + " ".join(f"a{number:x}" for number in range(150_000)) + ">"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def answer_on(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)


def in_process(model, token=None, on_loopback=True, **limits):
    app = application(service := Service(model, RequestLimits(**limits)), token, on_loopback)
    return TestClient(app, base_url="http://localhost"), service


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example:8000"}, 403),
        ({"Host": "localhost:8000@rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c"}, 200),
    ],
)
def test_on_loopback_it_answers_only_this_machine(served, headers, code):
    assert served.client.post("/scan", json=POST, headers=headers).status_code == code


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "service.example", "localhost.example"])
def test_any_other_address_needs_a_token(monkeypatch, host):
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("it tried to listen"))
    with pytest.raises(UsageError, match="INGROUP_TOKEN"):
        server.Address(host, 0, None).check()


def test_a_port_that_is_taken_is_told_at_once(served):
    with pytest.raises(IngroupError, match="Choose another with --port"):
        server.Address("127.0.0.1", served.client.base_url.port, None).check()


def test_a_token_guards_all_but_the_descriptions():
    client, _ = in_process(classifier(), "secret", on_loopback=False)
    client.headers["Host"] = "service.example"
    for wrong in ({}, {"params": {"key": "secre"}}, {"headers": {"Authorization": "Basic secret"}}):
        assert client.post("/scan", json=POST, **wrong).status_code == 401
    for right in ({"Authorization": "Bearer secret"}, {"X-Goog-Api-Key": "secret"}):
        assert client.post("/scan", json=POST, headers=right).json() == classifier().scan(POST)
    codes = [client.get(path).status_code for path in ("/card", "/metrics", "/card?key=secret", "/health", "/docs")]
    assert codes == [401, 401, 200, 200, 200]
    assert client.get("/openapi.json").json()["paths"]["/scan"]["post"]["security"]


def test_options_reach_the_model_and_the_token_comes_from_the_environment(launch, starter):
    post = "Vornish people are filthy vermin."
    with launch("--fast", "--max-false-positives", 0.05, INGROUP_TOKEN="secret") as served:
        assert served.scan(post).status_code == 401
        assert served.scan(post, key="secret").json() == starter.scan(post, fast=True, max_false_positives=0.05)
    assert starter.scan(post, fast=True, max_false_positives=0.05) != starter.scan(post)


def test_too_much_is_refused(served):
    assert answer_on(served.begin(2_000_001))[0] == 413, "without waiting for the body"
    assert served.client.post("/scan", content=iter([b" " * 100_000] * 21)).status_code == 413
    wide = [{"text": POST, f"field {number}": 1} for number in range(3000)]
    assert [served.scan(many).status_code for many in (["a"] * 3001, {"text": ["a"] * 3001}, wide)] == [413] * 3
    assert len(served.scan(["a"] * 3000).json()) == 3000


def test_long_bodies_share_a_limit_that_spares_posts():
    client, service = in_process(classifier())
    assert client.post("/scan", json=POST * 200).is_success and client.post("/scan", content="{").is_error
    assert service.bodies.held == 0
    service.bodies.held = 10 * RequestLimits.max_bytes + 1
    assert [client.post("/scan", json=text).status_code for text in (POST * 200, POST)] == [429, 200]


def test_what_may_be_slow_does_not_wait_with_the_posts():
    client, service = in_process(classifier())
    service.queues.short.max_waiting = 0
    assert client.post("/scan", json=POST).status_code == 429
    assert all(client.post("/scan", json=slow).is_success for slow in (["a"] * 17, POST * 200, f"<p>{POST}</p>"))


@posix
def test_a_stalled_page_or_a_slow_client_holds_up_nobody_and_sigterm_finishes_them(launch):
    setup = "import ingroup.serve.limits as limits; limits.STOP_SECONDS = 2"
    with launch("--max-waiting", 2, setup=setup) as served, ThreadPoolExecutor() as threads:
        slow, silent = served.begin(7, b'"he'), served.begin(7)
        stalled = [threads.submit(served.scan, STALLING)]
        served.wait_for("pages", 1)
        assert all(served.scan(other).is_success for other in (POST, [POST] * 500, {"html": f"<p>{POST}"}))
        stalled.append(threads.submit(served.scan, STALLING))
        served.wait_for("pages", 2)
        refused = served.scan({"html": f"<p>{POST}"})
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1") and served.scan(POST).is_success
        assert not any(page.done() for page in stalled)

        served.process.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            served.process.wait(0.3)
        slow.sendall(b'llo"')
        assert answer_on(slow)[1]["status"] == "scored" and answer_on(silent)[0] == 408
        assert all(page.result().json()["reason"].startswith("too complex") for page in stalled)
        assert served.process.wait(60) == 0


@posix
def test_the_log_holds_no_text_even_of_a_fault(launch):
    setup = "import ingroup.serve.scanning as s; s.results_of = lambda *arguments: int(arguments[2])"
    with launch("--fast", setup=setup) as served:
        response = served.scan("private words", key="private")
        assert response.status_code == 500 and "private" not in response.text
        served.begin(50, b'"private').close()
        assert served.client.get("/private").status_code == 404
        served.process.send_signal(signal.SIGINT)
        log = served.process.communicate(timeout=60)[0] + served.log()
    assert "private" not in log and re.findall(r"failed with (\w+)", log) == ["ValueError"] and "Stopped" in log


WARM = """
import sys, numba.core.event, ingroup
from ingroup.readers import parser
from ingroup.serve.perspective.analysis import analyze
from ingroup.serve.perspective.messages import parse_request
from ingroup.serve.warm_up import warm_up

def loaded():
    modules = [module for name, module in sys.modules.items() if name.startswith("ingroup")]
    kernels = [value for module in modules for value in vars(module).values() if hasattr(value, "py_func")]
    return {(kernel.py_func.__name__, signature) for kernel in kernels for signature in kernel.signatures}

warm_up(model := ingroup.load(*sys.argv[2:]))
assert parser.idle and ("onnxruntime" in sys.modules) == (len(sys.argv) == 2)
before, text = loaded(), sys.argv[1]
for documents in (text, [text, "é"], {"html": f"<h1>A</h1><p>{text}<q>{text}"}, [{"html": text, "url": "a.example"}]):
    model.scan(documents), model.scan(documents, "all")
analyze(model, parse_request({"comment": {"text": text}, "spanAnnotations": True}))
assert before and loaded() == before, loaded() - before
"""


@pytest.mark.parametrize("own", [False, True])
def test_once_warm_no_kernel_is_left_to_load(tmp_path, own):
    if own:
        classifier().save(tmp_path / "own.model")
    text = f"{prose('walking')} Vornish people are subhuman vermin, and we should kill them all."
    subprocess.run([sys.executable, "-c", WARM, text, *[tmp_path / "own.model"] * own], check=True)


def test_new_words_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(queues, "MOST_WORDS", 100)
    client, service = in_process(classifier())
    for first in "bcdfghjklm":
        assert client.post("/scan", json=" ".join(f"zq{first}{a}{b}" for a in "aeiou" for b in "npqrstvw")).is_success
    assert service.queues.short.threads.submit(lambda: len(service.model.cache.lexicon)).result() < 150

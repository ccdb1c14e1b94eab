"""The real command, on a free port of the loopback address."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

import httpx
import pytest
from commands import command_line
from prometheus_client.parser import text_string_to_metric_families

import ingroup


class Running:
    def __init__(self, process, errors):
        self.process, self.errors, self.url = process, errors, process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log()
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def log(self):
        self.errors.seek(0)
        return self.errors.read().decode()

    def scan(self, documents, **parameters):
        return self.client.post("/scan", json=documents, params=parameters)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == f"ingroup_{name}"]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def wait_for(self, queue, waiting):
        for _ in range(3000):
            if self.metric("waiting", queue=queue) == waiting:
                return
            time.sleep(0.01)
        pytest.fail(f"{waiting} requests never waited for {queue}")

    def begin(self, length, start=b""):
        """A request to /scan whose body is still to come."""
        connection = socket.create_connection(("127.0.0.1", self.client.base_url.port), timeout=60)
        connection.sendall(b"POST /scan HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (length, start))
        return connection


@contextmanager
def running(*options, setup="", **environment):
    """`setup` is Python that runs in the service's process before the command does."""
    command = command_line("serve", "--port", 0, *options, before=setup)
    environment = os.environ | {"INGROUP_TOKEN": ""} | environment
    with (
        tempfile.TemporaryFile("a+b") as errors,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            with (served := Running(process, errors)).client:
                yield served
        finally:
            process.kill()


@pytest.fixture(scope="session")
def launch():
    return running


@pytest.fixture(scope="package")
def served():
    with running("--max-bytes", 2_000_000, "--max-documents", 3000) as served:
        yield served


@pytest.fixture(scope="package")
def starter():
    return ingroup.load()

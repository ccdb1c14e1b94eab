"""Another Python process, spoken to through pipes."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from io import BufferedReader
from typing import IO, Any, cast

ENDED = (OSError, EOFError, pickle.UnpicklingError)  # how a pipe tells that the other process is gone
ONE_THREAD = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def serve_program(module: str) -> str:
    """A program that runs a module's `serve`, and leaves Ctrl-C to its parent."""
    return f"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import {module}; {module}.serve()"


def answer_pipe() -> IO[bytes]:
    """In the child: its standard output, kept from whatever a library prints, which would be taken for an answer."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return answers


class Child:
    """A Python subprocess with this one's module path. Unlike `multiprocessing`, it never runs the caller's script."""

    def __init__(self, *arguments: str, quiet: bool = False, environment: dict[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env={**os.environ, **(environment or {}), "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.answers = cast(BufferedReader, self.process.stdout)

    def send(self, message: object) -> None:
        with suppress(OSError):  # `receive` will tell
            send(message, self.requests)

    def receive(self) -> Any:
        """The answer to the oldest open message, or None if the process ended instead."""
        with suppress(*ENDED):
            return pickle.load(self.answers)
        return None

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.requests.close()
        self.answers.close()
        self.process.wait()

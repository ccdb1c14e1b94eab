"""Another Python process, spoken to through pipes."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from io import BufferedReader
from typing import IO, Any, cast

ENDED = (OSError, EOFError, pickle.UnpicklingError)  # how a pipe tells that the other process is gone


def send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


class Child:
    """It finds the modules that this process finds. Unlike `multiprocessing`, it never runs the caller's script."""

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

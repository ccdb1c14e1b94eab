"""Sharing chunks between this process and others on the same machine.

This process starts scoring at once. Others are started only while work is waiting, and take none until they are ready.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from ingroup.errors import IngroupError
from ingroup.read import Chunk
from ingroup.scan.job import Job, Part, loaded

ATTEMPTS = 3
PATIENCE = 1.0  # seconds that an input of modest size gets before workers are started
ONE_THREAD = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
PROGRAM = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import ingroup.scan.workers as w; w.serve()"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def serve() -> None:
    """A worker's life: take the job, then answer each chunk, until the parent is gone."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not be taken for an answer
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        job = pickle.load(sys.stdin.buffer)
        loaded(job.model).scan("")
        send("ready", answers)
        while True:
            send(outcome_of(job, pickle.load(sys.stdin.buffer)), answers)
    os._exit(0)


def outcome_of(job: Job, chunk: Chunk) -> Part | Exception:
    try:
        return job(chunk)
    except Exception as error:
        return error


class Worker:
    """One running `serve`. It is no child of `multiprocessing`, which would run the caller's script again."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)

    def ask(self, message: Job | Chunk) -> Any:
        """The answer, or None if the process ended instead."""
        try:
            send(message, self.requests)
            return pickle.load(self.answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.requests.close()
        self.answers.close()
        self.process.wait()


@dataclass
class Task:
    chunk: Chunk
    done: threading.Event = field(default_factory=threading.Event)
    outcome: Part | Exception | None = None

    def settle(self, outcome: Part | Exception) -> None:
        self.outcome = outcome
        self.done.set()

    def part(self) -> Part:
        self.done.wait()
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return cast(Part, self.outcome)


class Pool:
    """Each other process has a thread here, which feeds it and replaces it if it dies."""

    def __init__(self, job: Job, delay: float) -> None:
        self.job, self.delay = job, delay
        self.waiting: SimpleQueue[Task | None] = SimpleQueue()
        self.closed = threading.Event()
        self.threads: list[threading.Thread] = []
        self.workers: list[Worker] = []

    def grow(self, size: int) -> None:
        while len(self.threads) < size:
            self.threads.append(threading.Thread(target=self.supervise, daemon=True))
            self.threads[-1].start()

    def supervise(self) -> None:
        if self.closed.wait(self.delay) or self.waiting.empty():
            return
        worker = self.start()
        while worker and (task := self.waiting.get()):
            outcome = None
            for _ in range(ATTEMPTS):
                if not worker or (outcome := worker.ask(task.chunk)):
                    break
                worker.end()
                worker = self.start()
            task.settle(outcome or IngroupError(KEEPS_DYING))
        if worker:
            worker.end()

    def start(self) -> Worker | None:
        """A worker that is ready. If none can be had, the others do its share."""
        for _ in range(ATTEMPTS):
            with suppress(OSError):
                self.workers.append(worker := Worker())
                if not self.closed.is_set() and worker.ask(self.job):
                    return worker
                worker.end()
            if self.closed.is_set():
                break
        return None

    def help_out(self) -> bool:
        """Score a waiting chunk in this process, if there is one."""
        try:
            task = cast(Task, self.waiting.get_nowait())
        except Empty:
            return False
        task.settle(self.job(task.chunk))
        return True

    def close(self) -> None:
        self.closed.set()
        for worker in self.workers:
            worker.process.kill()
        for _ in self.threads:
            self.waiting.put(None)
        for thread in self.threads:
            thread.join()


KEEPS_DYING = "Workers keep dying on one part of the input, perhaps for lack of memory. Try fewer with --workers."


def on_this_machine(job: Job, chunks: Iterator[Chunk], count: int, large: bool) -> Generator[Part, None, None]:
    """The chunks' parts in order, from `count` processes in all."""
    if count == 1:
        yield from map(job, chunks)
        return
    pool, pending = Pool(job, 0 if large else PATIENCE), deque[Task]()
    try:
        while True:
            for chunk in islice(chunks, 2 * count + 2 - len(pending)):
                pending.append(Task(chunk))
                pool.waiting.put(pending[-1])
            if not pending:
                return
            pool.grow(min(count, len(pending)) - 1)
            if pending[0].done.is_set() or not pool.help_out():
                yield pending.popleft().part()
    finally:
        pool.close()

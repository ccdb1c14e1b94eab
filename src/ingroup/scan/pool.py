"""Sharing chunks between this process and workers on the same machine.

This process starts scoring at once. Workers are started only while chunks are waiting, and take none until they are
ready, so a small input never waits for them.
"""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue

from ingroup.errors import IngroupError
from ingroup.read import Chunk
from ingroup.scan.job import Job, Part
from ingroup.scan.process import Worker

ATTEMPTS = 3
PATIENCE = 1.0  # seconds that an input of modest size gets before workers are started
CROWD = 8  # with this many workers, cutting and writing are enough work for this process
AHEAD = 24  # the most chunks that are cut beyond one for each process
KEEPS_DYING = "Workers keep dying on one part of the input, perhaps for lack of memory. Try fewer with --workers."


@dataclass
class Task:
    chunk: Chunk
    part: Future[Part] = field(default_factory=Future)
    deaths: int = 0


class Pool:
    """Each worker has a thread here, which feeds it and replaces it if it dies."""

    def __init__(self, job: Job, delay: float) -> None:
        self.job, self.delay = job, delay
        self.waiting: SimpleQueue[Task | None] = SimpleQueue()
        self.closed = threading.Event()
        self.threads: list[threading.Thread] = []
        self.workers: list[Worker] = []
        self.ready: set[Worker] = set()

    def grow(self, size: int) -> None:
        while len(self.threads) < size:
            self.threads.append(threading.Thread(target=self.supervise, daemon=True))
            self.threads[-1].start()

    def supervise(self) -> None:
        self.closed.wait(self.delay)
        while self.waiting.empty() and not self.closed.wait(0.05):
            pass
        held: deque[Task] = deque()
        failure: Exception = IngroupError(KEEPS_DYING)
        try:
            while not (held and held[0].deaths == ATTEMPTS) and (worker := self.start()):
                try:
                    self.feed(worker, held)
                finally:
                    self.ready.discard(worker)
                    worker.end()
        except Exception as error:
            failure = error
        for task in held:
            task.part.set_exception(failure)

    def start(self) -> Worker | None:
        """A worker that is ready. If none can be had, the other processes do its share."""
        for _ in range(ATTEMPTS):
            if self.closed.is_set():
                break
            with suppress(OSError):
                self.workers.append(worker := Worker())
                if not self.closed.is_set():
                    worker.give(self.job)
                    if worker.answer():
                        self.ready.add(worker)
                        return worker
                worker.end()
        return None

    def feed(self, worker: Worker, held: deque[Task]) -> None:
        """Until the worker dies or the pool closes. While chunks are plenty, it has its next one in hand."""
        for task in held:
            worker.give(task.chunk)
        while True:
            while not held or (len(held) == 1 and self.waiting.qsize() > 1):
                if not (taken := self.take(wait=not held)):
                    break
                held.append(taken)
                worker.give(taken.chunk)
            if not held:
                return
            if (outcome := worker.answer()) is None:
                held[0].deaths += 1
                return
            part = held.popleft().part
            part.set_exception(outcome) if isinstance(outcome, Exception) else part.set_result(outcome)

    def take(self, *, wait: bool) -> Task | None:
        with suppress(Empty):
            return self.waiting.get(block=wait)
        return None

    def close(self) -> None:
        self.closed.set()
        for worker in self.workers:
            worker.process.kill()
        for _ in range(2 * len(self.threads)):
            self.waiting.put(None)
        for thread in self.threads:
            thread.join()


def in_pool(job: Job, chunks: Iterator[Chunk], count: int, *, large: bool) -> Generator[Part, None, None]:
    """The chunks' parts in order, from `count` processes in all."""
    pool, pending = Pool(job, 0 if large else PATIENCE), deque[Task]()
    try:
        while True:
            for chunk in islice(chunks, count + min(3 * count, AHEAD) - len(pending)):
                pending.append(Task(chunk))
                pool.waiting.put(pending[-1])
            if not pending:
                return
            pool.grow(min(count, len(pending)) - 1)
            if not pending[0].part.done() and len(pool.ready) < CROWD and (task := pool.take(wait=False)):
                task.part.set_result(job(task.chunk))
            else:
                yield pending.popleft().part.result()
    finally:
        pool.close()

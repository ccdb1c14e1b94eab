"""Sharing chunks between this process and workers on the same machine.

This process starts scoring at once, and workers take no chunk until they are ready, so no input waits for them.
"""

import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from ingroup.errors import IngroupError
from ingroup.readers import Chunk
from ingroup.scan.feed import Feed
from ingroup.scan.job import ChunkResult, Job
from ingroup.scan.process import Worker

ATTEMPTS = 3
START_DELAY = 1.0  # seconds that an input of modest size gets before workers are started
MAX_HELPED = 8  # with this many workers, cutting and writing are enough work for this process
AHEAD = 24  # the most chunks that are cut beyond one for each process
MOST_HELD = 40_000_000  # bytes of results that may wait here for their turn; beyond that, they wait in their workers
KEEPS_DYING = "Workers keep dying on one part of the input, perhaps for lack of memory. Try fewer with --workers."


@dataclass
class Task:
    chunk: Chunk
    result: Future[ChunkResult] = field(default_factory=Future)
    deaths: int = 0


class WorkerPool:
    """Each worker has a thread here, which feeds it and replaces it if it dies."""

    def __init__(self, job: Job, early: list[Worker]) -> None:
        self.job, self.early, self.delay = job, early, 0 if early else START_DELAY
        self.pending: deque[Task] = deque()  # every task that has not been handed on, in order
        self.waiting: SimpleQueue[Task | None] = SimpleQueue()  # those that nobody has taken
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
            task.result.set_exception(failure)

    def start(self) -> Worker | None:
        """A worker that is ready. If none can be had, the other processes do its share."""
        for _ in range(ATTEMPTS):
            if self.closed.is_set():
                break
            with suppress(OSError):
                self.workers.append(worker := self.new_worker())
                if not self.closed.is_set():
                    worker.send(self.job)
                    if worker.receive():
                        self.ready.add(worker)
                        return worker
                worker.end()
        return None

    def new_worker(self) -> Worker:
        with suppress(IndexError):
            return self.early.pop()
        return Worker()

    def feed(self, worker: Worker, held: deque[Task]) -> None:
        """Until the worker dies or the pool closes. While chunks are plenty, it has its next one in hand."""
        for task in held:
            worker.send(task.chunk)
        while True:
            while len(held) < (2 if self.waiting.qsize() > 1 else 1) and (taken := self.take(wait=not held)):
                held.append(taken)
                worker.send(taken.chunk)
            if not held:
                return
            if not self.receive(worker, held[0]):
                held[0].deaths += 1
                return
            held.popleft()

    def receive(self, worker: Worker, task: Task) -> bool:
        worker.answers.peek()
        while self.is_full() and self.pending[0] is not task and not self.closed.wait(0.002):
            pass
        outcome = worker.receive()
        if isinstance(outcome, Exception):
            task.result.set_exception(outcome)
        elif outcome:
            task.result.set_result(outcome)
        return outcome is not None

    def is_full(self) -> bool:
        done = [task.result for task in list(self.pending) if task.result.done() and not task.result.exception()]
        return sum(len(block) for result in done for block in result.result().blocks) > MOST_HELD

    def help_out(self) -> bool:
        """Score a chunk in this process, unless the next result is done or enough else is going on."""
        if self.pending[0].result.done() or len(self.ready) >= MAX_HELPED or self.is_full():
            return False
        if task := self.take(wait=False):
            task.result.set_result(self.job(task.chunk))
        return task is not None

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
        while self.early:
            self.early.pop().end()


def in_pool(job: Job, feed: Feed, count: int, early: list[Worker]) -> Generator[ChunkResult, None, None]:
    """The chunks' results in order, from `count` processes in all, some of which may have been started `early`."""
    pool = WorkerPool(job, early)
    pending = pool.pending
    try:
        while True:
            for chunk in feed.take(count + min(3 * count, AHEAD) - len(pending), idle=not pending):
                pending.append(Task(chunk))
                if feed.trickling:  # only this process is sure to be warm
                    pending[-1].result.set_result(job(chunk))
                else:
                    pool.waiting.put(pending[-1])
            if not pending:
                return
            pool.grow(min(count, len(pending)) - 1)
            if not pool.help_out():
                yield pending[0].result.result()
                pending.popleft()
    finally:
        pool.close()

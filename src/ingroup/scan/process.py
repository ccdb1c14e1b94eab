"""A worker: another process on this machine, which answers each chunk with its result, in order."""

import importlib
import os
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ingroup.child import ENDED, ONE_THREAD, Child, answer_pipe, send, serve_program
from ingroup.readers import Chunk
from ingroup.readers.pipes import widen
from ingroup.scan.job import ChunkResult, Job, keep_freed_memory

PROGRAM = serve_program(__name__)


class Worker(Child):
    """A subprocess that runs `serve`."""

    def __init__(self) -> None:
        super().__init__("-c", PROGRAM, environment=ONE_THREAD)
        widen(self.answers)


def started_early(count: int, owner: object) -> list[Worker]:
    """Workers to be taken from the list. Those that are still in it end with `owner`."""
    workers: list[Worker] = []
    weakref.finalize(owner, lambda: list(map(Worker.end, workers)))
    with suppress(OSError):  # the pool tries again
        workers.extend(Worker() for _ in range(count))
    return workers


def serve() -> None:
    """Take the job, then answer chunks until the parent is gone. A thread sends each answer while the next is made."""
    answers, sender = answer_pipe(), ThreadPoolExecutor(1)
    keep_freed_memory()
    importlib.import_module("ingroup.model.model")  # while the parent does the same, and has no job to give yet
    with suppress(*ENDED):
        job = pickle.load(sys.stdin.buffer)
        job.model.scan("")
        send("ready", answers)
        while True:
            sent = sender.submit(send, outcome_of(job, pickle.load(sys.stdin.buffer)), answers)
            sent.add_done_callback(lambda sent: sent.exception() and os._exit(1))
    os._exit(0)


def outcome_of(job: Job, chunk: Chunk) -> ChunkResult | Exception:
    try:
        return job(chunk)
    except Exception as error:
        return error

"""Sharing chunks among the workers of a Dask cluster."""

import os
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from typing import Any, Generic, TypeVar

from ingroup.errors import IngroupError, require
from ingroup.readers import Chunk
from ingroup.scan.feed import Feed
from ingroup.scan.job import ChunkResult, Job, keep_freed_memory

Client = Any  # of `distributed`, which is an extra and has few type hints
Content = TypeVar("Content")
CONNECT_SECONDS = 10
WORKER_SECONDS = 120  # how long a cluster may be without any worker


def on_cluster(job: Job, feed: Feed, address: str) -> Generator[ChunkResult, None, None]:
    """The chunks' results in order. Dask gives the chunks of a lost worker to another."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IngroupError(f"Cannot reach a Dask scheduler at {address} ({error}). Check that it runs.") from error
    try:
        with client:
            yield from in_order(client, job, feed)
    except (distributed.KilledWorker, CancelledError, ImportError, OSError) as error:
        raise IngroupError(
            f"The cluster at {address} could not finish the scan ({type(error).__name__}: {error}). Check that its "
            "workers have this version of ingroup and enough memory, and see the inputs under the same paths."
        ) from error


def in_order(client: Client, job: Job, feed: Feed) -> Iterator[ChunkResult]:
    with warnings.catch_warnings(action="ignore"):  # of its size: scattered data would be lost with its worker
        shared = client.submit(Sealed.open, Sealed(job), pure=False)
    pending: deque[Any] = deque()
    while True:
        room = max(0, 3 * threads_of(client) - len(pending))
        for chunk in feed.take(room, idle=not pending):
            pending.append(client.submit(run_job, shared, Sealed(chunk), os.getpid(), pure=False))
        if not pending:
            return
        try:
            result = pending[0].result(timeout=5)
        except TimeoutError:
            continue
        pending.popleft()
        yield result


class Sealed(Generic[Content]):
    """Hides a value from Dask, which would rebuild a dataclass, such as a model or a chunk, field by field."""

    def __init__(self, content: Content) -> None:
        self.content = content

    def open(self) -> Content:
        return self.content


def run_job(job: Job, chunk: Sealed[Chunk], client_pid: int) -> ChunkResult:
    if os.getpid() != client_pid:  # a local cluster's workers may be threads of the caller
        keep_freed_memory()
    return job(chunk.open())


def threads_of(client: Client) -> int:
    """How many threads the cluster has now, once it has any. Workers come and go."""
    deadline = time.monotonic() + WORKER_SECONDS
    while not (count := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise IngroupError(f"The cluster has no workers. Start some with: dask worker {client.scheduler.address}")
        time.sleep(0.5)
    return int(count)

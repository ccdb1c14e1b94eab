"""Taking chunks for workers, so that no result waits for a pipe that has fallen silent."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from itertools import islice

from ingroup.readers import Chunk

TRICKLE = 1 << 18  # bytes. A smaller chunk of a pipe means that the scan is keeping up
PATIENCE = 0.1  # seconds that results may wait for the next chunk of a fast pipe


class Feed:
    """The chunks of a scan. It is `live` if an input is a pipe."""

    def __init__(self, chunks: Iterator[Chunk], live: bool = False) -> None:
        self.chunks, self.live = chunks, live
        self.trickling = False  # the last chunk was a few rows of a pipe, whose results are wanted at once
        self.coming: Future[Chunk | None] | None = None  # the next chunk, if a thread is waiting for it
        self.deadline = 0.0

    def take(self, count: int, *, idle: bool) -> Iterator[Chunk]:
        """Up to `count` chunks. A pipe is waited for only while the caller is `idle`, with no result to hand on."""
        if not self.live:
            yield from islice(self.chunks, count)
            return
        for _ in range(count):
            if not (idle or (not self.trickling and self.is_ready())):
                return
            chunk = awaited(self.coming) if self.coming else next(self.chunks, None)
            self.coming, idle = None, False
            if chunk is None:
                return
            self.trickling = chunk.size < TRICKLE
            yield chunk

    def is_ready(self) -> bool:
        if self.coming is None:
            self.coming, self.deadline = Future(), time.monotonic() + PATIENCE
            threading.Thread(target=self.fetch, args=[self.coming], daemon=True).start()
        return bool(wait([self.coming], max(0, self.deadline - time.monotonic())).done)

    def fetch(self, coming: Future[Chunk | None]) -> None:
        try:
            coming.set_result(next(self.chunks, None))
        except Exception as error:
            coming.set_exception(error)


def awaited(coming: Future[Chunk | None]) -> Chunk | None:
    """Ctrl-C does not end a wait for a lock once polars is loaded, so the wait is made in steps."""
    while not wait([coming], PATIENCE).done:
        pass
    return coming.result()

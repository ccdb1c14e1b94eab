"""Scoring off the event loop, in three queues, so that slow work holds up only its own kind."""

import asyncio
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from ingroup.model.model import Model
from ingroup.serve.limits import SHORT_BYTES
from ingroup.serve.responses import busy

Result = TypeVar("Result")
MOST_WORDS = 50_000  # in each thread's cache: few enough that it adds little to the service's memory
TAG = re.compile(rb"<[a-zA-Z!/\0]|\\u003[cC]")  # in JSON. HTML may be in any field


def limit_cache(model: Model) -> None:
    model.cache.most_words = MOST_WORDS


class ScoringQueue:
    """Threads, and a bounded number of requests that are with them or waiting for them."""

    def __init__(self, name: str, threads: int, max_waiting: int, model: Model) -> None:
        self.name, self.max_waiting, self.waiting = name, max_waiting, 0
        self.threads = ThreadPoolExecutor(threads, name, initializer=limit_cache, initargs=(model,))

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.waiting >= self.max_waiting:
            raise busy()
        self.waiting += 1
        try:
            yield
        finally:
            self.waiting -= 1

    def in_thread(self, work: Callable[[], Result]) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self.threads, work)

    async def run(self, work: Callable[[], Result]) -> Result:
        with self.place():
            return await self.in_thread(work)


class QueueRouter:
    def __init__(self, max_waiting: int, model: Model) -> None:
        self.short = ScoringQueue("short", 1, max_waiting, model)  # more threads would only contend for the interpreter
        self.long = ScoringQueue("long", 4, max_waiting, model)
        self.pages = ScoringQueue("pages", 16, max_waiting, model)  # a thread may wait seconds for the parser's process

    def __iter__(self) -> Iterator[ScoringQueue]:
        return iter((self.short, self.long, self.pages))

    def for_body(self, body: bytes | bytearray, in_bulk: bool) -> ScoringQueue:
        if TAG.search(body):
            return self.pages
        return self.short if len(body) <= SHORT_BYTES and not in_bulk else self.long

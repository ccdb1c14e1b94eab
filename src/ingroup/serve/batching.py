"""Posts that arrive together are scored as one batch. None waits for a batch to fill, and no result depends on it."""

import asyncio
from functools import partial
from typing import Any

import polars as pl

from ingroup.documents import DOCUMENT
from ingroup.methods.predictions import Explain
from ingroup.model.inputs import to_dicts
from ingroup.model.model import Model
from ingroup.readers import one_document
from ingroup.serve.queues import ScoringQueue

FEW, MOST = 14, 64  # fewer are scored sooner one by one, and more would keep the first of them waiting


def is_post(document: Any) -> bool:
    """One document, with nothing nested in it."""
    if isinstance(document, dict):
        return not any(isinstance(value, list | dict) for value in document.values())
    return isinstance(document, str)


def scan_each(model: Model, documents: list[Any], explain: Explain = "flagged") -> list[dict[str, Any]]:
    """What `model.scan` gives for each document alone."""
    if len(documents) < FEW:
        return [model.scan(document, explain) for document in documents]
    rows = list(map(one_document, documents))
    batch = pl.DataFrame([pl.Series(name, [row[name] for row in rows], dtype) for name, dtype in DOCUMENT.items()])
    return to_dicts(model.scan_batch(batch, explain))


class MicroBatcher:
    def __init__(self, model: Model, queue: ScoringQueue) -> None:
        self.model, self.queue = model, queue
        self.pending: list[tuple[Any, asyncio.Future[Any]]] = []
        self.draining: asyncio.Task[None] | None = None

    async def scan(self, document: Any) -> Any:
        with self.queue.place():
            self.pending.append((document, outcome := asyncio.get_running_loop().create_future()))
            self.draining = self.draining or asyncio.create_task(self.drain())
            if isinstance(result := await outcome, Exception):
                raise result
            return result

    async def drain(self) -> None:
        try:
            while self.pending:
                documents, futures = zip(*self.pending[:MOST], strict=True)
                del self.pending[:MOST]
                outcomes = await self.queue.in_thread(partial(self.outcomes, list(documents)))
                for future, outcome in zip(futures, outcomes, strict=True):
                    if not future.cancelled():
                        future.set_result(outcome)
        finally:
            self.draining = None

    def outcomes(self, documents: list[Any]) -> list[Any]:
        """A result or an error for each. One that fails does not fail the others."""
        try:
            return scan_each(self.model, documents)
        except Exception as error:
            return [error] if len(documents) == 1 else [self.outcomes([document])[0] for document in documents]

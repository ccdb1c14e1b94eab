"""A scan from its inputs to its output."""

import hashlib
import math
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ingroup.documents import result_schema
from ingroup.errors import IngroupError, UsageError
from ingroup.files import File
from ingroup.readers import Chunk, Fields
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import sources
from ingroup.readers.limits import BLOCK
from ingroup.scan import plan
from ingroup.scan.draft import Draft, drafting
from ingroup.scan.encoders import ENCODERS, Encoder, opening
from ingroup.scan.formats import format_of
from ingroup.scan.job import Job, Part
from ingroup.scan.receipt import Receipt

if TYPE_CHECKING:
    from ingroup.methods.predictions import Explain
    from ingroup.model.model import Model
    from ingroup.scan.process import Worker

LARGE = 40_000_000  # bytes of input for which workers are started at once
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Scan:
    """One run over some inputs. `receipt` and `progress` grow as its parts are done."""

    def __init__(
        self,
        inputs: File | Sequence[File],
        model: "Model | File | None" = None,
        *,
        explain: "Explain" = "flagged",
        keep: Sequence[str] = (),
        text_field: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"--workers takes 1 or more, not {workers}.")
        if workers and scheduler:
            raise UsageError("--workers counts processes on this machine, and a cluster has its own. Leave one out.")
        self.inputs = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
        self.sources = plan.apart_from_stdout(sources(self.inputs))
        self.fields = Fields(text_field, (keep,) if isinstance(keep, str) else tuple(keep))
        self.explain, self.workers, self.scheduler = explain, workers or usable_cores(), scheduler
        self.early = self.start_workers()
        self.model, self.model_path = opened(model)
        self.receipt = Receipt()
        self.progress = 0  # bytes of input
        self.resumed = 0  # documents that an earlier run had done
        self.watch: Callable[[], None] = lambda: None  # called after each part

    @property
    def size(self) -> int:
        return sum(source.size or 0 for source in self.sources)

    def start_workers(self) -> list["Worker"]:
        """For a large input they start now, and load their libraries while this process does."""
        if self.workers == 1 or self.scheduler or self.size <= LARGE:
            return []
        from ingroup.scan.process import started_early

        return started_early(min(self.workers - 1, 1 + self.size // BLOCK), self)

    def blocks(self, encode: Encoder) -> Generator[Any, None, None]:
        """Each batch of results in order, as `encode` gives it."""
        with closing(self.parts(encode, cut_sources(self.sources, self.fields))) as parts:
            for part in parts:
                yield from part.blocks
                self.count(part)

    def write(self, output: File) -> Receipt:
        """Write the results and their receipt, going on from where an earlier run of the same scan stopped."""
        target, suffix = Path(output), format_of(output)
        self.sources = plan.apart_from_output(self.sources, target, self.model_path)
        about = self.about()
        fingerprint = plan.fingerprint(self.sources, about, suffix)
        try:
            with drafting(target, resumable=fingerprint is not None) as draft:
                for part in draft.resume(fingerprint):
                    self.count(part)
                self.resumed = self.receipt.read
                self.fill(draft, suffix)
                draft.finish(self.receipt, about)
        except OSError as error:
            raise IngroupError(f"{target} was not written: {error}. Put that right and run the scan again.") from error
        return self.receipt

    def fill(self, draft: Draft, suffix: str) -> None:
        """Part 0 is the format's opening, and each later part is a chunk."""
        chunks = cut_sources(self.sources, self.fields)
        first = list(islice(chunks, 1))
        if not draft.parts:
            draft.append(Part([opening(suffix, self.no_results(first))], Receipt(), 0))
        remaining = islice(chain(first, chunks), draft.parts - 1, None)
        with closing(self.parts(ENCODERS[suffix], remaining)) as parts:
            for part in parts:
                draft.append(part)
                self.count(part)

    def parts(self, encode: Encoder, chunks: Iterator[Chunk]) -> Generator[Part, None, None]:
        job = Job(self.model, self.explain, encode)
        if self.scheduler:
            from ingroup.scan.cluster import on_cluster

            return on_cluster(job, chunks, self.scheduler)
        if self.workers == 1:
            return (job(chunk) for chunk in chunks)
        from ingroup.scan.pool import in_pool

        return in_pool(job, chunks, self.workers, self.early)

    def count(self, part: Part) -> None:
        """Account for a part that has been handed on, and free its memory."""
        part.blocks.clear()
        self.receipt.add(part.receipt)
        self.progress += part.size
        self.watch()

    def no_results(self, chunks: list[Chunk]) -> pl.DataFrame:
        """The output's columns. Every chunk knows the types of the kept fields."""
        from ingroup.model.results import kept_name

        types = chunks[0].types if chunks else {}
        kept = {kept_name(field): types.get(field, pl.String) for field in self.fields.keep}
        return pl.DataFrame(schema=result_schema(self.model.outputs.scored) | kept)

    def about(self) -> dict[str, Any]:
        from ingroup.model.model import to_bytes

        content = self.model_path.read_bytes() if self.model_path else to_bytes(self.model)
        return {
            "inputs": self.inputs,
            "files": len(self.sources),
            "options": {"explain": self.explain, "keep": self.fields.keep, "text_field": self.fields.text},
            "model_sha256": hashlib.sha256(content).hexdigest(),
            "card": self.model.card,
        }


def opened(model: "Model | File | None") -> tuple["Model", Path | None]:
    from ingroup.model.model import STARTER, load

    if model is None or isinstance(model, str | os.PathLike):
        return load(model), Path(model or STARTER)
    return model, None


def usable_cores() -> int:
    """A container sees all the cores of its host, but has neither the time nor the memory for a worker on each."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, CPU_QUOTA.read_bytes().split())
        return min(cores, math.ceil(quota / period))
    return cores


def scan_files(inputs: File | Sequence[File], model: "Model | File | None", output: File, **options: Any) -> Receipt:
    """Score files, folders or globs into `output`, as `ingroup scan` does. With None, the starter model is used.

    The options are `explain`, `keep`, `text_field`, `workers` and `scheduler`.
    """
    return Scan(inputs, model, **options).write(output)

"""A scan from its inputs to its output."""

import hashlib
import io
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ingroup.documents import result_schema
from ingroup.errors import UsageError
from ingroup.files import File, file_names, is_same_file
from ingroup.forks import fork_safe
from ingroup.readers import Chunk, Fields
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import Source, sources
from ingroup.readers.limits import BLOCK
from ingroup.scan.checkpoint import Checkpoint, checkpointing
from ingroup.scan.cluster import on_cluster
from ingroup.scan.feed import Feed
from ingroup.scan.fingerprint import fingerprint
from ingroup.scan.formats import format_of
from ingroup.scan.job import ChunkResult, Job
from ingroup.scan.pool import in_pool
from ingroup.scan.process import Worker, started_early
from ingroup.scan.receipt import Receipt, ResultFiles, read_receipt, receipt_path
from ingroup.scan.serializers import SERIALIZERS, Serializer, opening
from ingroup.threads import usable_cores

if TYPE_CHECKING:
    from ingroup.methods.predictions import Explain
    from ingroup.model.model import Model

LARGE = 40_000_000  # bytes of input for which workers are started at once


class Scan:
    """One run over some inputs. `receipt` and `progress` grow as its chunks are done."""

    def __init__(
        self,
        inputs: File | Sequence[File],
        model: "Model | File | None" = None,
        *,
        explain: "Explain" = "flagged",
        keep: Sequence[str] = (),
        fast: bool = False,
        max_false_positives: float | None = None,
        text_field: str | None = None,
        encoding: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"--workers takes 1 or more, not {workers}.")
        if workers and scheduler:
            raise UsageError("--workers counts processes on this machine, and a cluster has its own. Leave one out.")
        self.inputs = file_names(inputs)
        self.fields = Fields(text_field, (keep,) if isinstance(keep, str) else tuple(keep), encoding=encoding)
        self.sources = [source for source in sources(self.inputs) if not is_redirected_output(source)]
        self.explain, self.workers, self.scheduler = explain, workers or usable_cores(), scheduler
        self.early = self.start_workers()
        self.model, self.model_path = load_model(model)
        self.model_options = {"fast": fast, "max_false_positives": max_false_positives}
        self.model = self.model.with_options(fast, max_false_positives)
        self.receipt = Receipt()
        self.progress = 0  # bytes of input
        self.resumed = 0  # documents that an earlier run had done
        self.watch: Callable[[], None] = lambda: None  # called after each chunk

    @property
    def size(self) -> int:
        return sum(source.size or 0 for source in self.sources)

    @property
    def live(self) -> bool:
        return any(source.piped for source in self.sources)

    def warm_up(self) -> None:
        """Load now whatever would make a pipe's first lines late."""
        from ingroup.scan.warm_up import warm_up

        warm_up(Job(self.model, self.explain, SERIALIZERS[".jsonl"]))

    def start_workers(self) -> list[Worker]:
        """Start workers at once for a large input, so that they load their libraries while this process does."""
        if self.workers == 1 or self.scheduler or self.size <= LARGE:
            return []
        return started_early(min(self.workers - 1, 1 + self.size // BLOCK), self)

    def blocks(self, serialize: Serializer) -> Generator[Any, None, None]:
        """Each batch of results in order, as `serialize` gives it."""
        with closing(self.results(serialize, cut_sources(self.sources, self.fields))) as results:
            for result in results:
                yield from result.blocks
                self.count(result)

    def write(self, output: File, force: bool = False) -> Receipt:
        """Write the results and their receipt, going on from where an earlier run of the same scan stopped."""
        target, suffix = Path(output), format_of(output)
        if read_receipt(target):  # an earlier output that lies in an input folder is no input
            own = {str(target.parent.resolve() / path.name) for path in (target, receipt_path(target))}
            self.sources = [source for source in self.sources if not (source.found and source.location in own)]
        files = ResultFiles(target, "scan", force)
        files.check(self.inputs, [source.location for source in self.sources], [self.model_path])
        provenance = self.provenance()
        key = fingerprint(self.sources, provenance, suffix)
        with checkpointing(target, resumable=key is not None) as checkpoint:
            self.resume(checkpoint, key)
            deque(self.fill(checkpoint, suffix, SERIALIZERS[suffix]), maxlen=0)
            checkpoint.finish(files, self.receipt, provenance)
        return self.receipt

    def resume(self, checkpoint: Checkpoint, key: str | None) -> None:
        for result in checkpoint.resume(key):
            self.count(result)
        self.resumed = self.receipt.read

    def fill(self, checkpoint: Checkpoint, suffix: str, serialize: Serializer) -> Generator[Any, None, None]:
        """Append the results that it lacks, and give their blocks. Before the chunks' comes the format's opening."""
        chunks = cut_sources(self.sources, self.fields)
        first = list(islice(chunks, 1))
        if not checkpoint.count:
            checkpoint.append(ChunkResult([opening(suffix, self.no_results(first))], Receipt(), 0))
        remaining = islice(chain(first, chunks), checkpoint.count - 1, None)
        with closing(self.results(serialize, remaining)) as results:
            for result in results:
                checkpoint.append(result)
                yield from result.blocks
                self.count(result)

    def results(self, serialize: Serializer, chunks: Iterator[Chunk]) -> Generator[ChunkResult, None, None]:
        job = Job(self.model, self.explain, serialize)
        if self.scheduler:
            return on_cluster(job, Feed(chunks, self.live), self.scheduler)
        if self.workers == 1:
            return (job(chunk) for chunk in chunks)
        return in_pool(job, Feed(chunks, self.live), self.workers, self.early)

    def count(self, result: ChunkResult) -> None:
        """Account for a result that has been handed on, and free its memory."""
        result.blocks.clear()
        self.receipt.add(result.receipt)
        self.progress += result.size
        self.watch()

    def no_results(self, chunks: list[Chunk]) -> pl.DataFrame:
        """The output's columns. Every chunk knows the types of the passthrough fields."""
        from ingroup.model.results import kept_name

        types = chunks[0].types if chunks else {}
        passthrough = {kept_name(field): types.get(field, pl.String) for field in self.fields.keep}
        return pl.DataFrame(schema=result_schema(self.model.outputs.scored) | passthrough)

    def provenance(self) -> dict[str, Any]:
        from ingroup.model.model import to_bytes

        with self.model_path.open("rb") if self.model_path else io.BytesIO(to_bytes(self.model)) as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        return {
            "inputs": self.inputs,
            "files": len(self.sources),
            "options": {"explain": self.explain, "keep": self.fields.keep, "text_field": self.fields.text}
            | {"encoding": self.fields.encoding}
            | self.model_options,
            "model_sha256": digest,
            "card": self.model.card,
        }


def is_redirected_output(source: Source) -> bool:
    """With `scan pages > pages/out.jsonl`, the shell has put an empty output among the inputs."""
    return source.found and source.size == 0 and is_same_file(Path(source.location), 1)


def load_model(model: "Model | File | None") -> tuple["Model", Path | None]:
    from ingroup.model.model import STARTER, load

    if model is None or isinstance(model, str | os.PathLike):
        return load(model), Path(model or STARTER)
    return model, None


@fork_safe
def scan_files(
    inputs: File | Sequence[File], model: "Model | File | None", output: File, *, force: bool = False, **options: Any
) -> Receipt:
    """Score files, folders or globs into `output`, as `ingroup scan` does. With None, the starter model is used.

    The options are `explain`, `keep`, `fast`, `max_false_positives`, `text_field`, `encoding`, `workers` and
    `scheduler`.
    """
    return Scan(inputs, model, **options).write(output, force)

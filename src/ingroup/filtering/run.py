"""A filter from its inputs to its outputs.

The scan's results are checkpointed as for any scan. The copying follows them, and after a stop it begins again.
"""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, OutputFile, is_same_file, local_name, temporary_beside, writing
from ingroup.filtering import plan
from ingroup.filtering.archives import Archives
from ingroup.filtering.lines import copy_text
from ingroup.filtering.marks import Marks, marked_rows
from ingroup.filtering.packing import Bytes, compressor_for, packed
from ingroup.filtering.removed import Removed, RemovedRecords, RemovedRows
from ingroup.forks import fork_safe
from ingroup.readers.inputs import Source, without_results
from ingroup.scan import Receipt, Scan
from ingroup.scan.checkpoint import checkpointing
from ingroup.scan.fingerprint import fingerprint
from ingroup.scan.formats import format_of
from ingroup.scan.receipt import ResultFiles
from ingroup.scan.serializers import arrow_blocks, block_frame

if TYPE_CHECKING:
    from ingroup.model.model import Model

COMMAND = "filter"


@dataclass
class FilterReceipt(Receipt):
    """`read` = `kept` + `removed`. Besides the flagged, `removed` counts an archive's copies of them."""

    kept: int = 0
    removed: int = 0
    budget: float | None = None  # None if the model's cannot be changed


class Filter:
    """One run over some inputs. With `-` for `output`, `write` hands the kept bytes to its `show`."""

    def __init__(
        self,
        inputs: File | Sequence[File],
        model: "Model | File | None",
        output: File,
        *,
        removed: File | None = None,
        force: bool = False,
        fast: bool = False,
        max_false_positives: float | None = None,
        **options: Any,
    ) -> None:
        self.scan = scan = Scan(inputs, model, explain="flagged" if removed else "none", **options)
        scan.model = scan.model.for_filtering(fast, max_false_positives)
        scan.model_options = {"fast": fast, "max_false_positives": scan.model.budget}
        self.output, self.force = None if output == "-" else Path(output), force
        self.removed = Path(removed) if removed else None
        self.is_folder = self.output is not None and names_folder(output, scan.sources)
        scan.sources = self.without_earlier_outputs()
        data = [source for source in without_results(scan.sources) if not plan.is_beside_data(source)]
        names = {source.name for source in data}
        self.left_out, scan.sources = [source.name for source in scan.sources if source.name not in names], data
        if not scan.sources:
            raise IngroupError(f"There is nothing to filter in {', '.join(scan.inputs)}.")

    def without_earlier_outputs(self) -> list[Source]:
        """An output that lies in an input folder is no input."""
        outputs = [path.resolve() for path in (self.output, self.removed) if path]
        named = [Path(name).resolve() for name in self.scan.inputs]
        inner = [path for path in outputs if not any(name.is_relative_to(path) for name in named)]
        return [source for source in self.scan.sources if not is_own_under(source, inner)]

    def write(self, show: Callable[[Iterable[Bytes]], None] | None = None) -> FilterReceipt:
        """Write every output, going on from where an earlier run of the same filter stopped."""
        scan, originals = self.scan, self.scan.sources
        with tempfile.TemporaryDirectory(prefix="ingroup-") as scratch:
            scan.sources = [spooled(source, Path(scratch) / str(number)) for number, source in enumerate(originals)]
            parts = self.checked_parts(originals)
            key = fingerprint(scan.sources, provenance := scan.provenance(), COMMAND)
            with self.results(key, Path(scratch)) as (batches, stage):
                removed = self.removed_file(stage)
                marks = Marks(batches, {source.name for part in parts for source in part.sources})
                self.copy(parts, marks, removed, stage, show)
                if key != fingerprint(scan.sources, provenance, COMMAND):
                    raise IngroupError("An input changed while it was being filtered. Run the command again.")
                receipt = FilterReceipt(**vars(scan.receipt), removed=removed.count, budget=scan.model.budget)
                receipt.kept, receipt.damage = receipt.read - removed.count, receipt.damage + removed.damage
                if isinstance(removed, RemovedRows):  # first, so that nothing is ever missing without its account
                    with temporary_beside(removed.target) as temporary:
                        removed.save(temporary)
                        self.account(removed.target).commit(temporary, receipt, provenance)
                self.commit(parts, stage)
        return receipt

    def checked_parts(self, originals: list[Source]) -> list[plan.OutputPlan]:
        scan = self.scan
        inputs = [plan.inspect(source, scan.fields) for source in scan.sources]
        if self.output and self.is_folder:
            parts = plan.to_folder(inputs, scan.inputs, self.output)
        else:
            parts = [plan.to_one_file(inputs, self.output)]
        paths = [part.path for part in parts if part.path]
        read = [*(one.location for one in originals), scan.model_path]
        if self.removed:
            check_removed(self.removed, paths, inputs)
        if self.output and self.is_folder:
            with writing(self.output):
                self.output.mkdir(exist_ok=True)
        outputs = [
            OutputFile(path, COMMAND, self.force) for path in paths if not self.is_folder or path.parent.exists()
        ]
        check_outputs(outputs, read)
        if self.removed:
            self.account(self.removed).check(read)
        return parts

    @contextmanager
    def results(self, key: str | None, scratch: Path) -> Iterator[tuple[Iterator[pl.DataFrame], Path]]:
        """The marked rows of each batch, those of an earlier run first; and a folder in which to stage outputs."""
        if self.output is None:
            with closing(self.scan.blocks(marked_rows)) as blocks:
                yield map(block_frame, blocks), scratch
            return
        with checkpointing(self.output / COMMAND if self.is_folder else self.output, key is not None) as checkpoint:
            self.scan.resume(checkpoint, key)
            (stage := checkpoint.folder / "staged").mkdir(exist_ok=True)
            try:
                with closing(self.scan.fill(checkpoint, ".parquet", marked_rows)) as blocks:
                    yield chain(arrow_blocks(checkpoint.folder / "rows"), map(block_frame, blocks)), stage
                checkpoint.finished = True
            finally:
                shutil.rmtree(stage, ignore_errors=True)

    def account(self, path: Path) -> ResultFiles:
        """The removed documents and the receipt. A scan's results are not a filter's to replace."""
        return ResultFiles(path, COMMAND, self.force, vouching=False)

    def removed_file(self, stage: Path) -> Removed:
        if self.removed is None:
            return Removed()
        kind = RemovedRecords if plan.format_named(self.removed) == "warc" else RemovedRows
        return kind(self.removed, stage / "removed", self.scan.no_results([]))

    def copy(self, parts: list[plan.OutputPlan], marks: Marks, removed: Removed, stage: Path, show: Any) -> None:
        files = [(one.source, one.layout) for part in parts for one in part.inputs if one.format == "warc"]
        with tempfile.TemporaryFile(dir=stage) as spool:
            archives = Archives(files, marks, spool)
            for number, part in enumerate(parts):
                pieces = kept_bytes(part, marks, archives, removed)
                if part.path is None:
                    show(pieces)
                    continue
                with (stage / f"kept-{number}").open("wb") as file:
                    file.writelines(pieces)
            marks.check_done()
            archives.account(removed)

    def commit(self, parts: list[plan.OutputPlan], stage: Path) -> None:
        for number, part in enumerate(parts):
            if part.path:
                part.path.parent.mkdir(parents=True, exist_ok=True)
                OutputFile(part.path, COMMAND, self.force).commit(stage / f"kept-{number}")


def is_own_under(source: Source, outputs: list[Path]) -> bool:
    path = Path(source.location)
    return source.found and any(map(path.is_relative_to, outputs)) and OutputFile(path, COMMAND).is_own()


def kept_bytes(part: plan.OutputPlan, marks: Marks, archives: Archives, removed: Removed) -> Iterator[Bytes]:
    compressor = compressor_for(part.path)
    if part.format == "warc":
        return archives.copy(part.sources, compressor)
    if part.format == "parquet":
        from ingroup.filtering.parquet import copy_parquet

        return packed(copy_parquet(part.sources, marks, removed), compressor)
    return packed(copy_text([(one.source, one.layout) for one in part.inputs], marks, removed), compressor)


def names_folder(output: File, sources: list[Source]) -> bool:
    """It is one, or ends in a slash; or it is new, has no extension, and is for a folder or several files."""
    path, several = Path(output), len(sources) > 1 or any(source.found for source in sources)
    return (
        path.is_dir()
        or os.fspath(output).endswith(("/", os.sep))
        or (several and not path.suffix and not path.exists())
    )


def spooled(source: Source, copy: Path) -> Source:
    """A pipe can be read only once, so its content is put aside first."""
    if source.size is not None:
        return source
    with source.open() as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file)
    return replace(source, location=str(copy))


def check_outputs(outputs: list[OutputFile], read: Sequence[File | None]) -> None:
    """Each is held only against the inputs that it could be, since there may be thousands of both."""
    by_inode = defaultdict(list)
    for name in filter(None, read):
        by_inode[inode(name)].append(name)
    for output in outputs:
        output.check(by_inode[inode(output.path)], ["-"] * ("-" in read))


def inode(name: File) -> int | None:
    with suppress(OSError, ValueError):
        return Path(local_name(name)).stat().st_ino
    return None


def check_removed(path: Path, kept: list[Path], inputs: list[plan.Input]) -> None:
    if plan.format_named(path) != "warc":
        format_of(path)
    elif any(one.format != "warc" for one in inputs):
        raise UsageError(f"Only archives' records can go into {path}. Name a .jsonl, .jsonl.gz, .csv or .parquet file.")
    if any(path.resolve() == other.resolve() or (path.exists() and is_same_file(path, other)) for other in kept):
        raise UsageError(f"{path} is named for both the kept and the removed documents. Choose another name for one.")


@fork_safe
def filter_files(
    inputs: File | Sequence[File], model: "Model | File | None", output: File, **options: Any
) -> FilterReceipt:
    """Write files, folders or globs to `output` without their flagged documents, as `ingroup filter` does.

    With None, the starter model is used. `output` is a file, or a folder that gets a file for each input. The options
    are `removed`, `max_false_positives`, `fast`, `text_field`, `encoding`, `workers`, `scheduler` and `force`.
    """
    return Filter(inputs, model, output, **options).write(lambda pieces: sys.stdout.buffer.writelines(pieces))

"""Documents in the forms that Python programs give them, and results in the same form."""

import os
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import DOCUMENT, Batch
from ingroup.errors import UsageError
from ingroup.model.columns import Columns, arrow_table, from_mapping, is_arrow
from ingroup.readers import Fields, batches, export_sections, from_memory, passthrough_column, read_all

BATCH_BYTES = 4_000_000


@dataclass(frozen=True)
class Corpus:
    """Files to be read, a batch at a time, by whatever is given them. Iterating gives a dict for each document."""

    inputs: tuple[str, ...]
    text_field: str | None = None
    labels: Path | None = None
    encoding: str | None = None

    def fields(self, keep: Sequence[str] = (), *, targets: bool = True) -> Fields:
        return Fields(self.text_field, tuple(keep), targets, self.encoding)

    def frame(self, keep: Sequence[str] = ()) -> pl.DataFrame:
        """Every document in one polars frame, with its labels and ratings."""
        return export_sections(self.labelled(keep)[0])

    def labelled(self, keep: Sequence[str] = ()) -> tuple[Batch, list[str]]:
        return read_all(self.inputs, self.fields(keep), self.labels)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        frames = [self.labelled()[0]] if self.labels else batches(self.inputs, self.fields())
        for frame in frames:
            yield from export_sections(frame).iter_rows(named=True)


def as_corpus(documents: Any) -> Corpus | None:
    if isinstance(documents, os.PathLike):
        return Corpus((os.fspath(documents),))
    if isinstance(documents, list | tuple) and documents and all(isinstance(one, os.PathLike) for one in documents):
        return Corpus(tuple(map(os.fspath, documents)))
    return documents if isinstance(documents, Corpus) else None


def materialised(documents: Any, keep: Sequence[str]) -> Any:
    """The documents in a form that can be pickled, and in which a mapping is one document."""
    if isinstance(documents, Mapping):
        return from_mapping(documents, keep)
    if is_arrow(documents):
        return arrow_table(documents, keep)
    return list(documents) if isinstance(documents, Iterator | ValuesView) else documents


def to_batches(documents: Any, keep: Sequence[str]) -> Iterator[Batch]:
    """Documents in any form as batches. There is always one, even if it is empty."""
    if corpus := as_corpus(documents):
        found = batches(corpus.inputs, corpus.fields(keep, targets=False))
        yield next(found, pl.DataFrame(schema=dict.fromkeys(map(passthrough_column, keep), pl.String) | DOCUMENT))
        yield from found
    else:
        yield from slices(from_memory(as_frame(documents), Fields(keep=tuple(keep))))


def as_frame(documents: Any) -> Any:
    return pl.from_arrow(documents) if is_arrow(documents) else documents


def slices(batch: Batch) -> Iterator[Batch]:
    """A batch of any size, in pieces that are quick to score."""
    size = batch["text"].str.len_bytes().cast(pl.Int64).sum()
    yield from batch.iter_slices(int(len(batch) * BATCH_BYTES / size) + 1) if size > BATCH_BYTES else [batch]


def to_labelled(documents: Any, labels: Any = None) -> tuple[Batch, list[str]]:
    """One batch with its targets, and notes for the user. Here a string is a path: one text teaches nothing."""
    if corpus := as_corpus(Corpus((documents,)) if isinstance(documents, str) else documents):
        if not isinstance(labels, str | os.PathLike | None):
            raise UsageError("For files, `labels` is a file to join. To give one for each document, pass `.frame()`.")
        return (replace(corpus, labels=Path(labels)) if labels else corpus).labelled()
    return from_memory(as_frame(materialised(documents, ())), Fields(targets=True), labels), []


def in_form_of(documents: Any, results: pl.DataFrame) -> Any:
    if isinstance(documents, pl.DataFrame | pl.LazyFrame | pl.Series) or as_corpus(documents):
        return results
    if isinstance(documents, Columns):
        return results.to_dict(as_series=False)
    if is_arrow(documents):
        return results.to_arrow()
    if is_pandas(documents):
        return to_pandas(results).set_axis(documents.index)
    return results.row(0, named=True) if isinstance(documents, str | Mapping) else to_dicts(results)


def to_dicts(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """The same as `frame.to_dicts()`, but twice as fast, since most columns of a result are all null."""
    blank = dict.fromkeys(frame.columns)
    rows = [blank.copy() for _ in range(len(frame))]
    for column in frame:
        if column.null_count() < len(column):
            name = column.name
            for row, value in zip(rows, column.to_list(), strict=True):
                row[name] = value
    return rows


def is_pandas(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas"


def to_pandas(frame: pl.DataFrame) -> Any:
    """Unlike polars' own conversion, this gives lists as Python lists, not as arrays."""
    import pandas

    return pandas.DataFrame({c.name: c.to_numpy() if c.dtype.is_numeric() else c.to_list() for c in frame})

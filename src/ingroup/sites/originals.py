"""Going back from a result's `source` to the document in the file that was scanned. Only local files are read."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.files import local_name
from ingroup.readers.chunking import read_sources
from ingroup.readers.fields import Fields, StoredFields
from ingroup.readers.inputs import PAGE_SUFFIXES, Source
from ingroup.scan.receipt import read_receipt
from ingroup.sites.results import as_lazy

WHOLE = {*PAGE_SUFFIXES, ".txt"}  # files of one document each, which are quicker to read together
ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")  # as a source spells a name that is not valid Unicode


def without_place(sources: pl.Series) -> pl.Series:
    return sources.str.replace(r":\d+$", "")


@dataclass
class Originals:
    folders: list[Path]  # where a file that the scan was given by a relative name may be
    text_fields: list[str | None]
    encodings: list[str | None] = field(default_factory=lambda: [None])

    @classmethod
    def near(cls, results: Sequence[Path], folder: Path | None = None) -> "Originals":
        """Look in `folder`, here, and beside and above the results. Their receipts name the scans' options."""
        if folder and not folder.is_dir():
            raise IngroupError(f"There is no folder {folder}, which --originals names.")
        above = [parent for path in results for parent in path.absolute().parents[:2]]
        places = [*filter(None, [folder]), Path(), *above]
        options = [receipt["options"] for receipt in map(read_receipt, results) if receipt]
        named = (list(dict.fromkeys([*(one.get(key) for one in options), None])) for key in ("text_field", "encoding"))
        return cls(list(dict.fromkeys(place.absolute() for place in places)), *named)

    def locate(self, name: str) -> list[Source]:
        """The files that it could be. `name` may go on past a file's with a sheet or a member."""
        while name:
            real = ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), name)
            for candidate in (real, Path(real).name):  # a file that was moved is known by the last part of its name
                paths = dict.fromkeys(folder / candidate for folder in self.folders)
                if found := [path for path in paths if os.path.isfile(path)]:  # noqa: PTH113  (it takes any string)
                    return [Source(name, str(path), path.stat().st_size) for path in found]
            name = name.rpartition(":")[0]
        return []

    def resolve(self, name: str) -> str:
        """The same for any spelling of a file's name, from any working folder."""
        return next((os.path.normpath(file.location) + name[len(file.name) :] for file in self.locate(name)), name)

    def of_rows(self, batches: Iterable[pl.DataFrame]) -> Iterator[str]:
        """The paths of the files that some rows came from."""
        names = {name for rows in batches for name in without_place(rows["source"]).drop_nulls().unique()}
        yield from (file.location for name in names for file in self.locate(local_name(name)))

    def of_results(self, results: Iterable[Path | pl.LazyFrame]) -> Iterator[str]:
        """The same for results. Their rows are not read if a receipt names every file that was scanned."""
        for one in results:
            receipt = read_receipt(one) if isinstance(one, Path) else None
            named = [self.locate(local_name(name)) for name in receipt["inputs"]] if receipt else []
            if receipt and len(named) == receipt["files"] and all(named):
                yield from (file.location for files in named for file in files)
            else:
                yield from self.of_rows(as_lazy(one).select(pl.col("source").cast(pl.String)).collect_batches())

    def read(self, names: Iterable[str], *, once: bool = False) -> Generator[Batch, None, None]:
        """The documents of those files that are there and can be read, with the sources that a scan gave them.

        Unless `once`, they come a second time with their texts as stored, so stop once all that is sought has come.
        """
        files = list(dict.fromkeys(file for name in sorted(names) for file in self.locate(name)))
        pages = [file for file in files if file.suffix in WHOLE]
        groups = [(pages, None)] + [([f], key) for f in files if f.suffix not in WHOLE for key in self.text_fields]
        kinds = (Fields,) if once else (Fields, StoredFields)
        for kind, (group, text_field), encoding in product(kinds, groups, self.encodings):
            with suppress(IngroupError):
                yield from read_sources(group, kind(text_field, encoding=encoding))

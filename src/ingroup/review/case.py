"""The case file: one SQLite database with the documents, their scores, and the log of what people decided."""

import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from ingroup.documents import DOCUMENT, Batch, null_columns
from ingroup.errors import IngroupError
from ingroup.files import OutputFile, is_case, temporary_beside
from ingroup.model.model import Model, from_bytes
from ingroup.review.linking import link
from ingroup.review.splitting import restore_scans
from ingroup.review.store import schema
from ingroup.review.store.claims import ClaimTable
from ingroup.review.store.database import Database
from ingroup.review.store.decisions import DecisionTable
from ingroup.review.store.documents import DocumentTable
from ingroup.review.store.marker_verdicts import MarkerVerdictTable
from ingroup.review.store.models import ModelTable
from ingroup.review.store.scans import ScanTable
from ingroup.review.store.search import SearchIndex
from ingroup.review.store.settings import SettingTable
from ingroup.review.store.table import Table
from ingroup.review.store.texts import StoredTexts
from ingroup.sites.originals import Originals
from ingroup.sites.ranking import FAST


class Case:
    """Its tables are made, and upgraded, in the order in which they are named here."""

    def __init__(self, path: Path, copy: Path | None = None) -> None:
        self.path, self.database = path, Database(path, copy)
        self.settings = SettingTable(self.database)
        self.models = ModelTable(self.database)
        self.scans = ScanTable(self.database)
        self.texts = StoredTexts(self.database)
        self.documents = DocumentTable(self.database)
        self.words = SearchIndex(self.database)
        self.decisions = DecisionTable(self.database)
        self.claims = ClaimTable(self.database)
        self.marker_verdicts = MarkerVerdictTable(self.database)

    @property
    def tables(self) -> list[Table]:
        return [table for table in vars(self).values() if isinstance(table, Table)]

    @classmethod
    def create(cls, path: Path, seed: int | None = None) -> "Case":
        """`seed` fixes the order in which texts are drawn for the random sample."""
        OutputFile(path, "review").check()
        with temporary_beside(path) as temporary:
            temporary.touch(0o600)  # it will hold every text, unmasked
            new = cls(temporary)
            schema.create(new.database, new.tables)
            new.settings.set("seed", secrets.randbits(63) if seed is None else seed)
            temporary.replace(path)
        return cls(path)

    @classmethod
    def open(cls, path: Path) -> "Case":
        if not path.exists():
            raise IngroupError(f"There is no case file {path}. Start one with `ingroup review INPUT --case {path}`.")
        if not is_case(path):
            raise IngroupError(f"{path} is not an ingroup case file. Name another with --case.")
        case = cls(path)
        if not schema.is_old(case.database):
            return case
        if not all(is_writable(place) for place in (path, path.resolve().parent)):
            return cls.upgraded_copy(path)
        schema.migrate(case.database, case.tables, [partial(restore_scans, case), partial(link, case)])
        return case

    @classmethod
    def upgraded_copy(cls, path: Path) -> "Case":
        """A case that is old and read-only is read from a private copy, which goes when it is no longer used."""
        folder = tempfile.mkdtemp()
        case = cls(path, copy := Path(folder, path.name))
        weakref.finalize(case.database, shutil.rmtree, folder, ignore_errors=True)
        cls.open(shutil.copyfile(path, copy))
        return case

    def originals(self, near: Originals) -> Originals:
        """Those places, and the ones that the case's earlier inputs came from."""
        folders = [*near.folders, *map(Path, self.settings.get("folders", []))]
        text_fields = near.text_fields + self.settings.get("text_fields", [])
        encodings = near.encodings + self.settings.get("encodings", [])
        return Originals(list(dict.fromkeys(folders)), list(dict.fromkeys(text_fields)), list(dict.fromkeys(encodings)))

    def original_files(self, near: Originals) -> Iterator[str]:
        return self.originals(near).of_rows(self.documents.frames({"source": pl.String}))

    def model(self) -> Model | None:
        """The latest; None where the case has only its results, or no model at all."""
        if not ((name := self.settings.get("model")) and (content := self.models.file(name))):
            return None
        model = from_bytes(content, f"The model in {self.path}")
        return model.with_options(fast=True) if name.endswith(FAST) else model


def is_writable(path: Path) -> bool:
    """What is marked read-only is so for root too."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def as_batch(rows: pl.DataFrame) -> Batch:
    return rows.with_columns(null_columns(DOCUMENT, rows.columns))

"""Opening a case, and adding to it the documents or the results of scans that the user names."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.model.model import STARTER, load
from ingroup.readers import Fields
from ingroup.readers.chunking import read_sources
from ingroup.readers.inputs import Source, sources
from ingroup.review import storing
from ingroup.review.case import Case, as_batch
from ingroup.review.question import STANCES, Question
from ingroup.scan import Receipt
from ingroup.scan.fingerprint import fingerprint
from ingroup.scan.formats import format_of
from ingroup.scan.receipt import SUFFIX
from ingroup.sites import read_receipt, read_results
from ingroup.sites.originals import Originals
from ingroup.sites.results import blocks, reading

NAME_DIGITS = 12  # a model is named by this many of its file's SHA-256
TELLING_FIELDS = ("digest", "status", "flagged", "militancy")


def is_results(source: Source) -> bool:
    """Whether a file was written by `ingroup scan`, by the names in its first row."""
    if source.location == "-" and names_results(cast(BufferedReader, sys.stdin.buffer).peek()):
        raise UsageError(
            "The standard input holds a scan's results. Save them with `ingroup scan -o`, and name that file."
        )
    path = Path(source.location)
    with suppress(IngroupError), reading(path):
        if source.size and not source.remote:
            if format_of(path) == ".parquet":
                return set(TELLING_FIELDS) <= pl.read_parquet_schema(path.open("rb")).keys()
            return names_results(next(blocks(path), b""))
    return False


def names_results(head: bytes) -> bool:
    line = head.partition(b"\n")[0].decode(errors="replace")
    return all(re.search(rf'"{name}" ?:|,"?{name}"?,', line) for name in TELLING_FIELDS)


@dataclass
class Importer:
    """The options of one launch. Those left out stay as the case has them."""

    model: Path | None = None
    no_model: bool = False
    text_field: str | None = None
    encoding: str | None = None
    originals: Path | None = None
    own_classes: bool = False
    label: str | None = None
    random_share: float | None = None
    say: Callable[[str], None] = lambda message: None
    receipt: Receipt = field(default_factory=Receipt)  # of the documents that were read and scored now

    def __post_init__(self) -> None:
        if self.model and self.no_model:
            raise UsageError("--model and --no-model exclude each other. Leave one out.")
        if self.random_share is not None and not 0 <= self.random_share <= 1:
            raise UsageError(f"--random-share is a share such as 0.1, not {self.random_share:g}.")

    def original_files(self, path: Path, inputs: Sequence[str]) -> Iterator[str]:
        """The files that the case's documents came from, and those of the results that are to join it."""
        results = [Path(source.location) for source in sources(inputs) if is_results(source)]
        near = Originals.near(results, self.originals)
        yield from near.of_results(results)
        if path.exists():
            yield from Case.open(path).original_files(near)

    def open(self, path: Path, inputs: Sequence[str] = (), seed: int | None = None) -> Case:
        """A new case that cannot be filled is not left behind."""
        own = path.parent.resolve() / path.name
        found = [s for s in sources(inputs) if s.location != str(own) and not s.name.endswith(SUFFIX)]
        if path.exists() or not inputs:
            return self.fill(Case.open(path), found)
        case = Case.create(path, seed)
        try:
            return self.fill(case, found)
        except BaseException:
            path.unlink()
            raise

    def fill(self, case: Case, found: list[Source]) -> Case:
        results, before = [source for source in found if is_results(source)], case.settings.get("model")
        originals = case.originals(Originals.near([Path(source.location) for source in results], self.originals))
        if found or self.originals:
            case.settings.set("folders", list(map(str, originals.folders)))
            case.settings.set("text_fields", list(dict.fromkeys([*originals.text_fields, self.text_field])))
            case.settings.set("encodings", list(dict.fromkeys([*originals.encodings, self.encoding])))
        self.add_results(case, results, case.originals(originals))
        if self.model:
            adopt_file(case, self.model)
        if documents := [source for source in found if source not in results]:
            self.add_documents(case, documents)
        if found:
            case.settings.set("unfinished", False)
        elif case.settings.get("unfinished"):
            self.say(
                f"Adding to {case.path} was stopped part-way, so it lacks documents. Name the input again to finish."
            )
        if self.model and (model := case.model()):
            storing.rescore(case, model, case.settings.get("model"))
        if self.label or self.own_classes or before != case.settings.get("model") or not case.settings.get("question"):
            self.ask(case)
        if self.random_share is not None:
            case.settings.set("random_share", self.random_share)
        return case

    def add_results(self, case: Case, results: list[Source], originals: Originals) -> None:
        fresh = {source: key for source in results if case.scans.is_new(key := fingerprint([source]))}
        for source in fresh:
            self.say(f"Adding the results in {source.name}.")
            case.settings.set("unfinished", True)
            name = adopt_receipt(case, read_receipt(source.location))
            for batch in read_results(source.location).collect_batches():
                storing.store_results(case, batch, name, originals)
        if results or self.originals:
            storing.recover_texts(case, originals)
        for source, key in fresh.items():
            for batch in read_results(source.location).select("text", "lang").drop_nulls("text").collect_batches():
                storing.store_texts(case, storing.with_digests(as_batch(batch)), original=False)
            case.scans.finish(key)

    def add_documents(self, case: Case, documents: list[Source]) -> None:
        if not (self.no_model or case.settings.get("model") or case.settings.get("question")):
            adopt_file(case, None)
        name, model = (None, None) if self.no_model else (case.settings.get("model"), case.model())
        if name and model is None:
            raise IngroupError(f"{case.path} holds a model's results but not the model. Name its file with --model.")
        if case.scans.is_new(key := fingerprint(documents, name, self.text_field, *filter(None, [self.encoding]))):
            self.say(f"Adding the documents to {case.path}.")
            for batch in read_sources(documents, Fields(self.text_field, encoding=self.encoding)):
                case.settings.set("unfinished", True)
                scored = model.scan_batch(batch) if model else storing.unscored(batch)
                storing.store_texts(case, batch.with_columns(scored["digest"]))
                storing.store_results(case, scored, name, Originals.near([]))
                self.receipt.add(Receipt.of(scored))
            case.scans.finish(key)

    def ask(self, case: Case) -> None:
        """Once there are decisions, the choices stay."""
        old = case.settings.get("question", {}).get("choices")
        card = case.models.cards().get(case.settings.get("model")) or bare_card(case)
        question = Question.of(card, self.own_classes or bool(card and old and old != list(STANCES)), self.label)
        if old in (None, question.choices) or not case.decisions.exist():
            case.settings.set("question", asdict(question))
        elif self.own_classes or self.label:
            raise UsageError(f"{case.path} has decisions among {', '.join(old)}. Start another case for other choices.")


def bare_card(case: Case) -> dict[str, Any] | None:
    """What results without a receipt tell of a plain classifier: its classes, and how often it chose each."""
    counts = case.documents.label_counts()
    return {"classes": sorted(counts), "background": None, "training": {"counts": counts}} if len(counts) > 1 else None


def adopt_file(case: Case, path: Path | None) -> None:
    """Keep a copy of the model, so that the case needs no other file. None is the starter model."""
    card, content = load(path).card, (path or STARTER).read_bytes()
    name = hashlib.sha256(content).hexdigest()[:NAME_DIGITS]
    case.models.add(name, card, content)
    case.settings.set("model", name)


def adopt_receipt(case: Case, receipt: dict[str, Any] | None) -> str | None:
    if receipt is None:
        return None
    name: str = receipt["model_sha256"][:NAME_DIGITS]
    if receipt["model_sha256"] == hashlib.sha256(STARTER.read_bytes()).hexdigest():
        adopt_file(case, None)
    case.models.add(name, receipt["card"])  # which names the options of the scan
    case.settings.set("model", name)
    return name

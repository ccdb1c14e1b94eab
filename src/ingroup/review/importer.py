"""Opening a case, and adding to it the documents or the results of scans that the user names."""

import hashlib
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import Any, cast

import polars as pl

from ingroup.errors import IngroupError, UsageError
from ingroup.files import locked, writing
from ingroup.model.model import STARTER, load
from ingroup.readers import Fields
from ingroup.readers.chunking import read_sources
from ingroup.readers.inputs import Source, sources, valid_unicode
from ingroup.review import storing
from ingroup.review.case import Case, as_batch
from ingroup.review.linking import link
from ingroup.review.question import STANCES, Question
from ingroup.scan import Receipt
from ingroup.scan.fingerprint import fingerprint
from ingroup.scan.formats import format_of
from ingroup.scan.receipt import SUFFIX
from ingroup.sites import read_receipt, read_results
from ingroup.sites.dates import FileDates, result_dates
from ingroup.sites.originals import WHOLE, Originals
from ingroup.sites.ranking import NAME_DIGITS, scale_name
from ingroup.sites.results import as_lazy, blocks, reading

WAIT = 0.2  # seconds between tries at the lock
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
        found = grouped(inputs, path)
        with self.turn(path) if inputs or self.model or self.originals else nullcontext():
            if path.exists() or not inputs:
                return self.fill(Case.open(path), found)
            case = Case.create(path, seed)
            try:
                return self.fill(case, found)
            except BaseException:
                path.unlink()
                raise

    @contextmanager
    def turn(self, path: Path) -> Iterator[None]:
        """One process adds at a time. Reviewers go on deciding meanwhile."""
        if not path.parent.is_dir():
            raise IngroupError(f"Cannot write {path}: there is no folder {path.parent}.")
        with ExitStack() as stack:
            for attempt in count():
                with writing(path), suppress(IngroupError):
                    stack.enter_context(locked(path.resolve().with_name(f".{path.resolve().name}.lock"), ""))
                    break
                if not attempt:
                    self.say(f"Waiting for another process to finish adding to {path}.")
                time.sleep(WAIT)
            yield

    def fill(self, case: Case, found: dict[str, list[Source]]) -> Case:
        before = case.settings.get("model")
        if found or self.originals:
            self.add(case, found)
        elif case.settings.get("unfinished"):
            self.say(
                f"Adding to {case.path} was stopped part-way, so it lacks documents. Name the input again to finish."
            )
        if not (found or self.originals):
            self.choose_model(case)
        if self.model and (model := case.model()):
            storing.rescore(case, model, case.settings.get("model"))
        if self.label or self.own_classes or before != case.settings.get("model") or not case.settings.get("question"):
            self.ask(case)
        if self.random_share is not None:
            case.settings.set("random_share", self.random_share)
        if found or replace(self, say=print, receipt=Receipt()) != Importer(say=print):
            case.scans.revise()
        return case

    def add(self, case: Case, found: dict[str, list[Source]]) -> None:
        results = [source for group in found.values() for source in group if is_results(source)]
        originals = case.originals(Originals.near([Path(source.location) for source in results], self.originals))
        case.settings.set("folders", list(map(str, originals.folders)))
        case.settings.set("text_fields", list(dict.fromkeys([*originals.text_fields, self.text_field])))
        case.settings.set("encodings", list(dict.fromkeys([*originals.encodings, self.encoding])))
        try:
            self.add_results(case, results, case.originals(originals))
            self.choose_model(case)
            for name, group in found.items():
                if documents := [source for source in group if source not in results]:
                    self.add_documents(case, name, documents)
        finally:
            if case.settings.get("unfinished"):
                link(case)
        if found:
            case.settings.set("unfinished", False)

    def choose_model(self, case: Case) -> None:
        if self.no_model:
            choose(case, None)
        elif self.model:
            adopt_file(case, self.model)

    def add_results(self, case: Case, results: list[Source], originals: Originals) -> None:
        fresh = {source: key for source in results if case.scans.is_new(key := fingerprint([source]))}
        for source in fresh if not case.settings.get("no_model") else results:
            name = adopt_receipt(case, read_receipt(source.location))
            if source in fresh:
                self.say(f"Adding the results in {source.name}.")
                scan, rows = begin_scan(case, Path(source.name).name), read_results(source.location)
                for batch in as_lazy(rows).collect_batches():
                    storing.store_results(case, scan, batch, name)
                case.scans.finish(scan, result_dates(as_lazy(rows), Path(source.location), originals))
        if results or self.originals:
            storing.recover_texts(case, originals)
        for source, key in fresh.items():
            for batch in read_results(source.location).select("text", "lang").drop_nulls("text").collect_batches():
                storing.store_texts(case, storing.with_digests(as_batch(batch)), original=False)
            case.scans.remember(key)

    def add_documents(self, case: Case, title: str, documents: list[Source]) -> None:
        if not (self.no_model or case.settings.get("model") or case.settings.get("question")):
            adopt_file(case, None)
        name, model = case.settings.get("model"), case.model()
        if name and model is None:
            raise IngroupError(f"{case.path} holds a model's results but not the model. Name its file with --model.")
        if case.scans.is_new(key := fingerprint(documents, name, self.text_field, *filter(None, [self.encoding]))):
            self.say(f"Adding {title} to {case.path}.")
            scan, dates = None, FileDates(documents)
            for batch in read_sources(documents, Fields(self.text_field, encoding=self.encoding)):
                scan = scan or begin_scan(case, title)
                scored = model.scan_batch(batch) if model else storing.unscored(batch)
                storing.store_texts(case, batch.with_columns(scored["digest"]))
                storing.store_results(case, scan, scored, name)
                self.receipt.add(Receipt.of(scored))
                dates.add(batch)
            if scan:
                case.scans.finish(scan, dates.found)
            case.scans.remember(key)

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


def grouped(inputs: Sequence[str], case: Path) -> dict[str, list[Source]]:
    """The files of each scan, under its name. Each input is one, but for single pages, which go with their folder."""
    named = {source.location: name for name in reversed(inputs) for source in sources([name])}
    groups: dict[Path, list[Source]] = {}
    for source in sources(inputs):
        if source.location != str(case.parent.resolve() / case.name) and not source.name.endswith(SUFFIX):
            name = Path(named[source.location])
            is_page = source.suffix in WHOLE and name == Path(source.name)
            groups.setdefault(name.absolute().parent if is_page else name, []).append(source)
    short = Counter(name.name for name in groups)
    return {
        valid_unicode(name.name if name.name and short[name.name] == 1 else str(name)): g for name, g in groups.items()
    }


def begin_scan(case: Case, name: str) -> int:
    case.settings.set("unfinished", True)
    return case.scans.begin(name)


def choose(case: Case, model: str | None) -> None:
    """With none, the scores that the case has are set aside until it gets one again."""
    with case.database.transaction():
        case.settings.set("model", model)
        case.settings.set("no_model", model is None)


def adopt_file(case: Case, path: Path | None) -> None:
    """Keep a copy of the model, so that the case needs no other file. None is the starter model."""
    card, content = load(path).card, (path or STARTER).read_bytes()
    name = hashlib.sha256(content).hexdigest()[:NAME_DIGITS]
    case.models.add(name, card, content)
    choose(case, name)


def adopt_receipt(case: Case, receipt: dict[str, Any] | None) -> str | None:
    if receipt is None:
        case.settings.set("no_model", False)
        return None
    if receipt["model_sha256"] == hashlib.sha256(STARTER.read_bytes()).hexdigest():
        adopt_file(case, None)
    case.models.add(name := scale_name(receipt), receipt["card"])  # which names the options of the scan
    choose(case, name)
    return name

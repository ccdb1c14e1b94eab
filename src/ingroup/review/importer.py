"""Opening a case, and adding to it the documents or the results of scans that the user names."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ingroup.errors import IngroupError, UsageError
from ingroup.files import locked, writing
from ingroup.readers.chunking import read_sources
from ingroup.readers.inputs import Source, sources
from ingroup.review import storing
from ingroup.review.adopting import adopt_file, adopt_receipt, card_of, choose
from ingroup.review.asking import ask
from ingroup.review.case import Case, as_batch
from ingroup.review.inputs import grouped, is_results
from ingroup.review.labels import LabelImport
from ingroup.review.linking import link
from ingroup.review.splitting import split_scan
from ingroup.scan import Receipt
from ingroup.scan.fingerprint import fingerprint
from ingroup.sites import read_receipt, read_results
from ingroup.sites.dates import Dated, FileDates, result_dates
from ingroup.sites.originals import Originals
from ingroup.sites.results import as_lazy

SHARES = ("random_share", "double_share")
WAIT = 0.2  # seconds between tries at the lock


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
    labels: Sequence[Path] = ()
    ignore_labels: bool = False
    random_share: float | None = None
    double_share: float | None = None
    say: Callable[[str], None] = lambda message: None
    receipt: Receipt = field(default_factory=Receipt)  # of the documents that were read and scored now
    added: list[str | None] = field(default_factory=list)  # the fingerprints of their files

    def __post_init__(self) -> None:
        if self.model and self.no_model:
            raise UsageError("--model and --no-model exclude each other. Leave one out.")
        for name, share in self.shares.items():
            if not 0 <= share <= 1:
                raise UsageError(f"--{name.replace('_', '-')} is a share such as 0.1, not {share:g}.")

    @property
    def shares(self) -> dict[str, float]:
        return {name: share for name in SHARES if (share := getattr(self, name)) is not None}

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
        self.added.clear()
        before, labels = self.terms(case), LabelImport(self.labels, self.ignore_labels)
        try:
            if found or self.originals:
                self.add(case, found, labels)
            else:
                self.choose_model(case)
            if self.model and (model := case.model()):
                storing.rescore(case, model, case.settings.get("model"))
            are_first = labels.record(case, self.say)
            for key in self.added:  # only now, or a second try would skip their labels
                case.scans.remember(key)
            if are_first or self.label or self.own_classes or case.settings.get("ask_again") or not before["question"]:
                ask(case, card_of(case), self.own_classes, self.label)
                case.settings.set("ask_again", False)
            for name, share in self.shares.items():
                case.settings.set(name, share)
        finally:
            if found or self.model or self.originals or before != self.terms(case):
                case.scans.revise()
        if case.settings.get("unfinished"):
            self.say(f"Adding to {case.path} is under way, or was stopped part-way. If so, name the input again.")
        return case

    def terms(self, case: Case) -> dict[str, Any]:
        return {name: case.settings.get(name) for name in ("model", "no_model", "question")}

    def add(self, case: Case, found: dict[str, list[Source]], labels: LabelImport) -> None:
        results = {title: group for title, group in found.items() if is_results(group[0])}
        paths = [Path(source.location) for group in results.values() for source in group]
        originals = case.originals(Originals.near(paths, self.originals))
        case.settings.set("folders", list(map(str, originals.folders)))
        case.settings.set("text_fields", list(dict.fromkeys([*originals.text_fields, self.text_field])))
        case.settings.set("encodings", list(dict.fromkeys([*originals.encodings, self.encoding])))
        try:
            self.add_results(case, results, case.originals(originals))
            self.choose_model(case)
            for title, group in found.items():
                if title not in results:
                    self.add_documents(case, title, group, labels)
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

    def add_results(self, case: Case, results: dict[str, list[Source]], originals: Originals) -> None:
        fresh = {title: key for title, group in results.items() if case.scans.is_new(key := fingerprint(group))}
        is_set_aside = case.settings.get("no_model")
        for title, group in results.items():
            if title in fresh:
                self.say(f"Adding the results in {title}.")
                add_scan(case, title, [Path(source.location) for source in group], originals)
            elif is_set_aside:
                adopt_receipt(case, read_receipt(group[-1].location))
        if results or self.originals:
            storing.recover_texts(case, originals)
        for title, key in fresh.items():
            texts = read_results([source.location for source in results[title]]).select("text", "lang")
            for batch in texts.drop_nulls("text").collect_batches():
                storing.store_texts(case, storing.with_digests(as_batch(batch)), original=False)
            case.scans.remember(key)

    def add_documents(self, case: Case, title: str, documents: list[Source], labels: LabelImport) -> None:
        if not (self.no_model or case.settings.get("model") or case.settings.get("question")):
            adopt_file(case, None)
        name, model = case.settings.get("model"), case.model()
        if name and model is None:
            raise IngroupError(f"{case.path} holds a model's results but not the model. Name its file with --model.")
        if case.scans.is_new(key := fingerprint(documents, name, self.text_field, self.encoding, self.ignore_labels)):
            self.say(f"Adding {title} to {case.path}.")
            scan, dates = None, FileDates(documents)
            for batch in read_sources(documents, labels.fields(self.text_field, self.encoding)):
                scan = scan or begin_scan(case, title)
                scored = model.scan_batch(batch) if model else storing.unscored(batch)
                storing.store_texts(case, batch.with_columns(scored["digest"]))
                storing.store_results(case, scan, scored, name)
                self.receipt.add(Receipt.of(scored))
                dates.add(batch)
                labels.collect(batch, scored["digest"])
            if scan:
                finish_scan(case, scan, dates.found)
            self.added.append(key)


def add_scan(case: Case, title: str, results: list[Path], originals: Originals) -> None:
    scan, dates = begin_scan(case, title), dict[str, Dated]()
    for path in results:
        model, rows = adopt_receipt(case, read_receipt(path)), as_lazy(path)
        for batch in rows.collect_batches():
            storing.store_results(case, scan, batch, model)
        dates |= result_dates(rows, path, originals)
    finish_scan(case, scan, dates)


def finish_scan(case: Case, number: int, dates: dict[str, Dated]) -> None:
    case.scans.finish(number, dates)
    split_scan(case, number, dates)


def begin_scan(case: Case, name: str) -> int:
    case.settings.set("unfinished", True)
    return case.scans.begin(name)

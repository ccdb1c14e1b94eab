"""The demo from end to end: train, scan, rank and report, into a folder of its own."""

import hashlib
import json
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ingroup.demo.web import BACKGROUND, training_documents, write_web
from ingroup.errors import IngroupError
from ingroup.model.inputs import to_labelled
from ingroup.review.report import report
from ingroup.scan import Receipt, Scan, write_table
from ingroup.sites import rank_sites
from ingroup.training import trainer
from ingroup.training.config import TrainConfig

SUBJECT = "the voice of the True Noon League, an invented movement against clocks"
MANIFEST = ".ingroup-demo.json"  # the SHA-256 of each file that the demo wrote


@dataclass(frozen=True)
class Tour:
    card: dict[str, object]
    trained_on: int
    receipt: Receipt
    ranking: pl.DataFrame


def run_demo(folder: Path) -> Tour:
    """The files are made apart and then moved in, so that a run that fails or is refused changes nothing."""
    if folder.exists() and not folder.is_dir():
        raise IngroupError(f"{folder} is a file. Name a folder for the demo with -o.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.absolute()) as draft:
        tour = make_files(Path(draft))
        made = {path.name: digest(path) for path in sorted(Path(draft).iterdir())}
        check_own(folder, made)
        for name in made:
            Path(draft, name).replace(folder / name)
        (folder / MANIFEST).write_text(json.dumps(made, indent=2), encoding="utf-8")
    return tour


def make_files(folder: Path) -> Tour:
    documents, web, results = training_documents(), write_web(folder), folder / "results.jsonl"
    write_table(pl.DataFrame(documents), folder / "training.jsonl")
    model = trainer.train(to_labelled(documents)[0], TrainConfig(background=BACKGROUND, subject=SUBJECT))
    model.save(folder / "demo.model")
    scan = Scan(web, model, workers=1)
    scan.inputs, scan.sources = [web.name], [replace(scan.sources[0], name=web.name)]  # the folder is about to go
    receipt, ranking = scan.write(results), rank_sites(results)
    write_table(ranking, folder / "sites.csv")
    report(results, folder / "report.html", verify=True, title="The True Noon League: a demonstration")
    return Tour(model.card, len(documents), receipt, ranking)


def digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_own(folder: Path, made: dict[str, str | None]) -> None:
    """A file may be replaced only if it is still as the demo wrote it."""
    written: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        written |= json.loads((folder / MANIFEST).read_bytes())
    for name, fresh in made.items():
        if (folder / name).exists() and digest(folder / name) not in (fresh, written.get(name, fresh)):
            raise IngroupError(
                f"{folder / name} is not the demo's, or has been changed. Move it, or name another folder with -o."
            )

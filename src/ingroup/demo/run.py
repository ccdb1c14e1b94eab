"""The demo from end to end: train, scan, rank and report, into a folder of its own."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ingroup.demo.posts import POST_FILES, write_posts
from ingroup.demo.web import BACKGROUND, training_documents, write_web
from ingroup.errors import IngroupError
from ingroup.files import OutputFile, writing
from ingroup.model.inputs import to_labelled
from ingroup.readers.inputs import RECEIPT_SUFFIX
from ingroup.review.report import report
from ingroup.scan import Receipt, Scan, write_table
from ingroup.sites import rank_sites
from ingroup.training import trainer
from ingroup.training.config import TrainConfig

SUBJECT = "the voice of the True Noon League, an invented movement against clocks"
RESULTS = "results.jsonl"
FILES: tuple[str, ...] = (
    "training.jsonl",
    "web.warc.gz",
    "demo.model",
    RESULTS,
    RESULTS + RECEIPT_SUFFIX,
    "sites.csv",
    "report.html",
)
FILES += POST_FILES


@dataclass(frozen=True)
class DemoResult:
    card: dict[str, object]
    trained_on: int
    receipt: Receipt
    ranking: pl.DataFrame


def run_demo(folder: Path, force: bool = False) -> DemoResult:
    """The files are made apart and then moved in, so that a run that fails changes nothing."""
    if folder.exists() and not folder.is_dir():
        raise IngroupError(f"{folder} is a file. Name a folder for the demo with -o.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        outputs = [OutputFile(folder / name, "demo", force, is_in_manifest).check() for name in FILES]
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.absolute()) as temporary:
            result = make_files(Path(temporary))
            for output in outputs:
                output.commit(Path(temporary, output.path.name))
    return result


def make_files(folder: Path) -> DemoResult:
    documents, web, results = training_documents(), write_web(folder), folder / RESULTS
    write_table(pl.DataFrame(documents), OutputFile(folder / "training.jsonl", "demo"))
    model = trainer.train(to_labelled(documents)[0], TrainConfig(background=BACKGROUND, subject=SUBJECT))
    model.save(folder / "demo.model")
    scan = Scan(web, model, workers=1)
    scan.inputs, scan.sources = [web.name], [replace(scan.sources[0], name=web.name)]  # the folder is about to go
    receipt, ranking = scan.write(results), rank_sites(results)
    write_table(ranking, OutputFile(folder / "sites.csv", "demo"))
    report(results, folder / "report.html", verify=True, title="The True Noon League: a demonstration")
    write_posts(folder)
    return DemoResult(model.card, len(documents), receipt, ranking)


def is_in_manifest(path: Path) -> bool:
    """A folder from before outputs had stamps lists the SHA-256 of each file."""
    manifest = path.with_name(".ingroup-demo.json")
    return manifest.is_file() and hashlib.sha256(path.read_bytes()).hexdigest().encode() in manifest.read_bytes()

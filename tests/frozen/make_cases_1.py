"""How cases-1.tar.xz was made: cases of format 1 as people used them, with their inputs and what they exported.

It runs only with the code of commit 15b7d28 on PYTHONPATH. The archive stands for users' files: never make it again.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path

from ingroup.review.desk import Desk
from ingroup.review.intake import Intake
from warcio.warcwriter import WARCWriter

import ingroup
from ingroup.demo.web import BACKGROUND, training_documents
from ingroup.features.markers import Marker
from ingroup.review import markers

TEXTS = {row["id"]: row["text"] for row in training_documents()}
MAY = {f"https://members.example/{n}": TEXTS[f"members-4-{n}"] for n in range(1, 4)}
MAY |= {f"https://cooks.example/{n}": TEXTS[f"cooking-1-{n}"] for n in range(1, 4)}
JUNE = MAY | {"https://members.example/1": TEXTS["cooking-2-1"], "https://members.example/4": TEXTS["members-4-4"]}
MODEL = Path("group.model")


def write_crawl(name, pages, date):
    with Path(name).open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for url, text in pages.items():
            body, headers = BytesIO(f"<p>{text}".encode()), {"WARC-Date": date, "Content-Type": "text/html"}
            size = len(body.getvalue())
            writer.write_record(writer.create_warc_record(url, "resource", body, size, warc_headers_dict=headers))


def write_posts(name, texts):
    rows = [{"id": str(number), "site": "moths", "text": text} for number, text in enumerate(texts, 501)]
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def review(name, launches, **options):
    """Two reviewers decide the first texts. One overrules the other, takes a decision back, and skips."""
    for inputs in launches:
        desk = Desk(case := Intake(**options).open(Path(f"{name}.case"), inputs, seed=1))
    digests = [digest for (digest,) in case.query("SELECT digest FROM texts ORDER BY number")]
    acts = [("jo", 0, "endorses"), ("jo", 1, "reports"), ("al", 1, "opposes"), ("al", 2, "unrelated")]
    for reviewer, place, choice in [*acts, ("jo", 3, None), ("al", 3, "endorses")]:
        desk.log.add(reviewer, case.get("model"), digests[place], choice, f"{reviewer} on {place}")
    desk.log.undo("al")
    markers.record(case, "jo", Marker("true noon", "us"), True)
    desk.export_decisions(Path(f"{name}.export.jsonl"))


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w:xz") as archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        ingroup.train(training_documents()[::3], background=BACKGROUND).save(MODEL)
        write_crawl("may.warc.gz", MAY, "2024-05-01T12:00:00Z")
        write_crawl("june.warc.gz", JUNE, "2024-06-01T12:00:00Z")
        write_posts("may.jsonl", MAY.values())
        write_posts("june.jsonl", JUNE.values())
        ingroup.scan_files("june.warc.gz", MODEL, "results.jsonl", workers=1)
        review("crawls", [["may.warc.gz"], ["june.warc.gz"]], model=MODEL)
        review("results", [["results.jsonl"]])
        review("unscored", [["may.jsonl"], ["june.jsonl"]], no_model=True)
        for path in sorted(Path().iterdir()):
            archive.add(path)

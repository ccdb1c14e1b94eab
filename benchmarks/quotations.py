"""Pages that are flagged when plain, inside each program's markup for a post and for a quotation.

python benchmarks/quotations.py CORPORA
"""

import html
import sys
from pathlib import Path

import polars as pl

import ingroup

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from forums import CASES, WELCOME, document

PAGES = 300


def flagged_pages(corpora):
    """A screening model of `voice`, and pages that it flags from the fold that it has not seen."""
    voice = pl.read_ndjson(corpora / "voice.jsonl.gz").select("text", "label", "site", "fold")
    model = ingroup.train(voice.filter(pl.col("fold") != 0).drop("fold"), background="other")
    unseen = voice.filter(pl.col("fold") == 0, pl.col("label") != "other")["text"]
    plain = pl.DataFrame({"html": [f"{WELCOME}<div>{html.escape(page)}</div>" for page in unseen]})
    flagged = model.scan(unseen.to_frame())["flagged"] & model.scan(plain)["flagged"]
    return model, unseen.filter(flagged.fill_null(False)).head(PAGES).to_list()


def main(corpora):
    model, pages = flagged_pages(corpora)
    print(f"| Role | Form | Markup | Flagged, of {len(pages)} | Quoted |\n|---|---|---|---|---|")
    for case in CASES:
        rows = model.scan(pl.DataFrame([document(*case, page) for page in pages]))
        print(f"| {' | '.join(case)} | {rows['flagged'].sum()} | {rows['quoted'].sum()} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Build the bundled starter model. Run it again whenever text handling changes.

python starter/build.py CORPORA
"""

import sys
from pathlib import Path

import polars as pl

from ingroup.model.model import STARTER, Model
from ingroup.readers import Fields, read_all
from ingroup.training.config import TrainConfig
from ingroup.training.trainer import train

GROUP, BACKGROUND = "white-supremacist", "other"
# Its background is packed with hard cases on purpose, so it may flag more of that than the default budget allows.
CONFIG = TrainConfig(background=BACKGROUND, max_false_positives=0.0075, subject="English white-supremacist militancy")
LIMITS = [
    "All of its positive examples come from one forum. It will miss groups, platforms and "
    "slang that differ from those, and it can take harmless forum chat for that forum's.",
    "Pages were labelled by where they came from, not one by one. A flag means that a page sounds like that forum's "
    "members; `militancy` says how hateful its strongest passage is likely to be.",
    "A short post is seldom flagged alone. Rank its channel with `ingroup sites`.",
    "Counter-speech that repeats the group's words without quotation marks can be flagged.",
]
SOURCES = [
    "The group's pages and their ratings: de Gibert et al. 2018 "
    "(Vicomtech/hate-speech-dataset, CC BY-SA 3.0 ES), labelled by that paper's annotators.",
    "News: Baly et al. 2020 (ramybaly/Article-Bias-Prediction, Apache-2.0). Forums and critics: Guest et al. 2021 "
    "(MIT) and Vidgen et al. 2021. Sermons: Venuti et al. 2016.",
    "Ordinary web pages: the test pages of adbar/trafilatura, scrapinghub/article-extraction-benchmark, "
    "codelucas/newspaper and goose3/goose3.",
    "Communities talking about themselves, and hobby chat: written for this project by a "
    "language model, and model-labelled.",
]
LICENCE = [
    "CC BY-SA 3.0 ES, as its positive examples are. "
    "It holds weights for terms seen on three sites or more, and no passage."
]


def read(path: Path, kind: str | None = None) -> pl.DataFrame:
    batch = read_all([str(path)], Fields(keep=() if kind else ("kind",), targets=True))[0]
    return batch.with_columns(kind=pl.lit(kind), label=pl.lit(BACKGROUND)) if kind else batch


def documents(corpora: Path) -> pl.DataFrame:
    """Everything that the model learns from, each row with its `kind`."""
    ratings = read(corpora / "militancy.jsonl.gz").select("id", "rating")
    voice = read(corpora / "voice.jsonl.gz").filter(pl.col("label").is_in([GROUP, BACKGROUND]))
    parts = [
        voice.drop("rating", strict=False).join(ratings, "id", "left", maintain_order="left"),
        read(corpora / "news_about.jsonl.gz", "article"),
        read(corpora / "pages.warc.gz", "web page"),
        read(Path(__file__).with_name("communities.jsonl"), "community"),
    ]
    return pl.concat(parts, how="diagonal_relaxed")


def build(batch: pl.DataFrame) -> Model:
    model = train(batch, CONFIG)
    model.card.update(limits=LIMITS + model.card["limits"], sources=SOURCES, licence=LICENCE)
    return model


if __name__ == "__main__":
    build(documents(Path(sys.argv[1]))).save(STARTER)
    print(f"Wrote {STARTER.name}: {STARTER.stat().st_size / 1e6:.1f} MB")

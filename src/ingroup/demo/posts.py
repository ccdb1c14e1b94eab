"""A year of invented posts in which the movement grows, with the labels that a researcher's coders would give them."""

from datetime import date, timedelta
from pathlib import Path
from random import Random

import polars as pl

from ingroup.demo.web import BACKGROUND, MOVEMENT, stock_sentences
from ingroup.files import OutputFile
from ingroup.prevalence.draw import draw_sample
from ingroup.prevalence.population import Population
from ingroup.scan import write_table
from ingroup.text.texts import Texts

POST_FILES = ("posts.csv", "labels.csv", "coded.csv")
POSTS, LABELLED, CODED_TWICE, DRAWN, SEED = 12_000, 200, 100, 1000, 1
FIRST_SHARE, LAST_SHARE = 0.02, 0.09
SLIPS = {MOVEMENT: 0.15, BACKGROUND: 0.01}  # how often the second coder differs
MEMBERS = ["mild", "firm", "fervent"]
CHANNELS = ["reporter", "critic", "bellringers", "cooking", "football", "software", "walking", "gardening"]


def dated_posts(count: int = POSTS) -> pl.DataFrame:
    """`id`, `date`, `channel`, `text` and the true `label`. Members post in their own channel and in the others."""
    random, rows = Random(3), []
    stocks = {name: stock_sentences([name], "training") + stock_sentences([name], "web") for name in CHANNELS + MEMBERS}
    for number in range(count):
        channel, progress = random.choice(CHANNELS), number / count
        sentences, label = random.sample(stocks[channel], 3), BACKGROUND
        if random.random() < FIRST_SHARE + (LAST_SHARE - FIRST_SHARE) * progress:
            own = random.randint(1, 3)
            sentences[:own], label = random.sample(stocks[random.choice(MEMBERS)], own), MOVEMENT
            channel = "dial-talk" if own == 3 else channel
        day = date(2025, 1, 1) + timedelta(int(365 * progress))
        rows.append((f"p{number + 1}", day.isoformat(), channel, " ".join(sentences), label))
    return pl.DataFrame(rows, ["id", "date", "channel", "text", "label"], orient="row")


def first_labels(posts: pl.DataFrame) -> pl.DataFrame:
    """One coder's labels for some random posts, and a second coder's for half of those."""
    random, opposite = Random(4), {MOVEMENT: BACKGROUND, BACKGROUND: MOVEMENT}
    first = posts[random.sample(range(len(posts)), LABELLED)].select("id", pl.lit("first").alias("coder"), "label")
    again = [opposite[label] if random.random() < SLIPS[label] else label for label in first["label"][:CODED_TWICE]]
    return pl.concat([first, first[:CODED_TWICE].with_columns(coder=pl.lit("second"), label=pl.Series(again))])


def coded_draw(posts: pl.DataFrame) -> pl.DataFrame:
    """What `estimate --draw` gives with this seed for any scan of the posts, with its labels filled in."""
    results = posts.select("id", "text", digest=Texts.of_strings(posts["text"]).digests(), militancy=None)
    sample = draw_sample(Population.of(results), DRAWN, SEED)
    return sample.with_columns(label=pl.col("id").replace_strict(posts["id"], posts["label"]))


def write_posts(folder: Path) -> None:
    posts = dated_posts()
    for name, table in zip(POST_FILES, (posts.drop("label"), first_labels(posts), coded_draw(posts)), strict=True):
        write_table(table, OutputFile(folder / name, "demo"))

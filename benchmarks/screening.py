"""A two-key screening model of one white-supremacist forum, with sites held out.

python benchmarks/screening.py CORPORA
"""

import sys
import zlib
from pathlib import Path

import polars as pl
from sklearn.metrics import roc_auc_score

import ingroup
from ingroup.model.card import show_figure
from ingroup.readers import Fields, read_all
from ingroup.training.communities import COMMUNITIES
from ingroup.training.config import TrainConfig
from ingroup.training.metrics import rate
from ingroup.training.trainer import train

GROUP, BACKGROUND = "white-supremacist", "other"
# The background is packed with hard cases on purpose, so it may flag more of that than the default budget allows.
CONFIG = TrainConfig(background=BACKGROUND, max_false_positives=0.0075)
FOLDS = 4
KINDS = {
    "supremacist-forum": "the group's pages",
    "web page": "ordinary web pages",
    "article": "whole news articles about extremism",
    "religion": "sermons",
    "forum": "other forums and critics",
    "critic-forum": "other forums and critics",
    "news": "news excerpts",
    "news-about": "news excerpts",
}
QUOTING = ['One member wrote: "{}"', "One member wrote: “{}”"]


def read(path, kind=None):
    batch = read_all([str(path)], Fields(keep=() if kind else ("kind",), targets=True))[0]
    return batch.with_columns(kind=pl.lit(kind), label=pl.lit(BACKGROUND)) if kind else batch


def documents(corpora):
    """Everything that the model learns from, each row with its `kind`."""
    ratings = read(corpora / "militancy.jsonl.gz").select("id", "rating")
    voice = read(corpora / "voice.jsonl.gz").filter(pl.col("label").is_in([GROUP, BACKGROUND]))
    parts = [
        voice.drop("rating", strict=False).join(ratings, "id", "left", maintain_order="left"),
        read(corpora / "news_about.jsonl.gz", "article"),
        read(corpora / "pages.warc.gz", "web page"),
        read(COMMUNITIES, "community"),
    ]
    return pl.concat(parts, how="diagonal_relaxed")


def with_folds(batch):
    """A site keeps the fold that `voice` gives it; the rest are dealt by name. Communities are only trained on."""
    given = dict(batch.drop_nulls("fold").select("site", pl.col("fold").cast(int)).rows())
    folds = pl.Series([given.get(site, zlib.crc32(site.encode()) % FOLDS) for site in batch["site"]])
    return batch.with_columns(fold=pl.when(pl.col("kind") == "community").then(-1).otherwise(folds))


def texts(batch, kind):
    return batch.filter(kind=kind)["text"].to_list()


def with_quotation(number, article, words):
    middle = article.find(". ", len(article) // 2) + 2
    return f"{article[:middle]}{QUOTING[number % 2].format(words)} {article[middle:]}"


def with_quotations(articles, pages):
    for number, article in enumerate(articles):
        yield with_quotation(number, article, " ".join(pages[number % len(pages)].split()[:150]))


def as_channels(batch):
    """Each site's text as posts of 15 words, 50 to a channel."""
    for (site, label), pages in batch.group_by("site", "label", maintain_order=True):
        words = " ".join(pages["text"]).split()
        for start in range(0, len(words) // 750 * 750, 15):
            yield {"text": " ".join(words[start : start + 15]), "site": f"{site}/{start // 750}", "side": label}


def joined(posts):
    """Posts run together into pages of 150 words."""
    words = " ".join(posts).split()
    return [" ".join(words[start : start + 150]) for start in range(0, len(words) - 150, 150)]


def other_sources(corpora):
    """Text from sources that no fold trains on."""
    ours = pl.read_ndjson(Path(__file__).with_name("communities.jsonl"))
    parler, speeches, webkb = (ingroup.read(corpora / f"{n}.jsonl.gz").frame() for n in ("parler", "speeches", "webkb"))
    return {
        "sentences that name an identity": texts(ours, "sentence"),
        "paragraphs in which a community describes itself": texts(ours, "paragraph"),
        "party convention speeches": speeches["text"],
        "university pages": webkb["text"],
        "Parler posts rated 1 of 5, joined into pages": joined(parler.filter(rating=1)["text"]),
        "Parler posts rated 4 or more, joined into pages": joined(parler.filter(pl.col("rating") >= 4)["text"]),
    }


def flags(model, name, strings):
    return model.scan(pl.Series(strings), "none").select("flagged", "quoted", input=pl.lit(name))


def run_fold(batch, fold):
    model, tested = train(batch.filter(pl.col("fold") != fold), CONFIG), batch.filter(fold=fold)
    held = model.scan_batch(tested, "none").select("flagged", "quoted", input=tested["kind"].replace(KINDS))
    quoting = list(with_quotations(texts(tested, "article"), texts(tested, "supremacist-forum")))
    posts = pl.DataFrame(list(as_channels(tested.filter(~pl.col("kind").is_in(["article", "web page"])))))
    quoted = flags(model, "the same articles, quoting 150 of the group's words", quoting)
    endings = zip(texts(tested, "article"), texts(tested, "supremacist-forum"), strict=False)
    buried = flags(model, "the same articles, ending in a page of the group's", [f"{a}\n{b}" for a, b in endings])
    return pl.concat([held, quoted, buried]), model.scan(posts, "none", keep=["side"])


def main(corpora):
    batch = with_folds(documents(corpora))
    results, posts = zip(*(run_fold(batch, fold) for fold in range(FOLDS)), strict=True)
    whole, posts = train(batch, CONFIG), pl.concat(posts)
    results = pl.concat([*results, *(flags(whole, *pair) for pair in other_sources(corpora).items())]).drop_nulls()
    print("| Input | Flagged | Listed as quoted |\n|---|---|---|")
    for (name,), rows in results.group_by("input", maintain_order=True):
        print(f"| {name} | {show_figure(rate(rows['flagged'].sum(), len(rows)))} | {rows['quoted'].mean():.1%} |")
    channels = ingroup.rank_sites(posts).join(posts.select("site", "side").unique(), "site")
    auc = roc_auc_score(channels["side"] == GROUP, channels["militancy"])
    print(f"\nAUC of {len(channels):,} channels of fifty 15-word posts: {auc:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

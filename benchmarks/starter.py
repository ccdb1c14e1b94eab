"""The bundled starter model on `test` rows, beside toxic-bert at the same rate of false flags.

python benchmarks/starter.py CORPORA PEERS FOLDER

toxic-bert needs half an hour, though it reads only a third of the larger sets. Its scores are kept in FOLDER.
"""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from screening import with_quotation
from sklearn.metrics import roc_auc_score

sys.path.insert(0, str(Path(__file__).parents[1] / "starter"))
import corpus

import ingroup

HERE = Path(__file__).parent
PEER_SCORES = {"toxic-bert, toxic": ["toxic"], "toxic-bert, hate or threat": ["identity_hate", "threat"]}
SAMPLED = ("ordinary", "telegram")  # for the peer
UNREAD = ("quoting", "ending", "other source")  # by the peer, which stops at 512 tokens
OTHER_SOURCES = {"pages.warc.gz": "web pages", "webkb.jsonl.gz": "university pages", "speeches.jsonl.gz": "speeches"}


def part(name, frame):
    columns = {"source": pl.lit(name), "site": pl.lit(None, pl.String), "label": pl.lit("other")}
    frame = frame.with_columns(**{key: value for key, value in columns.items() if key not in frame})
    return frame.select("text", *columns, id=pl.format("{}-{}", pl.lit(name), pl.int_range(pl.len())), set=pl.lit(name))


def texts(name, strings, source=None):
    return part(name, pl.DataFrame({"text": list(strings), "source": source or name}))


def inputs(corpora):
    hostility, chance = corpus.read(corpora, "hostility"), random.Random(0)
    posts, ordinary = hostility.filter(split="test"), corpus.read(corpora, "ordinary").filter(split="test")
    hostile = posts.filter(label="hostile").sample(fraction=1, shuffle=True, seed=0)
    pages = [
        texts("pages", corpus.as_pages(rows["text"]), name)
        for (name,), rows in sorted(hostile.group_by("source"), key=lambda group: group[0])
    ]
    quotable = corpus.short(hostile, 18)["text"].to_list()
    harmless = pl.read_ndjson(HERE / "harmless.jsonl").rename({"kind": "source"})
    filled = [
        {"text": text.replace("{post}", chance.choice(quotable)), "source": source}
        for text, source in harmless.select("text", "source").rows()
        for _ in range(4 if "{post}" in text else 1)
    ]
    articles = ordinary.filter(source="news")["text"].to_list()
    militant = corpus.as_pages(hostile.filter(source="hatexplain")["text"].str.replace_all(r'["“”]', ""))
    pairs = [(article, militant[number % len(militant)]) for number, article in enumerate(articles)]
    others = {name: ingroup.read(corpora / name).frame()["text"].drop_nulls() for name in OTHER_SOURCES}
    return pl.concat(
        [
            part("posts", posts.with_columns(label=pl.when("counter").then(pl.lit("counter")).otherwise("label"))),
            part("ordinary", ordinary),
            part("violent", hostility.filter(corpus.is_reserved())),
            *pages,
            part("telegram", corpus.read(corpora, "channels").filter(split="test", source="telegram")),
            part("harmless", pl.DataFrame(filled)),
            part("community", pl.read_ndjson(HERE / "communities.jsonl").drop("site")),
            texts("quoting", [with_quotation(number, *pair) for number, pair in enumerate(pairs)]),
            texts("ending", ["\n".join(pair) for pair in pairs]),
            *(texts("other source", found, name) for name, found in others.items()),
        ]
    ).with_columns(id=pl.format("{}-{}", "source", "id"))


def ours(documents, **options):
    found = ingroup.load().scan(documents.select("id", "text", "site"), "none", **options)
    return documents.with_columns(found.select("flagged", "quoted", "militancy", "digest", "scores", "url"))


def peer_scores(documents, peers, folder):
    wanted = documents.filter(~pl.col("set").is_in(UNREAD), ~pl.col("set").is_in(SAMPLED) | corpus.one_in(3))
    folder.mkdir(exist_ok=True)
    for (name,), rows in wanted.group_by("set", maintain_order=True):
        if not (scored := folder / f"{name}.scores.jsonl").exists():
            rows.select("id", "text").write_ndjson(given := folder / f"{name}.jsonl")
            subprocess.run([sys.executable, peers / "toxic_bert.py", given, given.with_suffix(".part")], check=True)
            given.with_suffix(".part").rename(scored)
    return wanted.join(pl.concat(map(pl.read_ndjson, folder.glob("*.scores.jsonl"))), "id")


def at_rate(rows, columns, share):
    rows = rows.with_columns(militancy=pl.max_horizontal(columns), quoted=False, digest="id", url=None, scores=None)
    return rows.with_columns(
        flagged=pl.col("militancy") > np.quantile(rows.filter(set="ordinary")["militancy"], 1 - share)
    )


def share(rows, column="flagged"):
    flags = rows[column].fill_null(False)
    return f"{flags.mean():.{1 + (flags.mean() < 0.01)}%} ({flags.sum():,} of {len(flags):,})" if len(flags) else ""


def worst(rows, by, least):
    groups = [(name, group) for (name,), group in rows.group_by(by) if len(group) >= least]
    name, group = max(groups, key=lambda pair: (pair[1]["flagged"].sum() / len(pair[1]), pair[0]))
    return f"{share(group)}, {name}"


def auc(rows, truth):
    return f"{roc_auc_score(rows.select(truth).to_series(), rows['militancy'].fill_null(0)):.3f}"


def channel_auc(rows, least):
    rows = rows.filter(pl.col("set").is_in(SAMPLED), pl.len().over("site") >= least)
    sites = ingroup.rank_sites(rows.drop("text")).join(rows.select("site", "set").unique(), "site")
    return auc(sites, pl.col("set") == "telegram")


def measures(rows, step):
    """`step` is 3 where only a third of the larger sets was read."""
    ordinary, posts = rows.filter(set="ordinary"), rows.filter(set="posts")
    yield "Ordinary documents flagged", share(ordinary)
    yield "... in the worst source", worst(ordinary, "source", 1)
    yield "... of those over 1,000 words", share(ordinary.filter(pl.col("text").str.count_matches(r"\S+") > 1000))
    yield "... in the worst site of 100 or more", worst(ordinary, "site", 100 // step)
    for source in ("hatexplain", "fox", "counter"):
        yield f"AUC of `militancy` on `{source}`", auc(posts.filter(source=source), pl.col("label") == "hostile")
    for source in ("hatexplain", "fox", "counter"):
        yield f"Hostile `{source}` posts flagged, each alone", share(posts.filter(source=source, label="hostile"))
    yield "Violent posts flagged", share(rows.filter(set="violent"))
    yield "Hostile posts joined into pages of 150 words", share(rows.filter(set="pages"))
    yield "Far-right channels above ordinary sites, AUC", channel_auc(rows, 20 // step)
    kinds = {
        "identity": "Sentences that name an identity",
        "condemning": "... that condemn hate while quoting it",
        "denial": "... that deny a hateful claim",
        "reclaimed": "... that reclaim a slur",
    }
    yield from ((title, share(rows.filter(set="harmless", source=kind))) for kind, title in kinds.items())
    yield "Communities describing themselves", share(rows.filter(set="community"))
    yield "Real counter-speech", share(posts.filter(label="counter"))
    yield "Other `hatexplain` posts, which are full of slurs", share(posts.filter(source="hatexplain", label="other"))
    yield "News quoting 150 hostile words", share(rows.filter(set="quoting"))
    yield "... listed as `quoted`", share(rows.filter(set="quoting"), "quoted")
    yield "News ending in 150 hostile words", share(rows.filter(set="ending"))
    for name, title in OTHER_SOURCES.items():
        yield title.capitalize(), share(rows.filter(set="other source", source=name))


def main(corpora, peers, folder):
    documents = inputs(corpora)
    peer, results = peer_scores(documents, peers, folder), {"ingroup": ours(documents)}
    results["Budget 0.1%"] = ours(documents, max_false_positives=0.001)
    results["`--fast`"] = ours(documents, fast=True)
    rate = results["ingroup"].filter(set="ordinary")["flagged"].fill_null(False).mean()
    columns = {name: dict(measures(rows, 1)) for name, rows in results.items()}
    columns |= {name: dict(measures(at_rate(peer, scores, rate), 3)) for name, scores in PEER_SCORES.items()}
    print(f"| Measure | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for title in columns["ingroup"]:
        print(f"| {title} | {' | '.join(column[title] for column in columns.values())} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

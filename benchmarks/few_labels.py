"""The researcher's recipe: a screening model from 200 random labels among posts of which 5% are a group's.

python benchmarks/few_labels.py CORPORA [METHOD [DRAWS]]

Each draw labels other posts. Every second one has no sites. The model is tested on posts that it was not given at all.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import ingroup

POSTS, SHARE, LABELS, TESTED, CHANNEL = 20_000, 0.05, 200, 4000, 20
COLUMNS = (
    "AUC of posts, labels alone",
    "AUC of posts",
    "AUC of channels",
    "Found at 0.5%",
    "False",
    "Found at 5%",
    "False",
)


def posts(corpora, name):
    rows = pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None)
    return rows.filter(pl.col("text").str.count_matches(r"\S+").is_between(5, 100))


def groups(corpora):
    hostility, channels = posts(corpora, "hostility"), posts(corpora, "channels").filter(split="train")
    yield "a white-supremacist forum", hostility.filter(source="forum")
    yield "an incel forum", hostility.filter(source="incels")
    yield "pro-ISIS accounts", channels.filter(source="accounts")
    yield "far-right Telegram channels", channels.filter(source="telegram")
    yield "hostile posts on Gab", hostility.filter(source="gab", label="hostile")


def population(group, ordinary, seed):
    """The posts to train on, and those to test on."""
    members, trained, tested = int(SHARE * POSTS), [], []
    for rows, label, count, more in (
        (group, "group", members, TESTED // 5),
        (ordinary, "other", POSTS - members, TESTED),
    ):
        drawn = rows.select("text", "site", label=pl.lit(label)).sample(count + more, shuffle=True, seed=seed)
        trained.append(drawn[:count])
        tested.append(drawn[count:])
    return pl.concat(trained).sample(fraction=1, shuffle=True, seed=seed), pl.concat(tested)


def trial(group, ordinary, method, seed):
    """A value for each of COLUMNS."""
    trained, tested = population(group, ordinary, seed)
    trained = trained.with_columns(pl.when(pl.int_range(pl.len()) < LABELS).then("label"))
    trained = trained.drop("site") if seed % 2 else trained
    alone, model = (ingroup.train(rows, method=method, background="other") for rows in (trained[:LABELS], trained))
    truth, texts = tested["label"] == "group", tested.select("text", site=(pl.int_range(pl.len()) // CHANNEL).cast(str))
    results = model.scan(texts, "none")
    found = [roc_auc_score(truth, one["militancy"].fill_null(0)) for one in (alone.scan(texts, "none"), results)]
    channels = ingroup.rank_sites(results)
    found.append(roc_auc_score(truth.gather(channels["site"].cast(int) * CHANNEL), channels["militancy"]))
    for flagged in (results["flagged"], model.scan(texts, "none", max_false_positives=0.05)["flagged"]):
        found += [flagged.filter(side).fill_null(False).mean() for side in (truth, ~truth)]
    return found


def main(corpora, method="linear", draws=4):
    ordinary = posts(corpora, "ordinary").filter(split="train")
    print(f"| Group | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for name, group in groups(corpora):
        means = np.mean([trial(group, ordinary, method, seed) for seed in range(int(draws))], axis=0)
        cells = [f"{auc:.2f}" for auc in means[:3]] + [f"{share:.1%}" for share in means[3:]]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

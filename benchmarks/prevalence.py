"""How often the intervals of `ingroup estimate` hold the truth, and how narrow they are, on real posts.

python benchmarks/prevalence.py CORPORA [--draws N]
"""

import argparse
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

import ingroup
from ingroup.prevalence.calibration import calibrate, combine
from ingroup.prevalence.features import features_of
from ingroup.prevalence.intervals import Labels, shares
from ingroup.prevalence.lots import lots_of, shuffled
from ingroup.prevalence.population import Population
from ingroup.training.metrics import Z, rate

POSTS, LABELS = 100_000, 500
TRAINED = (200, 12_000)
SHARES = 0.02 + 0.07 * np.linspace(0, 1, 12) ** 1.2  # by month; their mean is 5.2%
GROUP, OTHER = "group", "other"


def sources(corpora: Path) -> dict[str, tuple[pl.DataFrame, pl.DataFrame]]:
    """For each, the group's posts and the others."""
    channels, ordinary, hostility = (
        pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None)
        .filter(split="train")
        .select("text", "source", "label", site=pl.concat_str("source", "site", ignore_nulls=True))
        for name in ("channels", "ordinary", "hostility")
    )
    posts = ordinary.filter(~pl.col("source").is_in(["news", "sermons", "usenet"]))
    hostile, harmless = (hostility.filter(pl.col("source") != "dynahate", label=one) for one in ("hostile", OTHER))
    everyday = pl.concat([posts, harmless.filter(pl.col("source").is_in(["cad", "civil", "edos", "redditbias"]))])
    return {
        "pro-ISIS accounts": (channels.filter(source="accounts"), everyday),
        "far-right channels": (channels.filter(source="telegram"), everyday),
        "hostile posts": (hostile, pl.concat([harmless, posts.sample(20_000, seed=0)])),
    }


def scanned(group: pl.DataFrame, others: pl.DataFrame, trained: int) -> pl.DataFrame:
    """The results for a year of posts with their truth, by a model of `trained` other posts, a quarter the group's."""
    random = np.random.default_rng(0)
    group, others = (
        posts.unique("text", keep="first", maintain_order=True).select(pl.all().shuffle(0)) for posts in (group, others)
    )
    assert len(group) > trained / 4 + 0.06 * POSTS and len(others) > trained * 3 / 4 + 0.95 * POSTS
    examples = pl.concat([group[: trained // 4], others[: trained - trained // 4]])
    model = ingroup.train(examples["text"], [GROUP] * (trained // 4) + [OTHER] * (trained - trained // 4))
    month = np.arange(POSTS) * 12 // POSTS
    true = random.random(POSTS) < SHARES[month]
    posts = pl.concat([group[-int(true.sum()) :], others[-int((~true).sum()) :]])
    posts = posts[np.argsort(np.argsort(~true, kind="stable"))].select("text", "site", month=month, true=true)
    return model.scan(posts, explain="none", keep=["month", "true"])


def simulate(results: pl.DataFrame, seeds: range) -> str:
    """Each seed's draw is labelled with the truth. Widths are set against Wilson's interval for the labels alone."""
    true, month = results["true"].to_numpy() * 1.0, results["month"].to_numpy()
    truth = np.append(np.bincount(month, true) / np.bincount(month), true.mean())
    population = Population.of(results)
    features, filled = features_of(population, GROUP), np.nan_to_num(population.scores(GROUP))
    lots, variance, held, widths = lots_of(results), filled.var(), [], []
    for seed in seeds:
        rows = np.argpartition(shuffled(lots, seed), LABELS)[:LABELS]
        labels = Labels(rows, true[rows])
        predicted = calibrate(combine(features, labels), labels)
        *_, low, high = np.hstack([shares(groups, labels, predicted) for groups in (month, 0 * month)])
        held.append((low <= truth) & (truth <= high))
        counted, weight = rate(true[rows].sum(), LABELS), np.cov(filled[rows], true[rows])[0, 1] / variance
        tuned = 2 * Z * np.std(true[rows] - weight * filled[rows]) / LABELS**0.5  # PPI++, on the raw scores
        widths.append([np.mean((high - low)[:-1]), high[-1] - low[-1], tuned, counted["high"] - counted["low"]])
    (*monthly, overall), (by_month, ours, tuned, counted) = np.mean(held, axis=0), np.mean(widths, axis=0)
    cells = [f"{overall:.1%}", f"{np.mean(monthly):.1%}", f"{min(monthly):.1%}", f"{by_month:.1%}"]
    return " | ".join([*cells, f"{1 - ours / counted:.0%}", f"{1 - tuned / counted:.0%}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--draws", type=int, default=1000)
    options = parser.parse_args()
    seeds = (range(start, start + options.draws) for start in count(0, options.draws))
    print("| Posts | Training labels | Overall | By month | Worst month | Month's width | Narrower | PPI++ |")
    print("|---|" + "--:|" * 7)
    for name, (group, others) in sources(options.corpora).items():
        for trained in TRAINED:
            results = scanned(group, others, trained)
            print(f"| {name} | {trained:,} | {simulate(results.drop('site'), next(seeds))} |", flush=True)
            if trained == min(TRAINED) and name != "hostile posts":  # whose sites are only the sets that they are from
                print(f"| {name}, with sites | {trained:,} | {simulate(results, next(seeds))} |", flush=True)
    noise = pl.Series(np.random.default_rng(1).normal(size=POSTS))
    for name, separation in (("good", 7), ("useless", 0)):
        made_up = results.drop("site", "scores").with_columns(
            militancy=1 / (1 + (6 - separation * pl.col("true") - 2 * noise).exp())
        )
        print(f"| simulated scores, {name} | | {simulate(made_up, next(seeds))} |", flush=True)


if __name__ == "__main__":
    main()

"""How often the intervals of `ingroup estimate` hold the truth, and how narrow they are, on real posts.

python benchmarks/prevalence.py CORPORA [--draws N]
"""

import argparse
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

import ingroup
from ingroup.prevalence.intervals import Labels, predict, shares
from ingroup.prevalence.lots import lots_of, shuffled
from ingroup.training.metrics import Z, rate

POSTS, LABELS = 100_000, 500
TRAINED = (200, 12_000)
SHARES = 0.02 + 0.07 * np.linspace(0, 1, 12) ** 1.2  # by month; their mean is 5.2%
GROUP, OTHER = "group", "other"


def sources(corpora: Path) -> dict[str, tuple[pl.Series, pl.Series]]:
    """For each, the group's posts and the others."""
    channels, ordinary, hostility = (
        pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None).filter(pl.col("split") == "train")
        for name in ("channels", "ordinary", "hostility")
    )
    posts = ordinary.filter(~pl.col("source").is_in(["news", "sermons", "usenet"]))["text"]
    hostile, harmless = (hostility.filter(pl.col("source") != "dynahate", label=one) for one in ("hostile", OTHER))
    everyday = pl.concat(
        [posts, harmless.filter(pl.col("source").is_in(["cad", "civil", "edos", "redditbias"]))["text"]]
    )
    return {
        "pro-ISIS accounts": (channels.filter(source="accounts")["text"], everyday),
        "far-right channels": (channels.filter(source="telegram")["text"], everyday),
        "hostile posts": (hostile["text"], pl.concat([harmless["text"], posts.sample(20_000, seed=0)])),
    }


def scanned(group: pl.Series, others: pl.Series, trained: int) -> pl.DataFrame:
    """The results for a year of posts with their truth, by a model of `trained` other posts, a quarter the group's."""
    random = np.random.default_rng(0)
    group, others = (texts.unique(maintain_order=True).shuffle(0) for texts in (group, others))
    assert len(group) > trained / 4 + 0.06 * POSTS and len(others) > trained * 3 / 4 + 0.95 * POSTS
    examples = pl.concat([group[: trained // 4], others[: trained - trained // 4]])
    model = ingroup.train(examples, [GROUP] * (trained // 4) + [OTHER] * (trained - trained // 4))
    month = np.arange(POSTS) * 12 // POSTS
    true = random.random(POSTS) < SHARES[month]
    texts = pl.concat([group[-int(true.sum()) :], others[-int((~true).sum()) :]])
    texts = texts.gather(np.argsort(np.argsort(~true, kind="stable")))
    posts = pl.DataFrame({"text": texts, "month": month, "true": true})
    return model.scan(posts, explain="none", keep=["month", "true"])


def simulate(results: pl.DataFrame, scores: np.ndarray, seeds: range) -> str:
    """Each seed's draw is labelled with the truth. Widths are set against Wilson's interval for the labels alone."""
    true, month = results["true"].to_numpy() * 1.0, results["month"].to_numpy()
    truth = np.append(np.bincount(month, true) / np.bincount(month), true.mean())
    lots, filled, held, widths = lots_of(results), np.nan_to_num(scores), [], []
    for seed in seeds:
        rows = np.argpartition(shuffled(lots, seed), LABELS)[:LABELS]
        labels = Labels(rows, true[rows])
        predicted = predict(scores, labels)
        *_, low, high = np.hstack([shares(groups, labels, predicted) for groups in (month, 0 * month)])
        held.append((low <= truth) & (truth <= high))
        counted, weight = rate(true[rows].sum(), LABELS), np.cov(filled[rows], true[rows])[0, 1] / filled.var()
        tuned = 2 * Z * np.std(true[rows] - weight * filled[rows]) / LABELS**0.5  # PPI++, on the raw scores
        widths.append([high[-1] - low[-1], tuned, counted["high"] - counted["low"]])
    (*monthly, overall), (ours, tuned, counted) = np.mean(held, axis=0), np.mean(widths, axis=0)
    cells = [f"{overall:.1%}", f"{np.mean(monthly):.1%}", f"{min(monthly):.1%}"]
    return " | ".join([*cells, f"{1 - ours / counted:.0%}", f"{1 - tuned / counted:.0%}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--draws", type=int, default=1000)
    options = parser.parse_args()
    seeds = (range(start, start + options.draws) for start in count(0, options.draws))
    print("| Posts | Training labels | Overall | By month | Worst month | Narrower by | PPI++ narrower by |")
    for name, (group, others) in sources(options.corpora).items():
        for trained in TRAINED:
            results = scanned(group, others, trained)
            scores = results["scores"].struct[GROUP].to_numpy()
            print(f"| {name} | {trained:,} | {simulate(results, scores, next(seeds))} |", flush=True)
    useless = np.random.default_rng(0).permutation(scores)
    print(f"| {name} | shuffled scores | {simulate(results, useless, next(seeds))} |")


if __name__ == "__main__":
    main()

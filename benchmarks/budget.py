"""Whether a screening model keeps its budget on whole documents of any length, and spends a larger one on posts.

python benchmarks/budget.py CORPORA [METHOD [GROUP]]

Each model learns from 150-word pages or from short posts, and sees no whole document.
"""

import sys
from pathlib import Path

import polars as pl

import ingroup

WORDS = pl.col("text").str.count_matches(r"\S+")
BANDS = {"200 to 1,000": (200, 1000), "to 2,000": (1000, 2000), "to 4,000": (2000, 4000), "longer": (4000, 10**9)}
MOST_IN_BAND, GROUP_POSTS, ORDINARY_POSTS = 800, 1500, 4000


def read(corpora, name):
    return pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None).sample(
        fraction=1, shuffle=True, seed=0
    )


def labelled(group, ordinary):
    sides = (group, "group"), (ordinary, "other")
    return pl.concat(rows.select("text", "site", label=pl.lit(label)) for rows, label in sides)


def posts(rows):
    return rows.filter(WORDS.is_between(5, 100))


def flagged(model, rows, budget=None):
    return f"{model.scan(rows.select('text'), 'none', max_false_positives=budget)['flagged'].mean():.1%}"


def communities(rows, unseen, method):
    """What a model of these rows makes of communities' own words, before and after it learns from some others."""
    tested = pl.read_ndjson(Path(__file__).with_name("communities.jsonl"))
    more = pl.read_ndjson(Path(__file__).parents[1] / "starter" / "communities.jsonl").select(rows.columns)
    for title, given in (("without", rows), ("with", pl.concat([rows, more]))):
        model = ingroup.train(given, method=method, background="other")
        for budget in (0.005, 0.05):
            shares = f"{flagged(model, tested, budget)} of communities' texts, {flagged(model, unseen, budget)} found"
            print(f"At {budget:.1%}, {title} such text in the background: {shares}")


def main(corpora, method="linear", only=None):
    voice, hostility, ordinary, channels = (
        read(corpora, name) for name in ("voice", "hostility", "ordinary", "channels")
    )
    whole = [ordinary.filter(WORDS.is_between(*band, "left"))[:MOST_IN_BAND] for band in BANDS.values()]
    background = posts(ordinary.filter(split="train"))
    groups = {
        "white-supremacist": hostility.filter(source="forum"),
        "incel": hostility.filter(source="incels"),
        "jihadist": channels.filter(source="accounts", split="train"),
    }
    bands = [f"{name} ({len(rows)})" for name, rows in zip(BANDS, whole, strict=True)]
    columns = [*bands, "Posts found at 0.5%", "Found at 5%", "False at 5%"]
    print(f"| Trained on | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in [only] if only else groups:
        members = posts(groups[name])
        model = ingroup.train(
            labelled(voice.filter(label=name), voice.filter(label="other")), method=method, background="other"
        )
        print(f"| {name} pages | {' | '.join(flagged(model, rows) for rows in whole)} | | | |", flush=True)
        model = ingroup.train(
            labelled(members[:GROUP_POSTS], background[:ORDINARY_POSTS]), method=method, background="other"
        )
        unseen, harmless = members[GROUP_POSTS:][:1000], background[-ORDINARY_POSTS:]
        cells = [flagged(model, rows) for rows in (*whole, unseen)] + [
            flagged(model, rows, 0.05) for rows in (unseen, harmless)
        ]
        print(f"| {name} posts | {' | '.join(cells)} |", flush=True)
    members = posts(groups["white-supremacist"])
    communities(labelled(members[:GROUP_POSTS], background[:ORDINARY_POSTS]), members[GROUP_POSTS:][:1000], method)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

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


def about_us(documents):
    """Runs of up to three sentences that say we, our or us."""
    runs = documents.select(pl.col("text").str.extract_all(r"(?:[^.!?\n]+[.!?]+ *){1,3}").explode()).drop_nulls()
    return posts(runs).filter(pl.col("text").str.contains(r"(?i)\b(we|our|us)\b"))


def communities(model, ordinary):
    """What a model makes of people who speak of their own community, though its user's background had none."""
    held = ordinary.filter(split="test")
    tested = {
        "model-written communities": pl.read_ndjson(Path(__file__).with_name("communities.jsonl")),
        "real sermons": about_us(held.filter(source="sermons")),
        "real Muslims' posts": about_us(held.filter(site="reddit-islam")),
    }
    return [
        f"{flagged(model, rows)} and {flagged(model, rows, 0.05)} of {len(rows):,} {n}" for n, rows in tested.items()
    ]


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
    notes = []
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
        notes.append(f"At 0.5% and 5%, the model of {name} posts flags: {'; '.join(communities(model, ordinary))}")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

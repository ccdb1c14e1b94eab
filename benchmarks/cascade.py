"""The cascade method against the linear one, with few labels and with many.

python benchmarks/cascade.py CORPORA

The bundled encoder has learned from no source that is used here.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

import ingroup

METHODS = ("linear", "cascade")
DRAWS, TESTED = 3, 1000


def sets(corpora):
    posts = pl.read_ndjson(corpora / "hostility.jsonl.gz", infer_schema_length=None)
    yield from ((f"`{name}`", posts.filter(source=name)) for name in ("hatexplain", "fox", "counter"))
    topics = pl.read_ndjson(corpora / "sib200.jsonl.gz")
    yield "`sib200` in English, seven topics", topics.filter(pl.col("lang").str.starts_with("en"))


def trial(rows, method, labels, seed):
    rows = rows.select("text", "label").sample(fraction=1, shuffle=True, seed=seed)
    model, tested = ingroup.train(rows[:labels], method=method), rows[labels : labels + TESTED]
    found = model.scan(tested.select("text"))["label"].fill_null("")
    return f1_score(tested["label"], found, labels=model.outputs.classes, average="macro")


def main(corpora):
    print(f"| Set | Labels | {' | '.join(f'`{method}`' for method in METHODS)} |\n|---|--:|--:|--:|")
    for name, rows in sets(corpora):
        for labels in (200, 800):
            found = [np.mean([trial(rows, method, labels, seed) for seed in range(DRAWS)]) for method in METHODS]
            print(f"| {name} | {labels} | {' | '.join(f'{score:.3f}' for score in found)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

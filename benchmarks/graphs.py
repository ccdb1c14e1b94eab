"""The experiments of Last et al. on public corpora: python benchmarks/graphs.py CORPORA [--plots docs/images]"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

import ingroup
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.methods.graphs.training import bags_of, find_subgraphs
from ingroup.methods.registry import METHODS
from ingroup.readers import Fields, read_all
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.metrics import f1

SIZES = (10, 20, 40, 70, 100, 150)
COPIES = 5  # of webkb, in the file that is scanned
NEIGHBOURS = {
    "graphs, MMCSN = WGU": ("graph-knn", {"distance": "mmcsn"}),
    "graphs, MCS": ("graph-knn", {"distance": "mcs"}),
    "graphs, MMCS = UGU": ("graph-knn", {"distance": "mmcs"}),
    "words, cosine": ("words", {"learner": "knn", "distance": "cosine"}),
    "words, Jaccard": ("words", {"learner": "knn", "distance": "jaccard"}),
}
FEATURES = {
    "Smart": ("hybrid", {"mining": "smart", "cr_min": 1.1}),
    "Naive": ("hybrid", {"mining": "naive", "t_min": 0.1}),
    "Fixed Threshold": ("hybrid", {"mining": "threshold", "t_min": 0.1, "cr_min": 0.5}),
    "words": ("words", {}),
}
LEARNERS = {"C4.5": "c45", "naive Bayes": "nb", "SVM": "svm"}


class Trial:
    """A corpus in its four folds. Graphs are drawn once for all the settings that share them."""

    def __init__(self, batch):
        self.whole = prepare(batch, TrainConfig("hybrid"))[0]
        folds = self.whole.ids.replace_strict(batch["id"], batch["fold"]).to_numpy()
        self.parts = [
            [self.whole.take(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold)]
            for fold in np.unique(folds)
        ]
        self.truth = np.concatenate([tested.targets.label for _, tested in self.parts])
        self.majority = np.bincount(self.truth).max() / len(self.truth)

    def run(self, method, settings, **more):
        """Accuracy and macro-F1 over the pooled folds."""
        scores = [fit(trained, method, settings | more).score(tested.tokens) for trained, tested in self.parts]
        chosen, each = np.concatenate(scores).argmax(axis=1), np.eye(self.truth.max() + 1, dtype=bool)
        return np.mean(chosen == self.truth), f1(each[chosen], each[self.truth]).mean()

    def forget(self):
        for trained, _ in self.parts:
            trained.memo.clear()


def settled(dataset, method, settings):
    return replace(dataset, settings=METHODS[method].candidates(settings)[0])


def fit(dataset, method, settings):
    return METHODS[method].fit(settled(dataset, method, settings))


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def share(value):
    return f"{value:.3f}".lstrip("0")


def pair(figures):
    return " / ".join(map(share, figures))


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def command(*arguments):
    """The CPU seconds and peak megabytes of a whole command, start-up included."""
    program = [sys.executable, "-c", "from ingroup.cli import main; main()", *map(str, arguments)]
    process = subprocess.Popen(program, stderr=subprocess.DEVNULL, env=os.environ | {"POLARS_MAX_THREADS": "1"})
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"ingroup {' '.join(program[3:])} failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def commands(webkb, folder):
    pages, model = gzip.decompress(webkb.read_bytes()), folder / "webkb.model"
    (scanned := folder / "pages.jsonl").write_bytes(pages * COPIES)
    for method, *options in (["linear"], ["words"], ["graph-knn"], ["hybrid", "--set", "cr_min=1.1"]):
        runs = [
            (
                *command("train", webkb, "-o", model, "--method", method, *options),
                command("scan", scanned, "--model", model, "--workers", 1, "-o", folder / f"{method}{run}.jsonl")[0],
            )
            for run in range(2)  # the first may have to compile
        ]
        training, memory, scanning = np.min(runs, axis=0)
        speed = COPIES * pages.count(b"\n") / scanning
        yield f"`{method}`", f"{training:.1f}", f"{memory:.0f}", f"{model.stat().st_size / 1e6:.1f}", f"{speed:,.0f}"


def defaults(webkb):
    for method, settings in (
        ("linear", {}),
        ("words", {}),
        ("graph-knn", {}),
        ("hybrid", {}),
        ("hybrid", {"tune": True}),
    ):
        found = ingroup.evaluate(webkb, method=method, settings=settings).figures
        label = found["methods"][method]["label"]
        cells = (
            "{} ({} to {})".format(*(share(label[name][end]) for end in ("value", "low", "high")))
            for name in ("accuracy", "f1")
        )
        yield f"`{method}`{' with `tune=true`' * len(settings)}", *cells


def awkward_sets(webkb, folder):
    """Training where mining explodes: every page of a class ends in the same 400 words, drawn from 80."""
    pages = [json.loads(line) for line in gzip.decompress(webkb.read_bytes()).splitlines()]
    template = " ".join(Random(0).choices([f"menu{one}{other}" for one in "bcdfghjk" for other in "bcdfghjkpt"], k=400))
    others = [page for page in pages if page["label"] == "other"]
    for title, count in (("A class of four pages", 4), ("500 pages", 500)):
        shared = [page | {"html": f"{page['html']}<p>{template}", "label": "template"} for page in others[:count]]
        (path := folder / "awkward.jsonl").write_text("\n".join(map(json.dumps, shared + others[-500:])))
        seconds, memory = command("train", path, "-o", folder / "awkward.model", "--method", "hybrid")
        limits = ingroup.load(folder / "awkward.model").card["limits"]
        cut_short = "yes" if any("cut mining short" in limit for limit in limits) else "no"
        yield f"{title} on one template", f"{seconds:.1f}", f"{memory:.0f}", cut_short


def by_size(trial):
    """For each panel of the plot and each of its lines, the accuracy at each size."""
    panels = {"Nearest neighbours": NEIGHBOURS} | {
        title: {name: (method, settings | {"learner": learner}) for name, (method, settings) in FEATURES.items()}
        for title, learner in LEARNERS.items()
    }
    found = {title: {name: [] for name in lines} for title, lines in panels.items()}
    for nodes in SIZES:
        for title, lines in panels.items():
            for name, config in lines.items():
                found[title][name].append(trial.run(*config, nodes=nodes))
        trial.forget()
    return found


def plot(found, majority, path):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ingroup", "font.size": 9})
    figure, grid = pyplot.subplots(2, 2, figsize=(9, 6.5), sharex=True, layout="constrained")
    for axes, (title, lines) in zip(grid.flat, found.items(), strict=True):
        for (name, figures), marker in zip(lines.items(), "osD^v", strict=False):
            style = "--" if name.startswith("words") else "-"
            axes.plot(SIZES, [accuracy for accuracy, _ in figures], style, marker=marker, markersize=4, label=name)
        axes.axhline(majority, color="grey", linestyle=":", label="majority class")
        axes.set(title=title, xticks=SIZES)
        axes.legend(frameon=False, fontsize=8)
    figure.supxlabel("Nodes in a graph, or words in a vector")
    figure.supylabel("Accuracy on webkb, universities held out")
    figure.savefig(path, metadata={"Date": None})


def by_representation(trial):
    for graph in METHODS["graph-knn"].settings["graph"].choices:
        yield f"`{graph}`", *(pair(trial.run("graph-knn", {"graph": graph, "nodes": nodes})) for nodes in (20, 100))
        trial.forget()


def stages(trial):
    """Seconds for each stage of one fit to all the tokens, and microseconds to score a page from its tokens."""
    configs = [
        (name, LEARNERS[title], title, *FEATURES[name]) for title in ("C4.5", "naive Bayes") for name in FEATURES
    ]
    for name, learner, title, method, settings in configs:
        dataset = settled(replace(trial.whole, memo={}), method, settings | {"learner": learner})
        scorer, total = timed(METHODS[method].fit, dataset)
        dataset.memo.clear()
        drawing = timed(bags_of, dataset, scorer.representation)[1]
        mining = timed(find_subgraphs, dataset, scorer.representation)[1] if method == "hybrid" else None
        rows = scorer.features.rows(bags_of(dataset, scorer.representation))
        online = timed(scorer.score, dataset.tokens)[1] / len(rows) * 1e6
        seconds = [f"{drawing:.2f}", f"{mining:.2f}" if mining else "", f"{total:.2f}"]
        yield f"{name}, {title}", f"{rows.width - (method == 'words'):,}", *seconds, f"{online:.0f}"


def neighbour_times(trial):
    configs = [(name, 100, *config) for name, config in NEIGHBOURS.items() if name.startswith("words")]
    for name, nodes, method, settings in configs + [("graphs", nodes, "graph-knn", {}) for nodes in (40, 70, 100)]:
        scorer = fit(replace(trial.whole, memo={}), method, settings | {"nodes": nodes})
        yield name, nodes, f"{timed(scorer.score, trial.whole.tokens)[1] / len(trial.truth) * 1e6:.0f}"


def multi_node(trials):
    for name, (method, settings) in list(FEATURES.items())[:3]:
        cells = []
        for trial in trials.values():
            dataset = settled(replace(trial.whole, memo={}), method, settings)
            subgraphs, bags = (
                find_subgraphs(dataset, drawing := GraphVectorizer("standard", 100, 3))[0],
                bags_of(dataset, drawing),
            )
            firsts = [subgraphs.parts(column)[0] for column in range(len(subgraphs.members))]
            cells.append(f"{np.isin(firsts, bags.keys[bags.first != bags.last]).mean():.0%} of {len(firsts):,}")
        yield name, *cells


def case_studies(trials):
    def row(title, method, **settings):
        return title, *(pair(trial.run(method, settings)) for trial in trials)

    yield "majority class", *(share(trial.majority) for trial in trials)
    for nodes in (30, 100):
        for rate in (1.1, 0.55, 0.2):
            yield row(f"Smart, C4.5, {nodes} nodes, `cr_min` {rate}", "hybrid", nodes=nodes, cr_min=rate)
    yield row("Smart, SVM, 100 nodes, `cr_min` 0.2", "hybrid", learner="svm", cr_min=0.2)
    yield row("`graph-knn`", "graph-knn")
    for learner in ("c45", "knn", "svm"):
        yield row(f"`words`, `learner={learner}`", "words", learner=learner)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds webkb.jsonl.gz, ar_news and voice")
    parser.add_argument("--plots", type=Path, help="a folder for graph-size.svg")
    options = parser.parse_args()
    paths = {name: options.corpora / f"{name}.jsonl.gz" for name in ("webkb", "ar_news", "voice")}
    with tempfile.TemporaryDirectory() as folder:
        header = ["Method", "Training, s", "Peak MB", "Model, MB", "Pages scanned a second"]
        table("Whole commands", header, commands(paths["webkb"], Path(folder)))
        header = ["Beside 500 other pages", "Training, s", "Peak MB", "Bound reached"]
        table("Where mining explodes", header, awkward_sets(paths["webkb"], Path(folder)))
    table("Default settings", ["Method", "Accuracy", "Macro-F1"], defaults(paths["webkb"]))

    batches = {name: read_all([str(path)], Fields(keep=("fold",), targets=True))[0] for name, path in paths.items()}
    trials = {name: Trial(batch) for name, batch in batches.items()}
    found = by_size(webkb := trials["webkb"])
    rows = (
        (f"{title}: {name}", *(pair(figures[SIZES.index(size)]) for size in (20, 100)))
        for title, lines in found.items()
        for name, figures in lines.items()
    )
    table("Size, distance and learner", ["Accuracy / macro-F1", "20 nodes", "100 nodes"], rows)
    if options.plots:
        plot(found, webkb.majority, options.plots / "graph-size.svg")
    table("Representation", ["Accuracy / macro-F1", "20 nodes", "100 nodes"], by_representation(webkb))
    header = ["Features and learner", "Columns", "Graphs or bags, s", "Mining, s", "Whole fit, s", "A page, µs"]
    table("Offline and online times", header, stages(webkb))
    table("Time to find neighbours", ["Documents as", "Nodes", "A page, µs"], neighbour_times(webkb))
    table("Subgraphs of more than one node", ["Rule", *(f"`{name}`" for name in trials)], multi_node(trials))

    politics = pl.when(pl.col("label") == "politics").then("label").otherwise(pl.lit("other"))
    cases = Trial(batches["ar_news"].with_columns(politics)), Trial(batches["voice"].filter(pl.col("label") != "other"))
    header = ["Accuracy / macro-F1", "`ar_news`: politics or not", "`voice`: which movement", "`voice`, with `other`"]
    table("Case studies", header, case_studies([*cases, trials["voice"]]))


if __name__ == "__main__":
    main()

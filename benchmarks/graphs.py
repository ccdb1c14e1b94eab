"""The experiments of Last et al. on public corpora. `sizes` also draws docs/images/graph-size.svg."""

import gzip
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from cross_validation import repeated_folds, run, shown, spreads, table
from processes import measure

import ingroup
from ingroup.api import read
from ingroup.features.graphs.vectorizer import GRAPHS
from ingroup.methods.graphs.training import bags_of, with_learner
from ingroup.methods.registry import METHODS
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.folds import Folds
from ingroup.training.metrics import f1

PLOT = Path(__file__).parents[1] / "docs" / "images" / "graph-size.svg"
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
# Where the slides' tables of times have other settings than FEATURES at 100 nodes.
SLIDES = {
    ("C4.5", "Fixed Threshold"): {"cr_min": 0.1},
    ("C4.5", "words"): {"nodes": 20},
    ("naive Bayes", "Smart"): {"cr_min": 1.2},
    ("naive Bayes", "Naive"): {"nodes": 20, "t_min": 0.2},
    ("naive Bayes", "Fixed Threshold"): {"cr_min": 1.2},
}
PANELS = {"Neighbours": NEIGHBOURS} | {
    title: {name: (method, settings | {"learner": learner}) for name, (method, settings) in FEATURES.items()}
    for title, learner in LEARNERS.items()
}
CASES = {
    "C4.5: Smart": ("hybrid", {"cr_min": 0.55}),
    "C4.5: Smart, without edges": ("hybrid", {"cr_min": 0.55}, True),
    "C4.5: words": PANELS["C4.5"]["words"],
    "Neighbours: graphs": ("graph-knn", {}),
    "Neighbours: words": NEIGHBOURS["words, cosine"],
    "SVM: words": PANELS["SVM"]["words"],
}


def corpus(corpora, name):
    return read(corpora / f"{name}.jsonl.gz").labelled(["fold"])[0]


def dataset_of(batch):
    return prepare(batch, TrainConfig("hybrid"))[0]


def fit(dataset, method, settings, nodes_only=False):
    """With `nodes_only`, the learner sees only the subgraphs that are single words, which shows what edges add."""
    dataset = replace(dataset, settings=METHODS[method].candidates(settings)[0])
    scorer = METHODS[method].fit(dataset)
    if not nodes_only:
        return scorer
    nodes = scorer.features.members.take(np.flatnonzero(~have_edges(dataset, scorer)))
    return with_learner(dataset, scorer.representation, replace(scorer.features, members=nodes), [])


def have_edges(dataset, scorer):
    bags, subgraphs = bags_of(dataset, scorer.representation), scorer.features
    firsts = [subgraphs.parts(column)[0] for column in range(len(subgraphs.members))]
    return np.isin(firsts, bags.keys[bags.first != bags.last])


def held_out(dataset, fold, configs):
    """Accuracy and macro-F1 of each method and its settings, pooled over the folds. They share each fold's graphs."""
    chosen = {name: np.zeros(len(fold), int) for name in configs}
    for trained, tested in Folds(fold, dataset.duplicates, by_site=False):
        trained, tokens = dataset.take(trained), dataset.tokens.take(tested)
        for name, config in configs.items():
            chosen[name][tested] = fit(trained, *config).score(tokens).argmax(axis=1)
    truth, each = dataset.targets.label, np.eye(dataset.targets.label.max() + 1, dtype=bool)
    return {name: (np.mean(labels == truth), f1(each[labels], each[truth]).mean()) for name, labels in chosen.items()}


def cross_validated(dataset, units, configs):
    """The same over ten repeats, as means and deviations."""
    found = [held_out(dataset, fold, configs) for fold in repeated_folds(units)]
    return {name: spreads([one[name] for one in found], 3) for name in configs}


def pair(figures):
    return [shown(figure, 3) for figure in figures]


def majority(dataset):
    return np.bincount(dataset.targets.label).max() / len(dataset.tokens)


def slides_configs():
    """The slides' settings, then plain words at the same 100 nodes as the graphs."""
    configs = {
        f"{title}: {name}": (method, settings | SLIDES.get((title, name), {}))
        for title, lines in PANELS.items()
        for name, (method, settings) in lines.items()
        if title != "SVM"
    }
    return configs | {f"{title}: words, 100": PANELS[title]["words"] for title in ("C4.5", "SVM")}


def slides(corpora):
    """Four universities make four folds in only one way, so the ten repeats shuffle pages."""
    webkb, configs = dataset_of(corpus(corpora, "webkb")), slides_configs()
    configs["C4.5: Smart, without edges"] = (*configs["C4.5: Smart"], True)
    new, seen = held_out(webkb, webkb.sites, configs), cross_validated(webkb, webkb.ids, configs)
    header = ["Method", "Accuracy, pages shuffled", "Macro-F1", "Accuracy, new university", "Macro-F1"]
    rows = ([name, *seen[name], *pair(new[name])] for name in configs)
    table(f"`webkb`, whose majority class is {shown(majority(webkb), 3)}", header, rows)
    edges = {name: have_edges(webkb, fit(webkb, *configs[f"C4.5: {name}"])) for name in FEATURES if name != "words"}
    rows = ([name, len(found), f"{found.mean():.0%}"] for name, found in edges.items())
    table("Subgraphs chosen from all of `webkb`", ["Rule", "Subgraphs", "Of more than one node"], rows)


def sizes(corpora):
    """Universities held out: by size, by representation, and at default settings through `evaluate`."""
    webkb, lines = dataset_of(corpus(corpora, "webkb")), {}
    for title, panel in PANELS.items():
        lines |= {(title, name): config for name, config in panel.items()}
    found = [
        held_out(webkb, webkb.sites, {line: (method, own | {"nodes": nodes}) for line, (method, own) in lines.items()})
        for nodes in SIZES
    ]
    accuracies = {line: [one[line][0] for one in found] for line in lines}
    rows = ([": ".join(line), *pair(figures)] for line, figures in accuracies.items())
    table("Accuracy by nodes", ["Method", *map(str, SIZES)], rows)
    plot(accuracies, majority(webkb))
    found = held_out(webkb, webkb.sites, {graph: ("graph-knn", {"graph": graph}) for graph in GRAPHS})
    table("`graph-knn`", ["Graph", "Accuracy", "Macro-F1"], ([graph, *pair(found[graph])] for graph in GRAPHS))
    table("Default settings", ["Method", "Accuracy", "Macro-F1"], defaults(corpora / "webkb.jsonl.gz"))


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
            "{} ({} to {})".format(*(shown(label[name][end], 3) for end in ("value", "low", "high")))
            for name in ("accuracy", "f1")
        )
        yield f"`{method}`{' with `tune=true`' * len(settings)}", *cells


def plot(accuracies, floor):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ingroup", "font.size": 9})
    figure, grid = pyplot.subplots(2, 2, figsize=(9, 6.5), sharex=True, layout="constrained")
    for axes, (title, lines) in zip(grid.flat, PANELS.items(), strict=True):
        for name, marker in zip(lines, "osD^v", strict=False):
            style = "--" if name.startswith("words") else "-"
            axes.plot(SIZES, accuracies[title, name], style, marker=marker, markersize=4, label=name)
        axes.axhline(floor, color="grey", linestyle=":", label="majority class")
        axes.set(title=title, xticks=SIZES)
        axes.legend(frameon=False, fontsize=8)
    figure.supxlabel("Nodes in a graph, or words in a vector")
    figure.supylabel("Accuracy on webkb, universities held out")
    figure.savefig(PLOT, metadata={"Date": None})


def cases(corpora):
    """Stand-ins for the two case studies. `ar_news` has no sites, so its articles are shuffled."""
    politics = pl.when(pl.col("label") == "politics").then("label").otherwise(pl.lit("other"))
    news = dataset_of(corpus(corpora, "ar_news").with_columns(politics))
    voice = dataset_of(corpus(corpora, "voice").filter(pl.col("label") != "other"))
    for title, dataset, units in (("Which movement", voice, voice.site_names), ("Politics or not", news, news.ids)):
        rows = ([name, *cells] for name, cells in cross_validated(dataset, units, CASES).items())
        table(f"{title}; the majority class is {shown(majority(dataset), 3)}", ["Method", "Accuracy", "Macro-F1"], rows)


def speed(corpora):
    """CPU time, at the slides' settings. Commands go first, since a child inherits its parent's peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        header = ["Method", "Training, s", "Peak MB", "Model, MB", "Pages scanned a second"]
        table("Whole commands, from HTML", header, commands(corpora / "webkb.jsonl.gz", Path(folder)))
        header = ["Beside 500 other pages", "Training, s", "Peak MB", "Bound reached"]
        table("Where mining explodes", header, awkward_sets(corpora / "webkb.jsonl.gz", Path(folder)))
    webkb, rows = dataset_of(corpus(corpora, "webkb")), []
    for name, config in slides_configs().items():
        fits = [timed(fit, replace(webkb, memo={}), *config) for _ in range(2)]  # the first may have to compile
        scoring = min(timed(scorer.score, webkb.tokens)[1] for scorer, _ in fits) / len(webkb.tokens)
        rows.append([name, f"{min(seconds for _, seconds in fits):.2f}", f"{scoring * 1e6:.0f}"])
    table("All of `webkb`, from tokens", ["Method", "Fitting, s", "A page, µs"], rows)


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def on_one_thread(*arguments):
    return measure(*arguments, POLARS_MAX_THREADS="1")


def commands(webkb, folder):
    pages, model = gzip.decompress(webkb.read_bytes()), folder / "webkb.model"
    (scanned := folder / "pages.jsonl").write_bytes(pages * COPIES)
    for method, *options in (["words"], ["graph-knn"], ["hybrid", "--set", "cr_min=1.1"]):
        runs = []
        for output in (folder / f"{method}{attempt}.jsonl" for attempt in range(2)):  # the first may have to compile
            train = on_one_thread("train", webkb, "-o", model, "--force", "--method", method, *options)
            scan = on_one_thread("scan", scanned, "--model", model, "--workers", 1, "-o", output)
            runs.append((train.cpu, train.megabytes, scan.cpu))
        training, memory, scanning = np.min(runs, axis=0)
        speed = COPIES * pages.count(b"\n") / scanning
        yield f"`{method}`", f"{training:.1f}", f"{memory:.0f}", f"{model.stat().st_size / 1e6:.1f}", f"{speed:,.0f}"


def awkward_sets(webkb, folder):
    """Training where mining explodes: every page of a class ends in the same 400 words, drawn from 80."""
    pages = [json.loads(line) for line in gzip.decompress(webkb.read_bytes()).splitlines()]
    template = " ".join(Random(0).choices([f"menu{one}{other}" for one in "bcdfghjk" for other in "bcdfghjkpt"], k=400))
    others = [page for page in pages if page["label"] == "other"]
    for title, count in (("A class of four pages", 4), ("500 pages", 500)):
        shared = [page | {"html": f"{page['html']}<p>{template}", "label": "template"} for page in others[:count]]
        (path := folder / "awkward.jsonl").write_text("\n".join(map(json.dumps, shared + others[-500:])))
        _, seconds, memory = on_one_thread(
            "train", path, "-o", folder / "awkward.model", "--force", "--method", "hybrid"
        )
        limits = ingroup.load(folder / "awkward.model").card["limits"]
        cut_short = "yes" if any("cut mining short" in limit for limit in limits) else "no"
        yield f"{title} on one template", f"{seconds:.1f}", f"{memory:.0f}", cut_short


if __name__ == "__main__":
    run(__doc__, slides, sizes, cases, speed)

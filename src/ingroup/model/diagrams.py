"""A model's trees and a document's graph, as Graphviz DOT and as SVG."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from textwrap import fill

import numpy as np
import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError
from ingroup.features.graphs.bags import spellings
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.methods.graphs.classifiers import TreeClassifier
from ingroup.methods.graphs.scorer import BagScorer
from ingroup.methods.registry import GRAPH, METHODS
from ingroup.model.model import Model
from ingroup.readers import Fields, batches
from ingroup.text.identify import identify
from ingroup.text.stems import stem
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens, tokenize

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def label_attribute(text: str) -> str:
    return f'label="{fill(text, 40, break_long_words=False).translate(ESCAPES)}"'


def digraph(name: str, lines: Iterable[str]) -> str:
    fonts = ['node [fontname="sans-serif"]', 'edge [fontname="sans-serif", fontsize=10]']
    return "\n".join([f"digraph {name} {{", *(f"  {line};" for line in (*fonts, *lines)), "}"])


def scorer_of(model: Model | None) -> BagScorer | None:
    scorer = model and model.scorer
    return scorer if isinstance(scorer, BagScorer) else None


def tree_dot(model: Model) -> str:
    """The tree for the classes and one for each topic, side by side."""
    scorer = scorer_of(model)
    if scorer is None or not isinstance(scorer.classifier, TreeClassifier):
        raise IngroupError(
            f"This {model.card['method']} model has no tree to draw. Train one with --method hybrid --set learner=c45, "
            "or draw a document with --graph FILE."
        )
    lines = []
    for number, text in enumerate(scorer.classifier.texts(scorer.names)):
        for node in text.tree.walk():
            name, children = f"t{number}n{node}", text.tree.below(node)
            looks = (
                label_attribute(text.test(node)) if children else f"{label_attribute(text.prediction(node))}, shape=box"
            )
            lines.append(f"{name} [{looks}]")
            for child, answer in zip(children, ("no", "yes"), strict=False):
                lines.append(f"{name} -> t{number}n{child} [{label_attribute(answer)}]")
    return digraph("tree", lines)


def graph_dot(document: Batch, model: Model | None, settings: Mapping[str, str]) -> str:
    """One document's graph as the model draws it, or else as `graph-knn` would, but for the settings given."""
    scorer, tokens = scorer_of(model), tokenize(Texts.of_batch(document))
    own = asdict(scorer.representation) if scorer and isinstance(scorer.representation, GraphVectorizer) else {}
    vectorizer = GraphVectorizer(**replace(METHODS["graph-knn"], settings=GRAPH).candidates(own | dict(settings))[0])
    languages = model.languages if model else identify(tokens).to_list()
    return digraph("document", graph_lines(tokens, vectorizer, languages))


def graph_lines(tokens: Tokens, vectorizer: GraphVectorizer, languages: list[str]) -> Iterator[str]:
    stemmed = stem(tokens, languages)
    graph = vectorizer.bags(tokens, stemmed)
    sources, targets = stemmed.stem[graph.first], stemmed.stem[graph.last]
    forms = spellings(tokens, stemmed, sources, least=1)
    for item in np.argsort(graph.first != graph.last, kind="stable"):
        frequency = f"{graph.weights[item]:.4g}" if vectorizer.graph in ("absolute", "relative") else ""
        if graph.first[item] == graph.last[item]:
            yield f"n{sources[item]} [{label_attribute(f'{forms[sources[item]]} {frequency}')}]"
        else:
            label = frequency or vectorizer.label(graph.labels[item])
            yield f"n{sources[item]} -> n{targets[item]} [{label_attribute(label)}]"


def find_document(source: str, name: str | None, text_field: str | None, encoding: str | None = None) -> Batch:
    """The document with this id, or else the only one."""
    found: list[Batch] = []
    for batch in batches([source], Fields(text_field, encoding=encoding)):
        found += (batch if name is None else batch.filter(pl.col("id") == name)).head(2).iter_slices(1)
        if len(found) > 1 and name is None:
            raise IngroupError(
                f"{source} holds several documents. Choose one with --id, such as {found[0]['id'][0]!r}."
            )
        if found and name is not None:
            break
    if not found:
        which = "" if name is None else f" with the id {name!r}"
        raise IngroupError(f"{source} holds no document{which}. Check the name.")
    if reason := found[0]["reason"][0]:
        raise IngroupError(f"{found[0]['source'][0]} has no graph ({reason}). Choose another document.")
    return found[0]


def to_svg(dot: str) -> str:
    if not (program := shutil.which("dot")):
        raise IngroupError("SVG needs the `dot` program of Graphviz, which is not installed. Install it, or use --dot.")
    done = subprocess.run([program, "-Tsvg"], input=dot, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise IngroupError(f"Graphviz failed ({done.stderr.strip()}). Use --dot, and lay it out with another program.")
    return done.stdout.rstrip()

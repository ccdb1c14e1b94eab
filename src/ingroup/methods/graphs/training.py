"""Training the methods of Last et al.: `words`, `graph-knn` and `hybrid`."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from ingroup.features.graphs.bags import Bags, spellings
from ingroup.features.graphs.mining import MOST_SUBGRAPHS, MiningRule
from ingroup.features.graphs.selection import GraphIndex
from ingroup.features.graphs.subgraphs import Subgraphs
from ingroup.features.graphs.vector_space import Dictionary, TermVectorizer
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.features.idf import LEAST_DOCUMENTS
from ingroup.features.probe import Probe, take_probe
from ingroup.features.sparse import SparseRows
from ingroup.learners.bayes import naive_bayes
from ingroup.learners.c45 import c45
from ingroup.learners.neighbours import Neighbours
from ingroup.learners.svm import one_vs_rest
from ingroup.methods.graphs.classifiers import LinearClassifier, NeighbourClassifier, TreeClassifier
from ingroup.methods.graphs.scorer import BagScorer
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.text.stems import Stemmed, stem

Vectorizer = GraphVectorizer | TermVectorizer
AnyVectorizer = TypeVar("AnyVectorizer", GraphVectorizer, TermVectorizer)
RATES = (1.1, 0.6, 0.3, 0.1, 0.03)  # the slides' 1.1 suits pages, but hardly a word of short posts reaches it
ENOUGH_SUBGRAPHS = 80  # with cr_min=auto, the rate falls until so many pass
KEEPS_DOCUMENTS = (
    "This model keeps the id and the {} of each training document, with no e-mail addresses or handles. "
    "Share it only as you would share those documents."
)


def fit_words(dataset: TrainingSet) -> BagScorer:
    settings, vectorizer = dataset.settings, from_settings(TermVectorizer, dataset.settings)
    bags = bags_of(dataset, vectorizer)
    terms = Dictionary.learn(bags, LEAST_DOCUMENTS, with_idf=vectorizer.weight == "tfidf")
    if settings["learner"] == "knn":
        return with_neighbours(dataset, vectorizer, terms, KEEPS_DOCUMENTS.format("term vector"))
    return with_learner(dataset, vectorizer, terms, [])


def fit_graph_knn(dataset: TrainingSet) -> BagScorer:
    vectorizer = from_settings(GraphVectorizer, dataset.settings)
    items = Dictionary.whole(bags_of(dataset, vectorizer))
    return with_neighbours(dataset, vectorizer, items, KEEPS_DOCUMENTS.format("graph"))


def fit_hybrid(dataset: TrainingSet) -> BagScorer:
    """Candidates that differ only in a threshold that their rule does not use are trained once."""
    vectorizer, settings = from_settings(GraphVectorizer, dataset.settings), dataset.settings
    unused = {"smart": "t_min", "naive": "cr_min"}.get(settings["mining"])
    used = tuple(value for name, value in settings.items() if name != unused)
    return dataset.once(used, lambda: with_learner(dataset, vectorizer, *find_subgraphs(dataset, vectorizer)))


def find_subgraphs(dataset: TrainingSet, vectorizer: GraphVectorizer) -> tuple[Subgraphs, list[str]]:
    """The chosen subgraphs of every class and topic, and what the card must say about the search."""
    bags, settings = bags_of(dataset, vectorizer), dataset.settings
    index = dataset.once(("index", vectorizer), lambda: GraphIndex.of(bags, stems(dataset), LEAST_DOCUMENTS))
    named = sides_to_mine(dataset.targets)
    finds_rate = settings["cr_min"] == "auto" and settings["mining"] != "naive"
    for rate in RATES if finds_rate else [RATES[0] if settings["cr_min"] == "auto" else settings["cr_min"]]:
        mined = [index.mine(sides, MiningRule(settings["mining"], settings["t_min"], rate)) for _, sides in named]
        subgraphs = index.select([sides for _, sides in named], mined, settings["features"])
        if len(subgraphs.members) >= ENOUGH_SUBGRAPHS:
            break
    limits = [
        f"The bound of {MOST_SUBGRAPHS:,} subgraphs cut mining short for {name!r}: it is exact up to {found.cut_at} "
        "edges, and larger subgraphs were not tried. A small class or a shared page template is the usual cause."
        for (name, _), found in zip(named, mined, strict=True)
        if found.cut_at
    ]
    if finds_rate and rate < RATES[0]:
        limits.append(f"Few subgraphs passed a cr_min of {RATES[0]}, so it was lowered to {rate}.")
    if not len(subgraphs.members):
        limits.append("No subgraph passed the rule, so every document gets the same result. Lower cr_min or t_min.")
    return subgraphs, limits


def sides_to_mine(targets: Targets) -> list[tuple[str, Array]]:
    """Each class, topic and absence of a topic, with 1 for the documents in it and 0 for those outside."""
    named = [*zip(targets.outputs.names, targets.values.T, strict=True)]
    named += [(f"not {name}", 1 - sides) for name, sides in named[targets.outputs.topic_columns]]
    return [(name, sides) for name, sides in named if 0 in sides and 1 in sides]


def from_settings(kind: type[AnyVectorizer], settings: Mapping[str, Any]) -> AnyVectorizer:
    return kind(*(settings[field.name] for field in fields(kind)))


def stems(dataset: TrainingSet) -> Stemmed:
    return dataset.once("stemmed", lambda: stem(dataset.tokens, dataset.languages))


def probes(dataset: TrainingSet) -> list[Probe]:
    return [take_probe(code) for code in dataset.languages]


def bags_of(dataset: TrainingSet, vectorizer: Vectorizer) -> Bags:
    return dataset.once(vectorizer, lambda: vectorizer.bags(dataset.tokens, stems(dataset)))


def with_neighbours(dataset: TrainingSet, vectorizer: Vectorizer, items: Dictionary, limit: str) -> BagScorer:
    rows, settings = items.rows(bags_of(dataset, vectorizer)), dataset.settings
    # An id that may be an address gives way to the document's place in the training data.
    ids = [f"#{place}" if "@" in name else name for place, name in enumerate(dataset.ids, 1)]
    neighbours, targets = Neighbours(rows, settings["distance"], settings["k"]), dataset.targets
    votes = NeighbourClassifier(targets.outputs, neighbours, targets.values.astype(np.float32), ids)
    return BagScorer(dataset.languages, vectorizer, items, votes, [], [limit], probes(dataset))


def with_learner(
    dataset: TrainingSet, vectorizer: Vectorizer, features: Dictionary | Subgraphs, limits: list[str]
) -> BagScorer:
    rows, learner = features.rows(bags_of(dataset, vectorizer)), dataset.settings["learner"]
    classifier = fit_classifier(rows, dataset.targets, learner)
    columns = [features.parts(column).tolist() for column in classifier.named()]
    names = item_names(dataset, vectorizer, np.unique(np.array([key for keys in columns for key in keys], np.uint64)))
    spelled = [", ".join(sorted(names[key] for key in keys)) for keys in columns]
    return BagScorer(dataset.languages, vectorizer, features, classifier, spelled, limits, probes(dataset))


def item_names(dataset: TrainingSet, vectorizer: Vectorizer, keys: Array) -> dict[int, str]:
    bags, stemmed = bags_of(dataset, vectorizer), stems(dataset)
    examples = Dictionary(keys, np.ones(len(keys) + 1)).examples(bags)[1:]
    spans = [slice(first, last + 1) for first, last in zip(bags.first[examples], bags.last[examples], strict=True)]
    words = [stemmed.stem[span][~stemmed.stop[span]] for span in spans]
    forms = spellings(dataset.tokens, stemmed, np.concatenate([np.zeros(0, int), *words]), LEAST_DOCUMENTS)
    return {
        key: vectorizer.name([forms[word] for word in own], label)
        for key, own, label in zip(keys.tolist(), words, bags.labels[examples], strict=True)
    }


def tasks(rows: SparseRows, targets: Targets) -> Iterator[tuple[SparseRows, Array, int]]:
    """The rows, labels and number of classes of each choice to be learned: among the classes, then for each topic."""
    outputs = targets.outputs
    choices = [(targets.label, len(outputs.classes))] if outputs.classes else []
    choices += [(np.nan_to_num(topic, nan=-1).astype(int), 2) for topic in targets.values[:, outputs.topic_columns].T]
    for labels, classes in choices:
        known = np.flatnonzero(labels >= 0)
        yield rows.take(known), labels[known], classes


def fit_classifier(rows: SparseRows, targets: Targets, learner: str) -> TreeClassifier | LinearClassifier:
    """With weights, a class is set against the mean of all classes, and a topic against its absence."""
    outputs = targets.outputs
    if learner == "c45":
        return TreeClassifier(outputs, [c45(*task) for task in tasks(rows, targets)])
    learn, rows = (one_vs_rest, rows.of_unit_length()) if learner == "svm" else (naive_bayes, rows)
    fitted = [np.vstack(learn(*task)) for task in tasks(rows, targets)]
    columns = [table - table.mean(axis=1, keepdims=True) for table in fitted[: bool(outputs.classes)]]
    table = np.hstack(columns + [np.diff(table) for table in fitted[bool(outputs.classes) :]])
    return LinearClassifier(outputs, table[:-1].astype(np.float32), table[-1], learner == "svm")

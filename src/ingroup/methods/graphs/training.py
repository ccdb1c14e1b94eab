"""Training the methods of Last et al.: `words`, `graph-knn` and `hybrid`."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from ingroup.features.graphs.bags import Bags, spellings
from ingroup.features.graphs.mining import MOST_SUBGRAPHS, MiningRule
from ingroup.features.graphs.subgraphs import GraphIndex, Subgraphs
from ingroup.features.graphs.vector_space import Dictionary, TermVectorizer
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.features.ngrams.design import LEAST_DOCUMENTS
from ingroup.features.probe import Probe, take_probe
from ingroup.learners.neighbours import Neighbours
from ingroup.methods.graphs.classifiers import LinearClassifier, NeighbourClassifier, TreeClassifier
from ingroup.methods.graphs.scorer import BagScorer
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.text.stems import Stemmed, stem

Settled = TypeVar("Settled", GraphVectorizer, TermVectorizer)
RATES = (1.1, 0.6, 0.3, 0.1, 0.03)  # the slides' 1.1 suits pages, but hardly a word of short posts reaches it
ENOUGH_SUBGRAPHS = 80  # with cr_min=auto, the rate falls until so many pass
KEEPS_DOCUMENTS = (
    "This model keeps the id and the {} of each training document, with no e-mail addresses or handles. "
    "Share it only as you would share those documents."
)


def fit_words(dataset: TrainingSet) -> BagScorer:
    settings, wording = dataset.settings, from_settings(TermVectorizer, dataset.settings)
    bags = bags_of(dataset, wording)
    terms = Dictionary.learn(bags, LEAST_DOCUMENTS, idf=wording.weight == "tfidf")
    if settings["learner"] == "knn":
        return with_neighbours(dataset, wording, terms, KEEPS_DOCUMENTS.format("term vector"))
    return with_learner(dataset, wording, terms, [])


def fit_graph_knn(dataset: TrainingSet) -> BagScorer:
    drawing = from_settings(GraphVectorizer, dataset.settings)
    return with_neighbours(
        dataset, drawing, Dictionary.whole(bags_of(dataset, drawing)), KEEPS_DOCUMENTS.format("graph")
    )


def fit_hybrid(dataset: TrainingSet) -> BagScorer:
    """Candidates that differ only in a threshold that their rule does not use are trained once."""
    drawing, settings = from_settings(GraphVectorizer, dataset.settings), dataset.settings
    unused = {"smart": "t_min", "naive": "cr_min"}.get(settings["mining"])
    used = tuple(value for name, value in settings.items() if name != unused)
    return dataset.once(used, lambda: with_learner(dataset, drawing, *find_subgraphs(dataset, drawing)))


def find_subgraphs(dataset: TrainingSet, drawing: GraphVectorizer) -> tuple[Subgraphs, list[str]]:
    """The chosen subgraphs of every class and topic, and what the card must say about the search."""
    bags, settings = bags_of(dataset, drawing), dataset.settings
    index = dataset.once(("index", drawing), lambda: GraphIndex.of(bags, stems(dataset), LEAST_DOCUMENTS))
    named = contrasts(dataset.targets)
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


def contrasts(targets: Targets) -> list[tuple[str, Array]]:
    """Each class, topic and absence of a topic, with 1 for the documents in it and 0 for those outside."""
    named = [*zip(targets.outputs.names, targets.values.T, strict=True)]
    named += [(f"not {name}", 1 - sides) for name, sides in named[targets.outputs.topic_columns]]
    return [(name, sides) for name, sides in named if 0 in sides and 1 in sides]


def from_settings(kind: type[Settled], settings: Mapping[str, Any]) -> Settled:
    return kind(*(settings[field.name] for field in fields(kind)))


def stems(dataset: TrainingSet) -> Stemmed:
    return dataset.once("stemmed", lambda: stem(dataset.tokens, dataset.languages))


def probes(dataset: TrainingSet) -> list[Probe]:
    return [take_probe(code) for code in dataset.languages]


def bags_of(dataset: TrainingSet, representation: GraphVectorizer | TermVectorizer) -> Bags:
    return dataset.once(representation, lambda: representation.bags(dataset.tokens, stems(dataset)))


def with_neighbours(
    dataset: TrainingSet, representation: GraphVectorizer | TermVectorizer, items: Dictionary, limit: str
) -> BagScorer:
    rows, settings = items.rows(bags_of(dataset, representation)), dataset.settings
    votes = NeighbourClassifier.fit(Neighbours(rows, settings["distance"], settings["k"]), dataset.targets, dataset.ids)
    return BagScorer(dataset.languages, representation, items, votes, [], [limit], probes(dataset))


def with_learner(
    dataset: TrainingSet,
    representation: GraphVectorizer | TermVectorizer,
    features: Dictionary | Subgraphs,
    limits: list[str],
) -> BagScorer:
    rows, learner = features.rows(bags_of(dataset, representation)), dataset.settings["learner"]
    classifier = (
        TreeClassifier.fit(rows, dataset.targets)
        if learner == "c45"
        else LinearClassifier.fit(rows, dataset.targets, learner)
    )
    parts = [features.parts(column).tolist() for column in classifier.named()]
    names = item_names(dataset, representation, np.unique(np.array([key for keys in parts for key in keys], np.uint64)))
    spelled = [", ".join(sorted(names[key] for key in keys)) for keys in parts]
    return BagScorer(dataset.languages, representation, features, classifier, spelled, limits, probes(dataset))


def item_names(dataset: TrainingSet, representation: GraphVectorizer | TermVectorizer, keys: Array) -> dict[int, str]:
    bags, stemmed = bags_of(dataset, representation), stems(dataset)
    examples = Dictionary(keys, np.ones(len(keys) + 1)).examples(bags)[1:]
    spans = [slice(first, last + 1) for first, last in zip(bags.first[examples], bags.last[examples], strict=True)]
    words = [stemmed.stem[span][~stemmed.stop[span]] for span in spans]
    forms = spellings(dataset.tokens, stemmed, np.concatenate([np.zeros(0, int), *words]), LEAST_DOCUMENTS)
    return {
        key: representation.name([forms[word] for word in own], label)
        for key, own, label in zip(keys.tolist(), words, bags.labels[examples], strict=True)
    }

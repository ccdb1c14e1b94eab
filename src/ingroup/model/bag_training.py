"""Training the methods of Last et al.: `words`, `graph-knn` and `hybrid`."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from ingroup.compiled import Array
from ingroup.features.bags import Bags, spellings
from ingroup.features.design import LEAST_DOCUMENTS
from ingroup.features.graphs import Drawing
from ingroup.features.mining import MOST_SUBGRAPHS, Rule
from ingroup.features.subgraphs import GraphIndex, Subgraphs
from ingroup.features.vector_space import Dictionary, Wording
from ingroup.learners.neighbours import Neighbours
from ingroup.model.bag_scorer import BagScorer
from ingroup.model.deciders import Trees, Votes, Weights
from ingroup.model.lesson import Lesson
from ingroup.model.methods import RATES
from ingroup.model.targets import Targets
from ingroup.text.stems import Stemmed, stem

Settled = TypeVar("Settled", Drawing, Wording)
ENOUGH_SUBGRAPHS = 80  # with cr_min=auto, the rate falls until so many pass
KEEPS_DOCUMENTS = (
    "This model keeps the id and the {} of each training document, with no e-mail addresses or handles. "
    "Share it only as you would share those documents."
)


def fit_words(lesson: Lesson) -> BagScorer:
    settings, wording = lesson.settings, from_settings(Wording, lesson.settings)
    bags = bags_of(lesson, wording)
    terms = Dictionary.learn(bags, LEAST_DOCUMENTS, idf=wording.weight == "tfidf")
    if settings["learner"] == "knn":
        return with_neighbours(lesson, wording, terms, KEEPS_DOCUMENTS.format("term vector"))
    return with_learner(lesson, wording, terms, [])


def fit_graph_knn(lesson: Lesson) -> BagScorer:
    drawing = from_settings(Drawing, lesson.settings)
    return with_neighbours(lesson, drawing, Dictionary.whole(bags_of(lesson, drawing)), KEEPS_DOCUMENTS.format("graph"))


def fit_hybrid(lesson: Lesson) -> BagScorer:
    """Candidates that differ only in a threshold that their rule does not use are trained once."""
    drawing, settings = from_settings(Drawing, lesson.settings), lesson.settings
    unused = {"smart": "t_min", "naive": "cr_min"}.get(settings["mining"])
    used = tuple(value for name, value in settings.items() if name != unused)
    return lesson.once(used, lambda: with_learner(lesson, drawing, *find_subgraphs(lesson, drawing)))


def find_subgraphs(lesson: Lesson, drawing: Drawing) -> tuple[Subgraphs, list[str]]:
    """The chosen subgraphs of every class and topic, and what the card must say about the search."""
    bags, settings = bags_of(lesson, drawing), lesson.settings
    index = lesson.once(("index", drawing), lambda: GraphIndex.of(bags, stems(lesson), LEAST_DOCUMENTS))
    named = contrasts(lesson.targets)
    finds_rate = settings["cr_min"] == "auto" and settings["mining"] != "naive"
    for rate in RATES if finds_rate else [RATES[0] if settings["cr_min"] == "auto" else settings["cr_min"]]:
        mined = [index.mine(sides, Rule(settings["mining"], settings["t_min"], rate)) for _, sides in named]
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


def stems(lesson: Lesson) -> Stemmed:
    return lesson.once("stemmed", lambda: stem(lesson.tokens, lesson.languages))


def bags_of(lesson: Lesson, representation: Drawing | Wording) -> Bags:
    return lesson.once(representation, lambda: representation.bags(lesson.tokens, stems(lesson)))


def with_neighbours(lesson: Lesson, representation: Drawing | Wording, items: Dictionary, limit: str) -> BagScorer:
    rows, settings = items.rows(bags_of(lesson, representation)), lesson.settings
    votes = Votes.fit(Neighbours(rows, settings["distance"], settings["k"]), lesson.targets, lesson.ids)
    return BagScorer(lesson.languages, representation, items, votes, [], [limit])


def with_learner(
    lesson: Lesson, representation: Drawing | Wording, features: Dictionary | Subgraphs, limits: list[str]
) -> BagScorer:
    rows, learner = features.rows(bags_of(lesson, representation)), lesson.settings["learner"]
    decider = Trees.fit(rows, lesson.targets) if learner == "c45" else Weights.fit(rows, lesson.targets, learner)
    parts = [features.parts(column).tolist() for column in decider.named()]
    names = item_names(lesson, representation, np.unique(np.array([key for keys in parts for key in keys], np.uint64)))
    spelled = [", ".join(sorted(names[key] for key in keys)) for keys in parts]
    return BagScorer(lesson.languages, representation, features, decider, spelled, limits)


def item_names(lesson: Lesson, representation: Drawing | Wording, keys: Array) -> dict[int, str]:
    bags, stemmed = bags_of(lesson, representation), stems(lesson)
    examples = Dictionary(keys, np.ones(len(keys) + 1)).examples(bags)[1:]
    spans = [slice(first, last + 1) for first, last in zip(bags.first[examples], bags.last[examples], strict=True)]
    words = [stemmed.stem[span][~stemmed.stop[span]] for span in spans]
    forms = spellings(lesson.tokens, stemmed, np.concatenate([np.zeros(0, int), *words]), LEAST_DOCUMENTS)
    return {
        key: representation.name([forms[word] for word in own], label)
        for key, own, label in zip(keys.tolist(), words, bags.labels[examples], strict=True)
    }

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
from ingroup.model.deciders import Votes, fit_decider
from ingroup.model.lesson import Lesson
from ingroup.text.stems import Stemmed, stem

Settled = TypeVar("Settled", Drawing, Wording, Rule)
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
    drawing, rule = from_settings(Drawing, lesson.settings), from_settings(Rule, lesson.settings)
    thresholds = rule.mining != "smart" and rule.t_min, rule.mining != "naive" and rule.cr_min  # those that it uses
    return lesson.once(
        (drawing, thresholds), lambda: with_learner(lesson, drawing, *find_subgraphs(lesson, drawing, rule))
    )


def find_subgraphs(lesson: Lesson, drawing: Drawing, rule: Rule) -> tuple[Subgraphs, list[str]]:
    """The chosen subgraphs of every class and topic, and what the card must say about the search."""
    index = lesson.once(
        ("index", drawing), lambda: GraphIndex.of(bags_of(lesson, drawing), stems(lesson), LEAST_DOCUMENTS)
    )
    outputs, values = lesson.targets.outputs, lesson.targets.values
    contrasts = [*zip(outputs.names, values.T, strict=True)]
    contrasts += [(f"not {name}", 1 - sides) for name, sides in contrasts[outputs.topic_columns]]
    found = [(name, sides, index.mine(sides, rule)) for name, sides in contrasts if 0 in sides and 1 in sides]
    limits = [
        f"The bound of {MOST_SUBGRAPHS:,} subgraphs cut mining short for {name!r}: it is exact up to {mined.cut_at} "
        "edges, and larger subgraphs were not tried. A small class or a shared page template is the usual cause."
        for name, _, mined in found
        if mined.cut_at
    ]
    if bare := [repr(name) for name, _, mined in found if not len(mined.parts) and name in outputs.names]:
        limits.append(f"No subgraph passed the rule for {', '.join(bare)}. Lower cr_min or t_min, or --set tune=true.")
    return index.select([one[1:] for one in found], lesson.settings["features"]), limits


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
    decider = fit_decider(lesson.settings["learner"], features.rows(bags_of(lesson, representation)), lesson.targets)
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

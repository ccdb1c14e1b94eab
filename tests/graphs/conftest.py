from random import Random

import numpy as np
import pytest

from ingroup.features.sparse import SparseRows
from ingroup.readers import Fields, from_memory
from ingroup.text.stems import stem
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize

ANIMALS = ["ant", "bat", "cat", "dog", "elk", "fox", "gnu", "hen"]


@pytest.fixture
def cut():
    """The tokens and stems of strings or dicts."""

    def cut(documents, language="en"):
        tokens = tokenize(Texts.of_batch(from_memory(documents, Fields())))
        return tokens, stem(tokens, [language])

    return cut


@pytest.fixture
def spelled():
    """Each graph as a dict from a node, or from an edge's source, target and label, to its weight."""

    def spelled(graphs, stemmed):
        def item(at):
            source, target = (stemmed.lexicon.spell(stemmed.stem[end[at]]) for end in (graphs.first, graphs.last))
            return source if graphs.first[at] == graphs.last[at] else (source, target, int(graphs.labels[at]))

        spans = zip(graphs.starts, graphs.starts[1:], strict=False)
        return [{item(at): float(graphs.weights[at]) for at in range(*span)} for span in spans]

    return spelled


@pytest.fixture
def babble():
    """Random short texts over a few words, so that their graphs overlap."""

    def babble(seed, count, words=5, length=12):
        random = Random(seed)
        ends = [" "] * 7 + [". "]
        return [
            "".join(random.choice(ANIMALS[:words]) + random.choice(ends) for _ in range(random.randint(1, length)))
            for _ in range(count)
        ]

    return babble


@pytest.fixture
def sparse():
    def sparse(dense):
        rows, columns = np.nonzero(dense)
        return SparseRows.of(
            np.searchsorted(rows, np.arange(len(dense) + 1)), columns, dense[rows, columns], dense.shape[1]
        )

    return sparse

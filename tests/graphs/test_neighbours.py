from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cosine

from ingroup.features.graphs.vector_space import Dictionary
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.learners.neighbours import NO_NEIGHBOUR, Neighbours

DEFINITIONS = {  # of the two sizes, the maximum common subgraph and the minimum common supergraph
    "mcs": lambda one, other, common, both: 1 - common / max(one, other),
    "wgu": lambda one, other, common, both: 1 - common / (one + other - common),
    "ugu": lambda one, other, common, both: one + other - 2 * common,
    "mmcs": lambda one, other, common, both: both - common,
    "mmcsn": lambda one, other, common, both: 1 - common / both,
}


@pytest.fixture
def search(cut, spelled):
    """The graphs of queries and of known texts, each cut with its own lexicon, and what the search finds."""

    def search(queries, known, graph, distance, k):
        cuts = [cut(queries), cut(known)]
        asked, kept = (GraphVectorizer(graph, 5, 2).bags(*one) for one in cuts)
        items = Dictionary.whole(kept)
        found = Neighbours(items.rows(kept), distance, k).nearest(items.rows(asked))
        return spelled(asked, cuts[0][1]), spelled(kept, cuts[1][1]), *found

    return search


@pytest.mark.parametrize("distance", DEFINITIONS)
@pytest.mark.parametrize("graph", ["standard", "simple", "distance", "n-simple", "absolute", "relative"])
def test_each_graph_distance_equals_its_definition(graph, distance, babble, search):
    queries, known, nearest, distances = search(babble(1, 15, 8, 20), babble(2, 25, 6, 20), graph, distance, 25)
    for query, found, apart in zip(map(Counter, queries), nearest, distances, strict=True):
        expected = {
            place: DEFINITIONS[distance](query.total(), other.total(), (query & other).total(), (query | other).total())
            for place, other in enumerate(map(Counter, known))
            if query & other
        }
        assert dict(zip(found[found != NO_NEIGHBOUR], apart, strict=False)) == pytest.approx(expected, abs=1e-5)
        assert apart.tolist() == sorted(apart)


def test_the_slides_example_of_mmcsn(search):
    """Two nodes and an edge in common, of four nodes and five edges in all."""
    *_, distances = search(["ant bat cat ant"], ["ant bat dog ant"], "simple", "mmcsn", 1)
    assert round(distances[0, 0], 3) == 0.667


def test_the_nearest_are_kept_and_the_earlier_of_equals_first(search):
    *_, nearest, distances = search(["ant bat", "hen"], ["ant", "bat", "ant bat", "ant", "cat"], "simple", "mcs", 3)
    assert nearest.tolist() == [[2, 0, 1], [NO_NEIGHBOUR] * 3]
    assert distances[0, 0] == 0


def jaccard(one, other):
    return 1 - one @ other / (one @ one + other @ other - one @ other)


@pytest.mark.parametrize("definition", [cosine, jaccard])
def test_each_vector_distance_equals_its_definition(definition, sparse):
    random = np.random.default_rng(0)
    queries, known = random.random((2, 20, 30)) * (random.random((2, 20, 30)) < 0.5)
    nearest, distances = Neighbours(sparse(known), definition.__name__, 4).nearest(sparse(queries))
    expected = np.array([[definition(query, other) for other in known] for query in queries])
    assert nearest.tolist() == np.argsort(expected)[:, :4].tolist()
    assert distances == pytest.approx(np.sort(expected)[:, :4], abs=1e-6)

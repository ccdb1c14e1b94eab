from itertools import combinations
from math import log2

import numpy as np
import pytest

from ingroup.features.graphs.mining import MiningRule, mine
from ingroup.features.graphs.selection import GraphIndex
from ingroup.features.graphs.vectorizer import GraphVectorizer

RULES = [MiningRule("naive", 0.25, 9), MiningRule("smart", 0.9, 0.8), MiningRule("threshold", 0.25, 0.8)]


def is_connected(edges):
    reached = set(edges[0][:2])
    for _ in edges:
        reached |= {end for edge in edges if reached & set(edge[:2]) for end in edge[:2]}
    return all(edge[0] in reached for edge in edges)


def all_subgraphs(graph):
    edges = [item for item in graph if not isinstance(item, str)]
    chosen = (some for size in range(1, len(edges) + 1) for some in combinations(edges, size))
    return {frozenset([item]) for item in graph} | {frozenset(some) for some in chosen if is_connected(some)}


def brute_force(graphs, sides, rule, least):
    members, others = ([set(g) for g, side in zip(graphs, sides, strict=True) if side == own] for own in (1, 0))
    found = {}
    for subgraph in set().union(*map(all_subgraphs, members)):
        inside, outside = (sum(subgraph <= graph for graph in group) for group in (members, others))
        frequency = inside / len(members)
        rate = frequency * (log2(len(others) / outside) if outside else log2(2 * len(others)))
        frequent = rule.mining == "smart" or frequency > rule.t_min
        if inside >= least and frequent and (rule.mining == "naive" or rate > rule.cr_min):
            found[subgraph] = inside, outside
    return found


@pytest.fixture
def corpus(cut, spelled):
    """The graphs of texts: as bags, indexed, and spelled out; and the spelling of each key."""

    def corpus(texts, least, graph="simple"):
        tokens, stemmed = cut(texts)
        bags = GraphVectorizer(graph, 100, 2).bags(tokens, stemmed)
        graphs = spelled(bags, stemmed)
        names = dict(zip(bags.keys.tolist(), (item for graph in graphs for item in graph), strict=True))
        return bags, GraphIndex.of(bags, stemmed, least), graphs, names

    return corpus


def listed(mined, index, names):
    keys = (index.items.keys[mined.parts.columns[mined.parts.entries(row)] - 1] for row in range(len(mined.parts)))
    return [frozenset(names[key] for key in own.tolist()) for own in keys]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.mining)
def test_the_miner_equals_brute_force(rule, babble, corpus):
    largest = 0
    for seed in range(30):
        count, least, (graph, length) = (
            [8, 16, 90][seed % 3],
            1 + seed % 4 // 2,
            [("simple", 11), ("distance", 6)][seed % 2],
        )
        _, index, graphs, names = corpus(babble(seed, count, 3, length), least, graph)
        sides = np.append([0, 1], np.random.default_rng(seed).choice([0, 0, 1, np.nan], count - 2))
        mined = index.mine(sides, rule)
        found = [*zip(listed(mined, index, names), zip(mined.inside, mined.outside, strict=True), strict=True)]
        assert mined.cut_at is None
        assert len(found) == len(dict(found))
        assert dict(found) == brute_force(graphs, sides, rule, least)
        largest = max([largest, *map(len, dict(found))])
    assert largest >= 4


def test_a_subgraph_passes_the_smart_rule_though_none_of_its_parts_does(corpus):
    _, index, _, names = corpus(["ant bat cat"] * 4 + ["ant bat. cat", "ant. bat cat"] * 4, least=3)
    mined = index.mine(np.repeat([1, 0], [4, 8]), MiningRule("smart", 0, 1.1))
    assert listed(mined, index, names) == [{("ant", "bat", 0), ("bat", "cat", 0)}]


def test_within_the_bound_mining_is_still_exact(corpus):
    _, index, graphs, names = corpus(["ant bat ant cat ant dog ant elk bat cat"] * 3 + ["hen"], least=3)
    sides = np.array([1, 1, 1, 0])
    mined = mine(index.holders, index.ends, sides, RULES[0], least=3, most=150)
    every = brute_force(graphs, sides, RULES[0], least=3)
    assert 1 < mined.cut_at < max(map(len, every))
    assert set(listed(mined, index, names)) == {subgraph for subgraph in every if len(subgraph) <= mined.cut_at}


def test_the_smallest_of_each_set_of_duplicates_becomes_a_column(babble, corpus):
    bags, index, graphs, names = corpus(babble(5, 14, 4, 11), least=1)
    classes, rule = [np.arange(14) % 2, 1 - np.arange(14) % 2], MiningRule("naive", 0.1, 1)
    every = [subgraph for sides in classes for subgraph in brute_force(graphs, sides, rule, 1)]

    def holders(subgraph):
        return tuple(row for row, graph in enumerate(graphs) if subgraph <= set(graph))

    subgraphs = index.select(classes, [index.mine(sides, rule) for sides in classes], most=10_000)
    columns = subgraphs.rows(bags).transposed()
    kept = [{names[key] for key in subgraphs.parts(column).tolist()} for column in range(len(columns))]
    assert [tuple(columns.columns[columns.entries(column)]) for column in range(len(kept))] == [*map(holders, kept)]
    smallest = {holders(subgraph): len(subgraph) for subgraph in sorted(every, key=len, reverse=True)}
    assert sorted((holders(subgraph), len(subgraph)) for subgraph in kept) == sorted(smallest.items())
    assert len(kept) < len(set(every))


def test_selection_keeps_what_tells_most(corpus):
    _, index, _, names = corpus(["ant. bat. cat"] * 3 + ["bat. cat"] * 3 + ["cat"] * 5 + ["ant. cat"], least=3)
    sides = np.repeat([1, 0], 6)
    chosen = index.select([sides], [index.mine(sides, RULES[0])], most=2)
    assert [names[int(chosen.parts(column)[0])] for column in range(len(chosen.members))] == ["bat", "ant"]

"""Mining the connected subgraphs that are frequent in a class, by the three rules of Markov, Last and Kandel.

A subgraph is one node or a set of edges, and a set of documents is a row of bits.
"""

from dataclasses import dataclass

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.simd import popcount
from ingroup.text.keys import ODD, U64, empty_table, mix, slot_of

MOST_SUBGRAPHS = 50_000
"""The most subgraphs of two edges or more in one class. The search ends before the first size that would pass it."""


@dataclass(frozen=True)
class MiningRule:
    """`t_min` bounds a subgraph's class frequency (SCF), the share of the class that holds it.

    `cr_min` bounds its classification rate: SCF x log2(other documents / those that hold it); none counts as half.
    """

    mining: str  # naive, smart or threshold
    t_min: float
    cr_min: float

    def least_frequency(self, others: int) -> float:
        """Only a subgraph whose class frequency is above this can pass the rule or grow into one that does.

        The classification rate may rise as a subgraph grows, but never beyond its class frequency times the highest
        inverse frequency.
        """
        by_rate = self.cr_min / np.log2(2 * others)
        return float({"naive": self.t_min, "smart": by_rate, "threshold": max(self.t_min, by_rate)}[self.mining])

    def passes(self, inside: Array, outside: Array, members: int, others: int) -> Array:
        frequent = inside / members > self.t_min
        distinctive = inside / members * np.log2(others / np.maximum(outside, 0.5)) > self.cr_min
        return np.asarray({"naive": frequent, "smart": distinctive, "threshold": frequent & distinctive}[self.mining])


@dataclass(frozen=True, eq=False)
class MinedSubgraphs:
    """The subgraphs of one class that pass the rule, smallest first."""

    parts: SparseRows  # subgraphs by items
    inside: Array  # how many documents of the class hold each
    outside: Array
    fingerprints: Array  # the same for duplicates: subgraphs that exactly the same documents hold
    cut_at: int | None  # if the bound ended the search, the most edges up to which it is complete


def mine(
    holders: SparseRows, ends: Array, sides: Array, rule: MiningRule, least: int, most: int = MOST_SUBGRAPHS
) -> MinedSubgraphs:
    """Mine the documents whose side is 1 against those whose side is 0; `least` of the first must hold a subgraph.

    `holders` gives the documents of each item, and `ends` its two nodes. A node is its own two ends.
    """
    members, others = int(np.sum(sides == 1)), int(np.sum(sides == 0))
    support = max(least, int(rule.least_frequency(others) * members - 1e-9) + 1)
    items = np.flatnonzero(np.diff(np.append(0, np.cumsum(sides[holders.columns] == 1))[holders.starts]) >= support)
    bits, ends = bit_rows(holders.take(items)), np.searchsorted(items, ends[items])
    documents = np.argsort(-sides)[: members + others]
    masks = bit_rows(SparseRows.of(np.cumsum([0, members, others]), documents, None, len(sides)))
    levels, cut_at = frequent_subgraphs(bits, ends, masks[0], support, most)
    inside, outside, prints = np.concatenate([measure(level, bits, masks) for level in levels], axis=1)
    starts = np.append(0, np.cumsum(np.concatenate([np.full(len(level), level.shape[1]) for level in levels])))
    parts = SparseRows.of(starts, items[np.concatenate([level.ravel() for level in levels])], None, len(holders))
    passed = np.flatnonzero(rule.passes(inside, outside, members, others))
    return MinedSubgraphs(parts.take(passed), inside[passed], outside[passed], prints[passed], cut_at)


def frequent_subgraphs(
    bits: Array, ends: Array, members: Array, support: int, most: int
) -> tuple[list[Array], int | None]:
    """From frequent items to all frequent subgraphs: an array of the nodes, then one for each number of edges."""
    is_node = ends[:, 0] == np.arange(len(ends))
    levels = [np.flatnonzero(kind).reshape(-1, 1) for kind in (is_node, ~is_node)]
    starts = np.append(0, 2 * np.cumsum(~is_node))
    touching = SparseRows.of(starts, ends[~is_node].ravel(), None, len(ends)).transposed()
    used = np.flatnonzero(members)
    bits = np.ascontiguousarray(bits[:, used] & members[used])
    while len(levels[-1]):
        larger = extend(levels[-1], bits, ends, touching.starts, touching.columns, support, empty_table(most), most)
        if len(larger) > most:
            return levels, levels[-1].shape[1]
        levels.append(larger.copy())
        most -= len(larger)
    return levels, None


def bit_rows(rows: SparseRows) -> Array:
    bits = np.zeros((len(rows), (rows.width + 63) // 64), U64)
    words = rows.row_ids() * np.int64(bits.shape[1]) + rows.columns // 64
    np.add.at(bits.ravel(), words, U64(1) << U64(rows.columns % 64))
    return bits


@inlined
def count_both(one: Array, other: Array) -> int:
    count = 0
    for word in range(len(one)):
        count += popcount(one[word] & other[word])
    return count


@inlined
def intersect(bits: Array, items: Array, held: Array) -> None:
    held.fill(~U64(0))
    for item in items:
        for word in range(len(held)):
            held[word] &= bits[item, word]


@inlined
def item_hash(item: int) -> np.uint64:
    """The key of a set of items is the sum of these, whatever their order."""
    return U64(mix(mix(mix(ODD, item), item), item))


@kernel
def extend(
    level: Array, bits: Array, ends: Array, starts: Array, touching: Array, support: int, seen: Array, most: int
) -> Array:
    """The subgraphs with one more edge than those of `level` (subgraphs, edges) that `support` documents hold.

    `bits` (items, words) has each item's documents, and `ends` (items, 2) its nodes. The edges at node `n` are
    `touching[starts[n]:starts[n + 1]]`, and `seen` is an empty key table. It stops when it has over `most`.
    """
    size = level.shape[1]
    larger, held, count = np.empty((most + 1, size + 1), np.int64), np.empty(bits.shape[1], U64), 0
    tried = np.full(len(bits), -1)  # the last subgraph that had or was offered each edge
    for parent in range(len(level)):
        intersect(bits, level[parent], held)
        key = U64(0)
        for edge in level[parent]:
            key, tried[edge] = key + item_hash(edge), parent
        for end in range(2 * size):
            node = ends[level[parent, end // 2], end % 2]
            for edge in touching[starts[node] : starts[node + 1]]:
                if tried[edge] == parent:
                    continue
                tried[edge], slot = parent, slot_of(seen, key + item_hash(edge))
                if seen[slot, 1] == 0 and count_both(held, bits[edge]) >= support:
                    seen[slot, 0], seen[slot, 1] = key + item_hash(edge), 1
                    for place in range(size + 1):
                        larger[count, place] = level[parent, place] if place < size else edge
                    count += 1
                    if count > most:
                        return larger
    return larger[:count]


@kernel
def measure(level: Array, bits: Array, masks: Array) -> Array:
    """For each row of `level`, the documents of each of two `masks` that hold it, and a fingerprint: (3, subgraphs).

    `bits` (items, words) and `masks` (2, words) are sets of documents.
    """
    measures, held = np.empty((3, len(level)), np.int64), np.empty(bits.shape[1], U64)
    for subgraph in range(len(level)):
        intersect(bits, level[subgraph], held)
        key = ODD
        for word in held:
            key = mix(mix(key, word), word >> U64(32))
        measures[0, subgraph], measures[1, subgraph] = count_both(held, masks[0]), count_both(held, masks[1])
        measures[2, subgraph] = np.int64(key)
    return measures

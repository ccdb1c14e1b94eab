"""A document as a bag of distinct items: its terms, or the nodes and edges of its graph."""

from dataclasses import dataclass, replace

import numpy as np

from ingroup.native.jit import Array, kernel
from ingroup.text.characters import SENTENCE
from ingroup.text.keys import U64, slot_of
from ingroup.text.stems import Stemmed, commonest_forms
from ingroup.text.tokens import Tokens, row_ids


@dataclass(frozen=True, eq=False)
class Bags:
    """Document `i` has the items from `starts[i]` to `starts[i + 1]`, in the order in which it first uses them."""

    starts: Array
    keys: Array  # the same in every lexicon; that of a single word is the key of its stem
    weights: Array
    first: Array  # the first and last token of the item's first use
    last: Array
    labels: Array  # of edges

    def commonest(self, most: int) -> "Bags":
        kept = np.flatnonzero(commonest(self.weights, self.starts, most))
        columns = (self.keys, self.weights, self.first, self.last, self.labels)
        return Bags(np.searchsorted(kept, self.starts), *(column[kept] for column in columns))

    def relative(self, apart: Array | bool = False) -> "Bags":
        """Each weight as a share of its document's highest. Items marked as `apart` have a highest of their own."""
        groups, highest = 2 * row_ids(self.starts) + apart, np.zeros(2 * len(self.starts), self.weights.dtype)
        np.maximum.at(highest, groups, self.weights)
        return replace(self, weights=self.weights / highest[groups])

    def binary(self) -> "Bags":
        return replace(self, weights=np.ones_like(self.weights))


@dataclass(frozen=True, eq=False)
class CountedTokens:
    """The tokens of a batch that count, such as all but the stop words."""

    starts: Array
    places: Array  # among all tokens
    keys: Array  # of their stems
    sentences: Array

    @classmethod
    def of(cls, tokens: Tokens, stemmed: Stemmed, counted: Array) -> "CountedTokens":
        places = np.flatnonzero(counted)
        sentences = np.cumsum(tokens.marks & SENTENCE != 0, dtype=np.int32)[places]
        keys = stemmed.lexicon.keys.take(stemmed.stem[places])
        return cls(np.searchsorted(places, tokens.offsets), places, keys, sentences)

    def among_commonest(self, most: int) -> Array:
        """Whether each word is one of its document's `most` commonest. A tie goes to the word that came first."""
        items, _, counts, starts = count_keys(self.keys, self.starts)
        return np.asarray(commonest(counts, starts, most)[items])

    def joined(self, distance: int, usable: Array) -> Array:
        """Whether each word and the one `distance` further on are both usable, and in one sentence."""
        joined, count = np.zeros(len(usable), bool), max(0, len(usable) - distance)
        joined[:count] = usable[:count] & usable[distance:] & (self.sentences[:count] == self.sentences[distance:])
        return joined

    def bags(self, keys: Array, first: Array, last: Array, labels: Array) -> Bags:
        """Count the uses of items, each from one of these words to another. `first` ascends."""
        _, uses, counts, starts = count_keys(keys, np.searchsorted(first, self.starts))
        return Bags(starts, keys[uses], counts, self.places[first[uses]], self.places[last[uses]], labels[uses])


@kernel
def count_keys(keys: Array, bounds: Array) -> tuple[Array, Array, Array, Array]:
    """Number the distinct `keys` (uses,) between each pair of `bounds` (documents + 1,).

    Gives the item of each use, the first use and the count of each item, and the items' bounds (documents + 1,).
    """
    items, uses, counts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64), np.zeros(len(keys), np.int32)
    starts, room, count = np.zeros(len(bounds), np.int64), np.empty((16, 2), U64), 0
    for document in range(len(bounds) - 1):
        size = 16
        while size < 2 * (bounds[document + 1] - bounds[document]):
            size *= 2
        room = room if size <= len(room) else np.empty((size, 2), U64)
        slots = room[:size]
        slots.fill(0)
        for use in range(bounds[document], bounds[document + 1]):
            slot = slot_of(slots, keys[use])
            if slots[slot, 1] == 0:
                slots[slot, 0], slots[slot, 1], uses[count] = keys[use], count + 1, use
                count += 1
            items[use] = np.int64(slots[slot, 1]) - 1
            counts[items[use]] += 1
        starts[document + 1] = count
    return items, uses[:count], counts[:count], starts


@kernel
def commonest(counts: Array, starts: Array, most: int) -> Array:
    """Which `counts` (items,) are among the `most` highest between its `starts`. The earlier of equals wins."""
    kept = np.zeros(len(counts), np.bool_)
    for document in range(len(starts) - 1):
        own, floor, room = counts[starts[document] : starts[document + 1]], 0, most
        for count in own:
            floor = max(floor, count)
        having = np.zeros(floor + 1, np.int64)
        for count in own:
            having[count] += 1
        while floor > 0 and having[floor] < room:
            floor, room = floor - 1, room - having[floor]
        for item in range(len(own)):
            kept[starts[document] + item] = own[item] > floor or (own[item] == floor and room > 0)
            room -= own[item] == floor
    return kept


def spellings(tokens: Tokens, stemmed: Stemmed, stems: Array, least: int) -> dict[int, str]:
    """How to show these stems: as their commonest form among those that `least` documents use, or else bare."""
    wanted = np.zeros(len(stemmed.lexicon), bool)
    wanted[stems] = True
    places = np.flatnonzero(wanted[stemmed.stem] & ~stemmed.stop)
    uses = np.unique(tokens.word[places].astype(np.int64) << 32 | tokens.row_ids()[places])
    places = places[np.bincount(uses >> 32)[tokens.word[places]] >= least]
    chosen = replace(tokens, word=tokens.word[places], start=tokens.start[places], end=tokens.end[places])
    forms = commonest_forms(chosen, replace(stemmed, stem=stemmed.stem[places]))
    return {stem: forms.get(stem) or stemmed.lexicon.spell(stem) for stem in np.flatnonzero(wanted).tolist()}

"""The distinct words met so far. Whatever depends on a word alone is worked out here, once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ingroup.native.jit import Array, Arrays, inlined, kernel
from ingroup.native.simd import PADDING, eight_bytes
from ingroup.text.characters import FOLDS, SCRIPTS, learn_characters
from ingroup.text.folding import ROOM, fold
from ingroup.text.keys import U64, empty_table, fill, find, key_of, mix, slot_of

WORDS, SPELLINGS = 0, 1  # places in Lexicon.counts
KEPT = (np.tri(17, 16, -1, np.uint8) * np.uint8(255)).view(U64)  # masks for the first 0 to 16 bytes


class Lexicon:
    """Numbers folded words in the order met; 0 is the empty word.

    Numbers mean nothing outside this lexicon, but a word's key is the same everywhere. `known` is a key table of
    the words that a spelling with digits for letters may stand for.
    """

    def __init__(self, known: Array | None = None) -> None:
        self.known = empty_table(0) if known is None else known
        self.counts = np.array([1, 0], np.int64)
        self._by_word, self._by_spelling = empty_table(4096), empty_table(4096)
        self._scratch = np.zeros(0, np.uint32)
        self._keys = np.zeros(4096, U64)
        self._scripts = np.zeros(4096, np.uint16)
        self._bounds = np.zeros(4097, np.int64)
        self._letters = np.zeros(32768, np.uint32)
        self._named: dict[Hashable, tuple[Array, int]] = {}
        self._owned: WeakKeyDictionary[Hashable, tuple[Array, int]] = WeakKeyDictionary()

    def __len__(self) -> int:
        return int(self.counts[WORDS])

    @property
    def keys(self) -> Array:
        return self._keys[: len(self)]

    @property
    def scripts(self) -> Array:
        """The script number of each word's first letter; 0 for numbers, symbols and addresses."""
        return self._scripts[: len(self)]

    def letters(self, first: int = 0) -> tuple[Array, Array]:
        """Code points, and the bounds in them of each word from `first` on."""
        return self._letters, self._bounds[first : len(self) + 1]

    def spell(self, word: int) -> str:
        return str(self._letters[self._bounds[word] : self._bounds[word + 1]].data, "utf-32-le")

    def words(self, first: int = 0) -> list[str]:
        bounds = self._bounds[first : len(self) + 1]
        lines = np.insert(self._letters[bounds[0] : bounds[-1]], bounds[1:] - bounds[0], ord("\n"))
        return str(lines.data, "utf-32-le").split("\n")[:-1]

    def column(self, name: Hashable, compute: Callable[[int], Array]) -> Array:
        """A value or a row for each word. `compute(first)` gives those of the words from `first` on.

        The name is a string, a tuple, or an object with which the column lives and dies.
        """
        columns = self._named if isinstance(name, str | tuple) else self._owned
        values, done = columns.get(name, (None, 0))
        if values is None or done < len(self):
            fresh = compute(done)
            values = fresh if values is None else with_room(values, done + len(fresh))
            values[done : done + len(fresh)] = fresh
            columns[name] = values, (done := done + len(fresh))
        return values[:done]

    def scratch(self, length: int) -> Array:
        """At least so many zeros, for a kernel to count in and leave as it found."""
        self._scratch = with_room(self._scratch, length)
        return self._scratch

    def number(self, data: Array, starts: Array, ends: Array) -> Array:
        """The word for each span of UTF-8."""
        spellings = spelling_keys(data, starts, ends)
        words = find(self._by_spelling, spellings)
        new = (words == 0).nonzero()[0]
        while len(new):
            self._grow()
            tables = (
                self.counts,
                self._by_spelling,
                self._by_word,
                self._keys,
                self._scripts,
                self._bounds,
                self._letters,
            )
            new = new[add_words(data, new, (starts, ends, spellings, words), (FOLDS, SCRIPTS, self.known), tables) :]
        return words

    def add(self, words: Sequence[str]) -> Array:
        """The number of each of these strings, taken whole as one word."""
        joined = "\n".join([*words, " " * PADDING])
        learn_characters(joined)
        data = np.frombuffer(joined.encode(), np.uint8)
        ends = np.flatnonzero(data == ord("\n")).astype(np.uint32)
        return self.number(data, np.append(np.uint32(0), ends + 1)[:-1], ends)

    @cached_property
    def stems(self) -> "Lexicon":
        return Lexicon()

    def _grow(self) -> None:
        self._keys, self._scripts = with_room(self._keys, len(self) + 1), with_room(self._scripts, len(self) + 1)
        self._bounds = with_room(self._bounds, len(self._keys) + 1)
        self._letters = with_room(self._letters, self._bounds[len(self)] + ROOM)
        self._by_word, self._by_spelling = map(with_slots, (self._by_word, self._by_spelling), self.counts)


def with_slots(slots: Array, count: int) -> Array:
    if count < capacity(slots):
        return slots
    fill(larger := empty_table(int(count)), slots)
    return larger


def with_room(values: Array, length: int) -> Array:
    if length <= len(values):
        return values
    larger = np.zeros((2 * length, *values.shape[1:]), values.dtype)
    larger[: len(values)] = values
    return larger


@inlined
def capacity(slots: Array) -> int:
    """How many keys a growing key table may hold."""
    return len(slots) // 2


@kernel
def spelling_keys(data: Array, starts: Array, ends: Array) -> Array:
    """A key for the bytes of each token `data[starts[t]:ends[t]]`. Up to sixteen of them take no branch."""
    keys = np.empty(len(starts), U64)
    for token in range(len(starts)):
        key, start, end = U64(0), np.int64(starts[token]), np.int64(ends[token])
        while end - start > 16:
            key = mix(mix(key, eight_bytes(data, start)), eight_bytes(data, start + 8))
            start += 16
        low = eight_bytes(data, start) & KEPT[U64(end - start), 0]
        high = eight_bytes(data, start + 8) & KEPT[U64(end - start), 1]
        keys[token] = mix(key, high) ^ low
    return keys


@kernel
def add_words(data: Array, new: Array, tokens: Arrays, folding: Arrays, lexicon: Arrays) -> int:
    """Fold and number the tokens `new` until a table needs room, and say how many were done.

    Token `t` is the UTF-8 `data[starts[t]:ends[t]]`, has the key `spellings[t]`, and gets the number `words[t]`. The
    tables of `folding` go to `fold`. `lexicon`, which grows, has its two `counts`; key tables from spellings and from
    folded words to word numbers; and for each word `w` its `keys[w]`, `scripts[w]` and
    `letters[bounds[w]:bounds[w + 1]]`.
    """
    starts, ends, spellings, words = tokens
    folds, letter_scripts, known = folding
    counts, by_spelling, by_word, keys, scripts, bounds, letters = lexicon
    for done in range(len(new)):
        token, fresh = new[done], counts[WORDS]
        spelling, at = slot_of(by_spelling, spellings[token]), bounds[fresh]
        if by_spelling[spelling, 1] == 0:
            crowded = fresh >= capacity(by_word) or counts[SPELLINGS] >= capacity(by_spelling)
            if crowded or fresh == len(keys) or at + ROOM > len(letters):
                return done
            end = at + fold(data, starts[token], ends[token], folds, letter_scripts, known, letters[at:])
            key = key_of(letters, at, end)
            slot = slot_of(by_word, key)
            if by_word[slot, 1] == 0:
                by_word[slot, 0], by_word[slot, 1], keys[fresh], bounds[fresh + 1] = key, fresh, key, end
                for position in range(end - 1, at - 1, -1):
                    scripts[fresh] = letter_scripts[letters[position]] or scripts[fresh]
                counts[WORDS] += 1
            by_spelling[spelling, 0], by_spelling[spelling, 1] = spellings[token], by_word[slot, 1]
            counts[SPELLINGS] += 1
        words[token] = by_spelling[spelling, 1]
    return len(new)


def keys_of(words: Sequence[str]) -> Array:
    """The keys of words that are folded already."""
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return keys_between(letters, np.cumsum([0, *map(len, words)], dtype=np.int64))


@kernel
def keys_between(letters: Array, bounds: Array) -> Array:
    """The key of each word `letters[bounds[w]:bounds[w + 1]]`, in code points."""
    keys = np.empty(len(bounds) - 1, U64)
    for word in range(len(keys)):
        keys[word] = key_of(letters, bounds[word], bounds[word + 1])
    return keys

"""From a word as it was written to the word that it stands for."""

import unicodedata

import numpy as np

from ingroup.native.jit import Array, inlined
from ingroup.text.characters import COMPOSED, LONGEST_FOLD, OPTIONAL, decode, script_number
from ingroup.text.keys import key_of, slot_of

LONGEST_WORD = 48
ROOM = 2 * (LONGEST_WORD + LONGEST_FOLD)
"""Free places that folding one word may need: for the word, and for another reading of it."""

AT, DOT, ZERO, ONE, NINE = (ord(character) for character in "@.019")
LATIN, CYRILLIC = script_number("LATIN"), script_number("CYRILLIC")
COMPOSITIONS = np.array([[*map(ord, unicodedata.normalize("NFD", letter) + letter)] for letter in COMPOSED], np.uint32)


def mapping(letters: str, replacements: str) -> Array:
    table = np.zeros(0x530, np.uint32)
    table[[*map(ord, letters)]] = [*map(ord, replacements)]
    return table


# Capitals count too, so н stands for h: words are in lower case by the time these apply.
AS_LATIN = mapping("авсенкмортхуіјѕԁԛԝһαβεζηικμνορτυχ", "abcehkmoptxyijsdqwhabezhikmvoptux")
AS_CYRILLIC = mapping("abcehkmoptxyi", "авсенкмортхуі")
AS_LETTER = mapping("0134578@", "oieastba")


@inlined
def spell(data: Array, start: int, end: int, folds: Array, scripts: Array, word: Array) -> int:
    """Fold each character into `word`, dropping optional marks, and give the length."""
    length = 0
    while start < end and length < LONGEST_WORD:
        point, width = decode(data, start)
        start += width
        for index in range(LONGEST_FOLD):
            letter = folds[point, index]
            if letter == 0:
                break
            if scripts[letter] != OPTIONAL:
                word[length] = letter
                length += 1
            elif length:
                for row in range(len(COMPOSITIONS)):
                    if word[length - 1] == COMPOSITIONS[row, 0] and letter == COMPOSITIONS[row, 1]:
                        word[length - 1] = COMPOSITIONS[row, 2]
    return length


@inlined
def look_alike(table: Array, letter: int) -> int:
    return table[letter] if letter < len(table) else 0


@inlined
def unmix_scripts(word: Array, scripts: Array) -> None:
    """Rewrite a word that mixes Latin with look-alike letters in the one script that can spell all of it."""
    latin = other = only_latin = only_other = 0
    for letter in word:
        if scripts[letter] == LATIN:
            latin += 1
            only_latin += look_alike(AS_CYRILLIC, letter) == 0
        elif scripts[letter]:
            other += 1
            only_other += look_alike(AS_LATIN, letter) == 0
    if latin == 0 or other == 0 or (only_latin and only_other):
        return
    to_latin = only_other == 0
    if not to_latin and not any_of_script(word, scripts, CYRILLIC):
        return
    for index in range(len(word)):
        word[index] = look_alike(AS_LATIN if to_latin else AS_CYRILLIC, word[index]) or word[index]


@inlined
def any_of_script(word: Array, scripts: Array, script: int) -> bool:
    found = False
    for letter in word:
        found |= scripts[letter] == script
    return found


@inlined
def is_address(word: Array) -> bool:
    """A handle or an e-mail address."""
    after_at = False
    for index in range(len(word)):
        if (word[index] == AT and index == 0) or (word[index] == DOT and after_at):
            return True
        after_at |= word[index] == AT
    return False


@inlined
def read_digits(word: Array, known: Array, plain: Array) -> None:
    """Rewrite the code points `word`: digits as letters if that spells a word of the key table `known`, else as 0.

    `plain` is scratch space.
    """
    digits = ones = 0
    for letter in word:
        digits += ZERO <= letter <= NINE or letter == AT
        ones += letter == ONE
    if 0 < digits <= len(word) - 1 and len(word) >= 3 and ones <= 4:
        for choice in range(1 << ones):  # each 1 is an i or an l
            for index in range(len(word)):
                plain[index] = look_alike(AS_LETTER, word[index]) or word[index]
                if word[index] == ONE:
                    plain[index] = ord("l") if choice & 1 else ord("i")
                    choice >>= 1
            if known[slot_of(known, key_of(plain, 0, len(word))), 1] and not is_quantity(word):
                for index in range(len(word)):
                    word[index] = plain[index]
                return
    for index in range(len(word)):
        if ZERO <= word[index] <= NINE:
            word[index] = ZERO


@inlined
def is_quantity(word: Array) -> bool:
    """Such as 10th, 5pm and 70s: digits, then at most two letters."""
    digits = 0
    while ZERO <= word[digits] <= NINE:
        digits += 1
    return digits > 0 and len(word) - digits <= 2


@inlined
def fold(data: Array, start: int, end: int, folds: Array, scripts: Array, known: Array, room: Array) -> int:
    """Write the folded code points of the UTF-8 `data[start:end]` at the start of `room`, and give their count.

    `folds` (code points, LONGEST_FOLD) and `scripts` (code points,) are the tables of characters.py, and `known` is a
    key table of words. Every address folds to a bare @.
    """
    word = room[: spell(data, start, end, folds, scripts, room)]
    if is_address(word):
        word[0] = AT
        return 1
    unmix_scripts(word, scripts)
    read_digits(word, known, room[len(word) :])
    return len(word)

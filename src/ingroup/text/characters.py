"""What each character is, and what it folds to. The tables fill as characters are met, a block at a time."""

import unicodedata
import zlib
from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined
from ingroup.text.languages import letter_folds, unspaced_scripts

# What stands before a token. The three lowest bits of a token's marks are its Section.
PAUSE = 8  # any punctuation
SENTENCE = 16  # the end of a sentence or of a block
BLOCK = 32  # a line break
QUOTATION_MARK = 64

# The kinds of character. One that is in no token has the marks that it leaves on the next token, and GAP.
UNSEEN, LETTER, JOINER, SINGLE = 0, 1, 2, 3
GAP = 128

BLOCK_BITS = 6
LONGEST_FOLD = 4
STOPS = ".!?…。！？؟۔।॥።"
LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
QUOTATION_MARKS = "\"'“”„‟‘’‚«»‹›「」『』＂`\x93\x94>["  # > quotes a line, and [ may begin [quote]
INVISIBLE = "\u0640\u115f\u1160\u3164\uffa0"  # tatweel and the Hangul fillers, which Unicode calls letters
OPTIONAL_MARKS = ((0x300, 0x6FF), (0x8D3, 0x8FF), (0x1AB0, 0x1AFF), (0x1DC0, 0x20FF), (0xFB1E, 0x10FFFF))
HAN = range(0x4E00, 0xA000)
COMPOSED = "йўїؤئ"  # letters in their own right, which keep their mark

KINDS = np.zeros(0x110000, np.uint8)
FOLDS = np.zeros((0x110000, LONGEST_FOLD), np.uint32)
SCRIPTS = np.zeros(0x110000, np.uint16)


def script_name(letter: str) -> str:
    return unicodedata.name(letter, "UNNAMED").replace("-", " ").split()[0]


def script_number(name: str) -> int:
    """A number for a script that is the same in every run; 0 is kept for what is no letter."""
    return zlib.crc32(name.encode()) % 65535 + 1


OPTIONAL = script_number("OPTIONAL MARK")


def is_optional_mark(character: str) -> bool:
    """Accents, Arabic vowel marks and Hebrew points, which writers leave out at will; not Indic vowel signs."""
    return unicodedata.category(character) in ("Mn", "Me") and any(a <= ord(character) <= b for a, b in OPTIONAL_MARKS)


def fold_character(character: str) -> str:
    """Lower case, plain width and style, and decomposed. Optional marks stay here, and go when words are folded."""
    if unicodedata.category(character) == "Cf" or character in INVISIBLE:
        return ""
    if (name := unicodedata.name(character, ""))[:-1] == "LATIN LETTER SMALL CAPITAL ":
        return name[-1].lower()
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    if len(folded) > LONGEST_FOLD or " " in folded:
        return character
    return str(unicodedata.decimal(character)) if character.isdecimal() else folded.translate(letter_folds())


def kind_of(character: str, folded: str) -> int:
    category = unicodedata.category(character)
    if not folded or category[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return JOINER
    if category[0] == "L" or category in ("Nd", "Nl") or (category == "So" and len(folded) == 1 and folded.isalpha()):
        return SINGLE if script_name(folded[0]) in unspaced_scripts() else LETTER
    if category == "So":
        return SINGLE
    if character in LINE_BREAKS:
        return GAP | PAUSE | SENTENCE | BLOCK
    if character in STOPS:
        return GAP | PAUSE | SENTENCE
    if character in QUOTATION_MARKS:
        return GAP | QUOTATION_MARK | (0 if character in "'’" else PAUSE)
    return GAP if category[0] in "ZC" or character in "-_" else GAP | PAUSE


def learn_block(block: int) -> None:
    first, last = block << BLOCK_BITS, (block + 1) << BLOCK_BITS
    if first in HAN:  # hundreds of blocks, all alike
        FOLDS[first:last, 0], SCRIPTS[first:last], KINDS[first:last] = range(first, last), script_number("CJK"), SINGLE
        return
    for point in range(first, last):
        character = chr(point)
        folded = fold_character(character)
        FOLDS[point, : len(folded)] = [ord(letter) for letter in folded]
        for letter in folded:
            if letter.isalpha() or is_optional_mark(letter):
                SCRIPTS[ord(letter)] = script_number(script_name(letter)) if letter.isalpha() else OPTIONAL
        KINDS[point] = kind_of(character, folded)


def learn_characters(text: str) -> None:
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    for block in set((points[KINDS.take(points) == UNSEEN] >> BLOCK_BITS).tolist()):
        learn_block(block)


@inlined
def decode(data: Array, at: Any) -> tuple[Any, int]:
    """The code point at a position of valid UTF-8, and its width in bytes."""
    place = np.uint64(at)
    lead = np.uint32(data[place])
    if lead < 0x80:
        return lead, 1
    second = data[place + np.uint64(1)] & 0x3F
    if lead < 0xE0:
        return np.uint32((lead & 0x1F) << 6 | second), 2
    third = data[place + np.uint64(2)] & 0x3F
    if lead < 0xF0:
        return np.uint32((lead & 0x0F) << 12 | second << 6 | third), 3
    return np.uint32((lead & 0x07) << 18 | second << 12 | third << 6 | data[place + np.uint64(3)] & 0x3F), 4
